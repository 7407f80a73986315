"""How well the model does on cases that it has not learnt from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesxl.classifier.fit import Method, Outcomes, learn
from bayesxl.core import roc
from bayesxl.core.classifier.calibration import by_tenths, is_clearly_positive, log_losses
from bayesxl.core.classifier.naive_bayes import held_out
from bayesxl.kinds import Codes, Floats
from bayesxl.tables.column_types.features import Readings

FOLDS = 10
ENOUGH_TESTED_ROWS = 20_000  # by then the accuracy is known to within a point, so a long table needs fewer folds
_ENOUGH_GROUPS = 2_000
_ENOUGH_RARE = 0.005  # of those rows, in the second commonest class
_RARE = 0.3  # a class is rare with less than this part of an even share: 15% of two classes, 10% of three


@dataclass(frozen=True, eq=False)
class Validation:
    predicted: Floats  # a row for each held-out case, a column a class
    truth: Outcomes
    priors: Floats  # for each case, the prior of its true class

    @cached_property
    def confusion(self) -> Floats:
        """A row for each true class, a column for each likeliest one."""
        return self.truth.tally("", self.predicted.argmax(axis=1), self.truth.class_count)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def baseline(self) -> float:
        """The accuracy of always naming the commonest class."""
        return float(self.confusion.sum(axis=1).max() / self.confusion.sum())

    @property
    def log_loss(self) -> float:
        return float(np.average(self._losses, weights=self._loss_weights))

    @property
    def baseline_log_loss(self) -> float:
        return float(np.average(self._baseline_losses, weights=self._loss_weights))

    @property
    def informative(self) -> bool:
        """Whether the log loss beats the priors' by more than two standard errors."""
        return is_clearly_positive(self._baseline_losses - self._losses, self._loss_weights, self.truth.groups)

    @property
    def beats_baseline(self) -> bool:
        return self.informative and self.accuracy > self.baseline

    @property
    def rare_classes(self) -> list[int]:
        """Those that accuracy says little about, the largest first. Among several classes, a lone case is no class."""
        sizes, count = self.truth.sizes(), self.truth.class_count
        rare = (sizes > (count > 2)) & (sizes < _RARE * sizes.sum() / count)
        return [one for one in np.argsort(-sizes, kind="stable").tolist() if rare[one]]

    def caught(self, one: int) -> float:
        """The share of this class's cases for which it was the likeliest: its recall."""
        return float(self.confusion[one, one] / self.confusion[one].sum())

    def flagged(self, one: int, cutoff: float) -> tuple[float, float]:
        """The shares of this class, and of the other cases, whose probability of it is above the cut-off."""
        above, members, cases = self.predicted[:, one] > cutoff, self.truth.classes == one, self.truth.cases
        return float(np.average(above, weights=cases * members)), float(np.average(above, weights=cases * ~members))

    @cached_property
    def curves(self) -> dict[int, roc.Curve]:
        """The ROC curve of each class against the rest, where both were tested. Two classes need only the second's."""
        tested = np.flatnonzero(self.truth.sizes()).tolist()
        shown = [] if len(tested) < 2 else [1] if self.truth.class_count == 2 else tested
        return {one: roc.curve(self.predicted[:, one], self.truth.classes == one, self.truth.weights) for one in shown}

    @property
    def auc(self) -> float:
        """With more than two classes, the mean of theirs."""
        return float(np.mean([curve.auc for curve in self.curves.values()] or np.nan))

    def calibration(self, one: int) -> Floats:
        """For each tenth of this class's probability: the cases, the sum of their probabilities, and the positives."""
        return by_tenths(self.predicted[:, one], self.truth.classes == one, self.truth.cases)

    @cached_property
    def _losses(self) -> Floats:
        return log_losses(self.predicted[np.arange(len(self.predicted)), self.truth.classes])

    @cached_property
    def _baseline_losses(self) -> Floats:
        return log_losses(self.priors)

    @cached_property
    def _loss_weights(self) -> Floats:
        """The only case of a class gets a weight of 0: once it is held out, its class cannot be learnt."""
        return self.truth.cases * (self.priors > 0) if self.priors.any() else self.truth.cases


def cross_validate(readings: Readings, past: Outcomes, method: Method) -> Validation:
    """Each fold learns everything anew: bands, terms, which blanks are evidence, weights, corrections and the pair.

    A group is held out whole.
    """
    most = FOLDS * ENOUGH_TESTED_ROWS
    if past.groups is not None:  # few groups need every fold, and more rows of the same groups add little
        most = min(most, max(2 * ENOUGH_TESTED_ROWS, FOLDS * int(past.groups.max())))
    sample = np.sort(np.random.RandomState(0).permutation(len(past.classes))[:most])
    past, folds, tested = past[sample], [], np.zeros(len(sample), bool)
    for held in held_out(past.classes, past.cases, FOLDS, past.groups):
        if held.any() and (held < past.cases).any():
            folds.append(_test(readings, sample, past, held, method))
        tested |= held > 0
        if _is_enough(past[tested]):
            break
    rows, predicted, cases, priors = map(np.concatenate, zip(*folds, strict=True))
    return Validation(predicted, replace(past[rows], weights=cases), priors)


def _is_enough(tested: Outcomes) -> bool:
    if len(tested.classes) < ENOUGH_TESTED_ROWS or np.sort(tested.sizes())[-2] < _ENOUGH_RARE * ENOUGH_TESTED_ROWS:
        return False
    return tested.groups is None or len(np.unique(tested.groups)) >= _ENOUGH_GROUPS


def _test(
    readings: Readings, sample: Codes, past: Outcomes, held: Floats, method: Method
) -> tuple[Codes, Floats, Floats, Floats]:
    """The rows with some weight `held` out, their probabilities, that weight, and the priors of their classes.

    `sample` says where the cases of `past` are in the readings.
    """
    left = past.cases - held
    kept, rows = np.flatnonzero(left > 0), np.flatnonzero(held)
    rest = replace(past[kept], weights=None if past.weights is None else left[kept])
    places = sample[kept]
    learnt = learn([(feature, reading[places]) for feature, reading in readings], rest, method)
    predicted, priors = (
        learnt.posteriors(learnt.read(readings, sample[rows]), len(rows)),
        learnt.sizes / learnt.sizes.sum(),
    )
    predicted[np.isnan(predicted[:, 0])] = priors  # for an impossible case
    return rows, predicted, held[rows], priors[past.classes[rows]]
