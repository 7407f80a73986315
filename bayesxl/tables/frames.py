"""A file's table as a DataFrame, indexed by row number. Its `attrs` say where and how it was read."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import pandas as pd
from pandas.api.extensions import ExtensionArray

from bayesxl.kinds import Codes
from bayesxl.runtime import is_installed
from bayesxl.tables.table import DataTable, joined, within_limit

WORTH_COMPACTING = 500_000  # cells


class Guess(NamedTuple):
    """Where a table was found, when the user gave no range."""

    header_rows: range
    # Only the columns that follow an empty one are listed, since pandas copies `attrs` each time a column is taken.
    gaps: tuple[int, ...]


def frame_of(table: DataTable) -> pd.DataFrame:
    """Every cell is text, as typed."""
    # pd.Series would take five times as long over a column from pyarrow.
    return _frame(table, [pd.array(column, dtype="string") for column in table.columns], table.row_numbers)


def load_frame(chunks: Iterable[DataTable], labels: Collection[str] = ()) -> pd.DataFrame:
    """A whole table. A long one is stored as categories and floats, so that millions of rows fit in memory."""
    rest, first = within_limit(chunks), []
    for chunk in rest:
        first.append(chunk)
        if sum(one.size for one in first) > WORTH_COMPACTING and is_installed("pyarrow"):
            from bayesxl.tables.compact_columns import compact_columns

            return _frame(chunk, *compact_columns(chain(first, rest), labels))
    return frame_of(joined(first))


def _frame(
    table: DataTable, columns: Sequence[pd.Series | ExtensionArray], numbers: Sequence[int] | Codes
) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
    frame.columns, frame.index = table.header, pd.Index(numbers)
    frame.attrs = {"path": table.path, "separator": table.separator, "decimal": table.options.decimal}
    frame.attrs["dotted"] = table.dotted
    gaps = tuple(place for place, (last, own) in enumerate(pairwise(table.positions), 1) if own > last + 1)
    frame.attrs["guess"] = None if table.options.cells else Guess(table.header_rows, gaps)
    return frame
