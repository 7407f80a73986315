"""Decides each column's type: the one that the user gives, or else the one that its cells suggest."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from bayesxl.errors import BayesError
from bayesxl.kinds import Codes, Floats
from bayesxl.notices import notify
from bayesxl.tables import as_text
from bayesxl.tables.column_types.dates import are_dates
from bayesxl.tables.column_types.features import (
    FILLED,
    UNTICKED,
    Categories,
    Feature,
    Measurements,
    Reading,
    Terms,
    texts_of,
)
from bayesxl.tables.column_types.privacy import why_personal
from bayesxl.tables.labels import Objects, distinct, label, sorted_labels, written
from bayesxl.tables.measures import Notation, not_a_number
from bayesxl.tables.numerals import read_bound
from bayesxl.text import Text

FEW_VALUES = 10  # numbers are categories if they have at most this many values, and this many cases for each
_SAMPLE = 1_000
_DATE_SAMPLE = 30
_LEAST_PHONE_NUMBER = 1_000_000
_REGIONS = frozenset(("EU", "EMEA", "APAC", "LATAM"))  # beside these, NA is North America
_ID_HEADING = re.compile(
    r"(?i:(?:^|[\W_])(?:id|no\.|#))$|^(?:No|[Ii]ndex)$|[a-z]I[Dd]$|(?:番号|ID|ＩＤ|連番|№)$|^\(1\)$|^Unnamed: 0$"
)
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:[.,]\d+)?")
_CODE = re.compile(r"0\d+")

IGNORED = Text("as you asked")
EMPTY = Text("it is empty")
CONSTANT = Text("it has only one value")
DATES = Text("it holds dates")
SERIAL = Text("it looks like an id")
UNIQUE = Text("few values repeat, as in ids, names or free text")


def detect_feature(
    name: str, cells: pd.Series, role: str | None, weights: Floats | None
) -> tuple[Feature, Reading] | Text:
    """The column's feature and its values, or the reason for leaving the column out."""
    if role is None:
        return _guess(name, cells, weights)
    if role == "ignore":
        return IGNORED
    if role == "number":
        return _numbers(name, cells)
    if role == "text":
        return _unless_constant(*Terms.of(name, texts_of(cells)))
    codes, values = distinct(cells)
    labels = _categories(name, codes, values, asked=True)
    return _unless_constant(labels, labels.read_distinct(codes, values))


def _unless_constant(feature: Categories | Terms, reading: Reading) -> tuple[Feature, Reading] | Text:
    return (feature, reading) if len(feature.labels) > 1 else CONSTANT if feature.labels else EMPTY


def _guess(name: str, cells: pd.Series, weights: Floats | None) -> tuple[Feature, Reading] | Text:
    if cells.dtype.kind in "iuf" and len(first := pd.unique(cells.values[:_SAMPLE])) > FEW_VALUES + 1:
        if are_dates(name, [label(value) for value in first[:FEW_VALUES]]):
            return DATES
        return _numbers(name, cells, guessed=True)
    codes, values = distinct(cells)
    sample = [label(value) for value in values[:_SAMPLE]]
    if are_dates(name, sample[:_DATE_SAMPLE]):
        return DATES
    filled = codes >= 0
    for blank in (index for index, text in enumerate(sample) if not text):
        filled &= codes != blank
    cases = max(float(filled.sum()), 0 if weights is None else weights[filled].sum())
    if _are_measurements(sample, cases, cells):
        return _numbers(name, cells, guessed=True)
    if len(values) > _SAMPLE and len(values) > cases / 2:  # a long column of ids need not be sorted
        return UNIQUE
    feature = _categories(name, codes, values, asked=False)
    reading = feature.read_distinct(codes, values)
    if len(feature.labels) < 2:
        return _unless_constant(feature, reading)
    if _rarely_repeat(len(feature.labels), cases):
        return UNIQUE
    feature = _with_numeric_labels(feature, cells)
    return why_personal(name, feature.labels, cases) or (feature, reading)


