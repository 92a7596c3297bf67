"""The probability that each record is placed rightly."""

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.clustering.tables import SAME, Judged

# A mean over many pairs understates the chance that most are true: scant records score low with any one mate.
SHARPENING, MOST_PAIRS = 0.2, 16


def confidence_of(cluster: Ints, left: Ints, right: Ints, probability: Floats, judged: Judged) -> Floats:
    """From a record's mean probability with its mates or, if it has none, the chance that its best pair is false."""
    same = judged.saying(SAME)
    left, right = np.concatenate([left, same.left]), np.concatenate([right, same.right])
    probability = np.concatenate([probability, np.ones(len(same), np.float32)])
    count, inside = len(cluster), cluster[left] == cluster[right]
    ends, scores = np.concatenate([left[inside], right[inside]]), np.tile(probability[inside], 2)
    pairs, best = np.bincount(ends, minlength=count), np.zeros(count, np.float32)
    for end in (left, right):
        np.maximum.at(best, end, probability)
    mean, backing = (
        np.clip(np.bincount(ends, scores, count) / np.maximum(pairs, 1), 1e-9, 1 - 1e-9),
        pairs.clip(1, MOST_PAIRS),
    )
    odds = (mean / (1 - mean)) ** backing**SHARPENING * np.sqrt(backing)
    return np.where(pairs, odds / (1 + odds), 1 - best).astype(np.float32)
