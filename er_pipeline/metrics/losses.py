"""At which stage true pairs were lost."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints, starts_of

MAX_CHECKED_PAIRS = 500_000  # a sample of this size gives a share to about a tenth of a percent
EVEN_ODDS = 0.5
FATES = {
    "found_directly": "found: scored as a match",
    "recovered_by_closure": "found: joined through other records",
    "never_in_a_block": "lost: never in one block",
    "pruned": "lost: pruned before comparison",
    "scored_low": "lost: scored too low",
    "split_in_clustering": "lost: kept apart by clustering",
    "ruled_apart": "lost: kept apart by your rules",
}


@dataclass(frozen=True)
class Losses:
    """Every true pair is in exactly one of the first seven counts."""

    found_directly: int  # scored as a match, and in one cluster
    recovered_by_closure: int  # in one cluster, though never compared or scored low
    never_in_a_block: int
    pruned: int  # shared a block, but were not compared
    scored_low: int
    split_in_clustering: int  # scored as a match, but in different clusters
    ruled_apart: int  # in clusters that a rule of the user's forbids to merge, whatever else befell them
    estimated: bool  # the pairs that were never compared are divided up by a sample


def lost_pairs(
    cluster: Ints,
    truth: Ints,
    left: Ints,
    right: Ints,
    probability: Floats,
    share_a_block: Callable[[Ints, Ints], Bools],
    threshold: float = EVEN_ODDS,
    forbidden: Callable[[Ints, Ints], Bools] = lambda left, right: np.zeros(len(left), np.bool_),
) -> Losses:
    """`left`, `right` and `probability` are the scored pairs, with left < right."""
    true = (truth[left] == truth[right]) & (truth[left] >= 0)
    left, right, high = left[true], right[true], probability[true] > threshold
    joined = cluster[left] == cluster[right]
    direct, ruled = int((joined & high).sum()), ~joined & forbidden(left, right)

    together, apart, first, second = _true_pairs_apart(cluster, truth)
    uncompared = ~np.isin(first.astype(np.int64) * len(truth) + second, left.astype(np.int64) * len(truth) + right)
    missed, estimated = apart - int((~joined).sum()), len(first) < apart
    first, second = first[uncompared], second[uncompared]
    allowed = ~forbidden(first, second)
    lost_early = _part(missed, allowed) if len(first) else missed
    pruned = _part(lost_early, share_a_block(first[allowed], second[allowed])) if allowed.any() else 0
    return Losses(
        found_directly=direct,
        recovered_by_closure=together - direct,
        never_in_a_block=lost_early - pruned,
        pruned=pruned,
        scored_low=int((~joined & ~ruled & ~high).sum()),
        split_in_clustering=int((~joined & ~ruled & high).sum()),
        ruled_apart=int(ruled.sum()) + missed - lost_early,
        estimated=estimated,
    )


def _part(whole: int, sample: Bools) -> int:
    return round(float(sample.mean()) * whole)


def true_pairs(truth: Ints) -> tuple[Ints, Ints]:
    """The left and right records of all true pairs, or of a sample where there are very many."""
    return _true_pairs_apart(np.arange(len(truth)), truth)[2:]


def _true_pairs_apart(cluster: Ints, truth: Ints) -> tuple[int, int, Ints, Ints]:
    """How many true pairs are in one cluster, how many are not, and the latter or a sample of them.

    With the records sorted by entity and cluster, a record's missed partners are those from the end of its cluster's
    run to the end of its entity's. That numbers the missed pairs, so that they can be drawn without being listed.
    """
    records = np.flatnonzero(truth >= 0).astype(np.int32)
    runs = truth[records].astype(np.int64) * (int(cluster.max()) + 1) + cluster[records]
    order = np.argsort(runs, kind="stable")
    records, runs = records[order], runs[order]
    run_end = np.searchsorted(runs, runs, "right")
    starts = starts_of(np.searchsorted(truth[records], truth[records], "right") - run_end)
    together, apart = int((run_end - np.arange(len(records)) - 1).sum()), int(starts[-1])

    if apart > MAX_CHECKED_PAIRS:
        drawn = np.sort(np.random.default_rng(0).integers(apart, size=MAX_CHECKED_PAIRS))
    else:
        drawn = np.arange(apart)
    at = np.searchsorted(starts, drawn, "right") - 1
    one, other = records[at], records[run_end[at] + drawn - starts[at]]
    return together, apart, np.minimum(one, other), np.maximum(one, other)
