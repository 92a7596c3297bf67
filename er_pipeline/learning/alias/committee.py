"""Forming a committee from judged pairs, and taking its vote."""

from collections.abc import Callable

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.kernels import kernel
from er_pipeline.learning.alias.rules import as_rules
from er_pipeline.learning.alias.sums import fit_naive_bayes, fit_svm
from er_pipeline.learning.alias.tables import BIAS, LEAF, NO_MEASURE, SLOPE, SPLIT, Committee, Term
from er_pipeline.learning.alias.trees import fit_tree
from er_pipeline.learning.logistic import sigmoid
from er_pipeline.partitions import over_partitions
from er_pipeline.settings.alias import AliasSettings

__all__ = ["Committee", "as_rules", "entropy", "fit_committee", "no_committee", "vote"]

# Each fits one member, and randomises its parameters if it is given a generator.
CLASSIFIERS: dict[str, Callable[[Floats, Bools, np.random.Generator | None], list[Term]]] = {
    "tree": fit_tree,
    "naive_bayes": fit_naive_bayes,
    "svm": fit_svm,
}
# An SVM gives no probability. With these log odds, a pair on the edge of its margin has 0.95 or 0.05.
MARGIN_LOG_ODDS = 3
PAIRS_PER_PARTITION = 50_000


def no_committee() -> Committee:
    return Committee.of([])


def fit_committee(inputs: Floats, same: Bools, settings: AliasSettings, seed: int) -> Committee:
    """`inputs` is [judged pairs, measures]. Empty while there are not two classes that some measure tells apart."""
    varying = np.flatnonzero((inputs != inputs[:1]).any(axis=0))
    if same.all() or not same.any() or not len(varying):
        return no_committee()
    # With the seed alone, each refit would repeat the last one's draws.
    rng, size = np.random.default_rng([seed, len(same)]), settings.members
    kind = settings.committee if size > 1 else None
    all_rows = _all_but_a_fold(same, size, rng) if kind == "data" else [np.arange(len(same))] * size
    all_measures = _dealt(varying, size, rng) if kind == "attributes" else [varying] * size
    fit, members = CLASSIFIERS[settings.classifier], []
    for rows, measures in zip(all_rows, all_measures, strict=True):
        members.append(fit(inputs[rows][:, measures], same[rows], rng if kind == "parameters" else None))
    committee = Committee.of(members)
    for member, measures in enumerate(all_measures):  # a member numbered only the measures that it saw
        own = (committee.member == member) & (committee.measure != NO_MEASURE)
        committee.measure[own] = measures[committee.measure[own]]
    return committee


def _all_but_a_fold(same: Bools, size: int, rng: np.random.Generator) -> list[Ints]:
    """Each member misses its own part of either class. The only example of a class goes to all."""
    rows = rng.permutation(len(same))
    rows = rows[np.argsort(same[rows], kind="stable")]
    fold = np.where(np.bincount(same)[same[rows].astype(int)] > 1, np.arange(len(rows)) % size, -1)
    return [rows[fold != member] for member in range(size)]


def _dealt(measures: Ints, size: int, rng: np.random.Generator) -> list[Ints]:
    """Members share a measure only if there are fewer measures than members."""
    deck = np.resize(rng.permutation(measures), max(len(measures), size))
    return [deck[member::size] for member in range(size)]


def vote(committee: Committee, inputs: Floats) -> tuple[Floats, Floats]:
    """Each pair's probability, the mean of the members', and the uncertainty about it, from 0 to 1."""
    inputs, starts = np.ascontiguousarray(inputs, np.float32), committee.starts
    size, are_trees, are_svms = len(starts) - 1, LEAF in committee.kind, SLOPE in committee.kind
    probability, uncertainty = np.empty((2, len(inputs)), np.float32)
    terms = committee.kind, committee.measure, committee.threshold, committee.value, committee.below
    entropy_of_votes = entropy(np.arange(size + 1) / size)

    def work(start: int, stop: int) -> None:
        scores = np.empty((size, stop - start), np.float32)
        _score(starts, *terms, inputs[start:stop], scores)
        opinions = scores if are_trees else sigmoid(scores * MARGIN_LOG_ODDS if are_svms else scores)
        probability[start:stop] = opinions.mean(axis=0)
        by_distance = are_svms and size == 1
        uncertainty[start:stop] = np.exp(-abs(scores[0])) if by_distance else entropy_of_votes[(opinions > 0.5).sum(0)]

    over_partitions(work, len(inputs), PAIRS_PER_PARTITION)
    return probability, uncertainty


def entropy(share: Floats) -> Floats:
    """In bits, of a yes with this probability."""
    both = np.stack([share, 1 - share])
    return np.asarray(np.abs((both * np.log2(np.where(both > 0, both, 1))).sum(axis=0)))


@kernel
def _score(
    starts: Ints, kind: Ints, measure: Ints, threshold: Floats, value: Floats, below: Ints, inputs: Floats, out: Floats
) -> None:
    """`out` is [members, pairs]: the value of the leaf that the pair reaches, or the sum of the member's terms.

    Sums run over a block of pairs at once, turned so that a measure's values are adjacent, which vectorises.
    """
    block = 256
    turned = np.zeros((inputs.shape[1], block), np.float32)
    for first in range(0, len(inputs), block):
        count = min(block, len(inputs) - first)
        for pair in range(count if kind[0] == BIAS else 0):
            for column in range(inputs.shape[1]):
                turned[column, pair] = inputs[first + pair, column]
        for member in range(len(starts) - 1):
            root, scores = starts[member], out[member, first : first + count]
            for pair in range(count):
                row = root
                while kind[row] == SPLIT:
                    row = root + below[row] + (inputs[first + pair, measure[row]] > threshold[row])
                scores[pair] = value[row]
            for row in range(root + 1, starts[member + 1] if kind[root] == BIAS else 0):
                values, weight, edge, is_slope = turned[measure[row]], value[row], threshold[row], kind[row] == SLOPE
                for pair in range(count):
                    scores[pair] += weight * (values[pair] if is_slope else np.float32(values[pair] > edge))
