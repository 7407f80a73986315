"""Text whose columns are lined up with spaces."""

import pytest

from bayesxl.tables import read_table
from tests.tables.test_layouts import not_cases

LINES = [f"{1990 + n:6}{7.5 + n:9.1f}{30 + n % 7:7}{1000 - 3 * n:9}" for n in range(20)]
HEADER = "  year     rain    sun     wind"


def text(*lines):
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "top",
    [
        [HEADER],
        ["year rain sun wind"],
        ["#" + HEADER[1:]],
        ["Station at the mill", "Gauges are read at nine, by hand.  Gaps are left blank.", "", "", HEADER],
        ["Mill   No. 4", "-" * 31, HEADER, "-" * 31],
    ],
)
def test_the_header_is_found_under_prose(saved, top):
    table = read_table(saved(text(*top, *LINES), name="mill.txt"))
    assert (table.header, table.column("year")[-20:]) == (tuple(HEADER.split()), [line[2:6] for line in LINES])


def test_a_blank_cell_moves_no_other(saved):
    table = read_table(saved(text(HEADER, *LINES, "  2010              31      940"), name="mill.txt"))
    assert [table.column(name)[-1] for name in table.header] == ["2010", "", "31", "940"]


def test_a_remark_beside_a_row_is_a_further_column(saved):
    table = read_table(saved(text(HEADER, *LINES * 15, LINES[0] + "  not checked yet"), name="mill.txt"))
    assert (table.column("wind")[-1], table.column("(5)")[-2:]) == ("1000", ["", "not checked yet"])


def test_units_and_footnotes_are_no_cases(saved):
    units, notes = "             mm  hours       km", ["Station number: 72214", "    Height above the sea: 53"]
    assert sorted(not_cases(saved(text(HEADER, units, *LINES, *notes), name="mill.txt"))) == [2, 23, 24]


@pytest.mark.parametrize("mark", ",;\t")
def test_padding_hides_no_separator(saved, mark):
    rows = [HEADER.split(), *(["", *line.split()[1:]] for line in LINES)]
    table = read_table(saved(text(*(mark.join(f"{cell:>8}" for cell in row) for row in rows))))
    assert (table.header, table.column("rain")[0]) == (tuple(HEADER.split()), "7.5")
