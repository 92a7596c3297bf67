"""The `clusters` stage of the pairwise method."""

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.binding import WHOLE, Excerpt, link_judged
from er_pipeline.clustering.confidence import confidence_of
from er_pipeline.clustering.rules import Rules
from er_pipeline.clustering.tables import Clusters, Judged, PairScores, Placements
from er_pipeline.learning.tables import Model
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.standardizing.tables import Standardized


def group_records(
    scores: PairScores, model: Model, table: Standardized, judged: Judged, settings: ClusteringSettings
) -> Clusters:
    edges, rules = (scores.pairs.left, scores.pairs.right, scores.pairs.probability), Rules.of(table, settings)
    return Clusters(place_records(sides_of(table), *edges, settings.threshold(model.threshold), judged, rules))


def place_records(
    sides: Ints,
    left: Ints,
    right: Ints,
    probability: Floats,
    threshold: float,
    judged: Judged,
    rules: Rules,
    excerpt: Excerpt = WHOLE,
) -> Placements:
    cluster = link_judged(sides, left, right, probability, threshold, judged, rules=rules, excerpt=excerpt)
    probability = rules.overruled(cluster, left, right, probability)
    return Placements(cluster, confidence_of(cluster, left, right, probability, judged))
