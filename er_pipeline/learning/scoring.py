"""Score pairs with a fitted model: the quick model first, and the full one where that leaves doubt."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from threadpoolctl import ThreadpoolController

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.binding import implied
from er_pipeline.clustering.growing import pair_keys, unscored_pairs
from er_pipeline.clustering.linkage import link
from er_pipeline.clustering.tables import Judged, PairScores, ScoredPairs
from er_pipeline.comparing.features import MEASURES, Comparer
from er_pipeline.comparing.tables import ComparedPairs, PairFeatures
from er_pipeline.kernels import over_partitions
from er_pipeline.learning.alias.committee import vote
from er_pipeline.learning.belief import Belief, one_person, quick_logit, weighed
from er_pipeline.learning.correction import corrected
from er_pipeline.learning.exclusion import Contests
from er_pipeline.learning.logistic import logit_of, sigmoid
from er_pipeline.learning.sources import loose_sides, settle_groups
from er_pipeline.learning.tables import Model
from er_pipeline.standardizing.tables import Standardized

# Groups this loose have their missing pairs scored.
LOOSE = 0.25
PAIRS_PER_PARTITION = 20_000
# Finding the loaded libraries takes longer than scoring one new record.
_thread_pools = cache(ThreadpoolController)


@dataclass(frozen=True)
class Scorer:
    model: Model
    comparer: Comparer

    @cached_property
    def belief(self) -> Belief:
        return Belief.of(self.model, self.comparer)

    def examine(self, left: Ints, right: Ints) -> tuple[Floats, Floats]:
        """Any pairs' features, and their log odds without judgements by the full model."""
        pairs = self.comparer.compare(left, right)
        features = self.comparer.full(pairs)
        return features, one_person(self.belief.households, pairs, self.belief.alike(pairs, features))

    def of_pairs(self, pairs: ComparedPairs) -> Floats:
        """[2, pairs]: the log odds without judgements and with them."""
        model, comparer, belief = self.model, self.comparer, self.belief
        quick = model.weights.quick_weight.reshape(-1, len(MEASURES))
        refuted = model.distrust > 0 or len(model.committee) > 0
        _ = belief.experience.first_layer  # once, before the threads each want it

        def work(start: int, stop: int) -> Floats:
            part = pairs.take(slice(start, stop))
            logits, doubtful = np.zeros((2, len(part)), np.float32), np.arange(len(part))
            if model.doubt is not None:
                logits[:] = one_person(belief.households, part, quick_logit(comparer.cheap(part), quick))
                # Once judgements have shown the model to be overconfident, no merge is beyond doubt.
                unsure = (logits[0] < model.doubt) | refuted | ~np.isnan(belief.penalty(part))
                doubtful = np.flatnonzero((logits[0] > -model.doubt) & unsure)
            part = part.take(doubtful)
            features = comparer.full(part)
            logits[0, doubtful] = prior = one_person(belief.households, part, belief.alike(part, features))
            logits[1, doubtful] = taught_logit(model, features, prior)[0]
            return logits

        with _thread_pools().limit(limits=1):
            return np.concatenate(over_partitions(work, len(pairs), PAIRS_PER_PARTITION), axis=1)


def taught_logit(model: Model, features: Floats, prior: Floats) -> tuple[Floats, Floats | None]:
    """The log odds after judgements and, where a committee gives them, how divided it is."""
    if not len(model.committee):
        return corrected(prior, weighed(features, model.weights.correction), model.slope, model.distrust), None
    share, uncertainty = vote(model.committee, features.reshape(len(features), len(model.weights)))
    return logit_of(share), uncertainty


def score_edges(model: Model, features: PairFeatures, table: Standardized) -> PairScores:
    scorer, pairs, sides = Scorer(model, Comparer(table)), features.pairs, sides_of(table)
    logits, loose = scorer.of_pairs(pairs), loose_sides(table.records.source, model.penalties)
    probability = final_probability(sides, pairs.left, pairs.right, logits[1], model.judged, loose)
    groups = link(sides, pairs.left, pairs.right, probability, LOOSE, quorum=1).cluster
    more = scorer.comparer.compare(*unscored_pairs(groups, table.records.draw, sides, pairs.left, pairs.right))
    left, right = np.concatenate([pairs.left, more.left]), np.concatenate([pairs.right, more.right])
    order = np.argsort(pair_keys(left, right), stable=True)
    left, right, (prior, logit) = (
        left[order],
        right[order],
        np.concatenate([logits, scorer.of_pairs(more)], axis=1)[:, order],
    )
    return PairScores(
        ScoredPairs(left, right, final_probability(sides, left, right, logit, model.judged, loose), prior)
    )


def final_probability(
    sides: Ints, left: Ints, right: Ints, logit: Floats, judged: Judged, loose: Ints | None = None
) -> Floats:
    """Judgements overrule the model, and then rivals for a place in a duplicate-free or `loose` source compete."""
    probability = sigmoid(logit.astype(np.float64))
    if len(judged):
        together, apart = implied(judged, len(sides), left, right)
        probability[together], probability[apart] = 1, 0
    if loose is not None and (loose >= 0).any():
        probability = settle_groups(np.maximum(sides, loose), left, right, probability)
    elif (sides >= 0).any():
        probability = Contests.among(sides, left, right).settle(probability)
    return probability.astype(np.float32)
