"""The labelling loop in memory: refit on the judgements, recluster the pool, and choose the next questions."""

from itertools import islice

import numpy as np
from threadpoolctl import ThreadpoolController

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.binding import implied, link_judged
from er_pipeline.clustering.confidence import confidence_of
from er_pipeline.clustering.growing import among, pair_keys
from er_pipeline.clustering.tables import DIFFERENT, SAME, Clusters, Judged, PairScores
from er_pipeline.comparing.features import Comparer
from er_pipeline.learning import questions
from er_pipeline.learning.alias.choosing import choose
from er_pipeline.learning.logistic import sigmoid
from er_pipeline.learning.pool import Pool, worth_holding
from er_pipeline.learning.questions import Question
from er_pipeline.learning.scoring import Scorer, final_probability, taught_logit
from er_pipeline.learning.tables import Model
from er_pipeline.learning.teaching import near, teach
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.tables import Standardized

NEAR_MISSES = 1000


class Session:
    """`cluster` and `confidence` cover all records. Outside the pool they stay as the last run left them."""

    def __init__(
        self,
        table: Standardized,
        model: Model,
        scores: PairScores,
        clusters: Clusters,
        judged: Judged,
        settings: Settings,
    ) -> None:
        self.settings, self.pairs, self.scorer = settings, scores.pairs, Scorer(model, Comparer(table))
        self.cluster, self.confidence = clusters.records.cluster.copy(), clusters.records.confidence.copy()
        self.sides, self.blas = sides_of(table), ThreadpoolController()
        self.pool = Pool.empty(self.scorer.comparer)
        self._hold(worth_holding(self.pairs, self.cluster, settings.model.seed))
        self.update(judged)

    def update(self, judged: Judged) -> int:
        """Refit on all the judgements in force. Gives how many records changed entity."""
        self.judged = judged
        self._hold(np.concatenate([judged.left, judged.right]))
        self.local = Judged(self.place[judged.left], self.place[judged.right], judged.verdict)
        prior, rows = (
            self.pairs.prior[self.pool.rows],
            near(self.left, self.right, self.local, self.sides[self.records]),
        )
        with self.blas.limit(limits=1):
            nearby = self.records[self.left[rows]], self.records[self.right[rows]], prior[rows]
            model, self.correction = teach(self.scorer, judged, *nearby, self.settings.model)
            logit, self.uncertainty = taught_logit(model, self.pool.features, prior)

        sides, threshold = self.sides[self.records], self.settings.clustering.threshold or model.threshold
        self.probability = final_probability(sides, self.left, self.right, logit, self.local)
        cluster = link_judged(sides, self.left, self.right, self.probability, threshold, self.local)
        moved = records_moved(self.place[self.cluster[self.records]], cluster)
        self.cluster[self.records] = self.records[cluster]
        self.confidence[self.records] = confidence_of(cluster, self.left, self.right, self.probability, self.local)
        return moved

    def questions(self, count: int) -> list[Question]:
        """The best first. None is implied by the judgements, or among them."""
        closed, alias, turn = self._closed(self.left, self.right), self.settings.model.alias, len(self.judged)
        rng, first = np.random.default_rng([self.settings.model.seed, turn]), []
        if self.settings.review.choice == "random":
            chosen = dict.fromkeys(rng.permutation(np.flatnonzero(~closed))[:count], "it was drawn at random")
        elif alias:
            prior, same = sigmoid(self.pairs.prior[self.pool.rows]), self.judged.saying(SAME, DIFFERENT).verdict == SAME
            chosen = dict.fromkeys(
                choose(self.uncertainty, prior, ~closed, same, count, alias, rng), "the committee is divided"
            )
        else:
            firm = link_judged(
                self.sides[self.records], self.left, self.right, self.probability, questions.FIRM, self.local
            )
            found = questions.decisions(
                self.left, self.right, self.probability, firm, self.cluster[self.records], closed
            )
            chosen = questions.rank(found, self._variance, len(self.cluster), turn, rng)
            first = self._near_miss() if turn % questions.PROBE_EVERY == questions.BLOCKING_PROBE else []
        return first + [
            Question(
                int(self.records[self.left[pair]]),
                int(self.records[self.right[pair]]),
                float(self.probability[pair]),
                reason,
            )
            for pair, reason in islice(chosen.items(), count - len(first))
        ]

    def _closed(self, left: Ints, right: Ints) -> Bools:
        together, apart = implied(self.local, len(self.records), left, right)
        return together | apart | among(pair_keys(left, right), np.sort(pair_keys(self.local.left, self.local.right)))

    def _variance(self, pairs: Ints) -> Floats:
        with self.blas.limit(limits=1):
            return self.correction.variance(self.pool.features[pairs], self.pairs.prior[self.pool.rows[pairs]])

    def _near_miss(self) -> list[Question]:
        """The likeliest match that blocking never proposed, if there is one."""
        left, right = questions.near_misses(
            self.left, self.right, self.probability, self.cluster[self.records], NEAR_MISSES
        )
        sides = self.sides[self.records]
        open_ = ~self._closed(left, right) & ((sides[left] < 0) | (sides[left] != sides[right]))
        left, right = self.records[left[open_]], self.records[right[open_]]
        probability = sigmoid(self.scorer.examine(left, right)[1])
        best = np.argsort(-probability, stable=True)[:1]
        return [
            Question(int(left[at]), int(right[at]), float(probability[at]), "blocking never proposed it") for at in best
        ]

    def _hold(self, records: Ints) -> None:
        pool = self.pool.including(records, self.cluster, self.pairs, self.scorer.comparer)
        if pool is not self.pool:
            self.pool, self.records = pool, np.flatnonzero(pool.held).astype(np.int32)
            self.place = np.cumsum(pool.held, dtype=np.int32) - 1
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
