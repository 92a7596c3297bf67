"""The labelling loop of the pairwise method, with the default learner or one of ALIAS's committees."""

from functools import cached_property

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.clustering.binding import link_judged
from er_pipeline.clustering.tables import DIFFERENT, SAME
from er_pipeline.learning import questions
from er_pipeline.learning.alias.choosing import choose
from er_pipeline.learning.logistic import sigmoid
from er_pipeline.learning.questions import Question
from er_pipeline.learning.scoring import Scorer, final_probability, taught_logit
from er_pipeline.learning.session import Session
from er_pipeline.learning.sources import loose_sides
from er_pipeline.learning.tables import Model
from er_pipeline.learning.teaching import near, teach

NEAR_MISSES = 1000


class PairwiseSession(Session[Model]):
    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.model, self.comparer)

    def _regroup(self) -> Ints:
        sides, prior = self.sides[self.records], self.pairs.prior[self.pool.rows]
        rows = near(self.left, self.right, self.local, sides)
        nearby = self.records[self.left[rows]], self.records[self.right[rows]], prior[rows]
        model, self.correction = teach(self.scorer, self.judged, *nearby, self.settings.model)
        logit, self.uncertainty = taught_logit(model, self.pool.features, prior)
        loose = loose_sides(self.comparer.table.records.source[self.records], model.penalties)
        self.probability = final_probability(sides, self.left, self.right, logit, self.local, loose)
        return self._link(self.settings.clustering.threshold(model.threshold))

    def _link(self, threshold: float) -> Ints:
        edges = self.left, self.right, self.probability
        return link_judged(self.sides[self.records], *edges, threshold, self.local, rules=self.rules)

    def _choose(self, count: int, closed: Bools, rng: np.random.Generator) -> dict[int, str]:
        if alias := self.settings.model.alias:
            prior, same = sigmoid(self.pairs.prior[self.pool.rows]), self.judged.saying(SAME, DIFFERENT).verdict == SAME
            chosen = choose(self.uncertainty, prior, ~closed, same, count, alias, rng)
            return dict.fromkeys(chosen.tolist(), "the committee is divided")
        firm, cluster = self._link(questions.FIRM), self.cluster[self.records]
        found = questions.decisions(self.left, self.right, self.probability, firm, cluster, closed)
        return questions.rank(found, self._variance, len(self.cluster), len(self.judged), rng)

    def _variance(self, pairs: Ints) -> Floats:
        with self.blas.limit(limits=1):
            return self.correction.variance(self.pool.features[pairs], self.pairs.prior[self.pool.rows[pairs]])

    def _probes(self) -> list[Question]:
        """Now and then, the likeliest match that blocking never proposed."""
        if self.settings.model.alias or len(self.judged) % questions.PROBE_EVERY != questions.BLOCKING_PROBE:
            return []
        cluster, sides = self.cluster[self.records], self.sides[self.records]
        left, right = questions.near_misses(self.left, self.right, self.probability, cluster, NEAR_MISSES)
        open_ = ~self._closed(left, right) & ((sides[left] < 0) | (sides[left] != sides[right]))
        left, right = self.records[left[open_]], self.records[right[open_]]
        probability = sigmoid(self.scorer.examine(left, right)[1])
        best = np.argsort(-probability, stable=True)[:1]
        return [
            Question(int(left[at]), int(right[at]), float(probability[at]), "blocking never proposed it") for at in best
        ]
