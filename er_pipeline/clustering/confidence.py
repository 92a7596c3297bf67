"""The probability that each record is placed rightly."""

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.clustering.tables import SAME, Judged
from er_pipeline.kernels import kernel
from er_pipeline.partitions import gathered

# A mean over many pairs understates the chance that most are true: scant records score low with any one mate.
SHARPENING, MOST_PAIRS = 0.2, 16


def confidence_of(cluster: Ints, left: Ints, right: Ints, probability: Floats, judged: Judged) -> Floats:
    """From a record's mean probability with its mates or, if it has none, the chance that its best pair is false."""
    same, totals = judged.saying(SAME), np.zeros((len(cluster), 3), np.float32)
    _add_up(cluster, left, right, probability.astype(np.float32, copy=False), totals)
    _add_up(cluster, same.left, same.right, np.ones(len(same), np.float32), totals)

    def work(start: int, stop: int) -> Floats:
        pairs, total, best = totals[start:stop].T.astype(np.float64)
        mean, backing = np.clip(total / np.maximum(pairs, 1), 1e-9, 1 - 1e-9), pairs.clip(1, MOST_PAIRS)
        odds = (mean / (1 - mean)) ** backing**SHARPENING * np.sqrt(backing)
        confidence: Floats = np.where(pairs, odds / (1 + odds), 1 - best).astype(np.float32)
        return confidence

    return gathered(work, len(cluster))


@kernel
def _add_up(cluster: Ints, left: Ints, right: Ints, probability: Floats, totals: Floats) -> None:
    """Per record: how many pairs it has within its cluster, the sum of their probabilities, and its best of all."""
    for pair in range(len(left)):
        inside = np.float32(cluster[left[pair]] == cluster[right[pair]])
        for record in (left[pair], right[pair]):
            totals[record, 0] += inside
            totals[record, 1] += inside * probability[pair]
            totals[record, 2] = max(totals[record, 2], probability[pair])
