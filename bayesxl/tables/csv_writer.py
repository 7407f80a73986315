"""CSV that Excel opens correctly and safely: UTF-8 with a BOM, and no text that it would run as a formula."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from bayesxl.files.output import replacing
from bayesxl.notices import notify
from bayesxl.progress import Progress, Status, silent
from bayesxl.runtime import is_installed
from bayesxl.tables.body import Column
from bayesxl.tables.cells import as_text
from bayesxl.tables.remarks import is_note, is_total
from bayesxl.tables.table import DataTable
from bayesxl.text import Text

if TYPE_CHECKING:
    from bayesxl.kinds import Floats

_LAST_ROWS = 3
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠].", re.DOTALL)
_PLAIN_NUMBER = re.compile(r"[+-](?:\d[\d,]*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?%?", re.ASCII)
_NEEDS_NO_ESCAPE = r'^(-\d+\.?\d*|[[:alnum:]][^",;\n\r\t]*)$'
_SPECIAL = '",;\n\r\t'  # where Excel splits at semicolons, an unquoted one would start a new cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Streams the rows, in which None is a blank. The file appears only once it is whole."""
    with _creating(path) as file:
        file.writelines(map(_line, chain([header], rows)))


def write_scores(
    path: Path,
    labels: Sequence[str],
    chunks: Iterable[DataTable],
    score: Callable[[DataTable], tuple["Floats", list[str]]],
    progress: Progress = silent,
) -> Text:
    """The cases' own columns, then P(label) for each label, `predicted` and `note`.

    `score` gives a chunk's probabilities (a row a case; NaN where there is no answer) and notes.
    Returns a line that says how many cases there were, and how many have a note.
    """
    import numpy as np

    predictions = np.array([*labels, ""], dtype=object)
    count = noted = 0
    with _creating(path) as file:
        for index, cases in enumerate(chunks):
            if index == 0:
                file.write(_line([*cases.headings, *(f"P({label})" for label in labels), "predicted", "note"]))
            probabilities, notes = score(cases)
            unanswered = np.isnan(probabilities).any(axis=1)
            best = predictions[np.where(unanswered, -1, probabilities.argmax(axis=1))].tolist()
            file.write(_scored_lines(cases.columns, probabilities, best, notes))
            count, noted = count + len(cases), noted + len(notes) - notes.count("")
            _warn_of_totals(cases)
            progress(Status(Text("Cases scored: {count:,}", count=count)))
    return Text("Wrote {out}. Cases: {count:,}; with a note: {noted:,}.", out=path, count=count, noted=noted)


def _warn_of_totals(cases: DataTable) -> None:
    """A last row of totals is scored, since it may be a case after all."""
    for index in range(len(cases))[-_LAST_ROWS:]:
        first = next(filter(str.strip, (str(column[index]) for column in cases.columns)))
        if is_total(first) or is_note(first):
            notify(Text("this may be a total or a note, but it is scored like any other row."), cases.place(index))


@contextmanager
def _creating(path: Path) -> Iterator[BinaryIO]:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(codecs.BOM_UTF8)
        yield file


def _line(cells: Iterable[object]) -> bytes:
    return ",".join(_field(as_text(cell)) for cell in cells).encode() + b"\r\n"


def _scored_lines(columns: Sequence[Column], probabilities: "Floats", *last: Column) -> bytes | memoryview:
    """pyarrow joins them a column at a time, since there may be millions of rows."""
    if not is_installed("pyarrow"):
        digits = (["" if isnan(x) else repr(x) for x in column] for column in probabilities.T.tolist())
        return b"".join(map(_line, zip(*columns, *digits, *last, strict=True)))
    import pyarrow as pa
    import pyarrow.compute as pc

    def fields(column: Column) -> pa.Array:
        cells = pa.array(column, pa.string())
        coded = cells.dictionary_encode()
        unusual = pc.invert(pc.match_substring_regex(coded.dictionary, _NEEDS_NO_ESCAPE))
        if not unusual.true_count:
            return cells
        escaped = pa.array(map(_field, coded.dictionary.filter(unusual).to_pylist()), pa.string())
        return pc.replace_with_mask(coded.dictionary, unusual, escaped).take(coded.indices)

    numbers = [pa.array(column, from_pandas=True).cast(pa.string()).fill_null("") for column in probabilities.T]
    lines = pc.binary_join_element_wise(*map(fields, columns), *numbers, *map(fields, last), ",")
    ended = pa.concat_arrays([lines, pa.array([""])])
    return memoryview(pc.binary_join(pa.ListArray.from_arrays([0, len(ended)], ended), "\r\n")[0].as_buffer())


def _field(text: str) -> str:
    if _FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in _SPECIAL) else text
