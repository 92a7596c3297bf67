"""Logistic regression with a Gaussian prior, by Newton's method.

scikit-learn's takes no prior mean, gives no posterior, and costs more to import than these fits take.
"""

from functools import reduce

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.partitions import over_partitions

MAX_STEPS = 30
# Newton's decrement, in units of the loss, at which a further step would change no score that matters.
SETTLED = 0.05
# So many rows stay in the processor's cache from being copied to being multiplied.
ROWS_PER_PARTITION = 2048


def sigmoid(logit: Floats) -> Floats:
    probability: Floats = 0.5 + 0.5 * np.tanh(0.5 * logit)
    return probability


def logit_of(probability: Floats, limit: float = 1e-6) -> Floats:
    clipped = np.clip(probability, limit, 1 - limit)
    logit: Floats = np.log(clipped) - np.log1p(-clipped)
    return logit


def fit_logistic(
    inputs: Floats,
    target: Floats,
    precision: Floats,
    *,
    weight: Floats | float = 1.0,
    offset: Floats | float = 0.0,
    start: Floats | None = None,
) -> tuple[Floats, Floats]:
    """The most probable coefficients under a zero-mean prior of this diagonal `precision`, and their precision matrix.

    `offset` is added to every logit, which is how a fit is centred on an earlier model.
    """
    coefficients = np.zeros(inputs.shape[1]) if start is None else start.astype(np.float64)

    def logits_and_loss(trial: Floats) -> tuple[Floats, float]:
        logit = inputs @ trial.astype(inputs.dtype) + offset
        loss = weight * (np.maximum(logit, 0) + np.log1p(np.exp(-np.abs(logit))) - target * logit)
        return logit, float(loss.sum(dtype=np.float64) + precision @ trial**2 / 2)

    logit, loss = logits_and_loss(coefficients)
    for _ in range(MAX_STEPS):
        fitted = sigmoid(logit)
        gradient = (weight * (fitted - target)).astype(inputs.dtype) @ inputs + precision * coefficients
        curvature = (weight * fitted * (1 - fitted)).astype(inputs.dtype)
        bending = np.flatnonzero(curvature > 1e-4)  # most pairs are soon beyond doubt, and shape nothing
        hessian = _weighted_products(inputs, curvature, bending) + np.diag(precision)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < SETTLED:
            break
        for _ in range(MAX_STEPS):
            logit, new_loss = logits_and_loss(coefficients - step)
            if new_loss <= loss:
                break
            step /= 2
        coefficients, loss = coefficients - step, new_loss
    return coefficients, hessian


def _weighted_products(inputs: Floats, weight: Floats, rows: Ints) -> Floats:
    """The sum over `rows` of each one's outer product with itself, times its weight."""

    def work(start: int, stop: int) -> Floats:
        scaled = inputs[rows[start:stop]]
        scaled *= np.sqrt(weight[rows[start:stop], None])
        return scaled.T @ scaled

    return reduce(np.add, over_partitions(work, len(rows), ROWS_PER_PARTITION))
