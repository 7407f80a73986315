"""Text whose columns are lined up with spaces, as instruments and weather offices write it. A cell may be left blank."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from bayesxl.tables.numerals import read_number
from bayesxl.tables.rows import Row

_WORD = re.compile(r"\S+")
_OTHER_SEPARATOR = re.compile(r'[\t;|"]|,\s|\s,')
_FEWEST_LINES = 5
_MOST_HEADINGS = 3  # lines


def column_spans(lines: Sequence[str]) -> list[range]:
    """The characters that each column takes up in the lines of numbers. There are none unless those line up."""
    rows = [list(_WORD.finditer(line)) for line in lines if _is_numbers(line)]
    if len(rows) < max(_FEWEST_LINES, len(lines) / 4):
        return []
    width = max((size for size, count in Counter(map(len, rows)).items() if 5 * count >= len(rows)), default=0)
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    spans = [range(min(word.start() for word in words), max(word.end() for word in words)) for words in columns]
    return spans if all(left.stop < right.start for left, right in pairwise(spans)) else []


def aligned_rows(head: Sequence[str], rest: Iterable[str], spans: Sequence[range]) -> Iterator[Row]:
    """A cell for each column, and a last one for any remark beyond them. A line of prose is one cell."""
    preamble = next(index for index, line in enumerate(head) if _is_numbers(line)) - _MOST_HEADINGS
    for number, line in enumerate(chain(head, rest), 1):
        text = re.sub(r"^#(?= )|\x1a", " ", line)  # a header may be marked as a comment, and DOS marks a file's end
        if len(words := text.split()) == len(spans) and (number > preamble or not _is_prose(text)):
            yield Row(number, [*words, ""])
        else:
            yield Row(number, [line.strip()] if _is_prose(text) else _by_position(text, spans))


def _is_prose(line: str) -> bool:
    """Most of its gaps are single spaces."""
    return 2 * len(re.findall(r"\S  +(?=\S)", line)) < len(line.split()) - 1 and not _is_numbers(line)


def _is_numbers(line: str) -> bool:
    if "  " not in line.strip() or _OTHER_SEPARATOR.search(line.rstrip()):
        return False
    return 2 * sum(read_number(word) is not None for word in line.split()) > len(line.split())


def _by_position(line: str, spans: Sequence[range]) -> list[str]:
    cells = [""] * (len(spans) + 1)
    for word in _WORD.finditer(line):
        gaps = [max(span.start - word.end(), word.start() - span.stop) for span in spans]  # negative where they overlap
        place = len(spans) if word.start() > spans[-1].stop else gaps.index(min(gaps))
        cells[place] = f"{cells[place]} {word[0]}".strip()
    return cells
