"""Choosing what to ask: the answers that should put most pairs right."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.clustering.growing import among, pair_keys, pairs_of
from er_pipeline.clustering.linkage import LENIENCY, QUORUM, needed
from er_pipeline.learning.logistic import logit_of, sigmoid

# Groups that hold together this firmly are asked about as wholes.
FIRM = 0.9
# A record with this many firm pairs in its group belongs there with at least this probability.
ANCHORS, ANCHORED = 3, 0.98
# A pair's log odds overstate what the model knows by about the inverse of this; a mean over many pairs does less so.
TEMPER, SHARPENING = 0.6, 0.5
# People slip too. Where the model is wrong less often than this, an answer is best asked for where little hangs on it.
SLIP = 0.12
# What an answer teaches the model is worth this many pairs per 1,000 records, in a table that is all doubt.
LESSON = 0.3
# Of every so many questions, one tests a confident merge, one a confident miss, and one a pair that blocking left out.
PROBE_EVERY = 20
MERGE_PROBE, MISS_PROBE, BLOCKING_PROBE = 6, 12, 18
CONFIDENT = 0.1
SHORTLIST = 600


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
    smaller: Ints  # the size of either side
    larger: Ints


def decisions(left: Ints, right: Ints, probability: Floats, firm: Ints, cluster: Ints, closed: Bools) -> Decisions:
    """A decision with a `closed` pair, one that judgements settle, is not asked again."""
    size, inside = np.bincount(firm), firm[left] == firm[right]
    pairs = np.concatenate([np.arange(len(left)), np.flatnonzero(inside)])
    record = np.concatenate([left, right[inside]])
    keys = np.where(inside[pairs], -1 - record.astype(np.int64), pair_keys(firm[left], firm[right])[pairs])
    _, which, count = np.unique(keys, return_inverse=True, return_counts=True)
    a, b = firm[left[pairs]], firm[right[pairs]]
    sizes = np.zeros((2, len(count)), np.int64)
    sizes[:, which] = np.where(a == b, 1, np.minimum(size[a], size[b])), np.maximum(size[a], size[b]) - (a == b)
    mean = np.bincount(which, probability[pairs]) / np.maximum(count, np.minimum(sizes[0] * sizes[1], QUORUM))
    # Judgements join unlike groups. A record that is firm within its own part of one is in no doubt for that.
    close = np.bincount(which, probability[pairs] > FIRM) >= ANCHORS
    mean = np.where(close & (np.bincount(which, inside[pairs]) > 0), np.maximum(mean, ANCHORED), mean)

    # The pair to ask is that of the two records which are most typical of their groups.
    ends = np.concatenate([left[inside], right[inside]])
    typical = (np.bincount(ends, np.tile(probability[inside], 2), len(firm)) + 1) / (
        np.bincount(ends, minlength=len(firm)) + 1
    )
    merit = (typical[left] * typical[right] + 1e-9 * np.linspace(0, 1, len(left)))[pairs]
    best = np.full(len(mean), -1.0)
    np.maximum.at(best, which, merit)
    settled = np.bincount(which, closed[pairs]) > 0
    chosen = np.flatnonzero((merit == best[which]) & ~settled[which])
    pair = pairs[chosen]
    return Decisions(pair, cluster[left[pair]] == cluster[right[pair]], mean[which[chosen]], *sizes[:, which[chosen]])


def rank(
    found: Decisions, variance_of: Callable[[Ints], Floats], record_count: int, turn: int, rng: np.random.Generator
) -> dict[int, str]:
    """Pairs to ask and why, best first. `variance_of` says how unsure the model is of some pairs' log odds."""
    margin = logit_of(found.probability) - logit_of(needed(0.5, LENIENCY, found.smaller, found.larger))
    against, stake = (
        np.where(found.together, -1, 1) * margin * TEMPER * found.smaller**SHARPENING,
        found.smaller * found.larger,
    )
    likely = np.argsort(-sigmoid(against) * np.sqrt(stake), stable=True)
    doubted = np.minimum(found.probability, 1 - found.probability) > CONFIDENT
    short = np.union1d(likely[:SHORTLIST], likely[~doubted[likely]][:SHORTLIST])
    variance, stake = variance_of(found.pair[short]), stake[short]
    wrong = sigmoid(against[short] / np.sqrt(1 + np.pi / 8 * variance))
    lesson = LESSON * record_count / 1000 * wrong * (1 - wrong) * variance / (1 + variance / 4)
    order = short[np.argsort(-(stake * (wrong - SLIP) + lesson) * rng.uniform(0.85, 1, len(short)), stable=True)]
    reasons = np.where(
        doubted,
        "the model is in doubt",
        np.where(found.together, "to test a confident merge", "to test a confident miss"),
    )
    if turn % PROBE_EVERY in {MERGE_PROBE, MISS_PROBE}:
        probes = order[~doubted[order] & (found.together[order] == (turn % PROBE_EVERY == MERGE_PROBE))]
        order = np.concatenate([probes[:1], order])
    return dict(zip(found.pair[order].tolist(), reasons[order].tolist(), strict=True))


def near_misses(left: Ints, right: Ints, probability: Floats, cluster: Ints, count: int) -> tuple[Ints, Ints]:
    """Unscored pairs of records in different clusters that have a likely neighbour in common."""
    best = np.argsort(-probability * (cluster[left] != cluster[right]), stable=True)[:count]
    middle, ends = np.concatenate([left[best], right[best]]), np.concatenate([right[best], left[best]])
    order = np.argsort(middle, stable=True)
    meet = np.flatnonzero(np.diff(middle[order]) == 0)
    keys = np.unique(pair_keys(ends[order][meet], ends[order][meet + 1]))
    one, other = pairs_of(keys[~among(keys, np.sort(pair_keys(left, right)))])
    return one[cluster[one] != cluster[other]], other[cluster[one] != cluster[other]]
