"""The rows of a table that are read closely: those at each end, some from throughout, and any that may be no case."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from bayesxl.tables.labels import distinct, label, written
from bayesxl.tables.remarks import is_total
from bayesxl.tables.row_fit import NUMBER, ColumnPatterns, Fit, pattern
from bayesxl.tables.totals import FIRST_COLUMNS

_FIRST_ROWS, _SAMPLE, _MOST_SUSPECTS = 20, 100, 2_000
_SMALL_TABLE = 20_000  # cells


class SampledRow(NamedTuple):
    place: int  # in the frame
    cells: list[str]
    fit: Fit
    names: list[str]  # its first cell, and any other words that may say what the row is
    is_suspect: bool
    is_after_blank: bool


def suspects_in(frame: pd.DataFrame, target: int | None) -> set[int]:
    """The rows that may be no case. A row whose class recurs is one."""
    if target is None and frame.size <= _SMALL_TABLE:
        return set(range(len(frame)))
    if target is None:  # the column with the fewest values stands in
        target = int(frame.head(_SAMPLE).nunique().replace([0, 1], _SAMPLE).argmin())
    codes, classes = distinct(frame.iloc[:, target])
    doubtful = np.append(np.bincount(codes + 1)[1:] == 1, True)
    for code, text in enumerate(map(label, classes[:_MOST_SUSPECTS])):
        is_divider = len(text) > 2 and not any(map(str.isalnum, text))  # such as ----, but not the classes ○ and ×
        doubtful[code] |= not text or is_divider or is_total(text)
    suspects = np.flatnonzero(doubtful[codes]).tolist()
    return {*suspects[:_MOST_SUSPECTS], *suspects[-_MOST_SUSPECTS:]}


def sample_rows(frame: pd.DataFrame, suspects: set[int]) -> tuple[list[SampledRow], ColumnPatterns]:
    every, spread = range(len(frame)), np.unique(np.linspace(0, len(frame) - 1, _SAMPLE, dtype=int)).tolist()
    steps = np.diff(frame.index) if "path" in frame.attrs else np.empty(0)  # a file's rows keep their numbers
    after_blank = set((np.flatnonzero(steps > 1)[:_MOST_SUSPECTS] + 1).tolist())
    places = sorted({*spread, *suspects, *after_blank, *every[:_FIRST_ROWS], *every[-_SAMPLE:]})
    texts = dict(zip(places, np.frompyfunc(written, 1, 1)(frame.iloc[places].to_numpy(object)).tolist(), strict=True))
    columns, rows = ColumnPatterns([texts[place] for place in spread]), []
    for place, cells in texts.items():
        own = (cell for cell, filled in zip(cells[:FIRST_COLUMNS], columns.filled, strict=False) if filled)
        names = [next(filter(None, cells), ""), *(cell for cell in own if pattern(cell) not in ("", NUMBER))]
        rows.append(SampledRow(place, cells, columns.fit(cells), names, place in suspects, place in after_blank))
    return rows, columns
