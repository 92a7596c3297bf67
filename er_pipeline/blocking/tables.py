"""The `blocks`, `cooccurrence_graph` and `pruned_components` tables."""

from dataclasses import dataclass

import pyarrow as pa

from er_pipeline.arrays import Bools, Floats, Ints, Ragged
from er_pipeline.storage.tables import Table

ROOT = -1


@dataclass(frozen=True)
class Rule:
    name: str
    fields: tuple[str, ...]


@dataclass(frozen=True)
class Keys(Table):
    rule: Ints  # int16, a position in `Blocks.rules`
    text: pa.Array


@dataclass(frozen=True)
class Tree(Table):
    """Blocks of two or more records. A block holds those of its parent's members that have its key."""

    key: Ints  # int32, a row of `Keys`
    level: Ints  # int8, 1 under the root
    parent: Ints  # int32, a row of this table, or ROOT
    counts: Bools  # it adds to an edge's weight: neither the parent of a nested rule nor a piece of a large block
    small: Bools  # within the size cap, so that all its members are candidates for each other
    members: Ragged  # int32 records, ascending


@dataclass(frozen=True)
class Sides(Table):
    """One row per record."""

    side: Ints  # int16: its source if that is duplicate-free, else -1. Records of one side are never paired.


@dataclass(frozen=True)
class Blocks:
    blocks: Tree
    keys: Keys
    records: Sides
    rules: tuple[Rule, ...]
    max_neighbours: int
    weak: float  # the strength under which the graph may leave an edge out, or 0


@dataclass(frozen=True)
class Edges(Table):
    """Pairs of records with left < right, sorted by left and then right."""

    left: Ints  # int32
    right: Ints  # int32
    weight: Ints  # int16, how many blocks hold both
    strength: Floats  # float32 in 0-1, the rarity-weighted share of their blocks that they have in common
    rank: Ints  # int16, its better place among either record's neighbours, from 1


@dataclass(frozen=True)
class Graph:
    edges: Edges
    record_count: int
    max_neighbours: int
    neighbours: int  # how many of those pruning keeps, unless it is told otherwise


@dataclass(frozen=True)
class Membership(Table):
    """One row per record."""

    component: Ints  # int32, the lowest record in its component


@dataclass(frozen=True)
class Components:
    edges: Edges
    records: Membership
