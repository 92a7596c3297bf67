"""Clustering that honours judgements and the user's rules, also through chains and for pairs that nobody scored."""

from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.blocking.pruning import connected
from er_pipeline.clustering.growing import among, pair_keys
from er_pipeline.clustering.linkage import link, unite
from er_pipeline.clustering.marks import newly_mixed
from er_pipeline.clustering.rules import Rules
from er_pipeline.clustering.tables import DIFFERENT, SAME, Judged
from er_pipeline.memory import concatenated

# Records that hold together this firmly follow a judged or identified record into its new entity.
FIRM = 0.7


class Excerpt(NamedTuple):
    """What clustering some of a table's records must know of the rest, to treat them as it would in the whole."""

    names: Ints | None = None  # the records' numbers in the table
    has_same: bool = False  # whether any pair in the table is judged the same


WHOLE = Excerpt()


def link_judged(
    sides: Ints,
    left: Ints,
    right: Ints,
    score: Floats,
    threshold: float,
    judged: Judged,
    *,
    rules: Rules | None = None,
    excerpt: Excerpt = WHOLE,
) -> Ints:
    """Average linkage in which judged pairs end up together or apart. Gives the lowest record of each cluster.

    The `rules` hold wherever no judgement says otherwise.
    """
    same, different, rules = judged.saying(SAME), judged.saying(DIFFERENT), rules or Rules.none(len(sides))
    vetoes, marks = np.full(len(different), -np.inf, score.dtype), rules.marks
    edges = left, right, score
    if len(different):
        edges = (
            concatenated([left, different.left]),
            concatenated([right, different.right]),
            concatenated([score, vetoes]),
        )
    names = excerpt.names
    if not len(same) and not excerpt.has_same and not rules.identifying:
        return link(sides, *edges, threshold, lenient=True, marks=marks, names=names)
    records, bound = np.arange(len(sides), dtype=np.int32), connected(len(sides), same.left, same.right)
    if rules.identifying:
        bound = unite(sides, bound, _ties(rules, left, right, score), different, marks)
    firm = link(sides, *edges, max(FIRM, threshold), marks=marks, names=names)
    joined = connected(len(sides), np.tile(records, 2), np.concatenate([firm, bound]))
    # Where whole groups cannot follow, only the bound records are joined, and the others choose again.
    broken = breaks_a_rule(joined, sides, different) | newly_mixed(joined, bound, marks)
    start = np.where(broken[joined], bound, joined)
    return link(sides, *edges, threshold, start=start, lenient=True, marks=marks, names=names)


def _ties(rules: Rules, left: Ints, right: Ints, score: Floats) -> Ints:
    """[pairs, 2] with equal identifiers. The best scored come first, for where not all holders can be one entity."""
    scored = np.flatnonzero(rules.identical(left, right).any(axis=1))
    scored = scored[np.argsort(-score[scored], stable=True)]
    return np.concatenate([np.column_stack([left[scored], right[scored]]), np.column_stack(rules.ties())])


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
