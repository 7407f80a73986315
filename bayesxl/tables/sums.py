"""Which rows of a matrix add up their neighbours, to more digits than luck would give."""

from math import comb
from typing import NamedTuple

import numpy as np

from bayesxl.kinds import Codes, Floats, Mask

_ROUNDING = 0.001  # the most by which a published total differs from the sum of its rounded parts, as a share
_UNLISTED = 0.02  # the share of a total that may have no row
_FALSE_DISCOVERY_RATE = 0.05  # nominal, since the odds are only rough
_MANY_SUMS, _MOST_LEVELS, _MOST_LEADING = 5, 6, 12
_STRAY_DIGITS = 4.5  # an isolated sum needs odds of 10 to this power, times the number of rows
_SAMPLE = 200  # rows that show how the columns go together
_MOST_DIGITS = 5  # for one column, since a round amount in another currency has many


class Sums(NamedTuple):
    """Rows that are about the sum of the next ones."""

    rows: Codes
    parts: Codes  # how many rows each adds up
    digits: Floats  # log10 of the odds against so close a match by chance
    agrees: Mask  # in each column

    def only(self, which: Mask | Codes) -> "Sums":
        return Sums(self.rows[which], self.parts[which], self.digits[which], self.agrees[which])


def total_rows(numbers: Floats, levels: int = _MOST_LEVELS) -> set[int]:
    """The sums of the rows just below, or of those just above. Subtotals are found first, and then their own totals."""
    if len(numbers) < 3 or not numbers.size or not levels:
        return set()
    down, up = _sums_of_next_rows(numbers), _sums_of_next_rows(numbers[::-1])
    found = max(down, up._replace(rows=len(numbers) - 1 - up.rows), key=lambda sums: sums.digits.sum())
    rest = np.delete(np.arange(len(numbers)), found.rows)
    higher = rest[list(total_rows(numbers[rest], levels - 1))].tolist() if len(found.rows) else []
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
    near = _near_sums(numbers)
    found = near.only(_beyond_luck(near, len(numbers)))
    if len(found.rows) < _MANY_SUMS:
        return found
    # Many sums show which columns add up, as rates and codes do not.
    if not (additive := found.agrees.mean(axis=0) > 0.5).any():
        return found.only(np.empty(0, int))
    near = _near_sums(numbers[:, additive])
    near = near.only(near.agrees.mean(axis=1) > 0.75)
    sure = _beyond_luck(near, len(numbers))
    # A district may have only one town.
    copies = np.flatnonzero((near.parts == 1) & (near.digits > np.log10(len(numbers) / _FALSE_DISCOVERY_RATE)))
    return near.only(np.append(sure, copies) if _MANY_SUMS * len(copies) <= len(sure) else sure)


def _beyond_luck(near: Sums, count: int) -> Codes:
    """Which of them to believe, by the Benjamini-Hochberg rule: the more sums a table has, the fewer digits each needs."""
    is_taken, chosen = np.zeros(count, bool), []
    for one in np.argsort(-near.digits):  # a row that is a part of a surer sum is no sum
        span = is_taken[near.rows[one] :][: near.parts[one] + 1]
        if len(span) > 2 and not span.any():
            span[:] = True
            chosen.append(one)
    ranked = np.array(chosen, int)
    digits, needed = near.digits[ranked], np.log10(count / _FALSE_DISCOVERY_RATE / np.arange(1, len(ranked) + 1))
    return ranked[digits >= needed[digits >= needed].min(initial=np.inf)]


def _near_sums(numbers: Floats) -> Sums:
    """The rows that are about a sum in any column."""
    every, sums, pairs = np.arange(len(numbers)), numbers.cumsum(axis=0), []
    tallies = (np.unique(column, return_inverse=True, return_counts=True) for column in numbers.T)
    rare = numbers * np.column_stack([counts[places] < 3 for _, places, counts in tallies])  # others show nothing
    for own, running in zip(rare.T, sums.T, strict=True):
        after = np.searchsorted(running, running + own * (1 - 1e-9)).clip(max=every[-1])
        for ends in (after - 1, after):
            is_near = (ends > every) & (np.abs(running[ends] - running - own) < _ROUNDING * own)
            pairs.append((every * len(every) + ends)[is_near])
    rows, ends = np.divmod(np.unique(np.concatenate(pairs)), len(every))
    errors = np.abs(sums[ends] - sums[rows] - numbers[rows])
    agrees = errors <= _ROUNDING * np.abs(numbers[rows])
    digits = _digits(numbers, np.where(agrees & (rare[rows] != 0), _odds(numbers, rows, ends, errors), 1))
    ways = [comb(len(sums.T), count) for count in range(len(sums.T) + 1)]  # to choose the columns that agree
    digits -= np.log10(ways)[agrees.sum(axis=1)]
    digits += (ends - rows == every[-1]) * (np.log10(len(every)) + 1)  # few rows are as large as all the others
    return Sums(rows, ends - rows, digits, agrees)


def _odds(numbers: Floats, rows: Codes, ends: Codes, errors: Floats) -> Floats:
    """Against each cell's being so near its sum by luck."""
    own, is_copy = np.abs(numbers[rows]), (ends == rows + 1)[:, None]
    # Only what a row has beyond its largest part counts, in steps that ignore the zeros of round amounts.
    bounds = np.column_stack([rows, ends]).ravel() + 1
    largest = np.maximum.reduceat(np.pad(np.abs(numbers), [(0, 1), (0, 0)]), bounds)[::2] * ~is_copy
    thousandths = (numbers % 1e12 * 1000).round().astype(np.int64)
    steps = np.where(is_copy, 1, np.gcd.reduce(thousandths[[rows, rows + 1, ends]]).clip(1) / 1000)
    halves = np.isclose(own, 2 * largest, rtol=_ROUNDING)  # as doses do, so that each is the sum of the rest
    return (~halves * (own - largest) / (2 * errors + steps)).clip(1)


def _digits(numbers: Floats, odds: Floats) -> Floats:
    """Log10 of the odds over all columns. A column that is nearly proportional to another counts for less."""
    logs = np.log1p(np.abs(numbers[:: len(numbers) // _SAMPLE + 1]))
    apart = (logs[:, :, None] - logs[:, None, :]).var(axis=0) + np.eye(numbers.shape[1])
    alone, together = (np.log10(one).clip(0, _MOST_DIGITS) for one in (odds, (odds * apart.min(axis=0)).clip(1)))
    return np.maximum(alone.max(axis=1), together.sum(axis=1))
