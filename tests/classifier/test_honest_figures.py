"""The stated figures are what the next case gets: with groups, a column that gives the answer away, or a rare class."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from bayesxl import NaiveBayes, udfs
from bayesxl.classifier.report import judge
from bayesxl.classifier.workbook import classifier_book
from bayesxl.core.classifier.damping import fit_damping
from bayesxl.core.classifier.naive_bayes import held_out
from bayesxl.files.package import unpack
from bayesxl.jobs.classify import classify
from bayesxl.sheets.render import render
from tests.engines import Saved, numbers_in


def patients(count, seed=0):
    """Six rows each. Only the marker tells, but a patient's other columns are the same in all their rows."""
    chance, who = np.random.default_rng(seed), np.arange(count).repeat(6)
    died = chance.random(count) < 0.45
    traits = {f"trait {n}": chance.choice(list("abcdefghijkl"), count)[who] for n in range(4)}
    marker = chance.normal(1.2 * died[who])
    return pd.DataFrame({"key": [f"QZ{seed}x{n}" for n in who], **traits, "marker": marker, "died": died[who]})


def report_and_workbook(frame, target, folder):
    """The command's lines, and all the XML of its workbook."""
    frame.to_csv(folder / "past.csv", index=False)
    result = classify(folder / "past.csv", target, folder / "model.xlsx", lang="en")
    parts = unpack((folder / "model.xlsx").read_bytes())
    return [line["en"] for line in result.summary], b"".join(parts.values()).decode()


def test_the_stated_figures_are_those_of_new_patients():
    past, new = patients(120), patients(1_500, seed=1)
    model, by_row = (NaiveBayes.fit(past, "died", group=group, ignore="key") for group in (None, "none"))
    assert (model.group, by_row.group) == ("key", None)
    assert model.validation.accuracy == pytest.approx((model.predict(new) == new.died).mean(), abs=0.05)
    assert by_row.validation.accuracy > (by_row.predict(new) == new.died).mean() + 0.1
    loss, loss_by_row = (metrics.log_loss(new.died, one.predict_proba(new)) for one in (model, by_row))
    assert model.validation.log_loss == pytest.approx(loss, abs=0.05) and loss < loss_by_row - 0.1


def test_a_few_patients_with_many_rows_prove_nothing():
    frame = patients(16).drop(columns="marker")
    assert not NaiveBayes.fit(frame.loc[frame.index.repeat(10)], "died").validation.informative


@pytest.mark.parametrize("groups", [2, 3, 40])
def test_each_group_is_held_out_once_and_whole(groups):
    chance = np.random.default_rng(0)
    who, classes, weights = np.arange(200) % groups, chance.integers(0, 3, 200), chance.random(200) + 1
    folds = np.array(list(held_out(classes, weights, 10, who)))
    assert (folds.sum(axis=0) == weights).all() and ((folds > 0).sum(axis=0) == 1).all()
    assert pd.Series(folds.argmax(axis=0)).groupby(who).nunique().max() == 1
    frame = pd.DataFrame({"who": who, "x": chance.normal(size=200), "y": np.minimum(who, 1)})
    assert np.isfinite(NaiveBayes.fit(frame, "y", group="who").validation.log_loss)


def test_the_id_is_reported_and_is_nowhere_in_the_workbook(tmp_path):
    lines, book = report_and_workbook(patients(40)[["key", "marker", "died"]], "died", tmp_path)
    assert lines[0].startswith("  key: the id of 40 groups")
    assert "QZ0x" not in book and "held out together (40 groups)" in book


def test_a_word_in_only_one_patients_notes_is_not_learnt():
    frame = patients(30)
    frame["notes"] = [f"{key} seen today, pain {row % 5}" for row, key in enumerate(frame.key.str.lower())]
    terms = NaiveBayes.fit(frame, "died", text="notes").features[-1].labels
    assert "pain" in terms and not any(term.startswith("qz") for term in terms)


def test_the_cell_takes_a_group_too():
    frame = patients(30)
    table = [list(frame), *frame.to_numpy().tolist()]
    for group in (None, "none", "trait 0"):
        expected = NaiveBayes.fit(frame, "died", group=group).predict_proba(frame[:2])
        np.testing.assert_allclose(udfs.BAYES_CLASSIFY(table, "died", table[:3], group)[1:], expected, atol=1e-9)


def returns(rows=300, share=0.3):
    chance = np.random.default_rng(0)
    returned = chance.random(rows) < share
    return pd.DataFrame({"size": chance.normal(1.5 * returned), "returned": returned})


