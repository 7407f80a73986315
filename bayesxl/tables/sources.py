"""Which reader a file needs, told by what it holds and not by its name."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path

from bayesxl.errors import BayesError, FileError
from bayesxl.files.encoding import utf8_blocks
from bayesxl.files.options import ReadOptions
from bayesxl.files.os_errors import explain_os_errors
from bayesxl.tables.arff import arff_rows, is_arff
from bayesxl.tables.delimited import delimited_source, head_and_rest, lines_in_blocks
from bayesxl.tables.rows import Source
from bayesxl.text import Text, verbatim

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FILES = {
    b"%PDF-": "PDF",
    b"\x1f\x8b": "gzip",
    b"7z\xbc\xaf": "7-Zip",
    b"\x89PNG": "PNG",
    b"\xff\xd8\xff": "JPEG",
    b"PAR1\x15": "Parquet",
    b"$FL2@": "SPSS",
    b"<stata_dta>": "Stata",
    b"SQLite format 3": "SQLite",
    b"{\\rtf": "RTF",
}
_OTHER_TEXTS = {
    re.compile(r"<(?:!doctype html|html|head|body|meta|style|table|div)[\s>]|MIME-Version:", re.I): Text("a web page"),
    re.compile(r"<\?xml\s"): verbatim("XML"),
    re.compile(r'(?:\[\s*)?\{\s*"[^"]*"\s*:'): verbatim("JSON"),
}


def sources(path: Path, sheet: str | None, as_table: bool, stack: ExitStack, options: ReadOptions) -> Iterator[Source]:
    """A text file, or the sheet of this name, or else each visible sheet. `stack` keeps the file open."""
    with explain_os_errors(path), path.open("rb") as binary:
        start = binary.read(16)
    if start.startswith(_WORKBOOKS):
        from bayesxl.tables.workbook import sheets

        yield from sheets(path, sheet, as_table)
        return
    if sheet is not None:
        raise BayesError("this is not a workbook, so it has no sheets.").at(path)
    for mark, kind in _OTHER_FILES.items():
        if start.startswith(mark):
            raise _not_a_table(verbatim(kind), path)
    yield _text_source(stack.enter_context(closing(utf8_blocks(path, options))), path, options)


def _text_source(blocks: Iterator[bytes], path: Path, options: ReadOptions) -> Source:
    head, rest = head_and_rest(blocks, path)
    for start, kind in _OTHER_TEXTS.items():
        if start.match("".join(head[:5]).lstrip()):
            raise _not_a_table(kind, path)
    if path.suffix.lower() == ".arff" or is_arff(head):
        return Source(arff_rows(chain(head, lines_in_blocks(rest, path)), path), ",")
    return delimited_source(head, rest, path, options.cells)


def _not_a_table(kind: Text, path: Path) -> FileError:
    return FileError(
        "whatever its name, this is {kind}, not a table or a workbook. Open it, and save the table as .xlsx or CSV.",
        kind=kind,
    ).at(path)
