"""Finds the rows that add up or average other rows, whatever they are called."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from bayesxl.errors import BayesError
from bayesxl.kinds import Floats, Mask
from bayesxl.tables.cells import fold
from bayesxl.tables.measures import Notation
from bayesxl.tables.sums import leading_totals, total_rows

_MOST_ROWS, FIRST_COLUMNS = 50_000, 12  # in which totals are looked for
_UNLISTED = 0.05  # the share of a named total that may have no row, such as people of unknown age
_SHORTEST_LIST, _SAMPLE, _NAMING_COLUMNS = 15, 500, 5
_IN_ORDER = 0.85  # the share of the names that follow the one before, as counties do within each state


def numbers_in(frame: pd.DataFrame, is_numeric: list[bool]) -> Floats:
    """The first columns of numbers, with 0 for any other cell."""
    places = np.flatnonzero(is_numeric)[:FIRST_COLUMNS]
    numbers = np.zeros((len(frame), len(places)))
    for column, place in zip(numbers.T, places, strict=True):
        with suppress(BayesError):  # a decimal mark in doubt matters only if the column is learnt from
            column[:] = np.nan_to_num(Notation().read(frame.iloc[:, place])[0])
    return numbers


def named_rows(frame: pd.DataFrame, names: Collection[str]) -> list[Mask]:
    """For each column that has any of these names among other labels, the rows with one."""
    masks = frame.iloc[:, :FIRST_COLUMNS].select_dtypes(exclude="number").isin(names).to_numpy().T if names else []
    return [mask for mask in masks if 0 < mask.sum() < len(mask)]


def find_totals(frame: pd.DataFrame, is_numeric: list[bool], names: Collection[str], left_out: set[int]) -> set[int]:
    """The rows that add up their neighbours, and those with `names` such as Total that add up all the rest."""
    if len(frame) > _MOST_ROWS and not names:
        return set()
    kept = np.setdiff1d(np.arange(len(frame)), list(left_out))
    table = frame.iloc[kept]
    numbers = numbers_in(table, is_numeric)
    found = list(total_rows(numbers))
    rest = np.delete(np.arange(len(kept)), [row for row in found if 0 < row < len(kept) - 1])
    for order in (rest, rest[::-1]):
        found.extend(order[: leading_totals(numbers[order])])
    for mask in named_rows(table, names):
        sums, parts = numbers[mask].sum(axis=0), numbers[~mask].sum(axis=0)
        errors = np.minimum(np.abs(sums - parts), np.abs(sums / 2 - parts))  # there may be a grand total too
        if 3 * mask.sum() <= len(mask) and (errors < _UNLISTED * parts).any():
            found.extend(np.flatnonzero(mask))
    if not found and _starts_with_average(table, numbers, is_numeric):
        found = [0]
    return set(kept[found].tolist())


def _starts_with_average(frame: pd.DataFrame, numbers: Floats, is_numeric: list[bool]) -> bool:
    """Whether the first row breaks the alphabetical order of the names and has middling numbers, as a nation's rates do."""
    if len(frame) < _SHORTEST_LIST or not numbers.size:
        return False
    for place in np.flatnonzero(np.logical_not(is_numeric[:_NAMING_COLUMNS])):
        names = np.array([fold(str(cell)) for cell in frame.iloc[:_SAMPLE, place].tolist()], object)
        if names[1][:3].isalpha() and (names[1:] > names[:-1]).mean() >= _IN_ORDER:
            from_median = np.abs(np.sign(numbers - numbers[0]).mean(axis=0))  # 1 at either extreme
            return bool(names[0][:3] > max(names[1:4])[:3] and np.median(from_median) < 0.8)
    return False
