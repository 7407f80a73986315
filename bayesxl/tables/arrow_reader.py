"""Reads a long, regular block of a text file with pyarrow, which is many times as fast as the csv module."""

import csv
import io
from typing import TYPE_CHECKING

from bayesxl.runtime import is_installed

if TYPE_CHECKING:
    import pyarrow as pa

LEAST_BYTES = 100_000  # a shorter block is not worth importing pyarrow for


def arrow_columns(data: bytes, separator: str) -> "list[pa.Array] | None":
    """None unless the csv module would read the same: every row is as long as the first, and is quoted properly."""
    if len(data) < LEAST_BYTES or separator == " " or not separator.isascii() or not is_installed("pyarrow"):
        return None
    if b"\0" in data or b"\x1a" in data or data.startswith("\ufeff".encode()):
        return None
    # pyarrow has no limit on a cell's length, so a very long line is left for the csv module to refuse.
    reach = csv.field_size_limit() // 2
    if any(data.find(b"\n", start, start + reach) < 0 for start in range(0, len(data) - reach, reach)):
        return None
    if b'"' in data and (b'="' in data or not _is_well_quoted(data, separator)):
        return None
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    try:
        first = next(csv.reader(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""), delimiter=separator))
        names = list(map(str, range(len(first) or 1)))
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=b'"' in data, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except (pa.ArrowInvalid, csv.Error):
        return None
    return [column.chunk(0) for column in table.combine_chunks().columns]  # a column's own combine_chunks always copies


def _is_well_quoted(data: bytes, separator: str) -> bool:
    """True if quotation marks stand only at the ends of cells, or doubled inside them."""
    import numpy as np

    codes = np.frombuffer(data, np.uint8)
    places = np.flatnonzero(codes == ord('"'))
    places[::2] -= 1
    places[1::2] += 1
    beside = codes.take(places, mode="clip").tobytes()  # at either end of the data, that is the mark itself
    return len(beside) % 2 == 0 and not beside.translate(None, f'{separator}"\r\n'.encode())
