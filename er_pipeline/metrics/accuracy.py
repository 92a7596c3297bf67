"""Pairwise and B-cubed figures, from group sizes alone. Only the records that the truth covers count."""

from dataclasses import dataclass

import numpy as np

from er_pipeline.arrays import Floats, Ints


@dataclass(frozen=True)
class Accuracy:
    records: int
    true_pairs: int
    found_pairs: int
    correct_pairs: int
    precision: float
    recall: float
    f1: float
    b3_precision: float
    b3_recall: float
    b3_f1: float


def accuracy(cluster: Ints, truth: Ints) -> Accuracy:
    """`cluster` and `truth` number each record's group; the truth is negative where it is silent."""
    return accuracy_by_component(cluster, truth, np.zeros(len(cluster), np.int32))[0]


def accuracy_by_component(cluster: Ints, truth: Ints, component: Ints, limit: int | None = None) -> dict[int, Accuracy]:
    """Each component judged as if it were the whole table, the largest first, and at most `limit` of them."""
    covered = truth >= 0
    names, part = np.unique(component[covered], return_inverse=True)
    found, true = _refine(part, cluster[covered]), _refine(part, truth[covered])
    # Per record: how many records, itself included, share its cluster, its entity, and both.
    in_cluster, in_entity, in_both = (np.bincount(group)[group] for group in (found, true, _refine(found, true)))

    def total(values: Ints | Floats) -> Floats:
        return np.bincount(part, values).astype(np.float64)

    records = np.bincount(part)
    pairs = [total(size - 1) / 2 for size in (in_entity, in_cluster, in_both)]
    b3 = [total(in_both / size) / records for size in (in_cluster, in_entity)]
    return {
        int(names[at]): _figures(int(records[at]), [int(sums[at]) for sums in pairs], [float(mean[at]) for mean in b3])
        for at in np.argsort(-records, kind="stable")[:limit]
    }


def _refine(groups: Ints, others: Ints) -> Ints:
    """A number from 0 for each combination that occurs."""
    numbers: Ints = np.unique(groups * (int(others.max()) + 1) + others, return_inverse=True)[1]
    return numbers


def _figures(records: int, pairs: list[int], b3: list[float]) -> Accuracy:
    true, found, correct = pairs
    precision, recall = correct / max(found, 1), correct / max(true, 1)
    if not true and not found:  # nothing to find, and nothing claimed
        precision = recall = 1.0
    pairwise = precision, recall, _harmonic_mean(precision, recall)
    return Accuracy(records, true, found, correct, *pairwise, b3[0], b3[1], _harmonic_mean(*b3))


def _harmonic_mean(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0.0
