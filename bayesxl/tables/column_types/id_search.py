"""Tells the id of a patient, machine or customer from a category, such as a postcode, whose values also repeat.

The test is the intraclass correlation: how much more alike rows with one value are than rows with the next value. The
next postcode is in the same town, but the next patient is a stranger. A product fixes its price too, however, so the
correlation that is needed falls with each sign that the rows came in sets, and were not drawn one by one.
"""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesxl.kinds import Codes, Floats, Mask
from bayesxl.notices import notify
from bayesxl.tables.cells import fold
from bayesxl.tables.column_types.dates import are_dates
from bayesxl.tables.labels import Objects, columns_of, distinct, label
from bayesxl.text import Text

FEWEST_GROUPS, _MANY_GROUPS = 10, 25
_NEEDED = (0.9, 0.9, 0.7, 0.47, 0.35, 0.35, 0.35)  # the correlation, by the number of signs
_SAMPLE = 1_000
_MOST_CANDIDATES = 12  # each is compared with every column, so this keeps the work linear in the columns
_SUBJECT_HEADING = re.compile(
    r"(?:patient|subject|subj|participant|person|respondent|customer|client|user|student|employee|member|animal|machine"
    r"|患者|被験者|顧客|会員|学生|生徒|社員|利用者|個体)(?:id|no|nbr|number|code|name|番号|コード|名)?"
    r"|id|mrn|u?subjid|カルテ番号|学籍番号"
)


@dataclass(frozen=True, eq=False)
class _Candidate:
    place: int
    codes: Codes  # each row's value, in sorted order, with −1 for a blank
    sizes: Codes  # the number of rows with each value
    signs: int
    named: bool  # by a heading such as "patient"
    is_text: bool
    few_and_scattered: bool  # as wards or diagnoses are, which may well decide the outcome


def likeliest_id(frame: pd.DataFrame, roles: Mapping[int, str]) -> int | None:
    """The position of the id, if there is one. A column that falls just short is named in a notice."""
    columns, sample = enumerate(columns_of(frame)), some_rows(len(frame))
    found = (_candidate(place, cells, sample) for place, cells in columns if roles.get(place, "ignore") == "ignore")
    candidates = sorted(filter(None, found), key=lambda one: (not one.named, -one.signs))[:_MOST_CANDIDATES]
    if not candidates:
        return None
    # A patient's age or hospital can pass for an id too, but has fewer values than the id has.
    candidates.sort(key=lambda one: (not one.named, -len(one.sizes)))
    wanted = list(map(_rows_to_compare, candidates))
    rows = np.unique(np.hstack(wanted))
    ranks, numeric = map(np.array, zip(*map(_ranks, columns_of(frame.iloc[rows])), strict=True))
    outcome, doubtful = np.array([roles.get(place) == "target" for place in range(len(ranks))]), []
    for one, its_rows in zip(candidates, wanted, strict=True):
        correlation, once_each = _compare(one, ranks.T[np.searchsorted(rows, its_rows)], numeric, outcome)
        needed = _NEEDED[one.signs + once_each]
        if correlation > needed or (one.named and (correlation or one.signs)):
            return one.place
        if correlation > 0.75 * needed and one.place not in roles:
            doubtful.append(frame.columns[one.place])
    if doubtful:
        text = Text(
            'rows with the same "{name}" are alike. If they are one patient, machine or customer, '
            "name that column with --group, or the held-out figures will be too good.",
            name=doubtful[0],
        )
        notify(text, frame.attrs.get("path"))
    return None


def _sorted_values(cells: pd.Series, sample: Codes) -> tuple[Codes, Objects | Floats] | None:
    """Each row's code, and the sorted values; or None unless they are labels or whole numbers, and enough rows repeat.

    The sample spares most columns of a long table a full reading.
    """
    some = np.asarray(pd.factorize(cells.array.take(sample))[1], object)
    if len(some) < FEWEST_GROUPS or are_dates(str(cells.name), list(map(label, some[:30]))):
        return None
    if (numbers := as_numbers(some)) is not None and (numbers > np.floor(numbers)).any():
        return None
    codes, values = distinct(cells)
    sizes = np.bincount(codes + 1)[1:]
    is_text = numbers is None or (numbers > 2**53).any()  # floats would merge such long numbers
    keys = np.array(list(map(str, values)), object) if is_text else pd.to_numeric(values, "coerce").astype(float)
    if not label(values[sizes.argmax()]):  # a file's blanks are text
        keys[sizes.argmax()] = np.nan
    repeated = pd.notna(keys) & (sizes > 1) & (sizes <= len(codes) / 4)  # a value that fills a quarter is no id
    if sizes[repeated].sum() < len(codes) / (10 if names_subjects(cells.name) else 2):
        return None
    ranks, keys = pd.factorize(keys, sort=True)
    return np.append(ranks, -1)[codes], keys


