"""Score pairs with a fitted model: the quick model first, and the full one where that leaves doubt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.tables import PairScores, ScoredPairs
from er_pipeline.comparing.features import CHEAP, INTERCEPT, MEASURES, Comparer
from er_pipeline.comparing.tables import ComparedPairs, PairFeatures
from er_pipeline.kernels import over_partitions
from er_pipeline.learning.exclusion import Contests
from er_pipeline.learning.levels import LEVEL_NAMES, Households
from er_pipeline.learning.logistic import logit_of, sigmoid
from er_pipeline.learning.tables import Model
from er_pipeline.standardizing.tables import Standardized

PAIRS_PER_PARTITION = 20_000


def weighed(features: Floats, weights: Floats) -> Floats:
    """Each pair's log odds. Unlike a BLAS product, a pair's sum does not depend on which others are in the batch."""
    logit: Floats = np.einsum("pm,m->p", features.reshape(len(features), weights.size), weights.ravel())
    return logit


def quick_logit(cheap: Floats, weights: Floats) -> Floats:
    logit: Floats = weighed(cheap, weights[:-1, : len(CHEAP)]) + weights[-1, INTERCEPT]
    return logit


@dataclass(frozen=True)
class Scorer:
    model: Model
    comparer: Comparer

    @cached_property
    def households(self) -> Households | None:
        prior, weights = self.model.kinship_prior, self.model.kinship.weight
        return None if prior is None else Households(weights.reshape(-1, len(LEVEL_NAMES)), prior)

    def of_records(self, left: Ints, right: Ints) -> Floats:
        return self.of_pairs(self.comparer.compare(left, right))

    def of_pairs(self, pairs: ComparedPairs) -> Floats:
        """Probabilities in double precision, so that the best of several near-certain rivals still stands out."""
        model, comparer = self.model, self.comparer
        full, quick = (w.reshape(-1, len(MEASURES)) for w in (model.weights.weight, model.weights.quick_weight))
        _ = comparer.statistics  # once, before the threads each want it

        def work(start: int, stop: int) -> Floats:
            part = pairs.take(slice(start, stop))
            same_person = self.households.same_person(part) if self.households else np.ones(len(part), np.float32)
            logit, doubtful = np.zeros(len(part), np.float32), np.arange(len(part))
            if model.doubt is not None:
                logit = quick_logit(comparer.cheap(part), quick)
                doubtful = np.flatnonzero(np.abs(logit_of(sigmoid(logit) * same_person)) < model.doubt)
            logit[doubtful] = weighed(comparer.full(part.take(doubtful)), full)
            return sigmoid(logit.astype(np.float64)) * same_person

        return np.concatenate(over_partitions(work, len(pairs), PAIRS_PER_PARTITION))


def score_edges(model: Model, features: PairFeatures, table: Standardized) -> PairScores:
    pairs = features.pairs
    probability = Scorer(model, Comparer(table)).of_pairs(pairs)
    if any(table.duplicate_free):
        probability = Contests.among(sides_of(table), pairs.left, pairs.right).settle(probability)
    return PairScores(ScoredPairs(pairs.left, pairs.right, probability.astype(np.float32)))
