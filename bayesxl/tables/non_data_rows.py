"""The rows among past cases that are not cases: those that do not fit their columns, and those that add up others."""

from collections import Counter
from itertools import takewhile

import pandas as pd

from bayesxl.tables import doubts
from bayesxl.tables.remarks import is_average, is_summary, is_surely_total, is_total, totals_among
from bayesxl.tables.row_fit import ColumnPatterns
from bayesxl.tables.row_sample import SampledRow, sample_rows, suspects_in
from bayesxl.tables.totals import find_totals
from bayesxl.text import Text

HEADING, TOTAL, FOOTNOTE = Text("further headings or units"), Text("totals"), Text("footnotes")


def find_non_data_rows(frame: pd.DataFrame, target: int | None = None) -> dict[int, Text]:
    """The position of each such row, and what it is. `target` is the position of the column of classes, if any."""
    if len(frame) < 3 or frame.empty or not ((suspects := suspects_in(frame, target)) or "path" in frame.attrs):
        return {}
    rows, columns = sample_rows(frame, suspects)
    misfits = {row.place for row in rows if _does_not_fit(row)}
    totals = {row.place for row in rows if _says_total(row)} - misfits
    totals |= find_totals(frame, columns.numeric, totals_among(row.names for row in rows), misfits)
    odd = misfits | totals | {row.place for row in rows if _is_odd(row)}
    odd |= _starting_oddly([row for row in rows if row.place not in odd], len(frame))

    found = dict.fromkeys([*misfits, *takewhile(odd.__contains__, range(len(frame) - 1))], HEADING)
    found |= dict.fromkeys(range(_end_of_cases(rows, columns, odd, totals), len(frame)), FOOTNOTE)
    summaries = {row.place for row in rows if row.place in found and any(map(is_summary, row.names))}
    found |= dict.fromkeys(totals | summaries, TOTAL)
    if frame.attrs.get("guess"):
        doubts.check(frame, rows, columns, found, totals, target)
    return found


def _does_not_fit(row: SampledRow) -> bool:
    """Among the cases, a row with no gaps needs two different words where the others have numbers."""
    return (row.is_suspect or row.is_after_blank) and any(row.cells) and row.fit.score <= (-1 if row.fit.gaps else -2)


def _says_total(row: SampledRow) -> bool:
    """A plain Total or Average may be a label, so it must start a row that has none of the cases' labels."""
    is_named = is_total(row.names[0]) or is_average(row.names[0])
    return any(map(is_surely_total, row.names)) or (is_named and (row.fit.starts_oddly or not row.fit.labels))


def _is_odd(row: SampledRow) -> bool:
    """Enough to leave a row out at either end of the cases, though not among them."""
    first, *others = row.names
    names = [first, *(name for name in others if name != "SD")]  # past the first cell, SD is South Dakota
    is_named = any(map(is_summary, names)) or first.lower().startswith("total ")
    cells = list(filter(None, row.cells))
    numbers_the_columns = len(cells) > 4 and cells == [str(n) for n in range(1, len(cells) + 1)]
    return numbers_the_columns or row.fit.score <= -1 or (is_named and not row.fit.labels)


def _starting_oddly(rows: list[SampledRow], count: int) -> set[int]:
    """The rows that start with a word or a blank where the cases have a number, unless some cases start so."""
    uses = Counter(row.cells[0] for row in rows if row.cells[0])  # a word that recurs is a group's name
    unlabelled = (row for row in rows if row.is_suspect and not row.fit.labels and uses[row.cells[0]] < 3)
    places = {row.place for row in unlabelled if row.fit.starts_oddly}
    return set() if any(0.1 < place / count < 0.7 for place in places) else places


def _end_of_cases(rows: list[SampledRow], columns: ColumnPatterns, odd: set[int], totals: set[int]) -> int:
    """Before the last rows that are odd, that stand apart and leave columns blank, or that start with a summary."""
    end, all_odd, all_sparse = rows[-1].place + 1, True, True
    # An average or an empty row does not end a table that has them throughout.
    has_means = any(is_average(row.names[0]) for row in rows if row.place in odd and 0.1 < row.place / end < 0.75)
    has_sections = sum(row.is_after_blank and row.place not in odd for row in rows) > 3
    for place, row in zip(range(end - 1, 0, -1), reversed(rows), strict=False):
        all_odd &= place in odd
        all_sparse &= place in odd or (row.fit.gaps > 1 and not (has_sections and columns.is_wide(row.cells)))
        if place != row.place or (row.fit.labels and not all_sparse):
            break
        # Among people's names, Max is no maximum.
        is_mean = place in odd and is_summary(row.names[0]) and not is_total(row.names[0]) and columns.usual[0]
        closes = ((is_mean and not has_means) or totals == {place}) and 4 * place > 3 * rows[-1].place
        if all_odd or (all_sparse and row.is_after_blank) or closes:
            end = place
    return end
