"""The `clusters` stage of the pairwise method."""

from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.binding import link_judged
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
    cluster = link_judged(sides_of(table), *edges, settings.threshold(model.threshold), judged, rules=rules)
    edges = *edges[:2], rules.overruled(cluster, *edges)
    return Clusters(Placements(cluster, confidence_of(cluster, *edges, judged)))
