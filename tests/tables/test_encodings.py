import pytest

from bayesxl.files.encoding import BLOCK_BYTES
from tests.tables.test_reading import ROSTER, ROSTER_CELLS, cells


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932"])
def test_every_encoding_gives_the_same_roster(saved, encoding):
    assert cells(saved(ROSTER, encoding)) == ROSTER_CELLS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_are_not_taken_for_japanese(saved, encoding):
    assert cells(saved("id,name\n1,José Núñez\n2,Bo Li\n", encoding))["name"] == ["José Núñez", "Bo Li"]


def test_utf8_wins_where_cp932_would_also_decode(saved):
    assert cells(saved("id,name\n" + "1,Nuë Sämü-Maçförî\n2,blue\n" * 5))["name"][0] == "Nuë Sämü-Maçförî"


def test_the_encoding_may_show_only_after_the_first_block(saved):
    text = "a,b\n" + f"{'x' * 200},y\n" * (BLOCK_BYTES // 200) + "髙橋さん,ありがとうございます\n"
    assert cells(saved(text, "cp932"))["a"][-1] == "髙橋さん"


@pytest.mark.parametrize(
    ("system", "encoding", "words"),
    [
        ("ja_JP.UTF-8", "cp932", ["合格", "保留"]),
        ("ja_JP.UTF-8", "cp932", ["ｶﾌﾞｼｷｶﾞｲｼｬ", "ﾔﾏﾀﾞ"]),
        ("ja_JP.UTF-8", "cp932", ["○", "×"]),
        ("ja_JP.UTF-8", "cp932", ["男", "女"]),
        ("ja_JP.UTF-8", "cp932", ["わからない", "どちらでもない"]),
        ("de_DE.UTF-8", "cp1252", ["Müller", "Françoise"]),
        ("en_GB.UTF-8", "cp1252", ["£3", "£7"]),
        ("en_GB.UTF-8", "cp1252", ["5°C", "3 µm"]),
        ("en_GB.UTF-8", "cp1252", ["don’t know", "1–5"]),
        ("C", "cp932", ["佐藤 恵", "田中 翔"]),
        ("C", "cp932", ["さとう めぐみ", "たなか しょう"]),
        ("en_GB.UTF-8", "cp932", ["スミス ジョン", "キム ミンジュン"]),
        ("C", "cp932", ["佐藤", "ｻﾄｳ ﾒｸﾞﾐ ｻﾝ"]),
        ("cs_CZ.UTF-8", "cp1250", ["Bedřich", "Šťastný"]),
        ("Polish_Poland.1250", "cp1250", ["Łódź", "Gdańsk"]),
        ("ru_RU.UTF-8", "cp1251", ["да", "нет"]),
        ("zh_CN.UTF-8", "gbk", ["合格", "不合格"]),
        ("ko_KR.UTF-8", "cp949", ["합격", "보류"]),
    ],
)
def test_a_few_words_among_digits_are_read_in_the_computers_code_page(
    saved, monkeypatch, caplog, system, encoding, words
):
    monkeypatch.setenv("LC_ALL", system)
    path = saved("n,y\r\n" + "".join(f"{n},{words[n % 2]}\r\n" for n in range(200)), encoding)
    assert cells(path)["y"][:2] == words
    assert "table.csv: read as " in caplog.text


@pytest.mark.parametrize("names", [["ｻﾄｳ ﾒｸﾞﾐ", "ｽｽﾞｷ ｲﾁﾛｳ", "ﾀﾅｶ ｼｮｳ"], ["さとう", "たなか"], ["林", "森"]])
def test_a_short_japanese_roster_is_read_on_any_computer(saved, names):
    text = "番号,氏名\r\n" + "".join(f"{number},{name}\r\n" for number, name in enumerate(names))
    assert cells(saved(text, "cp932"))["氏名"] == names


def test_encoding_names_any_other_and_leaves_unicode_alone(bayesxl, saved, tmp_path):
    past = saved("x,y\n" + "α,ναι\nβ,όχι\n" * 3, "cp1253")
    command = (
        "classify",
        past,
        "--target",
        "y",
        "--cases",
        saved("x\nβ\n", name="new.csv"),
        "--out",
        tmp_path / "out.csv",
    )
    outcome = bayesxl(*command, "--encoding", "windows-1253")
    assert (outcome.err, (tmp_path / "out.csv").read_text("utf-8").split(",")[-2]) == ("", "όχι")
    assert 'no encoding "klingon"' in bayesxl(*command, "--encoding", "klingon").err
    assert "not ascii text" in bayesxl(*command, "--force", "--encoding", "ascii").err


def test_a_name_that_was_misread_can_be_corrected(bayesxl, saved, tmp_path):
    command = ("assign", "defects", "--out", tmp_path / "week", "--roster", saved("ID,Name\n1,佐藤 恵\n", "cp932"))
    assert bayesxl(*command, "--encoding", "cp1251").status == 0
    assert "佐藤" not in (tmp_path / "week/teacher/key.json").read_text("utf-8")
    assert bayesxl(*command).status == 0
    assert "佐藤 恵" in (tmp_path / "week/teacher/key.json").read_text("utf-8")


def test_a_stray_nul_leaves_utf8_as_it_is(saved):
    assert cells(saved("id,name\n1,Amy\0\n2,Carla Díaz\n"))["name"] == ["Amy", "Carla Díaz"]
