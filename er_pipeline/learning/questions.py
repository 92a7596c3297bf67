"""Choosing what to ask: the answers that should put most pairs right."""

from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.clustering.growing import pair_keys

# Every so many questions one goes to a confident merge, and one to a confident miss.
PROBE_EVERY = 10
SHORTLIST = 1500


class Question(NamedTuple):
    left: int
    right: int
    probability: float
    reason: str


class Decisions(NamedTuple):
    """What clustering decided about two firm groups, or about one record and the rest of its firm group."""

    pair: Ints  # the open pair that stands for the decision
    together: Bools
    probability: Floats  # the mean over its pairs
    stake: Floats  # how many pairs it puts together or keeps apart


def decisions(
    left: Ints, right: Ints, probability: Floats, firm: Ints, cluster: Ints, open_: Bools, closed: Bools
) -> Decisions:
    """`open_` pairs may be asked. A decision with a `closed` pair, one that judgements settle, is not asked again."""
    size, inside = np.bincount(firm), firm[left] == firm[right]
    pairs = np.concatenate([np.arange(len(left)), np.flatnonzero(inside)])
    record = np.concatenate([left, right[inside]])
    keys = np.where(inside[pairs], -1 - record.astype(np.int64), pair_keys(firm[left], firm[right])[pairs])
    _, which, count = np.unique(keys, return_inverse=True, return_counts=True)
    mean = np.bincount(which, probability[pairs]) / count

    # The pair to ask is that of the two records which are most typical of their groups.
    ends = np.concatenate([left[inside], right[inside]])
    typical = (np.bincount(ends, np.tile(probability[inside], 2), len(firm)) + 1) / (
        np.bincount(ends, minlength=len(firm)) + 1
    )
    merit = np.where(open_, typical[left] * typical[right] + 1e-9 * np.arange(len(left)) / len(left), -1)[pairs]
    best = np.full(len(mean), -1.0)
    np.maximum.at(best, which, merit)
    settled = np.bincount(which, closed[pairs]) > 0
    chosen = np.flatnonzero((merit == best[which]) & (merit >= 0) & ~settled[which])
    pair = pairs[chosen]
    a, b = firm[left[pair]], firm[right[pair]]
    stake = np.where(a == b, size[a] - 1, size[a] * size[b]).astype(np.float64)
    return Decisions(pair, cluster[left[pair]] == cluster[right[pair]], mean[which[chosen]], stake)
