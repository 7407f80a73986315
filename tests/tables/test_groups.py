"""Telling the id of a patient from a category that new cases share."""

import numpy as np
import pandas as pd
import pytest

from bayesxl.errors import BayesError
from bayesxl.tables.column_types import id_search
from bayesxl.tables.column_types.groups import find_groups

SPELLINGS = {
    "serial": lambda n: n + 1,
    "text": "K{:03}".format,
    "record": lambda n: 1_000_000 + n * 104_729 % 8_999_999,
    "long": lambda n: 10**18 + n,
}


def visits(spell=SPELLINGS["text"], most=9):
    """80 patients with an age and a sex, and an outcome for each visit."""
    chance = np.random.default_rng(0)
    who = np.arange(80).repeat(chance.integers(1, most, 80))
    columns = {"age": chance.integers(20, 90, 80)[who], "sex": chance.choice(["f", "m"], 80)[who]}
    return pd.DataFrame({"key": list(map(spell, who)), **columns, "y": chance.random(len(who)) < 0.4})


def orders(rows):
    """Each row is drawn by itself. Most columns have many values, and fix some other column."""
    chance = np.random.default_rng(0)
    postcode, product, ward, age = (chance.integers(0, most, rows) for most in (120, 35, 14, 70))
    columns = {
        "postcode": [f"N{code:03}" for code in postcode],
        "town": postcode // 20,
        "Product ID": [f"item {code}" for code in product],
        "price": chance.integers(1, 99, 35)[product] / 2,
        "ward": [f"W{code}" for code in ward],
        "age": age + 18,
        "born": 2008 - age,
    }
    return pd.DataFrame(columns).assign(y=chance.random(rows) < chance.random(120)[postcode])


def group_of(frame, group=None, **roles):
    found = find_groups(
        frame, {list(frame).index(name): role for name, role in {"y": "target", **roles}.items()}, group
    )
    return found and found.name


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("kind", [None, str, object])
def test_an_id_is_found_whatever_its_heading_and_the_order_of_rows(spelling, shuffled, kind):
    frame = visits(SPELLINGS[spelling])
    frame = frame.sample(frac=1, random_state=0) if shuffled else frame
    assert group_of(frame.astype(kind) if kind else frame) == "key"


@pytest.mark.parametrize("rows", [500, 5_000])
@pytest.mark.parametrize("order", ["y", "postcode", "ward", "age"])
def test_a_category_with_many_values_is_no_id_even_if_the_table_is_sorted_by_it(rows, order):
    assert group_of(orders(rows).sort_values(order)) is None


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_patients_with_many_unequal_shuffled_rows_are_found(spelling):
    assert group_of(visits(SPELLINGS[spelling], most=60).sample(frac=1, random_state=0)) == "key"


def test_fifteen_such_patients_need_a_heading_or_a_column_of_visits():
    frame = visits(most=60).query("key < 'K015'").sample(frac=1, random_state=0)
    assert group_of(frame) is None
    assert group_of(frame.rename(columns={"key": "Customer No."})) == "Customer No."
    assert group_of(frame.assign(visit=frame.groupby("key").cumcount() + 1)) == "key"


