"""Tables as they are published: where the header is, which rows are cases, and what to do when that is in doubt."""

import csv
from datetime import time

import numpy as np
import pytest

from bayesxl import BayesError, NaiveBayes, learn_network
from bayesxl.files.options import ReadOptions
from bayesxl.tables import read_chunks, read_table
from bayesxl.tables.frames import load_frame
from bayesxl.tables.measures import Notation
from bayesxl.tables.non_data_rows import find_non_data_rows
from bayesxl.tables.sums import total_rows
from tests.tables.test_reading import cells, short_blocks  # noqa: F401

TOWNS = [[f"{name}ton", 100 + 37 * n, 900 - 41 * n, ["coast", "hills"][n % 2]] for n, name in enumerate("ABCDEFGHIJKL")]
HEADER = ["town", "farms", "shops", "land"]


def as_csv(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def sums(name, rows):
    return [name, sum(row[1] for row in rows), sum(row[2] for row in rows), ""]


def not_cases(path, target=None):
    frame = load_frame(read_chunks(path))
    return {frame.index[place]: str(why) for place, why in find_non_data_rows(frame, target).items()}


@pytest.mark.parametrize("target", [None, 3])
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([sums("Whole county", TOWNS), *TOWNS], {2: "totals"}),
        ([*TOWNS, [*sums("Shire", TOWNS)[:3], "coast"]], {14: "totals"}),
        ([["Shire", 3643, 8093, ""], *TOWNS], {2: "totals"}),  # the parts were rounded
        (
            [sums("Shire", TOWNS), sums("East", TOWNS[:5]), *TOWNS[:5], sums("West", TOWNS[5:]), *TOWNS[5:]],
            dict.fromkeys([2, 3, 9], "totals"),
        ),
        (  # only one district has a subtotal
            [sums("Shire", TOWNS), sums("East", TOWNS[:4]), *TOWNS],
            dict.fromkeys([2, 3], "totals"),
        ),
        ([["Bigton", 3000, 8000, "coast"], *TOWNS], {}),
        ([*TOWNS[:6], ["The north"], *TOWNS[6:]], {8: "further headings or units"}),
        ([*TOWNS, [], ["Threshold", 3], ["Operator", "none"]], {15: "footnotes", 16: "footnotes"}),
        ([*TOWNS, ["Mton", 7]], {}),
        ([["", "units", 1000, "kind"], *TOWNS], {2: "further headings or units"}),
        ([*TOWNS, ["<<総合計>>", 3642]], {14: "totals"}),
        ([*TOWNS, ["Total of both", 303, 674]], {14: "totals"}),
        ([*TOWNS, sums("Shire", TOWNS), ["Aton and Bton", 237, 1759]], {14: "totals", 15: "footnotes"}),
        ([*TOWNS * 8, *(["Query " + "x" * n] for n in range(1, 51))], dict.fromkeys(range(98, 148), "footnotes")),
        ([*TOWNS[:6], ["Northern mean", 192, 797, ""], *TOWNS[6:]], {8: "totals"}),
        ([["Median of towns", 303, 674, ""], *TOWNS], {2: "totals"}),
        ([*TOWNS, ["National rate", 303, 674, ""]], {14: "totals"}),
        ([["World", 303, 674, ""], *TOWNS], {2: "totals"}),
        ([*TOWNS, ["Total: both", 303, 674, "coast"]], {14: "totals"}),
        ([["Mean Girls", 1, 1, ""], ["Above average", 8, 5, ""], *TOWNS, ["Mton", 3, 4, "SD"]], {}),
        (
            [*TOWNS[:4], ["####"], *TOWNS[4:8], ["####"], *TOWNS[8:]],
            dict.fromkeys([6, 11], "further headings or units"),
        ),
        ([*TOWNS[:6], ["Min", 1, 2, "coast"], ["Mton", "-", "-", "NA"], *TOWNS[6:]], {}),
    ],
)
def test_which_rows_are_not_cases(saved, rows, expected, target):
    assert not_cases(saved(as_csv(HEADER, *rows)), target) == expected


