"""Finds a table's header: the fewest rows, under any titles, that give each column a name of its own."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, combinations_with_replacement, compress, islice, takewhile
from typing import NamedTuple

from bayesxl.tables.cells import fold, tidy
from bayesxl.tables.numerals import read_number
from bayesxl.tables.row_fit import DATE, NUMBER, YEARS, ColumnPatterns, pattern, series
from bayesxl.tables.rows import Row

HEADER_ROWS = 200  # how far down the header may be
_MOST_HEADINGS = 12  # rows of headings, units and descriptions
_MOST_SETTINGS = 3  # rows above the header that look like cases
_JOIN_COST = 0.02  # the share of the columns that one more row must name
_BREAK_COST = 1.5  # columns
_SAMPLE = 100  # rows that show the columns' patterns
_PLACEHOLDER = re.compile(r"(?:Column|Unnamed:|列|\.\.\.) ?\d+")  # as Excel, pandas and R fill in a blank heading


class Header(NamedTuple):
    first: int  # indexes of its first and last rows
    last: int
    headings: list[str]
    is_a_case: bool = False  # so the table seems to have no header


def matches(cells: Sequence[str], expected: set[str]) -> int:
    return len(expected.intersection(map(fold, cells)))


def find_header(head: Sequence[Row], expected: set[str], row_names: bool, at_top: bool) -> Header:
    """`expected` has names that the header may hold. With `at_top`, the user has said that it starts at the first row."""
    found, width = [0] * len(head), max(len(row.cells) for row in head)
    for index, row in enumerate(head if expected and not at_top else []):
        found[index] = matches(row.cells, expected)
        if (found[index], row.filled) == (len(expected), width):  # no later row can do better
            break
    top = max(range(len(head)), key=lambda index: (found[index], found[index] and head[index].filled))
    cells, below = head[top].cells, head[top + 1 :]
    if row_names and _lacks_first_heading(cells, [row.cells for row in below]):
        return Header(top, top, ["", *cells])
    is_plain = NUMBER not in map(pattern, cells) and not cells[0].startswith("#")
    is_plain &= not below or any(len(row.cells) == width for row in below)
    if _count_names(cells) == width and (found[top] or is_plain):
        return Header(top, top, cells)

    sample = [tuple(row.cells) for row in below if row.filled > 1]
    if 2 * len(set(sample)) > len(sample):  # a header that is repeated must not pass for a pattern
        sample = list(dict.fromkeys(sample))
    columns = ColumnPatterns(sample[min(2, len(sample) // 2) :: len(sample) // _SAMPLE + 1])  # less any lower headings
    candidates = _heading_rows(head, columns, top if at_top or found[top] else None)
    if not candidates:
        index = next((index for index, row in enumerate(head) if _may_head(row, columns)), 0)
        return Header(index, index, head[index].cells, is_a_case=NUMBER in map(pattern, head[index].cells))
    rows = [[*map(_name, row.cells), *[""] * (width - len(row.cells))] for row in head[: candidates[-1] + 1]]

    def merit(ends: tuple[int, int]) -> tuple[float, ...]:
        """The expected names; then the columns that get a name, less a cost for each row; then the empty rows above."""
        first, last = ends
        names = list(compress(_joined(rows[first : last + 1], expected), columns.filled)) or rows[last]
        joins = candidates.index(last) - candidates.index(first)
        breaks = head[last].number - head[first].number - joins  # empty rows and titles
        cost = joins * (0.5 + _JOIN_COST * len(names)) + breaks * _BREAK_COST
        return (
            max(found[first : last + 1]),
            _count_names(names) - sum(map(_is_a_value, set(names))) / 2 - cost,
            head[last].number - last,
        )

    spans = (ends for ends in combinations_with_replacement(candidates, 2) if ends[0] == 0 or not at_top)
    first, last = max(spans, key=merit)
    return Header(first, last, head[first].cells if first == last else _joined(rows[first : last + 1], expected))


def _heading_rows(head: Sequence[Row], columns: ColumnPatterns, known: int | None) -> list[int]:
    """The rows that may be headings: those around the `known` one, or else those just above the first case."""
    fits, is_wide = cache(lambda index: columns.fit(head[index].cells)), [columns.is_wide(row.cells) for row in head]
    runs = cache(lambda index: series(head[index].cells))

    def is_case(index: int) -> bool:
        fit, following = fits(index), range(index + 1, len(head))[:2]
        if index == known or (following and runs(index) and runs(index) not in map(runs, following)):
            return False
        if fit.starts_oddly and (fit.labels or fit.score <= 2):  # as a survey's row of choices does
            return False
        is_free_text = fit.score == fit.gaps == 0 and index > 0 and is_wide[index - 1]
        return fit.score > 0 or is_free_text

    def is_sure_case(index: int) -> bool:
        return is_wide[index] and is_case(index) and not fits(index).starts_oddly

    start = len(head) if known is None else known + 1
    if known is None and (early := list(islice(filter(is_sure_case, range(len(head))), _MOST_SETTINGS + 1))):
        # A few rows of numbers that have the likeliest header under them are settings or codes.
        headers = (index for index in range(early[-1]) if columns.is_like_header(head[index].cells))
        start = max(early[0], 1 + min(headers, key=lambda index: fits(index).score + fits(index).gaps, default=-1))
        # So are the small tables in a preamble that is mostly other things.
        cases = list(accumulate(map(is_sure_case, range(len(head) // 4))))
        for index in range(start, len(cases)):
            is_set_off = head[index].number > head[index - 1].number + 1
            if is_set_off and 2 * cases[index] < index and columns.is_like_header(head[index].cells):
                start = index + 1
    above = takewhile(lambda index: not is_sure_case(index), reversed(range(start)))
    below = takewhile(lambda index: not is_case(index), range(start, len(head)))
    near = sorted([*islice(above, _MOST_HEADINGS), *islice(below, _MOST_HEADINGS)])
    return [index for index in near if index == known or (_may_head(head[index], columns) and not is_case(index))]


def _may_head(row: Row, columns: ColumnPatterns) -> bool:
    """A lone cell is a title, unless it heads the second of two columns. So is a remark, unless it is as wide as the table."""
    is_as_wide = sum(columns.filled) <= row.filled <= len(columns.filled)
    is_lone = row.filled < 2 and (bool(row.cells[0]) or len(columns.filled) > 2)
    return not is_lone and (is_as_wide or not row.cells[0].startswith("#"))


def _lacks_first_heading(headings: list[str], body: list[list[str]]) -> bool:
    """R's write.table gives every row a name of its own, and that column no heading."""
    one_longer = all(len(cells) == len(headings) + 1 for cells in body) and any(cells[-1].strip() for cells in body)
    return one_longer and len({cells[0] for cells in body}) == len(body)


