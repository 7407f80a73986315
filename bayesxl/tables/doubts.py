"""The last test of a file's past cases. What is not a tidy table by now has a layout that no rule foresaw, so it stops."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import compress, pairwise, starmap
from typing import NoReturn

import numpy as np
import pandas as pd

from bayesxl.errors import BayesError, row_in
from bayesxl.notices import notify
from bayesxl.tables.remarks import totals_among
from bayesxl.tables.row_fit import NUMBER, ColumnPatterns, pattern
from bayesxl.tables.row_sample import SampledRow
from bayesxl.tables.sums import total_rows
from bayesxl.tables.table import GIVE_RANGE
from bayesxl.tables.totals import named_rows, numbers_in
from bayesxl.text import Text

_MOST_HEADINGS = 5  # rows between the header and the first case
_MIXED = 0.2  # a form's answers have this share of numbers, and of words that come only once
_FAR_LARGER = 1.8  # times the mean of the other rows
_LEAST_SHARE = 0.02  # of the sum of the other rows
_COUNTED_TWICE = 0.01  # a share of the totals
_MOST_EXCESS = 2.1  # times the totals; beyond it, they cover only some cases, or the column numbers the rows
_ENDS, _SHORT_TABLE = 5, 500  # rows

_MAY_BE_TOTAL = Text("this row seems to be a total, and others may be among the cases. Delete any that are.")


def check(
    frame: pd.DataFrame,
    rows: list[SampledRow],
    columns: ColumnPatterns,
    left_out: Collection[int],
    totals: set[int],
    target: int | None,
) -> None:
    if not (cases := [row for row in rows if row.place not in left_out]):
        return
    _check_header(frame, [row for row in rows[: cases[0].place] if row.place not in totals], cases, columns)
    _check_one_table(frame, rows, cases, columns, left_out)
    lost = [row for row in rows if row.place in left_out and row.place not in totals]
    lost = [row for row in lost if target is None or row.cells[target]]  # a case may have no class yet
    many_cells = 4 * sum(sum(map(bool, row.cells)) for row in lost) > len(frame) * sum(columns.filled)
    if many_cells or 2 * sum(row.place < cases[-1].place for row in lost) > len(frame):
        _stop(frame.index[lost[0].place], Text("this row and many others do not look like cases."))
    names = totals_among(row.names for row in cases)
    if names or totals or len(frame) <= _SHORT_TABLE:
        kept = frame.iloc[np.setdiff1d(np.arange(len(frame)), list(left_out))]
        _check_totals(kept, frame.iloc[sorted(totals)], columns.numeric, names)


def _check_header(
    frame: pd.DataFrame, above: list[SampledRow], cases: list[SampledRow], columns: ColumnPatterns
) -> None:
    """`above` has the rows between the header and the cases, other than totals."""
    first, header = cases[0].place, frame.attrs["guess"].header_rows[0]
    by_column = list(zip(*(row.cells for row in cases), strict=True))
    if len(above) > _MOST_HEADINGS or (
        above and sum(map(bool, above[-1].cells)) == sum(map(any, by_column)) < 0.75 * len(by_column)
    ):
        doubt = Text("the cases seem to start here, and the row taken for the header may be a title.")
        _stop(frame.index[first], doubt, f"{frame.index[first - 1]}:{frame.index[cases[-1].place]}")
    filled = list(compress(zip(frame.columns, by_column, strict=True), columns.filled))
    # In a checklist, the heading may serve as the tick.
    names = [
        re.sub(r"(?:^| )\(\d+\)$", "", name) for name, cells in filled if name not in cells or set(cells) == {name, ""}
    ]
    distinct = len(set(names) - {""})
    if 2 * distinct <= len(filled) - names.count("") or 4 * distinct < len(filled):
        _stop(header, Text("most headings here are blank, repeated or like the cells under them."))
    if len(filled) > 1 and all(_is_mixed(cells) for _, cells in filled[1:]):
        _stop(header, Text("this looks like a form, with a different kind of value in each row."))


def _check_one_table(
    frame: pd.DataFrame,
    rows: list[SampledRow],
    cases: list[SampledRow],
    columns: ColumnPatterns,
    left_out: Collection[int],
) -> None:
    header, gaps = frame.attrs["guess"]
    starts, has_values = [header[0]], False  # the row of each table's header
    for row in rows[: rows.index(cases[-1])]:
        is_after_blank = row.is_after_blank
        if row.place == 0 and 4 * len(set(row.cells) - {""}) > 3 * sum(columns.filled):  # units have gaps and repeats
            is_after_blank = frame.index[0] > header[-1] + 1
        is_set_off = is_after_blank or (has_values and (row.place in left_out or row.place - 1 in left_out))
        if is_set_off and columns.is_like_header(row.cells):
            starts.append(frame.index[row.place])
        has_values |= row.place >= cases[0].place or 0 < row.fit.score <= 2  # as a setting has, and units have not
    if len(starts) > 1:
        longest = max(starmap(range, pairwise([*starts, frame.index[cases[-1].place] + 1])), key=len)
        _stop(starts[1], Text("this row looks like the header of a second table."), f"{longest[0]}:{longest[-1]}")
    is_filled = np.array([row.cells for row in cases], object) != ""
    for block in np.split(is_filled, gaps, axis=1):
        is_there = block.sum(axis=1) > 0
        if block.shape[1] > 1 and is_there[0] and is_there.mean() > 0.5 and not is_there[-3:].any():
            _stop(header[0], Text("two tables seem to stand side by side here."))


def _check_totals(cases: pd.DataFrame, totals: pd.DataFrame, is_numeric: list[bool], names: Collection[str]) -> None:
    """Stops if a total surely remains among the cases, and names any row that only suggests one."""
    parts, doubtful = numbers_in(cases, is_numeric), []
    if not parts.size:
        return
    for mask in named_rows(cases, names):
        doubtful.append(cases.index[mask][0])
        own, others = parts[mask], np.abs(parts[~mask])
        is_large = own.sum(axis=0) > _LEAST_SHARE * others.sum(axis=0)  # unlike a firm that is called Total
        if (is_large & (own.mean(axis=0) > _FAR_LARGER * others.mean(axis=0))).any():
            _stop(doubtful[-1], _MAY_BE_TOTAL)
    if len(totals):
        sums = numbers_in(totals, is_numeric)
        sums = np.delete(sums, list(total_rows(sums)), axis=0)  # a grand total repeats its subtotals
        is_sum = sums.mean(axis=0) > _FAR_LARGER * np.abs(parts).mean(axis=0)  # and no average
        excess = parts.sum(axis=0)[is_sum] / sums.sum(axis=0)[is_sum] - 1
        excess = excess[excess < _MOST_EXCESS]
        if len(excess) and min(np.median(excess), np.abs(excess).min()) > _COUNTED_TWICE:
            _stop(totals.index[0], _MAY_BE_TOTAL)
        if not is_sum.any() and totals.index[0] < cases.index[0]:  # a nation's rates often come with its regions'
            doubtful.append(totals.index[0])
    if len(parts) > 5 * _ENDS:  # a row that outweighs the whole middle of the table in two columns
        ends = np.r_[:_ENDS, -_ENDS:0]
        outweighs = parts[ends] > 0.8 * np.abs(parts[_ENDS:-_ENDS]).sum(axis=0) + _ENDS
        doubtful.extend(cases.index[ends][outweighs.sum(axis=1) > 1])
    if doubtful:
        notify(_MAY_BE_TOTAL, row_in(cases.attrs["path"], min(doubtful)))


def _stop(row: int, doubt: Text, likeliest: str = "") -> NoReturn:
    text = doubt + GIVE_RANGE
    raise BayesError(text + Text("It may be --range {rows}.", rows=likeliest) if likeliest else text).on_line(int(row))


def _is_mixed(cells: tuple[str, ...]) -> bool:
    counts = Counter(filter(None, map(pattern, cells)))
    return min(counts[NUMBER], list(counts.values()).count(1)) > max(2, _MIXED * counts.total())
