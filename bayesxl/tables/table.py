"""From the rows of a file to a table, with every cell as typed."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, compress
from pathlib import Path

from bayesxl.errors import BayesError, TooLarge, naming, row_in
from bayesxl.files.options import DEFAULT_OPTIONS, ReadOptions
from bayesxl.notices import notify
from bayesxl.tables.body import Column, Piece, body_of, is_blank, texts
from bayesxl.tables.cells import fold, tidy
from bayesxl.tables.header import HEADER_ROWS, Header, find_header, matches
from bayesxl.tables.headings import find_column, require_column, with_repeats_numbered
from bayesxl.tables.rows import Row, Source, cropped, filled_rows
from bayesxl.tables.sources import sources
from bayesxl.text import Text

MOST_COLUMNS = 16_384
MOST_TABLE_CELLS = 50_000_000  # for a table held whole; read_chunks has no limit on rows
GIVE_RANGE = Text("Say where the table is, header included, with an option such as --range A5:K200.")


@dataclass(frozen=True)
class DataTable:
    path: Path
    header: tuple[str, ...]  # tidied, and (3) for a third column that has no heading
    headings: tuple[str, ...]  # as typed
    columns: Sequence[Column]
    row_numbers: Sequence[int]
    separator: str  # none in a workbook
    sheet: str | None  # named only if the workbook has several
    positions: Sequence[int] = ()  # of the columns in the file, where there may be empty ones too
    options: ReadOptions = DEFAULT_OPTIONS  # those that it was read with
    header_rows: range = range(1, 2)
    dotted: tuple[str, ...] = ()  # the headings of a sheet's columns in which 1.234 or the like is stored as text

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def size(self) -> int:
        return len(self) * len(self.columns)

    def find(self, *names: str) -> int | None:
        """The position of the first of these names that heads a column: as spelt, or else as `fold` sees it."""
        with naming(self.path):
            return find_column(self.header, *names)

    def column(self, *names: str) -> list[str]:
        """Its cells, tidied."""
        with naming(self.path):
            return list(map(tidy, texts(self.columns[require_column(self.header, *names)])))

    def without(self, numbers: Collection[object]) -> "DataTable":
        """The table without the rows that have these numbers."""
        unwanted = set(numbers)
        if not unwanted or unwanted.isdisjoint(self.row_numbers):
            return self
        kept = [number not in unwanted for number in self.row_numbers]
        columns = [list(compress(texts(column), kept)) for column in self.columns]
        return replace(self, columns=columns, row_numbers=list(compress(self.row_numbers, kept)))

    def place(self, index: int) -> Text:
        return row_in(self.path, self.row_numbers[index])


def read_rows(
    path: Path, *, expect: Iterable[str] = (), sheet: str | None = None, options: ReadOptions = DEFAULT_OPTIONS
) -> list[Row]:
    """Every row that is not empty, tidied, from column A and with no header taken, for layouts that are not one table."""
    rows, cells = [], 0
    with ExitStack() as stack:
        candidates = sources(path, sheet, False, stack, options)
        source, head, _ = _choose_sheet(candidates, set(map(fold, expect)), False, path, options)
        for row in chain(head, filled_rows(source.pieces)):
            _check_cells(cells := cells + len(row.cells), path)
            rows.append(Row(row.number, ["\n".join(map(tidy, cell.strip().splitlines())) for cell in row.cells]))
    return rows


def read_table(
    path: Path, *, expect: Iterable[str] = (), sheet: str | None = None, options: ReadOptions = DEFAULT_OPTIONS
) -> DataTable:
    """The table in a text file or a workbook.

    `expect` lists names that the header may hold, in any number. They tell it from a title, and choose the sheet.
    """
    chunks = read_chunks(path, expect=expect, sheet=sheet, options=options, largest=False, numbered=False)
    return joined(list(within_limit(chunks)))


def within_limit(chunks: Iterable[DataTable]) -> Iterator[DataTable]:
    """The same chunks, but a table that is too large to hold in memory is refused."""
    cells = 0
    for chunk in chunks:
        _check_cells(cells := cells + chunk.size, chunk.path)
        yield chunk


def joined(chunks: Sequence[DataTable]) -> DataTable:
    columns = [_one_column(parts) for parts in zip(*(chunk.columns for chunk in chunks), strict=True)]
    return replace(chunks[0], columns=columns, row_numbers=[number for chunk in chunks for number in chunk.row_numbers])


def read_chunks(
    path: Path,
    *,
    expect: Iterable[str] = (),
    sheet: str | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    largest: bool = True,
    numbered: bool = True,
) -> Iterator[DataTable]:
    """`read_table` in pieces that share one header. There is always at least one, which may have no rows.

    Of several sheets with the expected names, this reads the `largest`. `read_table`, which is for lists, reads the first.
    Headings that repeat are `numbered` here, and not by `read_table`.
    """
    expected = set(map(fold, expect))
    with ExitStack() as stack:
        source, header_rows, headings, pieces = _open(path, expected, sheet, largest, stack, options)
        first = next(pieces)
        pieces = (piece for piece in pieces if piece.numbers)
        empty = {i for i, heading in enumerate(headings) if not tidy(heading) and is_blank(first.columns[i])}
        second = next(pieces, None) if empty else None
        if second:  # a column with no heading may have its first cell far down
            for piece in _open(path, expected, sheet, largest, stack, options)[-1]:
                empty = {i for i in empty if is_blank(piece.columns[i])}
        kept = [i for i in range(len(headings)) if i not in empty]
        header, typed = tuple(tidy(headings[i]) or f"({i + 1})" for i in kept), tuple(headings[i] for i in kept)
        header = tuple(with_repeats_numbered(header, expected)) if numbered else header
        positions = [i + (options.cells.columns.start if options.cells else 0) for i in kept]
        dotted = tuple(name for name, place in zip(header, positions, strict=True) if place in source.dotted)
        about = (source.separator, source.sheet, positions, options, header_rows, dotted)
        for numbers, columns in chain([first], [second] if second else [], pieces):
            yield DataTable(path, header, typed, [columns[i] for i in kept], numbers, *about)


def sheets_with(path: Path, *kinds: Iterable[str], options: ReadOptions = DEFAULT_OPTIONS) -> list[str | None]:
    """The sheets in which a row near the top has a name from each of these lists."""
    folded = [set(map(fold, names)) for names in kinds]
    with ExitStack() as stack:
        heads = ((source.sheet, _head(source)) for source in sources(path, None, False, stack, options))
        return [sheet for sheet, head in heads if any(all(matches(row.cells, one) for one in folded) for row in head)]


def _check_cells(cells: int, path: Path) -> None:
    if cells > MOST_TABLE_CELLS:
        raise TooLarge("the table has more than the limit of {most:,} cells.", most=MOST_TABLE_CELLS).at(path)


def _open(
    path: Path, expected: set[str], sheet: str | None, largest: bool, stack: ExitStack, options: ReadOptions
) -> tuple[Source, range, list[str], Iterator[Piece]]:
    candidates = sources(path, sheet, True, stack, options)
    source, head, (first, last, headings, is_a_case) = _choose_sheet(candidates, expected, largest, path, options)
    if len(headings) > MOST_COLUMNS:
        raise TooLarge(
            "the table has {count:,} columns; the limit is {most:,}.", count=len(headings), most=MOST_COLUMNS
        ).at(path)
    if not (expected or options.cells) and is_a_case:
        doubt = Text("this row looks like a case, and no header was found above it. If there is none, add one.")
        raise BayesError(doubt + GIVE_RANGE).at(row_in(path, head[first].number))
    rows = range(head[first].number, head[last].number + 1)
    if first:
        notify(Text("the header is row {row}, so the rows above it are passed over.", row=rows[0]), path)
    if last > first:
        notify(Text("the headings in rows {first} to {last} are joined.", first=rows[0], last=rows[-1]), path)
    return source, rows, headings, body_of(head[last + 1 :], source.pieces, headings, path)


def _choose_sheet(
    candidates: Iterator[Source], expected: set[str], largest: bool, path: Path, options: ReadOptions
) -> tuple[Source, list[Row], Header]:
    """The sheet with the most expected names, with its first rows and its header.

    Among equals, it is the one with the most filled cells if `largest`, and otherwise the first that is not a cover page.
    """
    best, most = None, (-1, False, 0)
    for whole in candidates:
        source = whole._replace(pieces=cropped(whole.pieces, options.cells)) if options.cells else whole
        if not (head := _head(source)):
            continue
        top = head[:HEADER_ROWS]
        header = find_header(top, expected, source.row_names, at_top=bool(options.cells))
        score = (matches(header.headings, expected), sum(row.filled > 1 for row in top) > 1, source.size * largest)
        if score > most:
            best, most = (source, head, header), score
        if not largest and most[:2] == (len(expected), True):
            break
    if best is None and options.cells:
        raise BayesError("there is no table in this range: it is empty.").at(path)
    if best is None:
        raise BayesError("there is no table in this file: it is empty.").at(path)
    return best


def _head(source: Source) -> list[Row]:
    """At least HEADER_ROWS rows that are not empty, if there are that many."""
    head: list[Row] = []
    while len(head) < HEADER_ROWS and (piece := next(source.pieces, None)):
        head += filled_rows([piece])
    return head


def _one_column(parts: Sequence[Column]) -> Column:
    if all(isinstance(part, list) for part in parts):
        return list(chain.from_iterable(parts))
    import pyarrow as pa

    return pa.chunked_array(parts, pa.string())
