"""Which rows belong to one patient, machine or customer, and which columns name them and so must not be learnt."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesxl.errors import BayesError
from bayesxl.kinds import Codes, Floats
from bayesxl.tables import find_column
from bayesxl.tables.column_types.id_search import FEWEST_GROUPS, as_numbers, likeliest_id, names_subjects, some_rows
from bayesxl.tables.column_types.messages import left_out
from bayesxl.tables.column_types.past_cases import give_role
from bayesxl.tables.labels import columns_of, distinct, learn_labels
from bayesxl.text import Text

NO_GROUP = "none"
_SECOND_ID = Text("it tells the groups apart, as an id does")


@dataclass(frozen=True, eq=False)
class Groups:
    """Which rows belong together. A row with no id is a group of its own."""

    name: str  # of the column
    codes: Codes  # each row's group, from 0 up
    unused: Mapping[int, Text]  # by position: the id and any second id, which must not be learnt, and why

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1


def find_groups(frame: pd.DataFrame, roles: Mapping[int, str], group: Hashable = None) -> Groups | None:
    """The groups by the column `group`, or by the column that looks like an id if that is None. "none" means no groups.

    `roles` has what the user said of each column, by position. Only an ignored column, or one with no role, can be the id.
    """
    header, columns = list(map(str, frame.columns)), columns_of(frame)
    if group is None:
        place = likeliest_id(frame, roles)
    elif str(group).lower() == NO_GROUP and find_column(header, NO_GROUP) is None:
        place = None
    else:
        place = give_role({at: role for at, role in roles.items() if role != "ignore"}, header, str(group), "group")
    if place is None:
        return None
    codes = _ids(columns[place]).astype(np.intp)
    codes[codes < 0] = codes.max() + 1 + np.arange((codes < 0).sum())
    if (count := int(codes.max()) + 1) < 2:
        raise BayesError('the column "{name}" has only one group, so none could be held out.', name=header[place])
    line = Text("the id of {count:,} groups of rows, which is not learnt", count=count)
    if group is None:
        line = Text("{line} (if that is wrong, use --group none or --group COLUMN)", line=line)
    others = (index for index in range(len(header)) if index != place and index not in roles)
    unused = {index: left_out(_SECOND_ID) for index in others if _is_second_id(columns[index], codes)}
    return Groups(header[place], codes, unused | {place: line})


def _ids(cells: pd.Series) -> Codes:
    """Each row's id as a code, or −1. Spaces and full-width letters do not make another id."""
    codes, values = distinct(cells)
    all_different_numbers = pd.Series(as_numbers(values)).nunique() == len(values)  # far quicker to tell
    return codes if all_different_numbers else learn_labels(codes, values)[0]


def _is_second_id(cells: pd.Series, groups: Codes) -> bool:
    """Whether these are labels, such as names or record numbers, of which most belong to one group only."""
    numbers = as_numbers(distinct(cells.take(some_rows(len(cells))))[1])
    if numbers is not None and not (names_subjects(cells.name) or _are_record_numbers(numbers)):
        return False
    codes, values = distinct(cells)
    if len(values) < FEWEST_GROUPS:
        return False
    owners = np.zeros(len(values) + 1, int)
    owners[codes] = groups
    shared = np.zeros(len(values) + 1, bool)
    shared[codes[owners[codes] != groups]] = shared[-1] = True
    return bool(shared[codes].sum() - (codes < 0).sum() < (codes >= 0).sum() / 2 and len(values) <= groups.max() + 1)


def _are_record_numbers(numbers: Floats) -> bool:
    """Whether these are whole numbers of one length, too long and too exact to be measurements or prices."""
    known = numbers[np.isfinite(numbers)]
    if not len(known) or known.min() < 100_000 or (known % 1).any():
        return False
    return bool(np.ptp(np.floor(np.log10(known))) == 0 and (known % 10 == 0).mean() < 0.5)