@pytest.mark.parametrize("seed", range(3))
def test_luck_makes_no_totals(seed):
    chance = np.random.default_rng(seed)
    prices = chance.lognormal(6, 1.5, 3000).round()
    for columns in (
        [prices, prices * 1.1, prices * 0.1, np.arange(3000)],
        chance.poisson(0.7, (12, 3000)),
        chance.lognormal(3, 2, (8, 3000)).round(),
        chance.integers(1, 9, (4, 3000)) * 500,
        [chance.choice([435.31, 870.62, 1741.24], 3000)],
        [100 / 2.0 ** np.arange(16), chance.random(16)],
        [prices * (1 + 0.01 * year) + chance.normal(size=3000).round() for year in range(12)],
    ):
        assert total_rows(np.array(columns, float).T) == set()


def test_a_case_may_be_the_sum_of_two_others():
    traffic = np.random.default_rng(0).integers(10_000, 90_000, (40, 4)).astype(float)
    traffic[20] = traffic[21] + traffic[22]
    assert (total_rows(traffic), total_rows(traffic[20:23])) == (set(), {0})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("cities", "years"), [([100], 3), (range(0, 400, 20), 1)])
def test_only_some_rows_may_have_a_total(seed, cities, years):
    chance = np.random.default_rng(seed)
    people = (chance.lognormal(11, 0.5, (400, 1)) * chance.normal(1, 0.02, (400, years))).round()
    for city in cities:  # above its eight wards
        people[city] = people[city + 1 : city + 9].sum(axis=0)
    assert total_rows(people) == set(cities)


def test_aggregates_may_stand_between_a_total_and_its_parts(saved):
    lands = np.random.default_rng(0).integers(10_000, 900_000, (36, 3))
    unions = [lands[:28].sum(axis=0), [":"] * 3, lands[:28:2].sum(axis=0)]
    assert sorted(not_cases(saved(as_csv("abc", *unions, *lands)))) == [2, 3, 4]


@pytest.mark.parametrize(
    ("first", "expected"),
    [(["The nation", 5.1, 4.9], [2]), (["Aaton", 5.1, 4.9], []), (["The capital", 9.9, 0.1], [])],
)
def test_a_first_row_that_is_middling_and_out_of_order_is_an_average(saved, first, expected):
    rows = [[f"{name}ston", 3 + n % 5, 2.5 + n % 6] for n, name in enumerate("BCDEFGHIJKLMNOPQRSUV")]
    assert list(not_cases(saved(as_csv(["town", "rain", "sun"], first, *rows)))) == expected


def test_a_total_may_have_decimal_commas(saved):
    rows = [[row[0], row[1] / 4, row[2] / 8] for row in [sums("Shire", TOWNS), *TOWNS]]
    assert list(not_cases(saved(as_csv(HEADER[:3], *rows).replace(",", ";").replace(".", ",")))) == [2]


def test_a_subtotal_may_have_no_name(saved):
    rows = [[*row, "mixed", 2020] for row in TOWNS]
    subtotal = ["", "", 4785, "", "", ""]
    assert list(not_cases(saved(as_csv([*HEADER, "kind", "year"], *rows[:6], subtotal, *rows[6:])))) == [8]


def test_a_table_with_groups_and_their_means_ends_with_its_last_group(saved):
    rows = []
    for site in [f"S{n}" for n in range(9)] + ["Control"]:
        rows += [*([site, 50 + 7 * n, 30 + n, 3 * n] for n in range(3)), ["Mean", 57, 31, ""], []]
    assert sorted(not_cases(saved(as_csv(["site", "a", "b", "c"], *rows)))) == list(range(5, 51, 5))


@pytest.mark.parametrize("address", [None, "A:D"])
def test_a_long_table_may_have_a_total_for_each_group(saved, address):
    rows = []
    for year in range(1600, 2000):  # each total counts some farms that have no row
        parts = [[year, town[0], town[1] + year % 7, town[2]] for town in TOWNS]
        rows += [[year, "Total", sum(part[2] for part in parts) + 20, 8120], *parts]
    path = saved(as_csv(["year", *HEADER[:3]], *rows))
    found = find_non_data_rows(load_frame(read_chunks(path, options=ReadOptions().within(address))))
    assert sorted(found) == list(range(0, 5200, 13))


