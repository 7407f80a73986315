"""How well a row fits its table's columns. This one score tells a case from a heading, a footnote or a legend."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress, pairwise, repeat, zip_longest
from typing import NamedTuple

from bayesxl.tables.cells import is_missing, label_key
from bayesxl.tables.numerals import read_number

NUMBER, DATE = "0", "0t"
_NOT_LETTERS = re.compile(r"\de[+-]?\d|[\W\d_]")
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d.*|\d:\d\d|^\d{1,4}([./-])\d\d?\1\d{1,4}$")
_RANGE = re.compile(r"^\d[\d.]* ?(?:[-–~〜] ?\d[\d.]*|\+)$")
YEARS = frozenset(range(1700, 2200))
_FEW_ROWS = 10
_FEW_BLANKS = 0.1  # a share of a column's cells


@lru_cache(maxsize=4_096)
def pattern(cell: str) -> str:
    """What a cell shares with others of its kind: "0" for 12.5, "0mm" for 7 mm, "0k" for K01, and a label itself."""
    if is_missing(cell, among_numbers=True) and cell != "---":  # Markdown rules off its header so
        return ""
    key = _RANGE.sub("0to", _DATE_OR_TIME.sub(DATE, label_key(cell)))
    return NUMBER + _NOT_LETTERS.sub("", key) if any(map(str.isdigit, key)) else key


class Fit(NamedTuple):
    score: float  # above 0 if the row is more like a case than not
    labels: int  # how many of its cells are labels that recur in their columns
    gaps: int  # blanks in columns that are nearly always filled
    starts_oddly: bool  # with a gap, or with a word where the cases have a number


class ColumnPatterns:
    """The patterns that recur in each column, in some rows of which most are cases. Names and free text have none."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        sizes = [sum(map(bool, cells)) for cells in rows]
        width = sorted(sizes)[len(rows) * 3 // 4] if rows else 0
        is_full = [2 * size > width for size in sizes]  # titles and footnotes are not, and there may be many
        # A title or a line of dashes may recur too, so a first cell with nothing beside it gives no pattern.
        is_no_title = [any(cells[1:]) or width < 3 for cells in rows]
        fewest = 2 if len(rows) > _FEW_ROWS else 1  # in a longer table, a column's only cell may be its heading
        self.usual: list[set[str]] = []
        self.blanks: list[float] = []  # as a share
        for column in zip_longest(*rows, fillvalue=""):
            cells = list(compress(column, is_full))
            counts = Counter(filter(None, map(pattern, cells)))
            patterns = Counter(map(pattern, compress(column, is_no_title)))
            recurring = {one for one, count in patterns.items() if one and count > 1}
            majority = {one for one in counts if 2 * counts[one] > counts.total() and counts[one] >= fewest}
            usual = {one for one in majority if NUMBER in one} or recurring
            self.usual.append(usual if 2 * sum(counts[one] for one in usual) > counts.total() else set())
            self.blanks.append((cells.count("") - 0.5) / max(len(cells), 1))
        self.filled = [share < 0.5 for share in self.blanks]
        self.numeric = [usual == {NUMBER} for usual in self.usual]

    def fit(self, cells: Sequence[str]) -> Fit:
        kinds = list(map(_kind, chain(cells, repeat("")), self.usual, self.blanks))
        count, words = Counter(kinds), {cell for cell, kind in zip(cells, kinds, strict=False) if kind == "word"}
        # A case may leave many cells blank, say "unknown" in many, or have rare labels, so these count for less.
        credit = 2 * count["number"] + 4 * count["label"] or -count["new"] / 2
        starts_oddly = next(compress(kinds, self.filled), "") in ("gap", "word")
        if starts_oddly and count["gap"] > 2 and not all(self.numeric):
            is_unnamed = set(map(pattern, cells)) == {"", NUMBER}  # as a subtotal may be
            if is_unnamed or not any(compress(cells, self.filled)):  # or it has only remarks in the margin
                credit = min(credit, 0)
        return Fit(credit - min(count["gap"], 2) - len(words), count["label"], count["gap"], starts_oddly)

    def is_wide(self, cells: Sequence[str]) -> bool:
        return 2 * sum(map(bool, cells)) > sum(self.filled)

    def is_like_header(self, cells: Sequence[str]) -> bool:
        fit = self.fit(cells)
        numbers = sum(read_number(cell) is not None for cell in cells)
        is_series = numbers > max(2, sum(map(bool, cells)) / 2) and bool(series(cells)) and not fit.labels
        return self.is_wide(cells) and (fit.score + min(fit.gaps, 2) < -1 or is_series)


def _kind(cell: str, usual: set[str], blanks: float) -> str:
    if not ((own := pattern(cell)) and usual):
        return "gap" if not cell and blanks <= _FEW_BLANKS else ""
    if own in usual:
        return "number" if NUMBER in own else "label"
    return "word" if NUMBER not in own and all(NUMBER in one for one in usual) else "new"


def series(cells: Sequence[str]) -> str:
    """How the numbers among them run, if as headings do: years, the wells of a plate, or doses."""
    numbers = [number for number in map(read_number, cells) if number is not None]
    steps = {round(after - before, 6) for before, after in pairwise(numbers)}
    if steps and YEARS.issuperset(map(abs, numbers)):
        return "years"
    are_round = all(2 * number == float(f"{2 * number:.2g}") or number == float(f"{number:.2g}") for number in numbers)
    # A case's numbers may rise by chance, so it takes more of them if they are uneven, and many if they are not round.
    is_long = (len(numbers) > 2 and len(steps) == 1) or len(numbers) > (4 if are_round else 20)
    return "rising" if is_long and min(steps) > 0 else ""
