"""Which rows of a matrix add up their neighbours, to more digits than luck would give."""

from math import comb
from typing import NamedTuple

import numpy as np

from bayesxl.kinds import Codes, Floats, Mask

_ROUNDING = 0.001  # the most by which a published total differs from the sum of its rounded parts, as a share
_UNLISTED = 0.02  # the share of a total that may have no row
_FALSE_SHARE = 0.05  # of the sums that are found, the share that may be luck
_MANY_SUMS, _MOST_LEADING = 5, 12
_STRAY_DIGITS = 4.5  # that one of a few sums needs, beyond the digits of the number of rows
_MOST_DIGITS = 5  # for one column, since a round amount in another currency has many


class Sums(NamedTuple):
    """Rows that are about the sum of the next ones."""

    rows: Codes
    parts: Codes  # how many rows each adds up
    digits: Floats  # the odds against luck, as a power of ten
    agrees: Mask  # in each column

    def only(self, which: Mask | Codes) -> "Sums":
        return Sums(self.rows[which], self.parts[which], self.digits[which], self.agrees[which])


def total_rows(numbers: Floats) -> set[int]:
    """The sums of the rows just below, or of those just above. Subtotals are found first, and then their own totals."""
    if len(numbers) < 3 or not numbers.size:
        return set()
    down, up = _sums_of_next_rows(numbers), _sums_of_next_rows(numbers[::-1])
    found = max(down, up._replace(rows=len(numbers) - 1 - up.rows), key=lambda sums: sums.digits.sum())
    rest = np.delete(np.arange(len(numbers)), found.rows)
    higher = rest[list(total_rows(numbers[rest]))].tolist() if len(found.rows) else []
    # Subtotals run through a table, or its total adds up only without them. A stray sum must be beyond doubt.
    if not higher and len(found.rows) < _MANY_SUMS and 2 * found.parts.sum() <= len(numbers):
        found = found.only((found.parts > 2) & (found.digits > np.log10(len(numbers)) + _STRAY_DIGITS))
    return {*found.rows.tolist(), *higher}


def leading_totals(numbers: Floats) -> int:
    """How many of the first rows are a total and other aggregates, such as a nation's row and its regions'."""
    if not numbers.size or 3 * (numbers[0] >= numbers.max(axis=0)).sum() < numbers.shape[1]:
        return 0
    best = (np.log10(len(numbers)) + _STRAY_DIGITS, 0)
    for count in range(1, min(_MOST_LEADING, len(numbers) // 5) + 1):
        near = _near_sums(np.delete(numbers, range(1, count), axis=0))
        digits = near.digits[(near.rows == 0) & (3 * near.parts > len(numbers))]
        best = max(best, (digits.max(initial=0).round(), count))
        # Where some parts are not listed, each set of aggregates must add up the rest once more.
        rest = numbers[count:].sum(axis=0)
        times = numbers[:count].cumsum(axis=0)[[0, -1]] / np.where(rest > 0, rest, np.nan)
        agrees = (times.round() > 0) & (np.abs(times - times.round()) < _UNLISTED * times)
        if (agrees.all(axis=0) & (times[0].round() == 1)).sum() >= max(2, len(rest) / 4):
            return count
    return best[1]


def _sums_of_next_rows(numbers: Floats) -> Sums:
    found = _beyond_luck(_near_sums(numbers), len(numbers))
    if len(found.rows) < _MANY_SUMS:
        return found
    # Many sums show which columns add up, as rates and codes do not.
    if not (additive := found.agrees.mean(axis=0) > 0.5).any():
        return found.only(np.empty(0, int))
    near = _near_sums(numbers[:, additive])
    near = near.only(near.agrees.mean(axis=1) > 0.75)
    found = _beyond_luck(near, len(numbers))
    copies = near.only((near.parts == 1) & (near.digits >= found.digits.min(initial=np.inf)))
    if _MANY_SUMS * len(copies.rows) > len(found.rows):
        return found
    return Sums(*map(np.concatenate, zip(found, copies, strict=True)))  # a district may have only one town


def _beyond_luck(near: Sums, count: int) -> Sums:
    """The Benjamini-Hochberg rule: the more sums a table has, the fewer digits each needs."""
    is_taken, chosen = np.zeros(count, bool), []
    for one in np.argsort(-near.digits):  # a row that is a part of a surer sum is no sum
        span = is_taken[near.rows[one] :][: near.parts[one] + 1]
        if len(span) > 2 and not span.any():
            span[:] = True
            chosen.append(one)
    ranked = near.only(np.array(chosen, int))
    needed = np.log10(count / _FALSE_SHARE / np.arange(1, len(ranked.rows) + 1))
    return ranked.only(ranked.digits >= needed[ranked.digits >= needed].min(initial=np.inf))


def _near_sums(numbers: Floats) -> Sums:
    """The rows that are about a sum in any column."""
    every, sums, pairs = np.arange(len(numbers)), numbers.cumsum(axis=0), []
    for own, running in zip(numbers.T, sums.T, strict=True):
        after = np.searchsorted(running, running + own * (1 - 1e-9)).clip(max=every[-1])
        for ends in (after - 1, after):
            is_near = (ends > every) & (np.abs(running[ends] - running - own) < _ROUNDING * own)
            pairs.append((every * len(every) + ends)[is_near])
    rows, ends = np.divmod(np.unique(np.concatenate(pairs)), len(every))
    errors = np.abs(sums[ends] - sums[rows] - numbers[rows])
    agrees = errors <= _ROUNDING * np.abs(numbers[rows])
    digits = _digits(numbers, np.where(agrees, _odds(numbers, rows, ends, errors), 1))
    digits -= np.log10([comb(len(sums.T), count) for count in range(len(sums.T) + 1)])[agrees.sum(axis=1)]
    digits += (ends - rows == every[-1]) * (np.log10(len(every)) + 1)  # few rows are as large as all the others
    return Sums(rows, ends - rows, digits, agrees)


def _odds(numbers: Floats, rows: Codes, ends: Codes, errors: Floats) -> Floats:
    """Against each cell's being so near its sum by luck."""
    # Little is shown by a row that is like its largest part, by the zeros of round amounts, or by a value that recurs.
    bounds, is_copy = np.column_stack([rows, ends]).ravel() + 1, (ends == rows + 1)[:, None]
    largest = np.maximum.reduceat(np.pad(np.abs(numbers), [(0, 1), (0, 0)]), bounds)[::2]
    sizes = np.abs(numbers[rows]) - largest * ~is_copy
    thousandths = (numbers % 1e12 * 1000).round().astype(np.int64)
    steps = np.where(is_copy, 1, np.gcd.reduce(thousandths[[rows, rows + 1, ends]]).clip(1) / 1000)
    tallies = (np.unique(column, return_inverse=True, return_counts=True) for column in numbers.T)
    is_rare = np.column_stack([counts[places[rows]] < 3 for _, places, counts in tallies])
    return (is_rare * sizes / (2 * errors + steps)).clip(1)


def _digits(numbers: Floats, odds: Floats) -> Floats:
    """Of all the columns together. One that follows another, as this year's population does last year's, adds fewer."""
    cov = np.atleast_2d(np.cov(np.log1p(np.abs(numbers)).T))
    apart = np.sqrt(np.abs(np.add.outer(cov.diagonal(), cov.diagonal()) - 2 * cov)) + np.eye(len(cov))
    alone, together = (np.log10(one).clip(0, _MOST_DIGITS) for one in (odds, (odds * apart.min(axis=0)).clip(1)))
    return np.maximum(alone.max(axis=1), together.sum(axis=1))