def test_subtotals_need_add_up_in_only_a_few_columns(saved):
    chance, rows, totals = np.random.default_rng(0), [], []
    for size in [4, 7, 1, 3, 9, 5, 6]:  # a district may have only one town
        towns = np.hstack([chance.integers(500, 9000, (size, 2)), chance.random((size, 8)).round(3)])
        totals.append(len(rows) + 2)
        rows += [[*towns[:, :2].sum(axis=0), *towns[:, 2:].mean(axis=0)], *towns]
    assert sorted(not_cases(saved(as_csv("abcdefghij", *rows)))) == totals


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [("year", 40, [2]), (0, "Durchschnitt", [42]), (0, "", [42]), ("under 1", "40 and over", [])],
)
def test_a_row_at_either_end_may_start_with_a_word_among_numbers(saved, first, last, expected):
    rows = [[age, 50 + 7 * n % 11, 30 + 5 * n % 13] for n, age in enumerate([first, *range(1, 40), last])]
    assert list(not_cases(saved(as_csv(["age", "men", "women"], *rows)))) == expected


def test_a_remark_beside_a_case_does_not_name_it(saved):
    rows = [[*row[:3], "", {0: "Average", 11: "Grand Total"}.get(n, "")] for n, row in enumerate(TOWNS)]
    assert not_cases(saved(as_csv([*HEADER[:3], "", ""], *rows))) == {}


@pytest.mark.parametrize(
    ("rows", "row"),
    [
        ([*TOWNS * 3, ["The nation", 900_000, 700_000, ""]], 38),
        ([["Total", 300, 650, ""], ["East", 210, 700, ""], *TOWNS], 2),
        ([*TOWNS[:6], ["Total", 300, 650, "coast"], *TOWNS[6:]], 8),
    ],
)
def test_a_row_that_suggests_summaries_among_the_cases_is_named(saved, caplog, rows, row):
    not_cases(saved(as_csv(HEADER, *TOWNS, sums("Total", TOWNS))))
    assert "seems to be a total" not in caplog.text
    not_cases(saved(as_csv(HEADER, *rows)))
    assert f"row {row}: this row seems to be a total" in caplog.text


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        ([["", 1, 5, 6], ["", 190, 290, 33], HEADER], HEADER),
        ([["channel", "one", "two"], ["unit", "mV", "mV"], ["filter"], [], HEADER], HEADER),
        ([["# town", "#farms", "#shops", "#land"]], ["# town", "#farms", "#shops", "#land"]),
        (
            [["", "farms", "", ""], ["town", "2020-04-01", "2020-05-01", "land"]],
            ["town", "2020-04-01", "2020-05-01", "land"],
        ),
        ([["Census"], ["town", 1940, 1945, "land"]], ["town", "1940", "1945", "land"]),
        ([["Census"], ["town", 1940, 1790, "land"]], ["town", "1940", "1790", "land"]),
        ([["Census"], ["", "31.12.2014", "31.12.2015", ""]], ["(1)", "31.12.2014", "31.12.2015", "(4)"]),
        ([["Census"], ["town", "15-30", "71+", "land"]], ["town", "15-30", "71+", "land"]),
        ([["Census", "of", "the", "towns", "in", "May"], [], HEADER], HEADER),
    ],
)
def test_the_header_is_just_above_the_first_case(saved, rows, header):
    table = read_table(saved(as_csv(*rows, *TOWNS)))
    assert (list(table.header), len(table)) == (header, 12)


@pytest.mark.parametrize("top", [[["", "land"]], [["Census"], ["Printed", "2024-05-01"], ["town", "land"]]])
@pytest.mark.parametrize("columns", [slice(1, 3), slice(3, None, -3)])
def test_a_table_may_have_only_two_columns(saved, top, columns):
    table = read_table(saved(as_csv(*top, *(row[columns] for row in TOWNS * 3))))
    assert (table.header[1], len(table)) == ("land", 36)


def test_a_nation_and_its_regions_may_stand_above_the_towns(saved):
    regions = [sums("Nation", TOWNS * 2), sums("Even", TOWNS[::2] * 2), sums("Odd", TOWNS[1::2] * 2)]
    assert sorted(not_cases(saved(as_csv(HEADER, *regions, *TOWNS * 2, ["Isle", 9, 7, "coast"])))) == [2, 3, 4]


@pytest.mark.parametrize("numbers", [range(1, 7), [1, 2, 3, "", 4, 5]])
def test_a_row_that_numbers_the_columns_is_no_case(saved, numbers):
    assert list(not_cases(saved(as_csv("abcdef", numbers, *(row[1:3] * 3 for row in TOWNS))))) == [2]


def test_a_long_preamble_may_have_numbers(saved):
    settings = [[f"key {'x' * n}", *[n if n % 3 == 0 else "y" * n] * 2] for n in range(1, 19)]
    table = read_table(saved(as_csv(*settings, [], ["nm", "A", "B"], *([400 + n, n % 7, n % 5] for n in range(90)))))
    assert (table.header, len(table)) == (("nm", "A", "B"), 90)