@pytest.mark.parametrize("rows", [300, 30_000])
def test_a_label_a_blank_a_number_or_a_word_can_give_the_answer_away(rows):
    frame, chance = returns(rows), np.random.default_rng(1)
    frame = frame.assign(
        reason=np.where(frame.returned, chance.choice(["late", "broken"], rows), None),
        days=np.where(frame.returned, 31, 0) + 30 * chance.random(rows),
        note=[f"order {'refunded' * one} by {'air' if n % 2 else 'sea'}" for n, one in enumerate(frame.returned)],
        strong=frame.returned ^ (chance.random(rows) < 0.08),
    )
    assert NaiveBayes.fit(frame, "returned", text="note").giveaways == ["reason", "days", "note"]


def test_a_number_that_only_tells_rows_or_patients_apart_gives_nothing_away():
    assert not NaiveBayes.fit(pd.concat([returns()] * 3), "returned").giveaways
    frame = patients(60)
    assert not NaiveBayes.fit(
        frame.assign(height=frame.groupby("key").marker.transform("first") % 0.1), "died"
    ).giveaways


def test_a_giveaway_is_said_first_with_the_accuracy_without_it(tmp_path):
    frame = returns()
    without = NaiveBayes.fit(frame, "returned").validation.accuracy
    lines, book = report_and_workbook(frame.assign(refund=frame.returned * 1), "returned", tmp_path)
    assert '"refund" alone gives the answer away' in lines[0] and f"the accuracy is {without:.1%}" in lines[1]
    assert "alone gives the answer away" in book and lines[1] in book


def test_the_headline_of_a_rare_class_is_how_much_is_caught(tmp_path):
    frame = returns(1_500, 0.03)
    validation = NaiveBayes.fit(frame, "returned").validation
    caught = metrics.recall_score(validation.truth.classes, validation.predicted.argmax(axis=1))
    lines, book = report_and_workbook(frame, "returned", tmp_path)
    headline = next(line for line in lines if "%" in line)
    assert headline.startswith(f"The model caught {caught:.1%} of the rare class") and "Flagging" in headline
    assert f"The model caught {caught:.1%}" in book
    assert judge(NaiveBayes.fit(returns(), "returned"))[0]["en"].startswith("Cross-validated accuracy")


def graded(rows, seed, careless=0.2):
    """Three ordered grades from a judge who gives the `careless` share of cases any grade at all."""
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame(chance.normal(size=(rows, 6))).add_prefix("x")
    grades = np.digitize(chance.normal(frame.sum(axis=1)), [-1.2, 1.2])
    return frame.assign(grade=np.where(chance.random(rows) < careless, chance.integers(0, 3, rows), grades))


def test_the_surest_probabilities_hold_where_clear_cases_go_wrong():
    model, new = NaiveBayes.fit(graded(4_900, 0), "grade"), graded(30_000, 1)
    undamped = replace(model, learnt=replace(model.learnt, damping=None)).predict_proba(new).max(axis=1)
    sure = new[undamped > 0.9]
    right = (model.predict(sure) == sure.grade).mean()
    assert undamped[sure.index].mean() > right + 0.05
    assert model.predict_proba(sure).max(axis=1).mean() == pytest.approx(right, abs=0.025)


@pytest.mark.parametrize("careless", [0, 0.1, 0.2])
def test_the_cases_given_over_90_percent_are_right_as_often_as_was_said(careless):
    """Over several past tables, since each one's luck moves its figure."""
    new, models = graded(20_000, 99, careless), [NaiveBayes.fit(graded(4_900, n, careless), "grade") for n in range(6)]
    stated = np.vstack([model.predict_proba(new) for model in models])
    said, right = stated.max(axis=1), stated.argmax(axis=1) == np.tile(new.grade, len(models))
    assert said[said > 0.9].mean() == pytest.approx(right[said > 0.9].mean(), abs=0.02)


def test_damping_keeps_the_priors_of_a_case_with_nothing_known():
    log_priors, classes = np.log([0.9, 0.1]), (np.arange(1_000) % 10 == 0).astype(int)
    too_sure = np.tile([[6.0], [0.0]], 1_000)
    damping = fit_damping(too_sure, classes, np.ones(1_000), log_priors)
    assert damping.applied(too_sure)[0, 0] == pytest.approx(np.log(9), abs=0.5)
    np.testing.assert_allclose(damping.applied(log_priors[:, None])[:, 0], log_priors)


def test_the_workbook_damps_as_python_does_and_its_pushes_still_add_up():
    frame = graded(2_000, 0)
    model, cases = NaiveBayes.fit(frame, "grade"), frame.loc[frame.iloc[:, :6].sum(axis=1).abs().nlargest(5).index]
    book, expected = Saved(render(classifier_book(model, cases, "en"))), model.predict_proba(cases).to_numpy()
    np.testing.assert_allclose(numbers_in(book, "scores").reshape(-1, 3)[:5], expected, atol=1e-9)
    second, first = np.sort(expected[0])[-2:]
    assert ["(damping of a large lead)"] in [list(row) for row in book["top_findings"]]
    assert numbers_in(book, "top_pushes").sum() == pytest.approx(np.log(first / second))
