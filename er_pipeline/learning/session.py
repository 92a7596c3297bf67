"""The labelling loop in memory: refit on the judgements, recluster the pool, and choose the next questions."""

from abc import ABC, abstractmethod
from itertools import islice
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.binding import implied
from er_pipeline.clustering.confidence import confidence_of
from er_pipeline.clustering.growing import among, pair_keys
from er_pipeline.clustering.rules import Rules
from er_pipeline.clustering.tables import Clusters, Judged, PairScores
from er_pipeline.comparing.features import Comparer
from er_pipeline.learning.pool import USUAL_FIELDS, Pool, worth_holding
from er_pipeline.learning.questions import Question
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.tables import Standardized


class Session[M = Any](ABC):
    """`cluster` and `confidence` cover all records. Outside the pool they stay as the last run left them.

    `left`, `right`, `rules` and `local`, the judgements, number records by their position in `records`, the pool's.
    """

    probability: Floats  # of the pool's pairs

    def __init__(
        self,
        table: Standardized,
        model: M,
        scores: PairScores,
        clusters: Clusters,
        judged: Judged,
        settings: Settings,
        pool_pairs: int,
    ) -> None:
        self.settings, self.model, self.pairs, self.comparer = settings, model, scores.pairs, Comparer(table)
        self.cluster, self.confidence = clusters.records.cluster.copy(), clusters.records.confidence.copy()
        self.sides, self.blas = sides_of(table), ThreadpoolController()
        self._all_rules = Rules.of(table, settings.clustering)
        self._use(Pool.empty(self.comparer))
        most = pool_pairs * USUAL_FIELDS // max(len(table.fields), USUAL_FIELDS)
        self._hold(worth_holding(self.pairs, self.cluster, settings.model.seed, most))
        self.update(judged)

    def update(self, judged: Judged) -> int:
        """Refit on all the judgements in force. Gives how many records changed entity."""
        self.judged = judged
        self._hold(np.concatenate([judged.left, judged.right]))
        if not len(self.records):
            return 0
        self.local = Judged(self.place[judged.left], self.place[judged.right], judged.verdict)
        with self.blas.limit(limits=1):
            cluster = self._regroup()
        self.probability = self.rules.overruled(cluster, self.left, self.right, self.probability)
        moved = records_moved(self.place[self.cluster[self.records]], cluster)
        self.cluster[self.records] = self.records[cluster]
        self.confidence[self.records] = confidence_of(cluster, self.left, self.right, self.probability, self.local)
        return moved

    def questions(self, count: int) -> list[Question]:
        """The best first. None is implied by the judgements, among them, or settled by one of the user's rules."""
        if not len(self.records):
            return []
        closed, rng = (
            self._closed(self.left, self.right),
            np.random.default_rng([self.settings.model.seed, len(self.judged)]),
        )
        if self.settings.review.choice == "random":
            first, chosen = (
                [],
                dict.fromkeys(rng.permutation(np.flatnonzero(~closed))[:count], "it was drawn at random"),
            )
        else:
            first, chosen = self._probes(), self._choose(count, closed, rng)
        left, right = self.records[self.left], self.records[self.right]
        return first + [
            Question(int(left[pair]), int(right[pair]), float(self.probability[pair]), reason)
            for pair, reason in islice(chosen.items(), count - len(first))
        ]

    @abstractmethod
    def _regroup(self) -> Ints:
        """Refit, set `probability`, and give the pool's clusters."""

    @abstractmethod
    def _choose(self, count: int, closed: Bools, rng: np.random.Generator) -> dict[int, str]:
        """The pool's pairs to ask about and why, best first."""

    def _probes(self) -> list[Question]:
        """Questions about pairs outside the pool."""
        return []

    def _closed(self, left: Ints, right: Ints) -> Bools:
        together, apart = implied(self.local, len(self.records), left, right)
        asked = among(pair_keys(left, right), np.sort(pair_keys(self.local.left, self.local.right)))
        ruled = np.hstack([self.rules.clashing(left, right), self.rules.identical(left, right)]).any(axis=1)
        closed: Bools = together | apart | asked | ruled
        return closed

    def _hold(self, records: Ints) -> None:
        if (pool := self.pool.including(records, self.cluster, self.pairs, self.comparer)) is not self.pool:
            self._use(pool)

    def _use(self, pool: Pool) -> None:
        self.pool, self.records = pool, np.flatnonzero(pool.held).astype(np.int32)
        self.place, self.rules = np.cumsum(pool.held, dtype=np.int32) - 1, self._all_rules.take(self.records)
        self.left, self.right = self.place[self.pairs.left[pool.rows]], self.place[self.pairs.right[pool.rows]]


def records_moved(before: Ints, after: Ints) -> int:
    """The records outside the largest shared part of their old entity, or of their new one."""
    parts, sizes = np.unique(before.astype(np.int64) << 32 | after, return_counts=True)
    stayed = []
    for entity in (parts >> 32, parts.astype(np.int32)):
        largest = np.zeros(len(before), np.int64)
        np.maximum.at(largest, entity, sizes)
        stayed.append(int(largest.sum()))
    return len(before) - min(stayed)
