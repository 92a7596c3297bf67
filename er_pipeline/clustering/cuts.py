"""Small components, and each one's clustering for every k.

Per-k results are stored per record: those for k clusters of the component at `start` are at `start + k - 1`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Floats, Ints, Ragged, starts_of
from er_pipeline.kernels import kernel
from er_pipeline.partitions import over_partitions

# Cutting a component at every k costs its size cubed.
MAX_COMPONENT = 100
LLOYD_STEPS = 20
COMPONENTS_PER_PARTITION = 500
UNKNOWN = -1


@dataclass(frozen=True)
class Layout:
    """Components of two or more records. Each has a square matrix, and all are stored end to end."""

    members: Ragged  # ascending records
    record_count: int

    @classmethod
    def of(cls, component: Ints) -> Layout:
        sizes = np.bincount(component)
        records = np.flatnonzero(sizes[component] > 1).astype(np.int32)
        order = np.argsort(component[records], stable=True)
        return cls(Ragged(starts_of(sizes[sizes > 1]), records[order]), len(component))

    @classmethod
    def bounded(cls, record_count: int, left: Ints, right: Ints, distance: Floats, limit: float) -> Layout:
        """Join along the edges under `limit`, shortest first, while that leaves a component small enough."""
        near = np.flatnonzero(distance < limit)
        near = near[np.argsort(distance[near], stable=True)]
        component = np.arange(record_count, dtype=np.int32)
        _join(component, left[near], right[near])
        return cls.of(component)

    def __len__(self) -> int:
        return len(self.members.starts) - 1

    @cached_property
    def corners(self) -> Ints:
        return starts_of(self.members.sizes**2)

    @cached_property
    def owner(self) -> Ints:
        """Per member, its component."""
        return np.repeat(np.arange(len(self)), self.members.sizes)

    @cached_property
    def place(self) -> Ints:
        """Per member, its row in its component."""
        return np.arange(len(self.owner)) - self.members.starts[self.owner]

    def pairs(self) -> tuple[Ints, Ints]:
        """All within components, with left < right."""
        later = self.members.sizes[self.owner] - self.place - 1
        first = np.repeat(np.arange(len(later)), later)
        return self.members.items[first], self.members.items[
            first + np.arange(len(first)) - starts_of(later)[first] + 1
        ]

    def matrices[A: (Floats, Ints)](self, left: Ints, right: Ints, values: A, unlisted: float) -> A:
        """These pairs' values where they lie within a component, and 0 on the diagonals."""
        at = np.full(self.record_count, -1)
        at[self.members.items] = np.arange(len(self.owner))
        a, b, owner = at[left], at[right], np.append(self.owner, -1)
        inside = (owner[a] == owner[b]) & (a >= 0)
        a, b, row = a[inside], b[inside], self.corners[self.owner] + self.place * self.members.sizes[self.owner]
        cells = np.full(self.corners[-1], unlisted, values.dtype)
        cells[row[a] + self.place[b]] = cells[row[b] + self.place[a]] = values[inside]
        cells[row + self.place] = 0
        return cells

    def square[A: (Floats, Ints)](self, cells: A, component: int) -> A:
        size = self.members.starts[component + 1] - self.members.starts[component]
        return cells[self.corners[component] : self.corners[component + 1]].reshape(size, size)

    def clusters(self, cuts: Ints, k: Ints) -> Ints:
        """Per record, a number that it shares with its cluster when each component is cut into its `k`."""
        label = cuts[(self.corners[:-1] + (k - 1) * self.members.sizes)[self.owner] + self.place]
        cluster = np.arange(self.record_count, dtype=np.int32)
        cluster[self.members.items] = self.members.items[self.members.starts[self.owner] + label]
        return cluster


class Curves(NamedTuple):
    """Per component and k; NaN beyond the largest k."""

    inertia: Floats
    silhouette: Floats  # NaN also for one cluster, and for one per record
    gain: Floats  # the sum of threshold - distance over the pairs that share a cluster
    right: Floats  # pairs known to be the same that share a cluster
    wrong: Floats  # pairs known to differ that do


def ward_cuts(layout: Layout, distances: Floats, max_k: int, *, refine: bool) -> Ints:
    """Row k - 1 of a component's matrix labels its records with k clusters. `refine` runs k-means from each cut."""
    cuts = np.zeros(len(distances), np.int8)

    def work(start: int, stop: int) -> None:
        _cut(layout.corners[start : stop + 1], distances, max_k, LLOYD_STEPS * refine, cuts)

    over_partitions(work, len(layout), COMPONENTS_PER_PARTITION)
    return cuts


def seeded_cuts(layout: Layout, distances: Floats, max_k: int, seed: int) -> Ints:
    """As `ward_cuts`, by scikit-learn's k-means on points that have these distances."""
    import warnings

    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    cuts = np.zeros(len(distances), np.int8)
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # identical records leave clusters empty
        for component in range(len(layout)):
            matrix = layout.square(distances, component)
            centred = matrix - matrix.mean(axis=0) - matrix.mean(axis=1, keepdims=True) + matrix.mean()
            spread, axes = np.linalg.eigh(-centred / 2)
            points = axes * np.sqrt(np.maximum(spread, 0))
            for k in range(2, min(len(points), max_k) + 1):
                layout.square(cuts, component)[k - 1] = KMeans(k, random_state=seed, n_init=1).fit(points).labels_
    return cuts


