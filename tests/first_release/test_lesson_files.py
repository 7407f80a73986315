"""0.1.0 wrote these files: `new` the lesson files, and `build` my-joint.xlsx and the values. Never regenerate them.

Its other stored formats are tested beside their readers, from classroom/format-1, networks/format-1 and
functions/first-release.xlsx.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.engines import Saved

HERE = Path(__file__).parent
VALUES = json.loads((HERE / "values.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", VALUES)
def test_a_lesson_file_gives_the_numbers_that_it_gave(bayesxl, tmp_path, name):
    outcome = bayesxl("build", HERE / "lessons" / f"{name}.toml", "--out", tmp_path)
    assert outcome.status == 0, outcome.err
    (path,) = tmp_path.glob(f"*/{name}.xlsx")
    book = Saved(path.read_bytes())
    assert {cell: book[cell][0][0] for cell in VALUES[name]} == pytest.approx(VALUES[name], rel=1e-7, abs=1e-12)


def test_a_workbook_that_nobody_edited_is_still_known_as_ours(bayesxl, tmp_path):
    (tmp_path / "en").mkdir()
    issued = Path(shutil.copy(HERE / "my-joint.xlsx", tmp_path / "en"))
    assert bayesxl("build", HERE / "lessons" / "my-joint.toml", "--out", tmp_path).status == 0
    assert issued.read_bytes() != (HERE / "my-joint.xlsx").read_bytes()
