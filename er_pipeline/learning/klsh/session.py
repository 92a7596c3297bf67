"""The labelling loop under KLSH. It refits by logistic regression alone; a run then adds the Bayesian search."""

from functools import cached_property

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.clustering.tables import SAME
from er_pipeline.learning.klsh import grouping
from er_pipeline.learning.klsh.space import Space, space_of
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.klsh.weights import first_model, taught
from er_pipeline.learning.scoring import final_probability
from er_pipeline.learning.session import Session
from er_pipeline.learning.teaching import lessons_from

# As in ALIAS: each question is drawn from this many of the most doubtful pairs.
DRAW = 5


class KlshSession(Session[KlshModel]):
    @cached_property
    def space(self) -> Space:
        return space_of(self.comparer, self.model.settings, self.pairs.left, self.pairs.right)

    def _regroup(self) -> Ints:
        space, model, sides, truth = self.space, self.model, self.sides[self.records], self.model.truth.entity
        lessons = lessons_from(self.judged, truth if len(truth) else None, self.pairs.left, self.pairs.right)
        first = first_model(space, model.settings, model.seed, model.truth)
        model = taught(first, space, space.terms(lessons.left, lessons.right), lessons.verdict == SAME)
        terms = space.terms(self.records[self.left], self.records[self.right], self.pool.features)
        logit = model.logit(space.distance(terms, model.weights.weight, model.mixture))
        self.probability = final_probability(sides, self.left, self.right, logit, self.local)

        def cosine_of(pairs: Ints) -> Floats:
            return terms.take(pairs).cosine(model.weights.weight)

        logit, truth = grouping.contested(sides, logit, self.probability), truth[self.records] if len(truth) else truth
        knowledge = self.rules, self.settings.clustering.threshold(model.threshold)
        return grouping.group(model, sides, self.left, self.right, logit, truth, self.local, cosine_of, *knowledge)

    def _choose(self, count: int, closed: Bools, rng: np.random.Generator) -> dict[int, str]:
        open_ = np.flatnonzero(~closed)
        doubt = np.abs(self.probability[open_] - 0.5) + rng.uniform(0, 0.1, len(open_))
        chosen = rng.permutation(open_[np.argsort(doubt, stable=True)[: DRAW * count]])[:count]
        return dict.fromkeys(chosen.tolist(), "it lies near the threshold")
