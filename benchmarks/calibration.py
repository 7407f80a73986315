"""Held-out log loss and calibration beside logistic regression: `python -m benchmarks.calibration TABLE.csv ...`.

In each table the target is the column `y`, and a column `text` is free text. Classes with under five cases are dropped.
With `--subjects`, each table's first column is a subject's id, and the stated accuracy is set beside that on new subjects.
With `--surest`, the highest probabilities are set beside what happens. Rows that share a value of `case` are copies.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from bayesxl import NaiveBayes

FOLDS = 5
HALVINGS, SHUFFLES, FEWEST_SHOWN = 10, 40, 10
SURE, VERY_SURE, ENOUGH_SURE = 0.9, 0.97, 50


def logistic_regression(cases: pd.DataFrame) -> Pipeline:
    """Numbers scaled, with the mean for a gap; labels one-hot; text as counts of words."""
    numbers = [name for name in cases.select_dtypes("number") if cases[name].notna().any()]
    labels = [name for name in cases.select_dtypes(exclude="number") if name != "text"]
    has_gaps = cases[numbers].isna().any(axis=None)
    scaling = [SimpleImputer(), StandardScaler()] if has_gaps else [StandardScaler()]
    steps = [(make_pipeline(*scaling), numbers), (OneHotEncoder(handle_unknown="ignore"), labels)]
    if "text" in cases:
        steps.append((CountVectorizer(), "text"))
    return make_pipeline(make_column_transformer(*steps), LogisticRegression(max_iter=1000))


def compare(table: pd.DataFrame) -> list[str]:
    """The cells of one row. A small table is split several times over, to steady its figures."""
    text = ["text"] if "text" in table else []
    table = table[table.y.map(table.y.value_counts()) >= FOLDS].fillna(dict.fromkeys(text, ""))
    cases, truth = table.drop(columns="y"), pd.factorize(table.y, sort=True)[0]
    repeats = 20 if len(table) < 30 else 3 if len(table) < 400 else 1
    folds = []
    for past, new in RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=0).split(cases, truth):
        known = cases.iloc[past].assign(y=truth[past])
        models = [NaiveBayes.fit(known, "y", text=text, textbook=textbook) for textbook in (False, True)]
        models.append(logistic_regression(cases).fit(cases.iloc[past], truth[past]))
        folds.append([truth[new], *(np.asarray(model.predict_proba(cases.iloc[new])) for model in models)])
    tested, ours, *others = map(np.concatenate, zip(*folds, strict=True))
    sure = ours.max(axis=1) > SURE
    said, right = ours.max(axis=1)[sure], (ours.argmax(axis=1) == tested)[sure]
    calibration = f"{said.mean():.1%}, {right.mean():.1%}" if sure.sum() >= ENOUGH_SURE * repeats else "–"
    losses = (f"{log_loss(tested, stated):.3f}" for stated in (ours, *others))
    return [f"{len(table):,}", str(truth.max() + 1), *losses, calibration]


def on_new_subjects(table: pd.DataFrame) -> list[str]:
    """Learns from half of the subjects, several times over. The id's heading is hidden, so its cells must show it."""
    table = table.rename(columns={table.columns[0]: "first"}).dropna(subset="y")
    subjects, figures = pd.factorize(table["first"])[0], []
    for seed in range(HALVINGS):
        is_past = np.random.default_rng(seed).permutation(subjects.max() + 1)[subjects] % 2 == 0
        past, new = table[is_past], table[~is_past]
        model, by_row = (NaiveBayes.fit(past, "y", group=group) for group in (None, "none"))
        right = (model.predict(new) == new.y).to_numpy()
        error = np.sqrt((np.bincount(subjects[~is_past], right - right.mean()) ** 2).sum()) / len(right)
        by_row_figures = by_row.validation.accuracy, (by_row.predict(new) == new.y).mean()
        figures.append([model.group == "first", model.validation.accuracy, right.mean(), error, *by_row_figures])
    found, *shares = np.mean(figures, axis=0)
    sizes = f"{len(table):,}", f"{subjects.max() + 1:,}", f"{found * HALVINGS:.0f} of {HALVINGS}"
    return [*sizes, *(f"{share:.1%}" for share in shares)]


def surest(table: pd.DataFrame) -> list[str]:
    """Cross-validates several times over, with and without damping. The copies of a case are held out together."""
    cases = pd.factorize(table["case"])[0] if "case" in table else np.arange(len(table))
    table = table.drop(columns="case", errors="ignore")
    parts = []
    for seed in range(SHUFFLES):
        folds = np.random.default_rng(seed).permutation(cases.max() + 1)[cases] % FOLDS
        for held in (folds == fold for fold in range(FOLDS)):
            model, new = NaiveBayes.fit(table[~held], "y", group="none"), table[held]
            stated = model.predict_proba(new)
            undamped = replace(model, learnt=replace(model.learnt, damping=None)).predict_proba(new).max(axis=1)
            part = {"said": stated.max(axis=1), "undamped": undamped, "right": stated.idxmax(axis=1) == new.y}
            parts.append(pd.DataFrame(part).assign(case=cases[held]))
    found = pd.concat(parts)
    clear = found[found.undamped > SURE]
    sets = clear.assign(said=clear.undamped), clear, found[found.said > SURE], found[found.said > VERY_SURE]
    return [f"{len(table):,}", *map(_said_and_right, sets)]


def _said_and_right(sure: pd.DataFrame) -> str:
    """A case has one outcome, however often it is copied or predicted, so it is one draw in the standard error."""
    if len(sure) < FEWEST_SHOWN * SHUFFLES:
        return "–"
    error = np.linalg.norm(np.bincount(sure["case"], np.sqrt(sure.said * (1 - sure.said)))) / len(sure)
    return f"{len(sure) / SHUFFLES:,.0f}: {sure.said.mean():.1%}, {sure.right.mean():.1%} ± {error * 100:.1f}"


def main(arguments: list[str]) -> None:
    measure, headings = compare, "cases | classes | default | textbook | logistic regression | over 90%: said, right"
    if "--subjects" in arguments:
        measure = on_new_subjects
        headings = (
            "rows | subjects | id found | stated | new subjects | standard error | no group: stated | new subjects"
        )
    if "--surest" in arguments:
        measure, headings = surest, "rows | over 90%, undamped | the same cases, damped | over 90% | over 97%"
    print(f"| table | {headings} |")
    print("| --- " * (headings.count("|") + 2) + "|")
    for path in (Path(argument) for argument in arguments if not argument.startswith("--")):
        print("|", " | ".join([path.stem, *measure(pd.read_csv(path))]), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
