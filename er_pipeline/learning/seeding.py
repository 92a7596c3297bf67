"""The first guess at which pairs match, made before any weights are known."""

import numpy as np

from er_pipeline.arrays import Floats
from er_pipeline.comparing.features import FIELD_AGREEMENT, GRAM_VECTOR, INTERCEPT, WORD_VECTOR
from er_pipeline.learning.sample import Sample

SEED_WEIGHTS = {GRAM_VECTOR: 0.5, WORD_VECTOR: 0.25, FIELD_AGREEMENT: 0.25}
CUTS = np.linspace(0.3, 0.65, 15)
CUT_WIDTH = 0.05
# Where several cuts do equally well, as in a tiny table, the one nearest to this is taken.
USUAL_CUT = 0.5
# Log odds per unit of seed score, where there is too little to learn from.
SEED_SLOPE = 25


def seed_score(features: Floats) -> Floats:
    score: Floats = features[:, -1, list(SEED_WEIGHTS)] @ np.array([*SEED_WEIGHTS.values()], np.float32)
    return score


def seed_weights(shape: tuple[int, ...], cut: float) -> Floats:
    """The seed score as a model whose probability is one half at `cut`."""
    weights = np.zeros(shape, np.float32)
    weights[-1, list(SEED_WEIGHTS)] = SEED_SLOPE * np.array([*SEED_WEIGHTS.values()])
    weights[-1, INTERCEPT] = -SEED_SLOPE * cut
    return weights


def valley(sample: Sample, score: Floats) -> tuple[float, float]:
    """The cut at which the clustering changes least, and the share of its pairs that still change there."""
    linkage = sample.link(score, CUTS[0] - CUT_WIDTH)
    loose, tight = (
        np.array([linkage.joined[linkage.heights > cut].sum() for cut in CUTS + shift])
        for shift in (-CUT_WIDTH, CUT_WIDTH)
    )
    depth = (loose - tight + 1) / (loose + 1)
    best = np.argmin(depth + 1e-6 * np.abs(CUTS - USUAL_CUT))
    return float(CUTS[best]), float((loose - tight)[best] / max(loose[best], 1))
