"""Long, regular stretches of a text file, read by pyarrow while the stretches before them are being used."""

import csv
import io
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import pyarrow as pa

WORTH_IMPORTING, WORTH_CALLING = 500_000, 2_000  # bytes, from which pyarrow is quicker than the csv module
_WORTH_A_THREAD = 500_000  # bytes
_THREADS = min(os.cpu_count() or 1, 4)

Columns: TypeAlias = "list[pa.Array] | None"
Parsed = tuple[bytes, Columns]


def parsed_ahead(stretches: Iterable[bytes], separator: str) -> Iterator[Parsed]:
    """Each stretch, with its columns if it is regular."""
    ahead: deque[tuple[bytes, Callable[[], Columns]]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for data in stretches:
            parse = partial(_columns, data, separator)
            ahead.append((data, pool.submit(parse).result if len(data) > _WORTH_A_THREAD else parse))
            if len(ahead) > _THREADS:
                oldest, columns = ahead.popleft()
                yield oldest, columns()
        for data, columns in ahead:
            yield data, columns()


def _columns(data: bytes, separator: str) -> Columns:
    """None unless the csv module would read the same: every row is as long as the first, and is quoted by the book."""
    if len(data) < (WORTH_CALLING if "pyarrow" in sys.modules else WORTH_IMPORTING):
        return None
    if separator == " " or not separator.isascii():
        return None
    if b"\0" in data or b"\x1a" in data or data.startswith("\ufeff".encode()):
        return None
    reach = csv.field_size_limit() // 2
    if any(data.find(b"\n", start, start + reach) < 0 for start in range(0, len(data) - reach, reach)):
        return None
    if b'"' in data and ((b"=" in data and b'="' in data) or not _is_well_quoted(data, separator)):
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
    return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]


def _is_well_quoted(data: bytes, separator: str) -> bool:
    """Every other quotation mark starts a cell and the next ends it, but for doubled ones."""
    import numpy as np

    codes = np.frombuffer(data, np.uint8)
    places = np.flatnonzero(codes == ord('"'))
    places[::2] -= 1
    places[1::2] += 1
    beside = codes.take(places, mode="clip").tobytes()  # at either end of the data, that is the mark itself
    return len(beside) % 2 == 0 and not beside.translate(None, f'{separator}"\r\n'.encode())