def curves_of(layout: Layout, distances: Floats, known: Ints, cuts: Ints, max_k: int, threshold: float) -> Curves:
    """`known` has matrices of 1 for same, 0 for different, and UNKNOWN."""
    out = np.full((len(Curves._fields), len(layout.owner)), np.nan)

    def work(start: int, stop: int) -> None:
        corners, starts = layout.corners[start : stop + 1], layout.members.starts[start : stop + 1]
        _measure(corners, starts, distances, known, cuts, max_k, threshold, out)

    over_partitions(work, len(layout), COMPONENTS_PER_PARTITION)
    return Curves(*out)


@kernel
def _join(parent: Ints, left: Ints, right: Ints) -> None:
    size = np.ones(len(parent), np.int32)
    for edge in range(len(left)):
        a, b = left[edge], right[edge]
        while parent[a] != a:
            a = parent[a]
        while parent[b] != b:
            b = parent[b]
        if a != b and size[a] + size[b] <= MAX_COMPONENT:
            parent[max(a, b)], size[min(a, b)] = min(a, b), size[a] + size[b]
    for record in range(len(parent)):
        parent[record] = parent[parent[record]]


@kernel
def _cut(corners: Ints, distances: Floats, max_k: int, steps: int, cuts: Ints) -> None:
    """Ward's merges by the Lance-Williams update. A cluster's label is the row of one of its first records."""
    ward, totals = np.empty((MAX_COMPONENT, MAX_COMPONENT)), np.empty((MAX_COMPONENT, MAX_COMPONENT))
    size, label = np.empty(MAX_COMPONENT, np.int64), np.empty(MAX_COMPONENT, np.int64)
    for component in range(len(corners) - 1):
        corner = corners[component]
        count = int(np.sqrt(corners[component + 1] - corner) + 0.5)
        for a in range(count):
            size[a], label[a] = 1, a
            for b in range(count):
                ward[a, b] = distances[corner + a * count + b]
        for k in range(count, 1, -1):
            if k <= max_k:
                row = cuts[corner + (k - 1) * count : corner + k * count]
                for a in range(count):
                    row[a] = label[a]
                _lloyd(distances[corner : corner + count * count], row, steps, totals)
            one, other, least = 0, 0, np.inf
            for a in range(count):
                for b in range(a + 1, count if size[a] else 0):
                    if size[b] and ward[a, b] < least:
                        one, other, least = a, b, ward[a, b]
            for a in range(count):
                merged = (size[one] + size[a]) * ward[one, a] + (size[other] + size[a]) * ward[other, a]
                ward[one, a] = ward[a, one] = (merged - size[a] * least) / (size[one] + size[other] + size[a])
                label[a] = one if label[a] == other else label[a]
            size[one], size[other] = size[one] + size[other], 0


@kernel
def _add_up(matrix: Floats, label: Ints, totals: Floats) -> tuple[Ints, Floats]:
    """Fill totals[record, cluster] with summed distances. Gives each cluster's size and its inertia."""
    count = len(label)
    size, inertia = np.zeros(count, np.int64), np.zeros(count)
    for a in range(count):
        size[label[a]] += 1
        for b in range(count):
            totals[a, b] = 0
        for b in range(count):
            totals[a, label[b]] += matrix[a * count + b]
    for a in range(count):
        inertia[label[a]] += totals[a, label[a]] / (2 * size[label[a]])
    return size, inertia


@kernel
def _lloyd(matrix: Floats, label: Ints, steps: int, totals: Floats) -> None:
    """A record's squared distance from a centroid is (its summed distances - the cluster's inertia) / size."""
    for _ in range(steps):
        (size, inertia), moved = _add_up(matrix, label, totals), False
        for a in range(len(label)):
            least = (totals[a, label[a]] - inertia[label[a]]) / size[label[a]] - 1e-9
            for cluster in range(len(label)):
                if size[cluster] and (totals[a, cluster] - inertia[cluster]) / size[cluster] < least:
                    label[a], least, moved = cluster, (totals[a, cluster] - inertia[cluster]) / size[cluster], True
        if not moved:
            break


@kernel
def _measure(
    corners: Ints, starts: Ints, distances: Floats, known: Ints, cuts: Ints, max_k: int, threshold: float, out: Floats
) -> None:
    totals = np.empty((MAX_COMPONENT, MAX_COMPONENT))
    for component in range(len(corners) - 1):
        corner, count = corners[component], starts[component + 1] - starts[component]
        matrix = distances[corner : corner + count * count]
        lengths = np.sqrt(matrix)
        for k in range(1, min(count, max_k) + 1):
            label = cuts[corner + (k - 1) * count : corner + k * count]
            size, inertia = _add_up(matrix, label, totals)
            _add_up(lengths, label, totals)
            silhouette = gain = right = wrong = 0.0
            for a in range(count):
                own, nearest = totals[a, label[a]] / max(size[label[a]] - 1, 1), np.inf
                for b in range(count):
                    if size[b] and b != label[a]:
                        nearest = min(nearest, totals[a, b] / size[b])
                    if b > a and label[a] == label[b]:
                        gain += threshold - matrix[a * count + b]
                        right += known[corner + a * count + b] == 1
                        wrong += known[corner + a * count + b] == 0
                if size[label[a]] > 1 and 0 < max(own, nearest) < np.inf:
                    silhouette += (nearest - own) / max(own, nearest)
            at = starts[component] + k - 1
            out[0, at], out[1, at] = inertia.sum(), silhouette / count if 1 < k < count else np.nan
            out[2, at], out[3, at], out[4, at] = gain, right, wrong
