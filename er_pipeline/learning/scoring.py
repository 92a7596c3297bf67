"""Score pairs with a fitted model: the quick model first, and the full one where that leaves doubt."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.blocking.pruning import connected
from er_pipeline.clustering.binding import implied
from er_pipeline.clustering.growing import pair_keys, unscored_pairs
from er_pipeline.clustering.linkage import link
from er_pipeline.clustering.tables import Judged, PairScores, ScoredPairs
from er_pipeline.comparing.features import MEASURES, Comparer
from er_pipeline.comparing.tables import ComparedPairs, PairFeatures
from er_pipeline.learning.alias.committee import vote
from er_pipeline.learning.belief import Belief, one_person, quick_logit, weighed
from er_pipeline.learning.correction import corrected
from er_pipeline.learning.exclusion import Contests
from er_pipeline.learning.logistic import logit_of, sigmoid
from er_pipeline.learning.sources import loose_sides, settle_groups
from er_pipeline.learning.tables import Model
from er_pipeline.partitions import gathered, gathered_columns, over_partitions
from er_pipeline.standardizing.tables import Standardized

# Groups this loose have their missing pairs scored.
LOOSE = 0.25
# Groups this large fill their members' lists of neighbours, so blocking cannot show that two of them belong together.
LARGE_GROUP, MOST_LARGE_GROUPS = 24, 300
PAIRS_PER_PARTITION, TAUGHT_PER_PARTITION = 12_000, 4_000
# In log odds, how far from even a pair can be for judgements to move it; and the distrust that lifts that limit.
TAUGHT_REACH, REFUTED = 2.5, 0.5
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
        """The log odds with judgements."""
        return self.taught(pairs.left, pairs.right, self.prior(pairs))

    def prior(self, pairs: ComparedPairs) -> Floats:
        """The log odds without judgements."""
        model, comparer, belief = self.model, self.comparer, self.belief
        quick = model.weights.quick_weight.reshape(-1, len(MEASURES))
        _ = belief.experience.first_layer  # once, before the threads each want it

        def work(start: int, stop: int) -> Floats:
            part = pairs.take(slice(start, stop))
            logit, doubtful = np.zeros(len(part), np.float32), np.arange(len(part))
            if model.doubt is not None:
                logit[:] = one_person(belief.households, part, quick_logit(comparer.cheap(part), quick))
                doubtful = np.flatnonzero(
                    (logit > -model.doubt) & ((logit < model.doubt) | ~np.isnan(belief.penalty(part)))
                )
            part = part.take(doubtful)
            logit[doubtful] = one_person(belief.households, part, belief.alike(part, comparer.full(part)))
            return logit

        return gathered(work, len(pairs), PAIRS_PER_PARTITION)

    def reunited(self, group: Ints) -> Ints:
        """Large groups joined where their first records match. A record's best neighbours all share its spelling."""
        sizes = np.bincount(group)
        large = np.flatnonzero(sizes >= LARGE_GROUP).astype(np.int32)
        large = large[np.argsort(-sizes[large], stable=True)[:MOST_LARGE_GROUPS]]
        left, right = large[np.stack(np.triu_indices(len(large), 1))]
        alike = sigmoid(self.prior(self.comparer.compare(left, right))) > LOOSE
        return connected(len(group), left[alike], right[alike])[group] if alike.any() else group

    def taught(self, left: Ints, right: Ints, prior: Floats) -> Floats:
        """The log odds with judgements. In a large table they move only the pairs that are within their reach."""
        model, comparer = self.model, self.comparer
        if not model.weights.correction.any() and not len(model.committee):
            return prior
        reach = np.inf if model.doubt is None else max(model.doubt, TAUGHT_REACH)
        # Once judgements have shown the model to be overconfident, no merge is beyond doubt.
        refuted = model.distrust > REFUTED or len(model.committee) > 0
        rows, logit = np.flatnonzero((prior > -reach) & ((prior < reach) | refuted)), prior.copy()
        _ = comparer.statistics, comparer.variants

        def work(start: int, stop: int) -> None:
            part = rows[start:stop]
            logit[part] = taught_logit(model, comparer.full(comparer.compare(left[part], right[part])), prior[part])[0]

        with _thread_pools().limit(limits=1):
            over_partitions(work, len(rows), TAUGHT_PER_PARTITION)
        return logit


def taught_logit(model: Model, features: Floats, prior: Floats) -> tuple[Floats, Floats | None]:
    """The log odds after judgements and, where a committee gives them, how divided it is."""
    if not len(model.committee):
        return corrected(prior, weighed(features, model.weights.correction), model.slope, model.distrust), None
    share, uncertainty = vote(model.committee, features.reshape(len(features), len(model.weights)))
    return logit_of(share), uncertainty


def score_edges(
    model: Model, features: PairFeatures, table: Standardized, earlier: PairScores | None = None
) -> PairScores:
    """`earlier` scores, by a model that differs only in its judgements, already have the pairs and their priors."""
    scorer, sides = Scorer(model, Comparer(table)), sides_of(table)
    loose = loose_sides(table.records.source, model.penalties)
    if earlier:
        left, right, prior = earlier.pairs.left, earlier.pairs.right, earlier.pairs.prior
    else:
        left, right, prior = features.pairs.left, features.pairs.right, scorer.prior(features.pairs)
        probability = final_probability(sides, left, right, prior, Judged.of(), loose)
        groups = scorer.reunited(loose_groups(sides, left, right, probability))
        more = scorer.comparer.compare(*unscored_pairs(groups, table.records.draw, sides, left, right))
        del probability, groups
        left, right, prior = _merged((left, right, prior), (more.left, more.right, scorer.prior(more)))
    probability = final_probability(sides, left, right, scorer.taught(left, right, prior), model.judged, loose)
    return PairScores(ScoredPairs(left, right, probability, prior))


def _merged(many: tuple[Ints, Ints, Floats], few: tuple[Ints, Ints, Floats]) -> list[Any]:
    """Two tables of pairs, each sorted by its first two columns, as one."""
    new_keys = pair_keys(*few[:2])

    def work(start: int, stop: int) -> list[Any]:
        keys = pair_keys(many[0][start : stop + 1], many[1][start : stop + 1])
        first = np.searchsorted(new_keys, keys[0]) if start else 0
        last = np.searchsorted(new_keys, keys[-1]) if stop < len(many[0]) else len(new_keys)
        places = np.searchsorted(keys, new_keys[first:last])
        return [np.insert(old[start:stop], places, new[first:last]) for old, new in zip(many, few, strict=True)]

    return gathered_columns(work, len(many[0]))


def loose_groups(sides: Ints, left: Ints, right: Ints, probability: Floats, names: Ints | None = None) -> Ints:
    return link(sides, left, right, probability, LOOSE, quorum=1, names=names)


def final_probability(
    sides: Ints, left: Ints, right: Ints, logit: Floats, judged: Judged, loose: Ints | None = None
) -> Floats:
    """Judgements overrule the model, and then rivals for a place in a duplicate-free or `loose` source compete."""
    contested = (sides >= 0).any() or (loose is not None and (loose >= 0).any())
    probability = gathered(lambda a, b: sigmoid(logit[a:b].astype(np.float64) if contested else logit[a:b]), len(logit))
    if len(judged):
        together, apart = implied(judged, len(sides), left, right)
        probability[together], probability[apart] = 1, 0
    if loose is not None and (loose >= 0).any():
        probability = settle_groups(np.maximum(sides, loose), left, right, probability)
    elif contested:
        probability = Contests.among(sides, left, right).settle(probability)
    return probability.astype(np.float32, copy=False)
