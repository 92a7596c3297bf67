"""The labelling loop in memory: refit on the judgements, recluster the pool, and choose the next questions."""

import numpy as np
from threadpoolctl import ThreadpoolController

from er_pipeline.arrays import Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.binding import implied, link_judged
from er_pipeline.clustering.confidence import confidence_of
from er_pipeline.clustering.growing import among, pair_keys
from er_pipeline.clustering.tables import DIFFERENT, SAME, Clusters, Judged, PairScores
from er_pipeline.comparing.features import Comparer
from er_pipeline.learning import questions
from er_pipeline.learning.alias.choosing import choose
from er_pipeline.learning.logistic import logit_of, sigmoid
from er_pipeline.learning.pool import Pool, worth_holding
from er_pipeline.learning.questions import Question
from er_pipeline.learning.scoring import Scorer, final_probability, taught_logit
from er_pipeline.learning.tables import Model
from er_pipeline.learning.teaching import teach
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.tables import Standardized

FIRM = 0.9
TEMPER = 0.7
STAKE_POWER = 0.75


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
        model, features, prior = self.scorer.model, self.pool.features, self.pairs.prior[self.pool.rows]
        taught = judged.saying(SAME, DIFFERENT)
        with self.blas.limit(limits=1):
            model, self.correction = teach(
                model,
                self.scorer.prior_of(taught.left, taught.right),
                self.scorer.comparer,
                taught,
                self.settings.model,
            )
            logit, self.uncertainty = taught_logit(model, features, prior)

        self.local = Judged(self.place[judged.left], self.place[judged.right], judged.verdict)
        sides, threshold = self.sides[self.records], self.settings.clustering.threshold or model.threshold
        self.probability = final_probability(sides, self.left, self.right, logit, self.local)
        cluster = link_judged(sides, self.left, self.right, self.probability, threshold, self.local)
        moved = records_moved(self.place[self.cluster[self.records]], cluster)
        self.cluster[self.records] = self.records[cluster]
        self.confidence[self.records] = confidence_of(cluster, self.left, self.right, self.probability, self.local)
        return moved

    def questions(self, count: int) -> list[Question]:
        """The best first. None is implied by the judgements, or among them."""
        left, right, judged, alias = self.left, self.right, self.local, self.settings.model.alias
        together, apart = implied(judged, len(self.records), left, right)
        closed = together | apart | among(pair_keys(left, right), np.sort(pair_keys(judged.left, judged.right)))
        rng = np.random.default_rng([self.settings.model.seed, len(judged)])
        if self.settings.review.choice == "random":
            chosen = dict.fromkeys(rng.permutation(np.flatnonzero(~closed))[:count], "drawn at random")
        elif alias:
            prior, same = sigmoid(self.pairs.prior[self.pool.rows]), judged.saying(SAME, DIFFERENT).verdict == SAME
            chosen = dict.fromkeys(
                choose(self.uncertainty, prior, ~closed, same, count, alias, rng), "the committee is divided"
            )
        else:
            chosen = self._worth_most(closed, count, rng)
        return [
            Question(
                int(self.records[left[pair]]), int(self.records[right[pair]]), float(self.probability[pair]), reason
            )
            for pair, reason in chosen.items()
        ]

    def _worth_most(self, closed, count, rng):
        left, right = self.left, self.right
        live = np.flatnonzero(~closed | (self.probability > 0.5) | True)
        sides = self.sides[self.records]
        firm = link_judged(sides, left, right, self.probability, FIRM, self.local)
        found = questions.decisions(
            left, right, self.probability, firm, self.place[self.cluster[self.records]], ~closed, closed
        )
        logit = logit_of(found.probability)
        doubt = lambda z: np.where(found.together[short], sigmoid(-z), sigmoid(z))
        short = np.arange(len(logit))
        short = np.argsort(-doubt(logit * 0.4) * found.stake**STAKE_POWER)[: questions.SHORTLIST]
        pair = found.pair[short]
        variance = self.correction.variance(self.pool.features[pair], self.pairs.prior[self.pool.rows[pair]])
        worth = doubt(logit[short] * TEMPER / np.sqrt(1 + np.pi / 8 * variance)) * found.stake[short] ** STAKE_POWER
        worth *= rng.uniform(0.8, 1, len(worth))
        return dict.fromkeys(pair[np.argsort(-worth)[:count]], "the model is in doubt")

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
