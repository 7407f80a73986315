"""Damps a class's lead over the runner-up, where the past cases show that large leads promise too much.

Scores add up without limit, but where the outcome is partly luck or opinion, even the clearest cases go wrong. Such cases
are too few to sway the weights. So a class loses a fitted share of whatever its lead has above a threshold.
"""

from dataclasses import dataclass

import numpy as np

from bayesxl.kinds import Codes, Floats

_THRESHOLD = np.log(5)  # 83% against 17%
_SHARES = np.arange(0, 1, 0.05)
_PRIOR_SD = 0.4
_SHARE_PER_ERROR = 3  # a class that is wrong a third of the time probably gains nothing from a larger lead
_SMALLEST_SHARE = 0.1  # less would hardly change a probability


@dataclass(frozen=True, eq=False)
class Damping:
    thresholds: Floats  # for each class, in log odds
    shares: Floats

    def applied(self, scores: Floats) -> Floats:
        """The scores, a row a class, with each case's highest lowered by share × (lead − threshold).

        >>> Damping(np.array([1.0, 1]), np.array([0.5, 0])).applied(np.array([[5.0, 0.5, 0], [0, 0, 5]])).tolist()
        [[3.0, 0.5, 0.0], [0.0, 0.0, 5.0]]
        """
        leaders, best, leads = _leads(scores)
        return np.minimum(scores, best - self.shares[leaders] * np.maximum(leads - self.thresholds[leaders], 0))


def fit_damping(scores: Floats, classes: Codes, weights: Floats, log_priors: Floats) -> Damping | None:
    """The likeliest shares given these cases, or None if no class needs one.

    The surest cases are often too few to say much, so each share has a normal prior that grows with its class's errors.
    """
    thresholds = np.full(len(scores), _THRESHOLD)
    commonest, _, prior_lead = _leads(log_priors[:, None])
    thresholds[commonest] = np.maximum(prior_lead, _THRESHOLD)  # so that a case with nothing known keeps the priors
    leaders, best, leads = _leads(scores)
    excess, shares = leads - thresholds[leaders], np.zeros(len(scores))
    for one in np.unique(leaders[excess > 0]).tolist():
        rows = np.flatnonzero((leaders == one) & (excess > 0))
        right = classes[rows] == one
        error_rate = float(np.average(classes != one, weights=weights * (leaders == one)))
        expected = min(_SHARE_PER_ERROR * error_rate, 1)
        odds_against = np.exp(np.delete(scores[:, rows], one, axis=0) - best[rows]).sum(axis=0)
        cuts = np.outer(_SHARES, excess[rows])
        losses = (np.log(np.exp(-cuts) + odds_against + 1e-300) + cuts * right) @ weights[rows]
        shares[one] = _SHARES[np.argmin(losses + ((_SHARES - expected) / _PRIOR_SD) ** 2 / 2)]
    shares[shares < _SMALLEST_SHARE] = 0
    return Damping(thresholds, shares) if shares.any() else None


def _leads(scores: Floats) -> tuple[Codes, Floats, Floats]:
    """For each case: the class with the highest score, that score, and its lead over the next."""
    best, second = scores[0], np.full(scores.shape[1], -np.inf)
    for row in scores[1:]:
        best, second = np.maximum(best, row), np.maximum(second, np.minimum(best, row))
    return scores.argmax(axis=0), best, best - second