def test_settings_may_have_a_value_and_a_unit(saved):
    settings = [[f"Gauge {n} length", 25 + n, "mm"] for n in range(7)]
    table = read_table(saved(as_csv(*settings, [], "abcd", *(row[1:3] * 2 for row in TOWNS * 8))))
    assert (table.header, len(table)) == (tuple("abcd"), 96)


def test_a_case_whose_numbers_rise_is_no_header(saved):
    rows = [
        [row[0], *(307 + 11 * n * n if k == 2 else 500 - 7 * n + k for n in range(6))] for k, row in enumerate(TOWNS)
    ]
    assert len(read_table(saved(as_csv(["Waste"], ["land", *range(2013, 2019)], *rows)))) == 12


def test_columns_may_be_empty_for_a_long_way(saved):
    series, codes = [["id", "label"], *(["V" + "x" * n, "A rate"] for n in range(4))], ["V1a", "V2b", "V3c", "V4d"]
    rows = ([n, 3 + n % 7, *[9 if n > 250 else ""] * 3] for n in range(300))
    assert read_table(saved(as_csv(*series, [], ["day", *codes], *rows))).header == ("day", *codes)


def test_units_may_stand_apart_from_their_header(saved):
    assert list(not_cases(saved(as_csv(HEADER, [], ["", "units", "units", "kind"], *TOWNS)))) == [3]


def test_a_quotation_in_a_cell_may_have_single_marks(saved):
    table = read_table(saved('n,note\n1,"See "Tides" in vol. 2"\n2,"A <a href="x">link, here</a>"\n'))
    assert table.column("note") == ['See "Tides" in vol. 2', 'A <a href="x">link, here</a>']


