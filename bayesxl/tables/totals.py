"""Finds the rows that add up other rows, whatever they are called."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from bayesxl.kinds import Floats, Mask

_MOST_ROWS, FIRST_COLUMNS = 5_000, 12  # in which totals are looked for
_ROUNDING = 0.001  # the most by which a published total differs from the sum of its rounded parts, as a share
_UNLISTED = 0.01  # the share of a named total that may have no row, such as people of unknown age
_MOST_LEADING = 12
_MANY_SUMS = 5
_FEWEST_STEPS = 20  # a smaller count, or a rounder amount, often equals a sum by luck


def numbers_in(frame: pd.DataFrame, is_numeric: list[bool]) -> Floats:
    """The first columns of numbers, with 0 for any other cell."""
    texts = frame.iloc[:, np.flatnonzero(is_numeric)[:FIRST_COLUMNS]].astype(str)
    numbers = texts.replace("[, $£€¥]", "", regex=True).apply(pd.to_numeric, errors="coerce")
    return np.nan_to_num(numbers.to_numpy(float), posinf=0, neginf=0)


def named_rows(frame: pd.DataFrame, names: Collection[str]) -> list[Mask]:
    """For each column that has any of these names among other labels, the rows with one."""
    masks = frame.iloc[:, :FIRST_COLUMNS].select_dtypes(exclude="number").isin(names).to_numpy().T if names else []
    return [mask for mask in masks if 0 < mask.sum() < len(mask)]


def find_totals(frame: pd.DataFrame, is_numeric: list[bool], names: Collection[str], left_out: set[int]) -> set[int]:
    """The rows that add up their neighbours, and those with `names` such as Total that add up all the rest."""
    if len(frame) > _MOST_ROWS and not names:
        return set()
    kept = np.setdiff1d(np.arange(len(frame)), list(left_out))
    numbers = numbers_in(frame.iloc[kept], is_numeric)
    found = list(total_rows(numbers))
    found = found or [*range(_leading_totals(numbers)), *range(-_leading_totals(numbers[::-1]), 0)]
    for mask in named_rows(frame.iloc[kept], names):
        sums, parts = numbers[mask].sum(axis=0), numbers[~mask].sum(axis=0)
        if 3 * mask.sum() <= len(mask) and (np.abs(sums - parts) < _UNLISTED * sums).any():
            found.extend(np.flatnonzero(mask))
    return set(kept[found].tolist())


def _leading_totals(numbers: Floats) -> int:
    """How many of the first rows add up all the rest, perhaps more than once, as a nation's and its regions' rows do."""
    for count in range(1, min(_MOST_LEADING, len(numbers) // 5) + 1):
        rest = numbers[count:].sum(axis=0)
        times = numbers[:count].cumsum(axis=0)[[0, -1]] / np.where(rest > 0, rest, np.nan)
        agrees = (times.round() > 0) & (np.abs(times - times.round()) < 2 * _UNLISTED * times)
        if (agrees.all(axis=0) & (times[0].round() == 1)).sum() >= max(2, len(rest) / 4):
            return count
    return 0


def total_rows(numbers: Floats) -> set[int]:
    """The sums of the rows just below, or of those just above. Subtotals are found first, and then their own totals."""
    upwards = {len(numbers) - 1 - row: parts for row, parts in _sums_of_next_rows(numbers[::-1]).items()}
    found = max(_sums_of_next_rows(numbers), upwards, key=lambda sums: sum(sums.values()))
    rest = np.delete(np.arange(len(numbers)), list(found))
    higher = {int(rest[row]) for row in total_rows(numbers[rest])} if found else set()
    # Subtotals run through a table, or its total adds up only without them. A stray sum is a case.
    return {*found, *higher} if higher or 2 * sum(found.values()) > len(numbers) else set()


def _sums_of_next_rows(numbers: Floats) -> dict[int, int]:
    """Each row that is the sum of the next ones, and how many those are. Columns of rates and codes do not add up."""
    rows, sums = np.arange(len(numbers)), numbers.cumsum(axis=0)
    steps = np.gcd.reduce((numbers % 1e12 * 1000).round().astype(np.int64)) / 1000  # such as 1, 0.01 or 500
    counts, agreements = np.zeros(len(rows), int), np.zeros(numbers.shape, bool)
    for own, running in zip(numbers.T, sums.T, strict=True):
        parts = np.searchsorted(running, running + own * (1 - _ROUNDING)).clip(max=len(rows) - 1) - rows
        agrees = np.abs(sums[rows + parts] - sums - numbers) <= _ROUNDING * np.abs(numbers)
        adds_all = parts == len(rows) - 1  # luck seldom gives that, even in one column of small numbers
        telling = (agrees & (numbers > 0) & ((numbers >= _FEWEST_STEPS * steps) | adds_all[:, None])).sum(axis=1)
        is_sum = (telling > 1) | (adds_all & (3 * telling >= numbers.shape[1]))
        is_better = is_sum & (parts > 0) & (agrees.sum(axis=1) > agreements.sum(axis=1))
        counts[is_better], agreements[is_better] = parts[is_better], agrees[is_better]
    if not (weights := counts * (counts > 1)).any():
        return {}
    additive = np.average(agreements & (numbers != 0), axis=0, weights=weights) > 0.5
    is_sum = (counts > 0) & (4 * agreements[:, additive].sum(axis=1) > 3 * additive.sum())
    if (is_sum & (counts > 1)).sum() < max(_MANY_SUMS, 5 * (is_sum & (counts == 1)).sum()):
        # Only many subtotals show that a few columns are enough, and that a copy of the next row is a total of one.
        is_sum &= (counts > 1) & (3 * additive.sum() >= len(additive))
    return dict(zip(rows[is_sum].tolist(), counts[is_sum].tolist(), strict=True))
