import numpy as np
import pytest

from bayesxl.core.hypotheses import naive
from bayesxl.course.pieces.steps import all_patterns
from tests.course.twins import assert_shows, built, loaded, mistaken, stored, verify


@pytest.mark.parametrize(("lang", "rubella"), [("en", "Rubella"), ("ja", "風疹")])
def test_the_figures_are_stored(lang, rubella):
    book = stored("diseases", lang)
    figures = {
        "joint": [0.0036, 0.001425, 0.012],
        "evidence": 0.017025,
        "posteriors": [0.211454, 0.083700, 0.704846],
        "posteriors_with_other": [0.057288, 0.022677, 0.190961, 0.729074],
    }
    assert_shows(book, figures, 5e-7)
    assert book["likeliest"] == [[rubella]]


def test_every_pattern_and_each_mistake_match_the_core():
    case, book = built("diseases", "en")[0], stored("diseases", "en")
    wrong = {key: mistaken("diseases", key, "posteriors") for key in ("absences_left_out", "not_divided")}
    expected = {
        "pattern_posteriors": naive(case.numbers["priors"], case.numbers["likelihoods"], all_patterns(3)),
        "present_only": wrong["absences_left_out"],
        "undivided": wrong["not_divided"],
    }
    assert_shows(book, expected, 1e-12)


def test_impossible_input_is_explained(engine):
    cases = {
        "impossible under every listed disease": {"likelihoods": [[0, 0.5, 0.5]] * 3},
        "Every prior is 0": {"priors": [0, 0, 0]},
        "more than 1": {"priors": [0.5, 0.5, 0.5]},
        "For 90%, type": {"priors": [20, 10, 15]},
        "must be 1 or 0": {"observed": [0.5, 0, 0]},
    }
    *said, unexamined = verify(engine, "diseases", "en", [*cases.values(), {"observed": [np.nan] * 3}])
    assert all(words in sentences[0] for words, sentences in zip(cases, said, strict=True))
    assert unexamined == []


def test_a_tie_names_no_winner():
    book = loaded("diseases", "en")
    book["priors"], book["observed"] = [0.2, 0.2, 0.1], None
    assert "tie" in book.recalculate()["answer"][0][0]
