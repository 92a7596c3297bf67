"""Average linkage on a sparse graph, in rounds in which groups that are each other's best choice merge."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from er_pipeline.arrays import Bools, Floats, Hashes, Ints, Ragged
from er_pipeline.blocking.pruning import connected
from er_pipeline.clustering.growing import pairs_within
from er_pipeline.clustering.marks import FREE, marks_of_groups
from er_pipeline.clustering.tables import Judged
from er_pipeline.kernels import kernel
from er_pipeline.memory import spilled
from er_pipeline.partitions import over_partitions

# Between two groups, at least this many pairs count (or all, if there are fewer), the unscored ones as 0. One lucky
# pair then cannot join two groups, and two large groups need not have every pair scored.
QUORUM = 16
# A group this large takes in all the small ones that choose it in one round; one each would take quadratic time.
HUB = 64
# A lone record joins a group of this size at a fraction of the odds: a scant copy is likelier than a stranger so
# alike. The allowance shrinks with each further record that the smaller group has.
ESTABLISHED, LENIENCY = 3, 3.0
RECORDS_PER_LOT = 16_384


def link(
    sides: Ints,
    left: Ints,
    right: Ints,
    score: Floats,
    threshold: float,
    *,
    quorum: int = QUORUM,
    start: Ints | None = None,
    lenient: bool = False,
    marks: Ints | None = None,
    names: Ints | None = None,
) -> Ints:
    """Merge groups while their mean score is above `threshold`. Gives the lowest record of each record's cluster.

    Each pair may be listed once.
    Two records with the same side (from 0) never share a cluster, nor do those of a pair scored minus infinity.
    `start` gives groups that are merged beforehand, as the lowest record of each. `lenient` favours lone records.
    No merge brings two different values of a column of `marks` together. Where the records are part of a table,
    `names` has their numbers in it (int32, ascending), so that ties go as they would there.
    """
    cluster = np.arange(len(sides), dtype=np.int32) if start is None else start.copy()
    a, b = (left, right) if start is None else (start[left], start[right])
    leniency, strong = LENIENCY * lenient, strong_edges(score, threshold, lenient=lenient)
    component = connected(len(sides), a[strong], b[strong])
    inside = pairs_within(component, a, b)
    # Components cannot affect each other, so they are merged in lots that stay in the processor's cache.
    lot = (component[cluster] // RECORDS_PER_LOT).astype(np.uint16)
    del strong, component
    lots = int(lot.max(initial=0)) + 1
    records_of, edges_of = _by_lot(lot, lots), _by_lot(lot[a[inside]], lots)
    held, admitted = marks_of_groups(cluster, np.empty((len(sides), 0), np.int32) if marks is None else marks)
    place = np.empty(len(sides), np.int32)

    def merge(number: int, _: int) -> None:
        records, rows = records_of.row(number), inside[edges_of.row(number)]
        place[records] = np.arange(len(records))
        parent = place[cluster[records]]
        size, sources = np.bincount(parent, minlength=len(records)).astype(np.int32), _sources(sides[records], parent)
        ends, own = np.stack([place[a[rows]], place[b[rows]]], axis=1), records if names is None else names[records]
        total = score[rows].astype(np.float64)
        _merge(parent, size, sources, held[records], admitted, ends, total, threshold, leniency, quorum, own)
        cluster[records] = records[parent]

    over_partitions(merge, lots, 1)
    return cluster


def _by_lot(lot: NDArray[np.uint16], lots: int) -> Ragged:
    """The positions that have each lot, ascending."""
    order = np.argsort(lot, stable=True).astype(np.int32)
    return spilled(Ragged(np.searchsorted(lot[order], np.arange(lots + 1, dtype=np.uint16)), order))


def strong_edges(score: Floats, threshold: float, *, lenient: bool = False) -> Bools:
    """No mean exceeds its largest term, so groups can form only along these."""
    strong: Bools = score > needed(threshold, LENIENCY * lenient, 1, ESTABLISHED)
    return strong


def unite(sides: Ints, start: Ints, ends: Ints, different: Judged, marks: Ints) -> Ints:
    """Join the groups `start` along each row of `ends` in turn, unless a side, a judgement or a mark forbids it.

    One pass, where `link` would take ever more rounds to build one very large group.
    """
    cluster, vetoes = start.copy(), np.column_stack([different.left, different.right]).ravel()
    _unite(cluster, _sources(sides, start), *marks_of_groups(start, marks), ends, vetoes)
    return cluster


def _sources(sides: Ints, cluster: Ints) -> Hashes:
    """Per group, a bit for each side that it holds."""
    sources = np.zeros(len(sides), np.uint64)
    bound = np.flatnonzero(sides >= 0)
    np.bitwise_or.at(sources, cluster[bound], np.uint64(1) << sides[bound].astype(np.uint64))
    return sources


def needed[N: (int, Ints)](threshold: float, leniency: float, smaller: N, larger: N) -> Any:
    """The mean score at which two groups of these sizes merge."""
    return threshold / (1 + (1 - threshold) * leniency * (larger >= ESTABLISHED) / smaller)


_needed = kernel(needed)


@kernel
def _merge(
    parent: Ints,
    size: Ints,
    sources: Hashes,
    marks: Ints,
    admitted: Ints,
    ends: Ints,
    total: Floats,
    threshold: float,
    leniency: float,
    quorum: int,
    names: Ints,
) -> None:
    """Each round adds up the edges between the same two groups, finds each group's best, and merges.

    An edge is a row of `ends` with its `total` score and number of `pairs`. Edges with the same lower end are
    chained through `head` and `following`, and `seen` finds the one with the same upper end.
    """
    record_count, edge_count = len(parent), len(total)
    pairs, following = np.ones(edge_count, np.int32), np.empty(edge_count, np.int32)
    head, seen = np.full(record_count, -1, np.int32), np.full(record_count, -1, np.int32)
    best, best_score = np.full(record_count, -1, np.int32), np.zeros(record_count, np.float64)
    vetoed, marked = np.zeros(record_count, np.bool_), marks.shape[1] > 0
    while True:
        kept = 0
        for edge in range(edge_count):
            a, b = _root(parent, ends[edge, 0]), _root(parent, ends[edge, 1])
            if a != b and pairs[edge]:
                a, b = min(a, b), max(a, b)
                ends[kept, 0], ends[kept, 1], total[kept], pairs[kept] = a, b, total[edge], pairs[edge]
                following[kept], head[a] = head[a], kept
                best[a] = best[b] = -1
                kept += 1
        edge_count = kept
        for first in range(edge_count):
            a = ends[first, 0]
            edge = head[a]
            while edge >= 0:
                b = ends[edge, 1]
                if seen[b] >= 0:
                    total[seen[b]] += total[edge]
                    pairs[seen[b]] += pairs[edge]
                    pairs[edge] = 0
                else:
                    seen[b] = edge
                edge = following[edge]
            edge, head[a] = head[a], -1
            while edge >= 0:
                b = ends[edge, 1]
                seen[b] = -1
                if total[edge] == -np.inf:
                    vetoed[a] = vetoed[b] = True
                if pairs[edge] and not sources[a] & sources[b] and not (marked and _clash(marks, admitted, a, b)):
                    mean = total[edge] / max(pairs[edge], min(np.int64(size[a]) * size[b], quorum))
                    # Ties go by a hash of the pair: by record number, equal scores would merge one pair per round.
                    mean -= (np.int64(names[a]) * 40503 + np.int64(names[b]) * 2654435761) % 1048573 * 1e-15
                    bar = _needed(threshold, leniency, min(size[a], size[b]), max(size[a], size[b]))
                    for one, other in ((a, b), (b, a)):
                        if mean > bar and (best[one] < 0 or mean > best_score[one]):
                            best[one], best_score[one] = other, mean
                edge = following[edge]

        merged = False
        for edge in range(edge_count):
            a, b = ends[edge, 0], ends[edge, 1]
            if not pairs[edge] or (best[a] != b and best[b] != a):
                continue
            small, large = (a, b) if size[a] < size[b] else (b, a)
            joins_hub = best[small] == large and size[small] < HUB <= size[large] and not vetoed[small]
            mutual = best[a] == b and best[b] == a
            a, b = _root(parent, a), _root(parent, b)
            if (mutual or joins_hub) and not sources[a] & sources[b] and not (marked and _clash(marks, admitted, a, b)):
                merged = True
                parent[max(a, b)] = min(a, b)
                size[min(a, b)], sources[min(a, b)] = size[a] + size[b], sources[a] | sources[b]
                _pool_marks(marks, a, b)
        if not merged:
            break
    for record in range(record_count):
        parent[record] = parent[parent[record]]


@kernel
def _unite(parent: Ints, sources: Hashes, marks: Ints, admitted: Ints, ends: Ints, vetoes: Ints) -> None:
    """`vetoes[i]` and `vetoes[i ^ 1]` stay apart. A group's `count` entries form a ring from `head` by `following`."""
    head, count = np.full(len(parent), -1, np.int32), np.zeros(len(parent), np.int32)
    following = np.empty(len(vetoes), np.int32)
    for entry in range(len(vetoes)):
        group, following[entry] = parent[vetoes[entry]], entry
        if count[group]:
            following[entry], following[head[group]] = following[head[group]], entry
        head[group], count[group] = entry, count[group] + 1
    for edge in range(len(ends)):
        a, b = _root(parent, ends[edge, 0]), _root(parent, ends[edge, 1])
        if a == b or sources[a] & sources[b] or _clash(marks, admitted, a, b):
            continue
        few, many = (a, b) if count[a] < count[b] else (b, a)
        entry, unchecked = head[few], count[few]
        while unchecked and _root(parent, vetoes[entry ^ 1]) != many:
            entry, unchecked = following[entry], unchecked - 1
        if unchecked:
            continue
        if count[few]:
            following[head[a]], following[head[b]] = following[head[b]], following[head[a]]
        parent[max(a, b)], root = min(a, b), min(a, b)
        head[root], count[root], sources[root] = head[many], count[a] + count[b], sources[a] | sources[b]
        _pool_marks(marks, a, b)
    for record in range(len(parent)):
        parent[record] = parent[parent[record]]


@kernel
def _pool_marks(marks: Ints, a: int, b: int) -> None:
    for column in range(marks.shape[1]):
        low, high = min(marks[a, column], marks[b, column]), max(marks[a, column], marks[b, column])
        marks[min(a, b), column] = low if low < FREE else high


@kernel
def _clash(marks: Ints, admitted: Ints, a: int, b: int) -> bool:
    """`marks` and `admitted` are what `marks_of_groups` gives."""
    for column in range(marks.shape[1]):
        low, high = min(marks[a, column], marks[b, column]), max(marks[a, column], marks[b, column])
        if low == high or low == FREE or high == FREE:  # noqa: SIM109
            continue
        if low > FREE or high < FREE:
            return True
        key, first, last = -np.int64(low) << 32 | high, 0, len(admitted) - 1
        while first < last:  # np.searchsorted would add to every first run's compiling
            middle = (first + last) // 2
            first, last = (middle + 1, last) if admitted[middle] < key else (first, middle)
        if admitted[first] != key:
            return True
    return False


@kernel
def _root(parent: Ints, record: int) -> int:
    while parent[record] != record:
        parent[record] = parent[parent[record]]
        record = parent[record]
    return record
