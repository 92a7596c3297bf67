"""Score pairs with a fitted model: the quick model first, and the full one where that leaves doubt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.binding import implied
from er_pipeline.clustering.growing import pair_keys, unscored_pairs
from er_pipeline.clustering.linkage import link
from er_pipeline.clustering.tables import Judged, PairScores, ScoredPairs
from er_pipeline.comparing.features import CHEAP, INTERCEPT, MEASURES, Comparer
from er_pipeline.comparing.tables import ComparedPairs, PairFeatures
from er_pipeline.kernels import over_partitions
from er_pipeline.learning.alias.committee import vote
from er_pipeline.learning.correction import corrected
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

    def prior_of(self, scored: ScoredPairs, left: Ints, right: Ints) -> Floats:
        """The no-label log odds of any pairs: as scored, where they were."""
        prior = self.of_pairs(self.comparer.compare(left, right))[0]
        first, stop = np.searchsorted(scored.left, left), np.searchsorted(scored.left, left, side="right")
        for pair in range(len(left)):
            for row in first[pair] + np.flatnonzero(scored.right[first[pair] : stop[pair]] == right[pair]):
                prior[pair] = scored.prior[row]
        return prior

    def of_pairs(self, pairs: ComparedPairs) -> Floats:
        """[2, pairs]: the log odds without judgements and with them."""
        model, comparer = self.model, self.comparer
        full, quick, correction = (
            w.reshape(-1, len(MEASURES))
            for w in (model.weights.weight, model.weights.quick_weight, model.weights.correction)
        )
        _ = comparer.statistics  # once, before the threads each want it

        def work(start: int, stop: int) -> Floats:
            part = pairs.take(slice(start, stop))
            same_person = self.households.same_person(part) if self.households else np.ones(len(part), np.float32)
            logit, doubtful = np.zeros(len(part), np.float32), np.arange(len(part))
            if model.doubt is not None:
                logit = quick_logit(comparer.cheap(part), quick)
                doubtful = np.flatnonzero(np.abs(logit_of(sigmoid(logit) * same_person)) < model.doubt)
            features = comparer.full(part.take(doubtful))
            logit[doubtful] = weighed(features, full)
            both = np.tile(logit_of(sigmoid(logit.astype(np.float64)) * same_person, 1e-13), (2, 1)).astype(np.float32)
            both[1, doubtful] = corrected(both[0, doubtful], weighed(features, correction), model.slope)
            if len(model.committee):
                both[1, doubtful] = logit_of(vote(model.committee, features.reshape(len(features), full.size))[0])
            return both

        return np.concatenate(over_partitions(work, len(pairs), PAIRS_PER_PARTITION), axis=1)


def score_edges(model: Model, features: PairFeatures, table: Standardized) -> PairScores:
    scorer, pairs, sides = Scorer(model, Comparer(table)), features.pairs, sides_of(table)
    logits = scorer.of_pairs(pairs)
    probability = final_probability(sides, pairs.left, pairs.right, logits[1], model.judged)
    loose = link(sides, pairs.left, pairs.right, probability, model.threshold, quorum=1).cluster
    more = scorer.comparer.compare(*unscored_pairs(loose, table.records.draw, sides, pairs.left, pairs.right))
    left, right = np.concatenate([pairs.left, more.left]), np.concatenate([pairs.right, more.right])
    order = np.argsort(pair_keys(left, right), stable=True)
    left, right, (prior, logit) = (
        left[order],
        right[order],
        np.concatenate([logits, scorer.of_pairs(more)], axis=1)[:, order],
    )
    return PairScores(ScoredPairs(left, right, final_probability(sides, left, right, logit, model.judged), prior))


def final_probability(sides: Ints, left: Ints, right: Ints, logit: Floats, judged: Judged) -> Floats:
    """Judgements overrule the model, and then rivals for a place in a duplicate-free source compete."""
    probability = sigmoid(logit.astype(np.float64))
    if len(judged):
        together, apart = implied(judged, len(sides), left, right)
        probability[together], probability[apart] = 1, 0
    if (sides >= 0).any():
        probability = Contests.among(sides, left, right).settle(probability)
    return probability.astype(np.float32)
