"""Finds the rows that add up other rows, whatever they are called."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from bayesxl.kinds import Floats, Mask
from bayesxl.tables.sums import total_rows

_MOST_ROWS, FIRST_COLUMNS = 5_000, 12  # in which totals are looked for
_UNLISTED = 0.01  # the share of a named total that may have no row, such as people of unknown age
_MOST_LEADING = 12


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