def test_a_sorted_table_may_start_with_labels_that_come_only_there(saved):
    rows = [[f"{'ABCDEFGH'[n // 20]}{n}", "Place " + "x" * n, "abcdefgh"[n // 20] * 4] for n in range(160)]
    assert len(read_table(saved(as_csv(["Places"], ["code", "name", "kind"], *rows)))) == 160


def test_headings_are_joined_across_an_empty_row(saved):
    header = [["land", *["April", "", "May", "", "June", ""]], [], ["", *["farms", "shops"] * 3]]
    table = read_table(saved(as_csv(*header, *([row[3], *row[1:3] * 3] for row in TOWNS))))
    assert table.header[:4] == ("land", "April farms", "April shops", "May farms")


def test_a_long_preamble_does_not_choose_the_separator(saved):
    preamble = "# Logged at the mill, upstream, by hand\n# Depth in metres\n" * 20
    table = read_table(saved(preamble + "day;depth;flow\n1;0.5;30\n2;0.7;41\n3;0.6;35\n"))
    assert (table.header, len(table)) == (("day", "depth", "flow"), 3)


def test_the_space_in_a_date_does_not_split_a_ragged_log(saved):
    rows = ([n, f"05.09.2018 {n % 24}:00", 22.5, *[3.3] * (n % 2)] for n in range(60))
    table = read_table(saved("Period 3600 s\n" + as_csv(["no", "time", "heat", "volts"], *rows)))
    assert (table.header, len(table)) == (("no", "time", "heat", "volts"), 60)


def test_headings_that_repeat_are_numbered(bayesxl, saved, tmp_path):
    path, out = saved(as_csv(["town", "count", "count", "land"], *TOWNS)), tmp_path / "out.csv"
    outcome = bayesxl("classify", path, "--target", "land", "--cases", path, "--out", out)
    assert outcome.status == 0 and "count (1):" in outcome.err + outcome.out
    assert out.read_text("utf-8-sig").startswith("town,count,count,land,")
    assert bayesxl("learn", path, "--ignore", "count (2)", "--out", tmp_path / "net.bif").status == 0
    assert '2 columns are headed "count"' in bayesxl("classify", path, "--target", "count", "--out", out, "--force").err


def test_a_header_may_name_few_of_its_columns(saved):
    table = read_table(saved(as_csv(["town", "farms", *[""] * 5], *([*row, 3, 3, 8] for row in TOWNS))))
    assert (table.header[:3], len(table)) == (("town", "farms", "(3)"), 12)


@pytest.mark.parametrize("above", [[["Census", "2020"], ["", "Table 4"]], []])
def test_titles_and_sections_are_not_headings(saved, above):
    table = read_table(saved(as_csv(*above, ["", "", *HEADER[1:]], [], ["", "North"], *([7, *row] for row in TOWNS))))
    assert table.header == ("(1)", "(2)", *HEADER[1:]) and len(table) == 13


def test_a_block_of_summaries_may_have_any_words(saved):
    rows = [[row[3], *row[1:3]] for row in TOWNS]
    assert sorted(not_cases(saved(as_csv(["land", "a", "b"], *rows, ["min", 100, 449], ["IQR", 203, 225])))) == [14, 15]


def test_a_short_table_may_have_a_footer_of_keys_and_values(saved):
    footer = [["Operator", "Jo"], ["Threshold", 3], ["Mode", "fast"]]
    rows = [[7 * n, *row[1:3]] for n, row in enumerate(TOWNS)]
    assert sorted(not_cases(saved(as_csv(["a", "b", "c"], *rows, [], *footer)))) == [15, 16, 17]


def test_rows_that_stand_apart_and_leave_columns_blank_are_summaries(saved):
    header = ["town", "rain", "sun", "wind", "year", "source"]
    towns = [[f"T{n}", 50 + n % 7, 30 + n % 5, 9 + n % 4, 2020 + n % 3, ["gauge", "radar"][n % 2]] for n in range(30)]
    regions = [["North", 52.5, 31.9, 10.1], ["South", 53.2, 32.1, 10.6]]
    assert sorted(not_cases(saved(as_csv(header, *towns, [], *regions)))) == [33, 34]
    assert not_cases(saved(as_csv(header, *towns[:28], [], *(town[:5] for town in towns[28:])))) == {}


def test_a_last_section_with_new_labels_is_no_footer(saved):
    rows = [[row[3], *row[1:3]] for row in TOWNS]
    assert list(not_cases(saved(as_csv(["land", "a", "b"], *rows, ["Abroad"], ["marsh", 5, 9], ["moor", 8, 2])))) == [
        14
    ]


def test_a_first_case_with_a_gap_is_no_heading(saved):
    rows = [["", 7.5, 1.25, 3, 9], *([row[0], *row[1:3] * 2] for row in TOWNS)]
    assert len(read_table(saved(as_csv(["town", "farms", "", "shops", ""], *rows)))) == 13


def test_a_legend_gives_no_classes(workbook, caplog):
    rows = [[n, 1 + n % 3, 1 + n % 2, 20 + n] for n in range(24)]
    legend = [[None, "Codes", "Codes"], [None, "1=bus", "1=late"], [None, "2=car", "2=early"], [None, "3=foot"]]
    model = NaiveBayes.fit(workbook([["n", "by", "late", "age"], *rows, *legend]), "late")
    assert (model.classes, model.sizes.sum()) == (("1", "2"), 24)
    assert "as footnotes: 26, 27, 28, 29." in caplog.text


def test_a_table_of_labels_may_have_a_row_of_questions(saved):
    rows = [[row[3], ["wet", "dry", "dry"][n % 3]] for n, row in enumerate(TOWNS)]
    assert list(not_cases(saved(as_csv(["Q1", "Q2"], ["Where is it?", "How is the soil?"], *rows)))) == [2]


def test_a_name_with_no_ticks_is_a_case(saved):
    rows = [[town[0], "○" * (n % 3 > 0), "○" * (n % 2)] for n, town in enumerate(TOWNS)]
    assert not_cases(saved(as_csv(["town", "port", "rail"], *rows))) == {}


def test_a_survey_export_has_two_rows_of_headings(saved):
    header = [["id", "What do you drink?", "", "Come again?"], ["", "Tea", "Milk", "Response"]]
    rows = [[700 + 3 * n, "Tea" * (n % 2), "Milk" * (n % 3 > 0), ["Yes", "No"][n % 4 == 0]] for n in range(20)]
    path = saved(as_csv(*header, *rows))
    assert read_table(path).header == ("id", "Tea", "Milk", "Come again? Response")
    assert read_table(path, expect=["What do you drink? Tea"]).header[1] == "What do you drink? Tea"
    model = NaiveBayes.fit(path, "Come again?")
    assert (model.classes, model.sizes.sum()) == (("No", "Yes"), 20)


@pytest.mark.parametrize("expect", [[], ["land"], ["May shops"]])
@pytest.mark.parametrize(
    "header",
    [
        [["Census"], [], ["", "April", "", "May", ""], ["land", "farms", "shops", "farms", "shops"]],
        [["land", "April", "", "May", ""], ["", "farms", "shops", "farms", "shops"]],
        [["land", "April", "April", "May", "May"], ["land", "farms", "shops", "farms", "shops"]],
    ],
)
def test_headings_in_two_rows_are_joined(saved, header, expect):
    table = read_table(saved(as_csv(*header, *([row[3], *row[1:3] * 2] for row in TOWNS))), expect=expect)
    assert (table.header, len(table)) == (("land", "April farms", "April shops", "May farms", "May shops"), 12)


def test_years_may_be_the_lower_headings(saved):
    header = [["land", "farms", "", "shops", ""], ["", 2020, 2021, 2020, 2021]]
    table = read_table(saved(as_csv(*header, *([row[3], *row[1:3] * 2] for row in TOWNS))))
    assert table.header == ("land", "farms 2020", "farms 2021", "shops 2020", "shops 2021")


def test_past_cases_are_on_the_fullest_sheet_and_a_list_on_the_first(workbook):
    path = workbook([["column", "meaning"], *([name, f"The {name}"] for name in HEADER)], [HEADER, *TOWNS])
    assert NaiveBayes.fit(path, "shops", ignore="farms").sizes.sum() == learn_network(path).sample.weights.sum() == 12
    assert len(read_table(workbook([HEADER, *TOWNS[:3]], [HEADER, *TOWNS]), expect=["town"])) == 3


PAIRS = [row[1:3] for row in TOWNS]
FORM = [
    ["field", "value"],
    *([f"{a}{a} key", b] for a, b in zip("abcdefgh", [4, "Oslo", 7, "blue", 9, "wet", 2, 5], strict=True)),
]


@pytest.mark.parametrize(
    ("rows", "doubt", "address"),
    [
        ([HEADER, *TOWNS, [], ["port", "ships", "cranes", "sea"], *TOWNS[:4]], "row 15: this row looks like", "1:14"),
        ([HEADER, *TOWNS, [], ["", 2019, 2020, 2021], *TOWNS[:4]], "row 15: this row looks like the header", "1:14"),
        ([["lamp", "old"], ["slit", 2], ["nm", "A"], *PAIRS], "row 3: this row looks like the header", "3:15"),
        ([["lamp", "old"], [], ["nm", "A"], *PAIRS], "row 3: this row looks like the header", "3:15"),
        ([*([f"key {x}", x * 2, x * 3, x * 4] for x in "abcdefg"), HEADER, *TOWNS * 2], "row 9: the cases", "8:32"),
        ([["scan", "by me", "at noon", "lamp", "slit"], ["nm", "A"], *PAIRS], "row 3: the cases seem", "2:14"),
    ],
)
def test_a_table_in_doubt_stops_with_the_likeliest_range(bayesxl, saved, tmp_path, rows, doubt, address):
    command = ("learn", saved(as_csv(*rows)), "--out", tmp_path / "net.bif")
    outcome = bayesxl(*command)
    assert outcome.status and doubt in outcome.err and f"It may be --range {address}." in outcome.err
    assert bayesxl(*command, "--range", address).status == 0


def test_a_row_that_is_too_long_may_belong_to_another_table(bayesxl, saved, tmp_path):
    path = saved(as_csv(HEADER, *TOWNS, [], ["port", "a", "b", "c", "d", "e"]))
    said = bayesxl("learn", path, "--out", tmp_path / "net.bif").err
    assert "row 15: this row has 6 cells" in said and "--range A5:K200" in said


@pytest.mark.parametrize(
    ("rows", "doubt"),
    [
        (TOWNS, "looks like a case"),
        ([["# counted", "by", "hand", "in", "May"], ["# town", "and", "so", "on", "below"], *TOWNS], "like a case"),
        ([["red", "flat"], *[["red", "tall"], ["blue", "flat"]] * 6], "like the cells under them"),
        ([HEADER * 2, *(row * 2 for row in TOWNS)], "repeated"),
        ([[*HEADER, "", "a", "b"], *([*row, "", *row[1:3] * (n < 7)] for n, row in enumerate(TOWNS))], "side by side"),
        (FORM, "looks like a form"),
        ([["a", "b"], *(["x" * n * (n < 9), "y" * n] for n in range(1, 21))], "many others do not look like cases"),
        ([HEADER, *TOWNS[:6], ["Total", 9000, 7000, "coast"], *TOWNS[6:]], "seems to be a total"),
        ([HEADER, sums("Total", TOWNS), *TOWNS, sums("Coast", TOWNS[::2])], "seems to be a total"),
    ],
)
def test_what_is_no_tidy_table_stops_unless_a_range_is_given(saved, rows, doubt):
    path = saved(as_csv(*rows))
    with pytest.raises(BayesError, match=f"{doubt}.* --range A5:K200"):
        not_cases(path)
    find_non_data_rows(load_frame(read_chunks(path, options=ReadOptions().within("A:Z"))))


@pytest.mark.parametrize(
    "rows",
    [
        [["", *HEADER], *([n, *row] for n, row in enumerate(TOWNS))],
        [HEADER, *TOWNS[:6], ["Mton", "unknown", "unknown", "NA"], *TOWNS[6:]],
        [HEADER, *([*row[:2], *row[2:] * (n < 5)] for n, row in enumerate(TOWNS))],
        [["well", "lead"], *([f"W{n}", n if n % 3 else "ND"] for n in range(24))],
        [
            ["firm", "sales", "land"],
            *(["F" + "x" * n if n != 9 else "Total", 20 + n * (n == 9) * 5, "ab"[n % 2]] for n in range(400)),
        ],
        [["time", *(f"volts({n})" for n in range(4))], *([n, *row[1:3] * 2] for n, row in enumerate(TOWNS))],
        [
            ["arm", *"abcd"],
            *(["treated", *row[1:3] * 2] if n % 4 else ["withdrew", n, "", "", ""] for n, row in enumerate(TOWNS)),
        ],
        [["knee", "age"], *([["Total", "Partial"][n % 2], 60 + n] for n in range(24))],
        [["id", "fever", "cough"], *([n, "fever" * (n % 4 > 0), "cough" * (n % 3 > 0)] for n in range(24))],
    ],
    ids=[
        "an index",
        "words among numbers",
        "gaps",
        "not detected",
        "a firm",
        "numbered headings",
        "a group with blanks",
        "a label Total",
        "a checklist",
    ],
)
def test_an_ordinary_table_keeps_every_row(saved, rows):
    assert not_cases(saved(as_csv(*rows))) == {}


def test_most_cases_may_have_no_class_yet(saved):
    rows = ([f"note {'x' * n}", "ab"[n % 2] * (n < 24)] for n in range(60))
    assert min(not_cases(saved(as_csv(["text", "y"], *rows)), target=1)) == 26


@pytest.mark.parametrize(
    "above",
    [
        [["Column1", "Column2", "Column3", "Column4"]],
        [["Census", "Unnamed: 1", "Unnamed: 2", "Unnamed: 3"]],
        [["Sent", "by", "post"]],
        [["Sent", "", "by", "post"]],
        [["Sent", "by", "post"], ["Page", "1", "2"], []],
    ],
)
def test_placeholders_and_wide_titles_are_no_header(saved, above):
    table = read_table(saved(as_csv(*above, HEADER, *TOWNS)))
    assert (table.header, len(table)) == (tuple(HEADER), 12)


def test_text_in_a_workbook_may_have_points_for_thousands(workbook):
    def read(path, decimal=None):
        cells = load_frame(read_chunks(path, options=ReadOptions(decimal=decimal)))["x"]
        return Notation.of(cells).read(cells)[0].tolist()

    assert read(workbook([["x", "y"], [1.234, "1.234"], [820, "b"]])) == [1.234, 820]
    assert read(workbook([["x", "y"], ["1.234", "a"], ["0.5", "b"]])) == [1.234, 0.5]
    assert read(workbook([["x", "y"], ["1.234", "a"], ["0,5", "b"]])) == [1234, 0.5]
    path = workbook([["x", "y"], ["1.234", "a"], [820, "b"]])
    assert (read(path, "."), read(path, ",")) == ([1.234, 820], [1234, 820])
    with pytest.raises(BayesError, match=r"thousands \(1234\) or decimals \(1.234\)"):
        read(path)


def test_a_network_asks_about_points_in_text_too(bayesxl, saved, workbook, tmp_path):
    network, out = tmp_path / "net.bif", tmp_path / "out.csv"
    bayesxl("learn", saved(as_csv(["x", "y"], *([20 * n, "ab"[n >= 48]] for n in range(96)))), "--out", network)
    cases = workbook([["n", "x"], [1, "1.700"], [2, 820]])
    command = ("network", network, "--cases", cases, "--target", "y", "--out", out, "--force")
    assert "thousands (1700) or decimals (1.7)" in bayesxl(*command).err
    for mark, likeliest in [("point", "a"), ("comma", "b")]:
        assert bayesxl(*command, "--decimal", mark).status == 0
        assert likeliest in list(csv.reader(out.read_text("utf-8-sig").splitlines()))[1]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_past_and_new_cases_in_ranges_of_one_sheet(bayesxl, saved, workbook, tmp_path, kind):
    rows = [["a", "b", "c", "d", "e", "f"], *(["x", *row, "y"] for row in [HEADER, *TOWNS]), ["farms"], [120], [480]]
    path, out = saved(as_csv(*rows)) if kind == "csv" else workbook(rows), tmp_path / "out.csv"
    command = ("classify", path, "--target", "land", "--range", "$b$2:E14", "--out", out, "--force")
    for more, first in [
        ((), [row[0] for row in [HEADER, *TOWNS]]),
        (("--cases-range", "A15:A17"), ["farms", "120", "480"]),
    ]:
        assert bayesxl(*command, *more).status == 0
        assert [row[0] for row in csv.reader(out.read_text("utf-8-sig").splitlines())] == first


def test_a_range_cuts_a_long_file_too(saved, short_blocks):  # noqa: F811
    path = saved(as_csv(*([n, f"a{n}", f"b{n}"] for n in range(1, 99))))
    assert cells(path, options=ReadOptions().within("B10:B80")) == {"a10": [f"a{n}" for n in range(11, 81)]}
    with pytest.raises(BayesError, match="no table in this range"):
        read_table(path, options=ReadOptions().within("F1:G90"))


@pytest.mark.parametrize("address", ["", ":", "A5", "K200:A5", "A0:B3", "Data!A1:B2"])
def test_a_bad_range_is_named(address):
    with pytest.raises(BayesError, match=f'--range: "{address}" is not a range'):
        ReadOptions().within(address)


@pytest.mark.parametrize(
    ("column", "numbers"),
    [
        (["$5.6M", "$196K", "-", "$1.1bn", "$950"], [5.6e6, 196e3, np.nan, 1.1e9, 950]),
        (["$5.6M", "$7M", "$8M"], [5.6e6, 7e6, 8e6]),
        (["1.2k", "3 million", "40"], [1200, 3e6, 40]),
        (["500万円", "１.２億円", "3百万円"], [5e6, 1.2e8, 3e6]),
        (["5m", "7.5m", "9m"], [5, 7.5, 9]),
        (["8:30", "12:15 AM", "8:45 pm", "２３：００", time(6, 0, 36)], [8.5, 0.25, 20.75, 23, 6.01]),
    ],
)
def test_amounts_and_times_are_numbers(workbook, column, numbers):
    path = workbook([["x", "y"], *([cell, n % 2] for n, cell in enumerate(column * 2))])
    (feature,) = NaiveBayes.fit(path, "y").features
    np.testing.assert_array_equal(feature.read(load_frame(read_chunks(path))["x"]).numbers, numbers * 2)


def test_dilutions_are_not_times(saved):
    path = saved("x,y\n" + "1:10,a\n1:20,b\n1:40,a\n1:80,b\n" * 2)
    assert NaiveBayes.fit(path, "y").features[0].labels == ("1:10", "1:20", "1:40", "1:80")


def test_a_network_takes_amounts_and_times_as_evidence(saved):
    rows = ([f"{n // 4}:{n % 4 * 15:02}", f"${(n + 1) / 10}M", "ab"[n >= 48]] for n in range(96))
    network = learn_network(saved(as_csv(["at", "sum", "y"], *rows)), [("y", "at"), ("y", "sum")])
    for evidence in ({"at": "11:30 PM"}, {"sum": "$9100K"}):
        assert network.query("y", evidence)["b"] > 0.8


def test_codes_that_differ_in_their_zeros_stay_apart(saved):
    model = NaiveBayes.fit(saved("x,y\n" + "2.0,7.0\n2.00,7.00\n2.5,7.2\n2.5,7.20\n" * 20), "y")
    assert (set(model.classes), set(model.features[0].labels)) == (
        {"7.0", "7.00", "7.2", "7.20"},
        {"2.0", "2.00", "2.5"},
    )
    assert model.predict({"x": ["2.0", "2.00"]}).tolist() == ["7.0", "7.00"]
