"""A table of past cases, checked and read, but not yet learnt from."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesxl.classifier.fit import Outcomes
from bayesxl.classifier.vocabulary import FEWEST_TEXTS, shared_terms
from bayesxl.errors import BayesError
from bayesxl.tables import require_column
from bayesxl.tables.column_types.detect import FEW_VALUES, detect_feature
from bayesxl.tables.column_types.features import Feature, Reading, Readings, Terms, texts_of
from bayesxl.tables.column_types.groups import Groups, find_groups
from bayesxl.tables.column_types.messages import nothing_to_learn
from bayesxl.tables.column_types.past_cases import Headings, read_weights, report_skipped_rows, roles_of
from bayesxl.tables.column_types.privacy import NAMES, why_personal
from bayesxl.tables.labels import columns_of, distinct, label, learn_labels
from bayesxl.tables.non_data_rows import find_non_data_rows
from bayesxl.text import Text

MOST_CLASSES = 1_000
_SAMPLE = 200
_GROUP = Text("it is the id of a group of rows (--group none keeps it)")
_TOO_FEW_COMMON_TERMS = Text(
    "too few of its terms are in {count} different texts (--textbook keeps every term)", count=FEWEST_TEXTS
)


@dataclass(frozen=True, eq=False)
class Training:
    header: tuple[str, ...]
    target: str
    weight: str | None
    groups: Groups | None
    classes: tuple[Hashable, ...]  # as the table has them
    labels: tuple[str, ...]  # the same, as text
    outcomes: Outcomes
    readings: Readings
    left_out: Mapping[str, Text]  # each unused column, with the reason
    not_cases: Sequence[Hashable]  # the rows of totals, footnotes and the like, by the table's index


def read_training(
    frame: pd.DataFrame,
    target: Hashable,
    weight: Hashable,
    group: Hashable,
    asked: Mapping[str, Headings],
    every_term: bool,
) -> Training:
    """`asked` gives the column, or the columns, that the user chose for each role."""
    header = tuple(map(str, frame.columns))
    roles = roles_of(header, {"target": [target], "weight": [] if weight is None else [weight], **asked})
    places = {role: index for index, role in roles.items()}
    target, truth = header[places["target"]], frame.iloc[:, places["target"]]
    codes, values = distinct(truth)
    extra = find_non_data_rows(frame, places["target"]) if len(values) <= 2 * MOST_CLASSES else {}
    _check_target(target, len(values) - len(extra), len(frame) if weight is None else np.inf)
    classes, labels, _ = learn_labels(codes, values)
    usable, not_cases = classes >= 0, frame.index[list(extra)].tolist()
    report_skipped_rows(
        frame, dict.fromkeys(np.flatnonzero(~usable).tolist(), Text("having no {target}", target=target)) | extra
    )
    usable[list(extra)] = False
    weights = None if weight is None else read_weights(frame.iloc[usable, places["weight"]])
    if weights is not None:
        usable[usable], weights = weights > 0, weights[weights > 0]
    if not usable.all():
        frame = frame[usable]
        codes, values = distinct(truth[usable])
        classes, labels, _ = learn_labels(codes, values)
    if len(labels) < 2:
        raise BayesError(
            'the column "{target}" needs at least two classes to tell apart, and has {count}.',
            target=target,
            count=len(labels),
        )
    groups = find_groups(frame, roles, group)
    outcomes = Outcomes(classes.astype(np.intp), len(labels), weights, groups.codes if groups else None)
    readings, left_out = _read_columns(frame, roles, groups.unused if groups else {}, outcomes, every_term)
    originals = {label(value): value for value in values.tolist()}
    shown = tuple(originals[text] for text in labels)
    weight = None if weight is None else header[places["weight"]]
    return Training(header, target, weight, groups, shown, labels, outcomes, readings, left_out, not_cases)


def _read_columns(
    frame: pd.DataFrame, roles: Mapping[int, str], ids: Collection[int], past: Outcomes, every_term: bool
) -> tuple[Readings, Mapping[str, Text]]:
    header, columns = tuple(map(str, frame.columns)), columns_of(frame)
    typed = {
        index: _GROUP if index in ids else detect_feature(name, columns[index], roles.get(index), past.weights)
        for index, name in enumerate(header)
        if roles.get(index) not in ("target", "weight")
    }
    if "text" in roles.values() and not every_term:
        unused = [(header[index], columns[index], why) for index, why in typed.items() if isinstance(why, Text)]
        names = [name for column in unused for name in _names_in_column(*column)]
        typed = {index: _without_private_terms(one, columns[index], past, names) for index, one in typed.items()}
    left_out = {header[index]: why for index, why in typed.items() if isinstance(why, Text)}
    readings = [one for one in typed.values() if not isinstance(one, Text)]
    if not readings:
        text, hint = nothing_to_learn(left_out.items()), Text("Name a column of free text with --text.")
        raise BayesError(text if _TOO_FEW_COMMON_TERMS in left_out.values() else text + hint)
    for feature, _ in readings:
        require_column(header, feature.name)  # two columns of one name could not be told apart in the cases
    return readings, left_out


def _names_in_column(heading: str, cells: pd.Series, why_unused: Text) -> list[str]:
    labels = list(filter(None, map(label, distinct(cells)[1])))
    return labels if NAMES in (why_unused, why_personal(heading, labels[:_SAMPLE])) else []


def _without_private_terms(
    typed: tuple[Feature, Reading] | Text, cells: pd.Series, past: Outcomes, names: Sequence[str]
) -> tuple[Feature, Reading] | Text:
    if isinstance(typed, Text) or not isinstance(typed[0], Terms):
        return typed
    feature, reading = shared_terms(typed[0], typed[1], texts_of(cells), past.cases, names, past.groups)
    return (feature, reading) if len(feature.labels) > 1 else _TOO_FEW_COMMON_TERMS


def _check_target(name: str, classes: int, cases: float) -> None:
    if classes > min(MOST_CLASSES, max(2 * FEW_VALUES, cases / 2)):
        raise BayesError(
            'the column "{name}" has {classes:,} different values. A target holds classes that repeat ({most:,} at most), not measurements.',
            name=name,
            classes=classes,
            most=MOST_CLASSES,
        )
