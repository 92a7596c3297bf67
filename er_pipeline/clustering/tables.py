"""The `pair_scores` and `clusters` tables."""

from dataclasses import dataclass

from er_pipeline.arrays import Floats, Ints
from er_pipeline.storage.tables import Table


@dataclass(frozen=True)
class ScoredPairs(Table):
    """Pairs of records with left < right, sorted by left and then right."""

    left: Ints  # int32
    right: Ints  # int32
    probability: Floats  # float32


@dataclass(frozen=True)
class PairScores:
    pairs: ScoredPairs


@dataclass(frozen=True)
class Placements(Table):
    """One row per record."""

    cluster: Ints  # int32, the lowest record in its cluster
    confidence: Floats  # float32, the probability that the record is placed rightly


@dataclass(frozen=True)
class Clusters:
    records: Placements
