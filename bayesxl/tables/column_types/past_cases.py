"""A table of past cases, and what the user says of its columns."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from bayesxl.errors import BayesError
from bayesxl.kinds import Floats
from bayesxl.notices import notify
from bayesxl.tables import read_chunks, require_column
from bayesxl.tables.frames import load_frame
from bayesxl.tables.labels import label, row_of
from bayesxl.tables.measures import Notation
from bayesxl.text import Text, listing

LARGEST_WEIGHT = 1e12

Headings = Hashable | Iterable[Hashable]
Cases: TypeAlias = (
    pd.DataFrame | pd.Series | Mapping[str, object] | Sequence[Mapping[str, object]] | str | PathLike[str]
)


def as_frame(cases: Cases, expect: Sequence[str], labels: Collection[str]) -> pd.DataFrame:
    if isinstance(cases, pd.DataFrame):
        return cases
    if isinstance(cases, str | PathLike):
        return load_frame(read_chunks(Path(cases), expect=expect), labels)
    single = isinstance(cases, pd.Series) or (
        isinstance(cases, Mapping) and not any(map(pd.api.types.is_list_like, cases.values()))
    )
    try:
        return pd.DataFrame([cases] if single else cases)
    except (ValueError, TypeError):
        raise BayesError(
            "a table must be a DataFrame, a dict of columns of one length, or the path of a file."
        ) from None


def names_in(names: Headings) -> list[str]:
    """One heading or several."""
    return list(map(str, names)) if isinstance(names, Iterable) and not isinstance(names, str) else [str(names)]


def roles_of(header: Sequence[str], asked: Mapping[str, Headings]) -> dict[int, str]:
    roles: dict[int, str] = {}
    for role, names in asked.items():
        for name in names_in(names):
            give_role(roles, header, name, role)
    return roles


def give_role(roles: dict[int, str], header: Sequence[str], name: str, role: str) -> int:
    """Adds a column's role to `roles`, and returns its position."""
    if (other := roles.setdefault(place := require_column(header, name), role)) != role:
        raise BayesError(
            'the column "{name}" is given both as {other} and as {role}. Choose one.', name=name, other=other, role=role
        )
    return place


def read_weights(cells: pd.Series) -> Floats:
    weights, _ = Notation.of(cells).read(cells)
    if (bad := ~((weights >= 0) & (weights <= LARGEST_WEIGHT))).any():
        shown = label(cells.iloc[bad.argmax()])[:40]
        raise BayesError(
            'the column "{name}" must hold a count from 0 to {largest_weight:,.0f}, not "{shown}".',
            name=cells.name,
            largest_weight=LARGEST_WEIGHT,
            shown=shown,
        ).at(row_of(cells, bad.argmax()))
    return weights


def report_skipped_rows(frame: pd.DataFrame, reasons: Mapping[int, Text]) -> None:
    for reason in dict.fromkeys(reasons.values()):
        rows = frame.index[sorted(place for place in reasons if reasons[place] is reason)]
        notify(
            Text("rows not learnt from, as {reason}: {rows}.", reason=reason, rows=listing(rows, 10)),
            frame.attrs.get("path"),
        )
