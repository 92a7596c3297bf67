"""The tables that blocking hands on."""

from dataclasses import dataclass

from er_pipeline.arrays import Floats, Ints
from er_pipeline.storage.tables import Table


@dataclass(frozen=True)
class Edges(Table):
    """Pairs of records with left < right, sorted by left and then right."""

    left: Ints  # int32
    right: Ints  # int32
    weight: Ints  # int16, how many blocks hold both
    strength: Floats  # float32 in 0-1, the rarity-weighted share of their blocks that they have in common


@dataclass(frozen=True)
class Membership(Table):
    """One row per record."""

    component: Ints  # int32, the lowest record in its component


@dataclass(frozen=True)
class Components:
    edges: Edges
    records: Membership