def _rarely_repeat(values: int, cases: float) -> bool:
    return values > max(FEW_VALUES, cases / 2) or values == cases > FEW_VALUES / 2


def _categories(name: str, codes: Codes, values: Objects, asked: bool) -> Categories:
    """A blank or NA is missing, except in a checklist, among regions, or where the user's column has nothing else."""
    labels, exact = sorted_labels(codes, values)
    na_may_be_a_label = not _REGIONS.isdisjoint(labels) or (asked and len(labels) == 1)
    if na_may_be_a_label and "NA" in map(written, values):
        return Categories(name, (*labels, "NA"), exact)
    if len(labels) == 1 and labels != (UNTICKED,):
        checklist = Categories(name, (*labels, UNTICKED), exact, ticked=True)
        blanks = (checklist.read_distinct(codes, values).codes == 1).mean()
        if blanks > (0 if asked or len(labels[0]) == 1 else 0.1):  # else a constant with a few gaps
            return checklist
    return Categories(name, labels, exact)


def _with_numeric_labels(feature: Categories, cells: pd.Series) -> Categories:
    """If all labels are numbers, each gets one spelling, such as 0.5 for 0.50, unless that would merge 1.1 and 1.10."""
    if not all(map(_PLAIN_NUMBER.fullmatch, feature.labels)):
        return feature
    notation = Notation.of(cells)
    numbers = tuple(as_text(notation.number(text, notation.decimal)) for text in feature.labels)
    return replace(feature, labels=numbers, graded=notation) if len(set(numbers)) == len(numbers) else feature


def _are_measurements(labels: list[str], cases: float, cells: pd.Series) -> bool:
    """Nothing here depends on the unit of measure, except that 0 and 1 alone are no and yes."""
    notation = Notation.shown_by(labels)
    read = {text: notation.number(text) for text in labels}
    values = {number for text, number in read.items() if math.isfinite(number) and read_bound(text) is None}
    words = [text for text in read if math.isinf(read[text])]
    if len(values) < 2 or values == {0, 1} or any(map(_CODE.fullmatch, labels)):
        return False
    if len(values) <= FEW_VALUES and cases >= FEW_VALUES * len(values):
        return False
    if len(values) / 4 < len(words) <= len(values):
        text = Text(
            'the column "{name}" has numbers, but also many cells such as "{word}", so it is taken as labels or ids. '
            "If it should be numbers, --number lists the cells to correct.",
            name=cells.name,
            word=words[0][:40],
        )
        notify(text, cells.attrs.get("path"))
    return len(words) <= len(values) / 4


def _numbers(name: str, cells: pd.Series, guessed: bool = False) -> tuple[Measurements, Reading] | Text:
    feature = Measurements(name, Notation.of(cells))
    reading = feature.read(cells)
    head = reading.numbers[:_SAMPLE][reading.states[:_SAMPLE] == FILLED]
    if guessed and _is_serial(name, reading.numbers, head):
        return SERIAL
    are_long_and_whole = len(head) and head.min() >= _LEAST_PHONE_NUMBER and not (head % 1).any()
    if guessed and are_long_and_whole and (why := why_personal(name, [label(head.min()), label(head.max())])):
        return why
    if reading.unusable.any():
        error = not_a_number(name, reading.unusable, cells)
        raise BayesError(error.text + Text("If the column is not numbers, name it with --category or --ignore."))
    return feature, reading


def _is_serial(name: str, numbers: Floats, head: Floats) -> bool:
    if (head != np.floor(head)).any():
        return False
    consecutive = len(head) > FEW_VALUES and np.nanmax(numbers) - np.nanmin(numbers) + 1 == len(numbers)
    return bool(_ID_HEADING.search(name)) or (consecutive and len(np.unique(numbers)) == len(numbers))