def _candidate(place: int, cells: pd.Series, sample: Codes) -> _Candidate | None:
    if not (found := _sorted_values(cells, sample)):
        return None
    codes, values = found
    sizes, named, is_text = np.bincount(codes + 1)[1:], names_subjects(cells.name), values.dtype == object
    coded, many = _are_codes(values), len(sizes) >= _MANY_GROUPS
    together = np.count_nonzero((codes[1:] == codes[:-1]) & (codes[1:] >= 0)) > 0.8 * (sizes - 1).sum()
    even = sizes.var() < sizes.mean() / 3  # counts of rows drawn one by one have a variance of at least their mean
    brings_new = together or sizes.mean() < 50  # new rows are likely to bring new values
    small_sets = many and sizes.mean() < 10 and (is_text or coded)
    if not (named or many or even or brings_new):
        return None
    signs = sum(map(int, [coded and not named, together, even, brings_new, small_sets]))
    few_and_scattered = not (many or together or even)
    return _Candidate(place, codes, sizes, signs, named, is_text, few_and_scattered)


def _are_codes(values: Objects | Floats) -> bool:
    """Whether these sorted values are labels with digits, or numbers issued in turn or at one length."""
    if values.dtype == object:
        return all(re.search(r"\d", text) for text in values[:30])
    low, high = float(values[0]), float(values[-1])
    return len(values) > 0.7 * (high - low) or (low >= 1_000 and len(f"{low:.0f}") == len(f"{high:.0f}"))


def _rows_to_compare(one: _Candidate) -> Codes:
    """Some rows; and under each, another row with its value, a row with the next value, and any row."""
    random, sizes = np.random.RandomState(0), one.sizes
    order, starts = np.argsort(one.codes, kind="stable")[(one.codes < 0).sum() :], np.cumsum(sizes) - sizes
    places = np.flatnonzero(np.repeat(sizes > 1, sizes))
    places = places[some_rows(len(places))]
    values = one.codes[order[places]]
    same = starts[values] + (places - starts[values] + random.randint(1, sizes[values])) % sizes[values]
    following = np.where(values + 1 < len(sizes), values + 1, values - 1)
    beside = starts[following] + random.randint(sizes[following])
    return order[np.array([places, same, beside, random.randint(len(order), size=len(places))])]


def _ranks(cells: pd.Series) -> tuple[Codes, bool]:
    """Each number's rank or each label's code, with −1 for a blank; and whether they are numbers."""
    codes, values = pd.factorize(cells)
    if (numbers := as_numbers(values)) is None:
        return codes, False
    return np.append(pd.factorize(numbers, sort=True)[0], -1)[codes], True


def _compare(one: _Candidate, ranks: Codes, numeric: Mask, outcome: Mask) -> tuple[float, bool]:
    """The intraclass correlation, and whether each value has each visit or date only once, as a patient does.

    `ranks` has the cells of `_rows_to_compare`, with the table's columns along its last axis.
    """
    known = (ranks >= 0).all(axis=0) & (np.arange(len(numeric)) != one.place)
    gaps = np.where(numeric, (ranks[1:] - ranks[0]) ** 2, ranks[1:] != ranks[0]) * known
    ties_same, ties_beside, _ = (known & (gaps == 0)).sum(axis=1)
    once_each = ((ties_same == 0) & (ties_beside >= 7)).any()  # by chance, once in a thousand
    same, beside, anywhere = gaps.sum(axis=1)
    varies = np.count_nonzero(gaps[2], axis=0) >= FEWEST_GROUPS  # a column that hardly varies agrees by chance
    significant = beside - same > 3.5 * np.linalg.norm(gaps[1] - gaps[0], axis=0)
    by_column = (1 - same / beside.clip(1)) * (varies & significant & (beside > anywhere / 2))
    if one.is_text and one.signs > 1:  # cases may be numbered before controls, so that neighbours share the outcome
        by_column[outcome & varies & (same < anywhere / 10)] = 1
    overall = by_column.sum() / max(1, varies.sum())
    if not one.few_and_scattered:  # to learn a column that fixes the outcome would be to list each subject's outcome
        overall = by_column[outcome].max(initial=overall)
    return float(by_column.max() + overall) / 2, bool(once_each)


def names_subjects(heading: Hashable) -> bool:
    return bool(_SUBJECT_HEADING.fullmatch(re.sub(r"\W", "", fold(str(heading)))))


def as_numbers(values: Objects | pd.Index) -> Floats | None:
    """The values as numbers, with NaN for the rest; or None unless most are numbers."""
    numbers = np.asarray(pd.to_numeric(values, errors="coerce"), float)
    return numbers if 2 * np.count_nonzero(~np.isnan(numbers)) > len(values) else None


def some_rows(rows: int) -> Codes:
    return np.arange(rows) if rows <= _SAMPLE else np.random.RandomState(0).randint(rows, size=_SAMPLE)
