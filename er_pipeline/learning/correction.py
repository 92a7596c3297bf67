"""The default learner: a Bayesian logistic regression that corrects the no-label log odds from judgements."""

from dataclasses import dataclass

import numpy as np

from er_pipeline.arrays import Bools, Floats
from er_pipeline.comparing.features import INTERCEPT
from er_pipeline.learning.logistic import fit_logistic

# Before any judgement: how far, in log odds, a measure's weight, the intercept and the no-label slope may be off.
WEIGHT_SPREAD, INTERCEPT_SPREAD, SLOPE_SPREAD = 0.7, 0.7, 0.15
# No-label log odds beyond this overstate what is known.
SURE = 8


@dataclass(frozen=True)
class Correction:
    weights: Floats  # shaped like one pair's features; the intercept takes up their centring
    slope: float  # times the no-label log odds, up to SURE
    centre: Floats
    covariance: Floats

    def variance(self, features: Floats, prior: Floats) -> Floats:
        """How unsure the corrected log odds still are."""
        inputs = _inputs(features, prior, self.centre)
        variance: Floats = ((inputs @ self.covariance) * inputs).sum(axis=1)
        return variance


def corrected(prior: Floats, shift: Floats, slope: float) -> Floats:
    logit: Floats = prior + slope * np.clip(prior, -SURE, SURE) + shift
    return logit


def fit_correction(features: Floats, prior: Floats, same: Bools, weight: Floats, centre: Floats) -> Correction:
    """`centre` is a typical doubtful pair's features: the weights turn the boundary about it."""
    centre, spread = centre.copy(), np.full(centre.shape, WEIGHT_SPREAD)
    centre[-1, INTERCEPT], spread[-1, INTERCEPT] = 0, INTERCEPT_SPREAD
    precision = np.append(spread, SLOPE_SPREAD) ** -2
    fitted, hessian = fit_logistic(
        _inputs(features, prior, centre),
        same.astype(float),
        precision,
        weight=weight,
        offset=np.clip(prior, -SURE, SURE),
    )
    weights = fitted[:-1].reshape(centre.shape).astype(np.float32)
    weights[-1, INTERCEPT] -= (weights * centre).sum()
    return Correction(weights, float(fitted[-1]), centre, np.linalg.inv(hessian))


def _inputs(features: Floats, prior: Floats, centre: Floats) -> Floats:
    return np.column_stack([(features - centre).reshape(len(features), centre.size), np.clip(prior, -SURE, SURE)])
