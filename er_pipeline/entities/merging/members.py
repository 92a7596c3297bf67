"""The records of the entities that have several, entity by entity. Every array in this package is in that order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints, starts_of
from er_pipeline.kernels import kernel
from er_pipeline.standardizing.tables import MISSING


@dataclass(frozen=True)
class Members:
    records: Ints  # int32, ascending within an entity
    starts: Ints  # entity i has records[starts[i]:starts[i + 1]]

    @classmethod
    def of(cls, cluster: Ints) -> Members:
        sizes = np.bincount(cluster)
        sizes[sizes == 1] = 0
        starts = starts_of(sizes)
        records = np.empty(starts[-1], np.int32)
        _gather(cluster, sizes, starts[:-1].copy(), records)
        return cls(records, starts_of(sizes[sizes > 0]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def entity(self) -> Ints:
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def count(self, chosen: Bools) -> Ints:
        """Per entity."""
        return np.bincount(self.entity[chosen], minlength=len(self))

    def tally(self, codes: Ints) -> tuple[Ints, Bools]:
        """How many of its entity's members hold each member's value, and whether it is the first of them."""
        votes, first = np.zeros(len(codes), np.int32), np.zeros(len(codes), np.bool_)
        _tally(self.starts, codes, np.zeros(codes.max(initial=0) + 1, np.int32), votes, first)
        return votes, first

    def best(self, standing: Ints, score: Floats | Ints, fullness: Ints) -> Ints:
        """Each entity's member with the highest standing, then score (NaN is lowest), then fullness; else the first."""
        winners = np.empty(len(self), np.int64)
        _best(self.starts, standing, score.astype(np.float64), fullness, winners)
        return winners


@kernel
def _gather(cluster: Ints, sizes: Ints, places: Ints, records: Ints) -> None:
    """A counting sort: `places[c]` is where cluster c's next record goes. Clusters of size 0 are left out."""
    for record in range(len(cluster)):
        own = cluster[record]
        if sizes[own]:
            records[places[own]] = record
            places[own] += 1


@kernel
def _tally(starts: Ints, codes: Ints, held: Ints, votes: Ints, first: Bools) -> None:
    """`held` has a count per code, and is all zeros between entities."""
    for entity in range(len(starts) - 1):
        start, stop = starts[entity], starts[entity + 1]
        for at in range(start, stop):
            if codes[at] != MISSING:
                first[at] = held[codes[at]] == 0
                held[codes[at]] += 1
        for at in range(start, stop):
            if codes[at] != MISSING:
                votes[at] = held[codes[at]]
        for at in range(start, stop):
            if codes[at] != MISSING:
                held[codes[at]] = 0


@kernel
def _best(starts: Ints, standing: Ints, score: Floats, fullness: Ints, winners: Ints) -> None:
    """Writes one position per entity to `winners`. Overwrites the NaNs in `score`."""
    for entity in range(len(winners)):
        best = starts[entity]
        for at in range(best, starts[entity + 1]):
            if np.isnan(score[at]):
                score[at] = -np.inf
            if (standing[at], score[at], fullness[at]) > (standing[best], score[best], fullness[best]):
                best = at
        winners[entity] = best
