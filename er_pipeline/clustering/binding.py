"""Clustering that honours judgements, also through chains and for pairs that nobody scored."""

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.blocking.pruning import connected
from er_pipeline.clustering.growing import among, pair_keys
from er_pipeline.clustering.linkage import link
from er_pipeline.clustering.tables import DIFFERENT, SAME, Judged

# Records that hold together this firmly follow a judged record into its new entity.
FIRM = 0.7


def link_judged(sides: Ints, left: Ints, right: Ints, score: Floats, threshold: float, judged: Judged) -> Ints:
    """Average linkage in which judged pairs end up together or apart. Gives the lowest record of each cluster."""
    same, different = judged.saying(SAME), judged.saying(DIFFERENT)
    vetoes = np.full(len(different), -np.inf, score.dtype)
    edges = np.concatenate([left, different.left]), np.concatenate([right, different.right])
    score = np.concatenate([score, vetoes])
    if not len(same):
        return link(sides, *edges, score, threshold, lenient=True).cluster
    records = np.arange(len(sides), dtype=np.int32)
    firm = link(sides, *edges, score, max(FIRM, threshold)).cluster
    joined = connected(len(sides), np.concatenate([records, same.left]), np.concatenate([firm, same.right]))
    # Where whole groups cannot follow, only the judged records are joined, and the others choose again.
    start = np.where(
        breaks_a_rule(joined, sides, different)[joined], connected(len(sides), same.left, same.right), joined
    )
    return link(sides, *edges, score, threshold, start=start, lenient=True).cluster


def breaks_a_rule(cluster: Ints, sides: Ints, different: Judged) -> Bools:
    """Per cluster, whether it holds a pair judged different or two records of a duplicate-free source."""
    broken = np.zeros(len(cluster), np.bool_)
    broken[cluster[different.left][cluster[different.left] == cluster[different.right]]] = True
    places = np.sort(cluster[sides >= 0].astype(np.int64) << 16 | sides[sides >= 0])
    broken[places[1:][np.diff(places) == 0] >> 16] = True
    return broken


def implied(judged: Judged, record_count: int, left: Ints, right: Ints) -> tuple[Bools, Bools]:
    """Which of these pairs the judgements make the same, and which different, directly or through chains."""
    same, different = judged.saying(SAME), judged.saying(DIFFERENT)
    group = connected(record_count, same.left, same.right)
    touched = np.zeros(record_count, np.bool_)
    touched[judged.left] = touched[judged.right] = True
    near = np.flatnonzero(touched[left] & touched[right])
    a, b = group[left[near]], group[right[near]]
    together, apart = np.zeros((2, len(left)), np.bool_)
    together[near] = a == b
    apart[near] = among(pair_keys(a, b), np.sort(pair_keys(group[different.left], group[different.right])))
    return together, apart