def _name(heading: str) -> str:
    return "" if _PLACEHOLDER.fullmatch(heading) else tidy(heading)


def _is_a_value(heading: str) -> bool:
    return pattern(heading) in (NUMBER, DATE) and read_number(heading) not in YEARS


def _count_names(headings: Sequence[str]) -> int:
    return len(set(map(_name, headings)) - {""})


def _joined(rows: Sequence[list[str]], expected: set[str]) -> list[str]:
    """One heading for each column. A heading that spans several columns is put before only those that need it."""
    paths: list[list[str]] = []  # each column's headings, from the top down
    for cells in zip(*rows, strict=True):
        blanks = next((depth for depth, cell in enumerate(cells) if cell), 0)
        paths.append([*(paths[-1] if paths else cells)[:blanks], *cells[blanks:]])
    parts = [list(dict.fromkeys(filter(None, path))) for path in paths]  # a cell merged down counts once
    uses = Counter(part for own in parts for part in own)

    def name(own: list[str]) -> str:
        asked = [one for one in [" ".join(own), *(part for part in own if uses[part] == 1)] if fold(one) in expected]
        unshared = [part for part in own if uses[part] == 1]
        return asked[0] if asked else " ".join(unshared if unshared and uses[own[-1]] == 1 else own)

    return list(map(name, parts))
