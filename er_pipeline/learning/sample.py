"""The pairs that a model is fitted on: all of a small table's, and whole neighbourhoods of a large one's."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.growing import unscored_pairs
from er_pipeline.clustering.linkage import QUORUM, link
from er_pipeline.comparing.features import DOUBT_WEIGHT, Comparer
from er_pipeline.comparing.tables import FULL, ComparedPairs

# More pairs than this no longer change the weights.
SAMPLE_PAIRS = 25_000
# Cheap agreement above which a neighbour may be the same entity, and so follows its record into the sample.
PLAUSIBLE = 0.55
HOPS = 2


class Candidates(Protocol):
    """`ComparedPairs`, wherever they are kept."""

    def __len__(self) -> int: ...
    def touching(self, reached: Bools) -> ComparedPairs: ...


@dataclass(frozen=True)
class Sample:
    comparer: Comparer
    records: Ints  # ascending
    share: float  # of the table's pairs
    pairs: ComparedPairs
    features: Floats  # Comparer.full

    @cached_property
    def ends(self) -> tuple[Ints, Ints]:
        """Each pair's records, as positions in `records`."""
        place = np.empty(len(self.comparer.table.records), np.int32)
        place[self.records] = np.arange(len(self.records))
        return place[self.pairs.left], place[self.pairs.right]

    @cached_property
    def sides(self) -> Ints:
        return sides_of(self.comparer.table)[self.records]

    def link(self, score: Floats, threshold: float, quorum: int = QUORUM) -> Ints:
        return link(self.sides, *self.ends, score, threshold, quorum=quorum)

    def matches(self, score: Floats, threshold: float) -> Bools:
        """Which pairs end up together when these scores are clustered."""
        cluster, (left, right) = self.link(score, threshold), self.ends
        together: Bools = cluster[left] == cluster[right]
        return together

    def take(self, rows: Ints) -> Sample:
        return replace(self, pairs=self.pairs.take(rows), features=self.features[rows])

    def grown(self, score: Floats, threshold: float) -> Sample:
        """With the pairs inside loose groups added, which blocking's best neighbours leave out."""
        group, draw = self.link(score, threshold, quorum=1), self.comparer.table.records.draw[self.records]
        left, right = unscored_pairs(group, draw, self.sides, *self.ends)
        added = self.comparer.compare(self.records[left], self.records[right])
        features = np.concatenate([self.features, self.comparer.full(added)])
        return replace(self, pairs=self.pairs.followed_by(added), features=features)


def draw_sample(comparer: Comparer, pairs: Candidates) -> Sample:
    count = len(comparer.table.records)
    if len(pairs) <= SAMPLE_PAIRS:
        every = pairs.touching(np.ones(count, np.bool_))
        return Sample(comparer, np.arange(count), 1, every, comparer.full(every))
    # Each record learns the lowest draw within a few plausible steps, so that a group enters the sample as one.
    turn = (comparer.table.records.draw >> np.uint64(33)).astype(np.int32)
    early = int(2**31 * SAMPLE_PAIRS / len(pairs))
    for _ in range(HOPS):
        near = pairs.touching(turn < early)
        near = near.take(np.flatnonzero(cheap_agreement(comparer, near) > PLAUSIBLE))
        lowest = np.minimum(turn[near.left], turn[near.right])
        np.minimum.at(turn, near.left, lowest)
        np.minimum.at(turn, near.right, lowest)
    while len(near := pairs.touching(turn < early)) <= SAMPLE_PAIRS:
        early = 2 * early + 1
    pair_turn = np.minimum(turn[near.left], turn[near.right])
    chosen = near.take(
        np.flatnonzero(pair_turn <= np.partition(pair_turn, SAMPLE_PAIRS)[SAMPLE_PAIRS])[: 2 * SAMPLE_PAIRS]
    )
    held = np.zeros(count, np.bool_)
    held[chosen.left] = held[chosen.right] = True
    return Sample(comparer, np.flatnonzero(held), len(chosen) / len(pairs), chosen, comparer.full(chosen))


def cheap_agreement(comparer: Comparer, pairs: ComparedPairs) -> Floats:
    weight = comparer.statistics.weight
    agreement: Floats = (pairs.edit @ weight) / FULL / ((pairs.edit > 0) @ weight + DOUBT_WEIGHT)
    return agreement