def test_many_values_that_fix_the_outcome_need_no_other_sign():
    frame = visits(lambda n: chr(65 + n % 26) + chr(65 + n // 26), most=200).sample(frac=1, random_state=0)
    assert group_of(frame) is None
    assert group_of(frame.assign(y=frame.sex == "f")) == "key"


def test_an_id_with_gaps_is_preferred_to_the_age_that_it_fixes():
    frame = visits(lambda n: n * n).sample(frac=1, random_state=0)
    assert group_of(frame.assign(y=frame.sex == "f")) == "key"


def test_a_dozen_categories_may_decide_the_outcome():
    frame = orders(500)
    assert group_of(frame.assign(y=frame.ward.isin(["W1", "W4", "W6", "W9", "W12"]))) is None


def test_numbers_that_a_file_holds_as_text_are_sorted_as_numbers():
    chance, months = np.random.default_rng(0), np.arange(1, 25).repeat(10)
    frame = pd.DataFrame({"month": months, "rate": months / 4, "y": chance.random(240) < 0.5})
    assert group_of(frame.sample(frac=1, random_state=0).astype(str).astype("category")) is None


def test_blanks_do_not_make_a_row_number_repeat():
    frame = orders(200).assign(ID=[f"R{row}" if row % 5 else "" for row in range(200)])
    assert group_of(frame[["ID", "y"]]) is None


@pytest.mark.parametrize("blank", ["", "NA", None])
def test_an_id_is_found_though_some_rows_have_none(blank):
    frame = visits()
    assert group_of(frame.assign(key=frame.key.mask(frame.key < "K016", blank))) == "key"


def test_a_heading_alone_is_not_enough():
    assert group_of(orders(2_000).rename(columns={"ward": "machine"})) is None


def test_cases_listed_before_controls_are_still_patients():
    frame = visits()[["key"]]
    assert group_of(frame.assign(y=frame.key < "K040")) == "key"


def test_repeated_measures_need_no_fixed_column_but_doses_are_not_subjects():
    chance, steps = np.random.default_rng(0), np.arange(18).repeat(10)
    frame = pd.DataFrame({"key": steps, "y": chance.random(180) < 0.5})
    assert group_of(frame.assign(x=chance.normal(chance.normal(0, 3, 18)[steps]))) == "key"
    assert group_of(frame.assign(x=chance.normal(steps))) is None


def readings(subjects, rows):
    """Shuffled rows with nothing that is fixed for a subject."""
    chance = np.random.default_rng(0)
    who = chance.permutation(np.arange(subjects).repeat(rows))
    pulse = chance.normal(chance.normal(70, 9, subjects)[who], 3)
    return pd.DataFrame({"key": list(map(SPELLINGS["text"], who)), "pulse": pulse, "y": chance.random(len(who)) < 0.5})


@pytest.mark.parametrize(("subjects", "rows"), [(150, 2), (40, 30), (90, np.arange(90) % 8 + 1)])
def test_shuffled_subjects_need_no_fixed_column(subjects, rows):
    frame = readings(subjects, rows)
    assert group_of(frame) == "key"
    assert group_of(frame.assign(pulse=frame.pulse.to_numpy()[::-1])) is None


def test_a_few_shuffled_subjects_are_found_by_their_outcomes():
    frame = readings(16, 30)
    assert group_of(frame.assign(y=frame.key.str[-1].isin(list("1469")))) == "key"


def test_a_wide_table_reads_each_column_once_and_finds_no_id_by_chance(monkeypatch):
    read, ranks = [], id_search._ranks
    monkeypatch.setattr(id_search, "_ranks", lambda cells: read.append(cells.name) or ranks(cells))
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 35, (80, 150))).assign(y=np.arange(80) % 2)
    assert group_of(frame) is None
    assert read == list(frame)
    assert group_of(frame.assign(key=np.arange(80) // 4, y=np.arange(80) // 4 % 2)) == "key"


def test_in_doubt_the_column_is_kept_and_named(monkeypatch):
    """A measurement that differs by subject might as well differ by shop, unless each one's rows stand together."""
    notices, frame = [], readings(80, np.arange(80) % 50 + 1)
    monkeypatch.setattr(id_search, "notify", lambda text, path: notices.append(text["en"]))
    assert group_of(frame.sort_values("key")) == "key" and not notices
    assert group_of(frame) is None
    assert len(notices) == 1 and '"key"' in notices[0] and "--group" in notices[0]


def test_the_user_has_the_last_word():
    frame = visits().drop(columns="age")
    assert group_of(frame, "none") is None and group_of(frame, key="category") is None
    assert group_of(frame, key="ignore") == "key" and group_of(frame, "SEX") == "sex"
    assert group_of(frame.rename(columns={"sex": "None"}), "none") == "None"
    for group, words in [("y", "both as target and as group"), ("nobody", "nobody"), ("site", "only one group")]:
        with pytest.raises(BayesError, match=words):
            group_of(frame.assign(site="A"), group)


def test_a_row_with_no_id_stands_alone_and_spelling_makes_no_other_id():
    codes = find_groups(pd.DataFrame({"key": ["a1", " a1", None, "", "NA", "b"]}), {}, "key").codes
    assert codes[0] == codes[1] and sorted(codes[1:]) == [0, 1, 2, 3, 4]


def test_a_number_spelt_two_ways_is_one_id():
    assert find_groups(pd.DataFrame({"key": ["7", "8", " 7", "９", "9"]}), {}, "key").count == 3
    assert find_groups(pd.DataFrame({"key": ["7", "8", "7", "10"]}), {}, "key").count == 3


def test_a_second_id_is_not_learnt_either():
    frame = visits().assign(bed=lambda frame: "B" + frame.key.str[::-1], MRN=visits(SPELLINGS["record"]).key)
    assert [frame.columns[place] for place in sorted(find_groups(frame, {}).unused)] == ["key", "bed", "MRN"]


def test_a_record_number_is_a_second_id_under_any_heading_but_a_price_is_not():
    record = visits(SPELLINGS["record"]).key
    frame = visits().assign(file=record, price=record.round(-2), weight=record // 2_000)
    assert [frame.columns[place] for place in sorted(find_groups(frame, {}, "key").unused)] == ["key", "file"]
