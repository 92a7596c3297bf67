"""The ways to choose each component's k from its curves. A new one is a function and a name in the settings.

`python -m er_pipeline_tests.benchmarks.choosing_k --fit` rebuilds choosing_k.json, the classifier's trees.
"""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.clustering.cuts import Curves, Layout

TREES_FILE = Path(__file__).with_suffix(".json")
# The publication's sensitivity for the knee.
KNEE_SENSITIVITY = 0.3


def highest(layout: Layout, merit: Floats) -> Ints:
    """The smallest k with the highest merit, or 1 if no k has any."""
    merit, starts = np.nan_to_num(merit, nan=-1e300), layout.members.starts[:-1]
    best = merit == np.maximum.reduceat(merit, starts)[layout.owner]
    return np.minimum.reduceat(np.where(best, layout.place + 1, layout.record_count), starts)


def by_pair_gain(layout: Layout, curves: Curves, threshold: float) -> Ints:
    return highest(layout, curves.gain)


def by_silhouette(layout: Layout, curves: Curves, threshold: float) -> Ints:
    return highest(layout, curves.silhouette)


def by_knee(layout: Layout, curves: Curves, threshold: float) -> Ints:
    from kneed import KneeLocator

    chosen = np.ones(len(layout), np.int64)
    for component, inertia in enumerate(np.split(curves.inertia, layout.members.starts[1:-1])):
        inertia = inertia[~np.isnan(inertia)]
        if len(inertia) > 2 and inertia[0] > inertia[-1]:
            ks = np.arange(1, len(inertia) + 1)
            chosen[component] = KneeLocator(ks, inertia, KNEE_SENSITIVITY, "convex", "decreasing").knee or 1
    return chosen


def f_beta(right: Floats, wrong: Floats, true: Floats, beta: float = 1) -> Floats:
    """It is 1 where there is nothing to find and nothing is claimed."""
    total = beta**2 * true + right + wrong
    return np.where(total == 0, 1, (1 + beta**2) * right / np.maximum(total, 1e-9))


def by_best_f1(layout: Layout, curves: Curves, threshold: float) -> Ints:
    """Pair gain decides among the k that do equally well on what is known, which may be nothing."""
    first = layout.members.starts[layout.owner]
    f1 = f_beta(curves.right, curves.wrong, curves.right[first])
    return highest(layout, np.where(f1 == f1[first + highest(layout, f1)[layout.owner] - 1], curves.gain, np.nan))


def cut_description(layout: Layout, curves: Curves, threshold: float) -> Floats:
    """What the classifier sees of each component and k: the knee, the silhouette, and the elbow's shape there."""
    k, size, inertia = layout.place + 1, layout.members.sizes[layout.owner], curves.inertia / threshold
    knee, silhouette = (choose(layout, curves, threshold)[layout.owner] for choose in (by_knee, by_silhouette))
    gained = np.where(k > 1, np.roll(inertia, 1) - inertia, 1e3)
    to_gain = np.where(k < size, inertia - np.roll(inertia, -1), -1)
    spread = inertia / np.maximum(size - k, 1)
    columns = [k, size, k / size, k - knee, k - silhouette, curves.silhouette, gained, to_gain, spread]
    inputs: Floats = np.nan_to_num(np.stack(columns, axis=1), nan=-1).astype(np.float32)
    return inputs


def by_classifier(layout: Layout, curves: Curves, threshold: float) -> Ints:
    """Boosted trees give the odds that each k is the best one."""
    inputs, odds = cut_description(layout, curves, threshold), 0 * curves.inertia
    for tree in json.loads(TREES_FILE.read_bytes()):
        feature, cut, below, above, value = map(np.array, tree)
        node = np.zeros(len(inputs), np.int64)
        while (inner := below[node] >= 0).any():
            lower = inputs[np.arange(len(node)), feature[node]] <= cut[node]
            node = np.where(inner, np.where(lower, below[node], above[node]), node)
        odds += value[node]
    return highest(layout, odds)


CHOOSERS: dict[str, Callable[[Layout, Curves, float], Ints]] = {
    "pair_gain": by_pair_gain,
    "classifier": by_classifier,
    "knee": by_knee,
    "silhouette": by_silhouette,
    "best_f1": by_best_f1,
}
