"""Rows of a text file, whatever its separator."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import TYPE_CHECKING

from bayesxl.errors import FileError, TooLarge, row_in
from bayesxl.files.options import CellRange
from bayesxl.tables.aligned import aligned_rows, column_spans
from bayesxl.tables.arrow_reader import arrow_columns
from bayesxl.tables.numerals import read_number
from bayesxl.tables.rows import Batch, Row, Source, filled_rows
from bayesxl.text import Text

if TYPE_CHECKING:
    from _csv import Reader

MOST_LINE_CHARACTERS = 1_000_000
SAMPLE_LINES = 200
_SHORT_BLOCK = 100_000
_SEP_LINE = re.compile(r'"?sep=(.)"?\W*$', re.IGNORECASE)
_CODE_FENCE = re.compile(r"```\w*\s*$")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # exports write ="007" to keep the zeros


def delimited_source(head: list[str], rest: Iterable[bytes], path: Path, cells: CellRange | None) -> Source:
    if declared := _SEP_LINE.match(head[0]) if head else None:
        head = head[1:]
    sample = head[cells.rows.start - 1 : cells.rows[-1]] if cells else head
    if not declared and (spans := column_spans(sample)):
        return Source(aligned_rows(head, lines_in_blocks(rest, path), spans), " ")
    separator = declared[1] if declared else _separator(sample or head, path)
    pieces = _rows_and_batches(chain(["".join(head).encode()], rest), separator, path)
    if head and _CODE_FENCE.match(head[0]):  # pasted from a chat
        pieces = (row for row in islice(filled_rows(pieces), 1, None) if row.cells != ["```"])
    return Source(pieces, separator, row_names=separator in " \t" or all(line[0] == '"' for line in head[:2]))


def head_and_rest(blocks: Iterable[bytes], path: Path) -> tuple[list[str], Iterator[bytes]]:
    """The first lines, and the rest in blocks of whole lines."""
    blocks = _whole_lines(blocks, path)
    first = next(blocks)
    if len(first) < _SHORT_BLOCK:  # a last line with no line break is a block of its own
        first += next(blocks, b"")
    head = list(islice(lines_in(first, path), SAMPLE_LINES))
    return head, chain([first[len("".join(head).encode()) :]], blocks)


def lines_in(block: bytes, path: Path) -> Iterator[str]:
    for line in io.TextIOWrapper(io.BytesIO(block), "utf-8", newline=""):
        _check_length(len(line), path)
        yield line


def lines_in_blocks(blocks: Iterable[bytes], path: Path) -> Iterator[str]:
    return (line for block in blocks for line in lines_in(block, path))


def _whole_lines(blocks: Iterable[bytes], path: Path) -> Iterator[bytes]:
    unfinished = b""
    for block in blocks:
        data = unfinished + block
        end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
        unfinished = data[end:]
        _check_length(len(unfinished) // 4, path)  # a character takes up to four bytes
        if end:
            yield data[:end]
    yield unfinished


def _check_length(characters: int, path: Path) -> None:
    if characters > MOST_LINE_CHARACTERS:
        raise TooLarge("a line is longer than the limit of {most:,} characters.", most=MOST_LINE_CHARACTERS).at(path)


def _rows_and_batches(blocks: Iterator[bytes], separator: str, path: Path) -> Iterator[Row | Batch]:
    number = 1
    for data in blocks:
        if columns := arrow_columns(data, separator):
            yield Batch(range(number, number := number + len(columns[0])), columns)
        else:
            number = yield from _rows(data, blocks, separator, number, path)


def _rows(data: bytes, later: Iterator[bytes], separator: str, number: int, path: Path) -> Generator[Row, None, int]:
    """The rows of this block, and of any later block into which a quoted cell continues. Returns the next row's number."""
    waiting, taken = deque(lines_in(data, path)), []

    def lines() -> Iterator[str]:
        for more in chain([b""], later):
            waiting.extend(lines_in(more, path))
            while waiting:
                taken.append(waiting.popleft().replace("\0", "").removesuffix("\x1a"))  # DOS's end of file
                yield taken[-1]

    text, mark = data.decode(), re.escape(separator)
    unquoted = re.sub(rf'(?<![^{mark}\r\n])"(?:[^"]++|"")*+"(?![^{mark}\r\n])', "", text) if '"' in text else ""
    # Strict mode catches a stray quotation mark before it swallows rows, but would refuse "a" , "b".
    strict = not re.search(rf'" +(?:{mark}|\r?$)', unquoted, re.M)
    padded = re.search(rf'(?:{mark}|^) +"', unquoted, re.M)
    reader = _split(lines(), separator, skipinitialspace=bool(padded), strict=strict)
    while waiting:
        taken.clear()
        try:
            cells = next(reader)
        except csv.Error:
            line = _with_inner_quotes_doubled(taken, separator, row_in(path, number))
            cells = next(_split([line], separator, skipinitialspace=bool(padded)))
        yield Row(number, list(map(_without_formula, cells)) if '="' in "".join(cells) else cells)
        number += 1
    return number


def _with_inner_quotes_doubled(lines: list[str], separator: str, place: Text) -> str:
    """Mends a row that the csv module refused. Many official tables leave a quotation inside a footnote undoubled."""
    if len(lines) > 1 or lines[0].count('"') % 2 or len(lines[0]) > csv.field_size_limit():
        raise FileError(
            'a cell starts with a quotation mark (") and does not end with one, or has over {most:,} characters.',
            most=csv.field_size_limit(),
        ).at(place) from None
    mark = re.escape(separator)
    return re.sub(rf'(?<=[^{mark}"])"(?=[^{mark}"\r\n])', '""', lines[0])


def _without_formula(cell: str) -> str:
    return match[1] if (match := _TEXT_FORMULA.fullmatch(cell)) else cell


def _split(lines: Iterable[str], separator: str, skipinitialspace: bool, strict: bool = False) -> "Reader":
    if separator == " ":  # R writes a quotation mark inside a cell as \"
        lines = (line.replace("\t", " ").replace('\\"', '""').strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=skipinitialspace or separator == " ", strict=strict)


def _separator(head: list[str], path: Path) -> str:
    """The mark that splits the most rows, and most evenly. Commas and spaces also occur in cells, so they lose ties."""
    head = list(dropwhile(lambda line: line.startswith("#"), head)) or head  # a long preamble would outvote the table
    text = "".join(head)
    marks = [mark for mark in "\t;,| " if mark in text or mark == ","]
    return max(marks, key=lambda mark: _score(mark, head, path))


def _score(separator: str, head: list[str], path: Path) -> float:
    """From 0 to 1, at which every row splits into the same number of cells."""
    try:
        rows = [cells for cells in _split(head, separator, skipinitialspace=True) if any(map(str.strip, cells))]
    except csv.Error:
        rows = []
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    split, even = widths.total() / (len(rows) or 1), max(widths.values(), default=0) / (len(rows) or 1)
    if separator != " ":
        return (split + even) / 2 if split > 0.3 else 0.01 * (separator == ",")
    if head[0].startswith('"') and '" "' in head[0]:  # R's, whose header is one short
        return split
    if even <= 0.8:
        return 0
    # Names, sentences and dates with times have spaces too.
    cells = set(chain.from_iterable(rows))
    numbers = (read_number(cell) is not None for cell in cells)
    return even - 0.05 if path.suffix.lower() != ".csv" or 10 * sum(numbers) > len(cells) else 0
