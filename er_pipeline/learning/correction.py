"""The default learner: a Bayesian logistic regression that corrects the no-label log odds from judgements."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Bools, Floats
from er_pipeline.comparing.features import GRAM_VECTOR, INTERCEPT
from er_pipeline.learning.logistic import fit_logistic

# Before any judgement: how far, in log odds, a measure's weight, the intercept and the no-label slope may be off.
WEIGHT_SPREAD, INTERCEPT_SPREAD, SLOPE_SPREAD = 0.5, 0.5, 0.05
CROWD_SPREAD = 0.3
# The spreads are scaled by whichever of these the answers support, with a lean toward leaving the model alone.
BOLDNESS, CAUTION = (0.5, 1.5, 4.0), 0.3
# With fewer answers than these, one slip could turn a prior so wide against the whole table.
ANSWERS_NEEDED = (0, 10, 20)
# Answers vary more than the no-label log odds say, and that alone is no reason to move the boundary.
TRUST = 0.6
# No-label log odds beyond this overstate what is known.
SURE = 8
DISTRUST = 0.9
# Records less alike than this, as a whole, have next to nothing in common.
UNRELATED = 0.12
# An answer against log odds this large is a surprise. More of them than people's slips explain refute the model,
# if they also follow a pattern: a wider prior must predict the answers better, by this many nats.
SURPRISE, SPARE_SURPRISES, SURPRISE_SHARE, PATTERN = 1.5, 5, 0.13, 2


@dataclass(frozen=True)
class Correction:
    weights: Floats  # shaped like one pair's features; the intercept takes up their centring
    slope: float  # times the no-label log odds, up to SURE
    distrust: float  # the share of the no-label log odds beyond SURE that is dropped
    centre: Floats
    covariance: Floats

    def variance(self, features: Floats, prior: Floats) -> Floats:
        """How unsure the corrected log odds still are."""
        inputs = _inputs(features, prior, self.centre)
        variance: Floats = ((inputs @ self.covariance) * inputs).sum(axis=1)
        return variance


def corrected(prior: Floats, shift: Floats, slope: float, distrust: float) -> Floats:
    logit: Floats = (1 - distrust) * prior + (slope + distrust) * np.clip(prior, -SURE, SURE) + shift
    return logit


class Lessons(NamedTuple):
    """Judged pairs, and the circumstances that decided them along with their own features."""

    same: Bools
    weight: Floats
    features: Floats
    prior: Floats
    crowd: Floats  # the log of how many close matches the lonelier of its records has, itself included
    room: Floats  # what rivals for a place in a duplicate-free source leave of its odds
    rival_features: Floats
    rival_prior: Floats


def fit_correction(lessons: Lessons, centre: Floats) -> Correction:
    """`centre` is a typical doubtful pair's features: the weights turn the boundary about it."""
    centre, spread = centre.copy(), np.full(centre.shape, WEIGHT_SPREAD)
    centre[-1, INTERCEPT], spread[-1, INTERCEPT] = 0, INTERCEPT_SPREAD
    # A pair with a strong rival is decided by the difference between the two.
    inputs = _inputs(lessons.features, lessons.prior, centre)
    inputs -= (1 - lessons.room[:, None]) * _inputs(lessons.rival_features, lessons.rival_prior, centre)
    # Two well-attested groups are less often one than their pairs suggest. That is allowed for, but not passed on.
    inputs, weight = np.column_stack([inputs, lessons.crowd]), lessons.weight
    offset = TRUST * np.clip(lessons.prior + np.log(lessons.room), -SURE, SURE)

    against = np.where(lessons.same, -1, 1) * offset
    surprised = weight @ (against > TRUST * SURPRISE) > SPARE_SURPRISES + SURPRISE_SHARE * weight.sum()
    # Two records with nothing in common can be one entity, but that says nothing about other such pairs.
    weight = weight * np.where(lessons.same & (lessons.features[:, -1, GRAM_VECTOR] < UNRELATED), 0, 1)

    allowed = [boldness for boldness, needs in zip(BOLDNESS, ANSWERS_NEEDED, strict=True) if weight.sum() >= needs]

    def attempt(boldness: float) -> tuple[float, float, Floats, Floats]:
        """With Laplace's approximation to how badly a prior this wide predicts the answers."""
        precision = np.append(boldness * np.append(spread, SLOPE_SPREAD), CROWD_SPREAD) ** -2
        fitted, hessian = fit_logistic(inputs, lessons.same.astype(float), precision, weight=weight, offset=offset)
        misfit = weight @ np.logaddexp(0, np.where(lessons.same, -1, 1) * (inputs @ fitted + offset))
        complexity = precision @ fitted**2 + np.linalg.slogdet(hessian)[1] - np.log(precision).sum()
        return float(misfit + complexity / 2 + CAUTION * boldness), boldness, fitted, hessian

    attempts = [attempt(boldness) for boldness in allowed]
    best = min(attempts, key=lambda result: result[0])
    refuted = surprised and attempts[0][0] - best[0] > PATTERN
    _, boldness, fitted, hessian = attempts[-1] if refuted else best
    weights = fitted[:-2].reshape(centre.shape).astype(np.float32)
    weights[-1, INTERCEPT] -= (weights * centre).sum()
    # The bolder a correction the answers demand, the less of the no-label model's certainty stands against it.
    distrust = DISTRUST * (boldness - BOLDNESS[0]) / (BOLDNESS[-1] - BOLDNESS[0])
    return Correction(
        weights, float(fitted[-2]) - distrust * (1 - TRUST), distrust, centre, np.linalg.inv(hessian)[:-1, :-1]
    )


def _inputs(features: Floats, prior: Floats, centre: Floats) -> Floats:
    return np.column_stack([(features - centre).reshape(len(features), centre.size), np.clip(prior, -SURE, SURE)])
