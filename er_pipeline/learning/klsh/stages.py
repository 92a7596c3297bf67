"""The `optimized_weights`, `pair_scores` and `clusters` stages of KLSH."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.confidence import confidence_of
from er_pipeline.clustering.cuts import Layout
from er_pipeline.clustering.growing import among, pair_keys
from er_pipeline.clustering.rules import Rules
from er_pipeline.clustering.tables import SAME, Clusters, Judged, PairScores, Placements, ScoredPairs
from er_pipeline.comparing.features import Comparer
from er_pipeline.comparing.tables import PairFeatures
from er_pipeline.learning.klsh import grouping
from er_pipeline.learning.klsh.search import search_weights
from er_pipeline.learning.klsh.space import Space, space_of
from er_pipeline.learning.klsh.tables import KlshModel, Truth
from er_pipeline.learning.klsh.weights import first_model, taught
from er_pipeline.learning.scoring import final_probability
from er_pipeline.learning.teaching import lessons_from
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.klsh import KlshSettings
from er_pipeline.settings.model import ModelSettings
from er_pipeline.standardizing.tables import Standardized

# The search's components reach this much further, so that other weights could still bring a pair together.
SEARCH_REACH = 1.25


def fit_klsh(
    features: PairFeatures, table: Standardized, judged: Judged, settings: ModelSettings, truth: Ints | None = None
) -> KlshModel:
    klsh, left, right = settings.klsh or KlshSettings(), features.pairs.left, features.pairs.right
    space = space_of(Comparer(table), klsh, left, right)
    model = first_model(space, klsh, settings.seed, Truth(np.zeros(0, np.int32) if truth is None else truth))
    lessons = lessons_from(judged, truth, left, right)
    if not len(lessons):
        return model
    with threadpool_limits(1):
        model = taught(model, space, space.terms(lessons.left, lessons.right), lessons.verdict == SAME)
        if klsh.calls > 1 and not klsh.weights:
            model = search_weights(model, space, _around(model, space, lessons, left, right), judged)
    return replace(model, judged=judged)


def _around(model: KlshModel, space: Space, lessons: Judged, left: Ints, right: Ints) -> Layout:
    """The components of the labelled records, in which each labelled pair is if there is room."""
    reached = np.zeros(len(space.columns), np.bool_)
    reached[lessons.left] = reached[lessons.right] = True
    touching = reached[left] | reached[right]
    left, right = left[touching], right[touching]
    distance = space.distance_of(left, right, model.weights.weight, model.mixture) / SEARCH_REACH
    if not len(model.truth):
        left, right = np.append(lessons.left, left), np.append(lessons.right, right)
        distance = np.append(np.zeros(len(lessons)), distance)
    return grouping.components(model, len(reached), left, right, distance)


def score_klsh(model: KlshModel, features: PairFeatures, table: Standardized) -> PairScores:
    """The edges, and every other pair within the components that they form."""
    left, right, sides = features.pairs.left, features.pairs.right, sides_of(table)
    space = space_of(Comparer(table), model.settings, left, right)
    distance = space.distance_of(left, right, model.weights.weight, model.mixture)
    one, other = grouping.components(model, len(sides), left, right, distance).pairs()
    new = ~among(pair_keys(one, other), pair_keys(left, right)) & ((sides[one] < 0) | (sides[one] != sides[other]))
    distance = np.append(distance, space.distance_of(one[new], other[new], model.weights.weight, model.mixture))
    left, right = np.append(left, one[new]), np.append(right, other[new])
    order = np.argsort(pair_keys(left, right), stable=True)
    left, right, logit = left[order], right[order], model.logit(distance[order]).astype(np.float32)
    return PairScores(ScoredPairs(left, right, final_probability(sides, left, right, logit, model.judged), logit))


def group_klsh(
    scores: PairScores, model: KlshModel, table: Standardized, judged: Judged, settings: ClusteringSettings
) -> Clusters:
    left, right, probability = scores.pairs.left, scores.pairs.right, scores.pairs.probability
    rules, threshold = Rules.of(table, settings), settings.threshold(model.threshold)

    def cosine_of(pairs: Ints) -> Floats:
        space = space_of(Comparer(table), model.settings, left, right)
        parts = np.array_split(pairs, len(pairs) // 50_000 + 1)
        return np.concatenate([space.terms(left[part], right[part]).cosine(model.weights.weight) for part in parts])

    with threadpool_limits(1):
        sides, logit = sides_of(table), scores.pairs.prior
        logit = grouping.contested(sides, logit, probability)
        cluster = grouping.group(
            model, sides, left, right, logit, model.truth.entity, judged, cosine_of, rules, threshold
        )
    probability = rules.overruled(cluster, left, right, probability)
    return Clusters(Placements(cluster, confidence_of(cluster, left, right, probability, judged)))
