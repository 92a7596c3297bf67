"""Moving pairs between partitions: by ranges of records, or so that each connected component is in one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from er_pipeline.arrays import Bools, Ints, Ragged, starts_of
from er_pipeline.blocking.pruning import connected
from er_pipeline.clustering.growing import pair_keys
from er_pipeline.distributed.cluster import Cluster
from er_pipeline.distributed.parts import Parts, rows_of
from er_pipeline.storage.columns import joined
from er_pipeline.storage.tables import Table


@dataclass(frozen=True)
class Ends(Table):
    left: Ints
    right: Ints


@dataclass(frozen=True)
class Sorted(Table):
    """A partition's rows in the order of the hands that they go to."""

    rows: Any
    starts: Ints  # per hand


@dataclass(frozen=True)
class Dealt[T: Table]:
    parts: Parts[Sorted]

    def hand(self, number: int) -> T:
        """Its rows, in the order that they had in the table. Each piece is copied, so that its file is closed."""
        hand: T = joined(rows_of(part.rows, np.arange(*part.starts[number : number + 2])) for part in self.parts)
        return hand


@dataclass(frozen=True)
class Hands:
    """The records in sets of about a partition's size, none of which splits a component."""

    owner: Ints  # per record
    records: Ragged  # per hand, ascending

    @classmethod
    def of(cls, component: Ints, size: int) -> Hands:
        turn = (starts_of(np.bincount(component)) // size)[component]
        owner = (np.cumsum(np.bincount(turn) > 0) - 1).astype(np.int32)[turn]
        return cls(owner, Ragged(starts_of(np.bincount(owner)), np.argsort(owner, stable=True).astype(np.int32)))

    def __len__(self) -> int:
        return len(self.records.starts) - 1


def deal[T: Table](cluster: Cluster, parts: Parts[T], count: int, *routes: Callable[[T], Ints]) -> Dealt[T]:
    """Each route names one of `count` hands for every row, or -1 for none. A hand gets a row once."""

    def sort(part: T) -> Sorted:
        keys = np.sort(np.concatenate([route(part).astype(np.int64) << 32 | np.arange(len(part)) for route in routes]))
        keys = keys[(keys >= 0) & (np.diff(keys, prepend=-1) != 0)]
        return Sorted(rows_of(part, keys.astype(np.int32)), starts_of(np.bincount(keys >> 32, minlength=count)))

    return Dealt(cluster.map(sort, parts))


def ranges(cluster: Cluster, record_count: int) -> int:
    """How many ranges the records make."""
    return max(-(-record_count // cluster.partition_records), 1)


def by_left[T: Table](cluster: Cluster, parts: Parts[T], record_count: int) -> Dealt[T]:
    size = cluster.partition_records

    def route(part: Any) -> Ints:
        number: Ints = part.left // size
        return number

    return deal(cluster, parts, ranges(cluster, record_count), route)


def in_order[T: Table](cluster: Cluster, record_count: int, *tables: Parts[T]) -> Parts[T]:
    """The pairs of these tables together, sorted by left and then right."""
    dealt = [by_left(cluster, parts, record_count) for parts in tables]

    def sort(number: int) -> Any:
        pairs: Any = joined(table.hand(number) for table in dealt)
        return rows_of(pairs, np.argsort(pair_keys(pairs.left, pairs.right), stable=True))

    return cluster.table(sort, ranges(cluster, record_count))


def renumbered(left: Ints, right: Ints, *more: Ints) -> tuple[Ints, Ints, Ints]:
    """All these records in order, and the pairs as positions among them, so that a task's arrays stay small."""
    records, place = np.unique(np.concatenate([left, right, *more]), return_inverse=True)
    place = place.astype(np.int32)
    return records, place[: len(left)], place[len(left) : 2 * len(left)]


def components(
    cluster: Cluster, parts: Parts[Any], record_count: int, binds: Callable[[Any], Bools | slice], *also: Ends
) -> Ints:
    """Per record, the lowest one that it is connected to by the pairs that `binds` picks, and by those of `also`."""

    def forest(part: Any) -> Ends:
        rows = binds(part)
        records, left, right = renumbered(part.left[rows], part.right[rows])
        lowest = records[connected(len(records), left, right)]
        return rows_of(Ends(lowest, records), lowest != records)

    records, forests = np.arange(record_count, dtype=np.int32), cluster.map(forest, parts)
    lowest, step = records, max(record_count, 1)
    for start in range(0, len(forests) + 1, step):
        ends = joined([Ends(lowest, records), forests.rows(start, start + step), *also])
        lowest = connected(record_count, ends.left, ends.right)
    return lowest


def per_record[T: Table](cluster: Cluster, hands: Hands, work: Callable[[int], T]) -> T:
    """One row per record, where `work` gives those of a hand's records."""
    return rows_of(joined(cluster.table(work, len(hands))), np.argsort(hands.records.items))
