"""What clustering takes and gives: judgements, and the `pair_scores` and `clusters` tables."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.storage.tables import Table

SAME, DIFFERENT, UNSURE = 1, 0, -1


@dataclass(frozen=True)
class Judged(Table):
    """Judgements in the order in which they were given. Each pair comes once, with left < right."""

    left: Ints  # int32
    right: Ints  # int32
    verdict: Ints  # int8

    @classmethod
    def of(cls, judgements: Iterable[tuple[int, int, int]] = ()) -> Judged:
        one, other, verdict = np.array(list(judgements), np.int32).reshape(-1, 3).T
        return cls(np.minimum(one, other), np.maximum(one, other), verdict.astype(np.int8))

    def saying(self, *verdicts: int) -> Judged:
        return self.take(np.flatnonzero(np.isin(self.verdict, verdicts)))

    def take(self, rows: Ints) -> Judged:
        return Judged(self.left[rows], self.right[rows], self.verdict[rows])


@dataclass(frozen=True)
class ScoredPairs(Table):
    """Pairs of records with left < right, sorted by left and then right."""

    left: Ints  # int32
    right: Ints  # int32
    probability: Floats  # float32
    prior: Floats  # float32, the log odds before judgements and rivals have had their say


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
