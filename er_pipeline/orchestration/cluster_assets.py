"""The assets that take the place of the usual ones when er.toml names a scheduler."""

from er_pipeline.blocking.tables import Blocks, Components, Graph
from er_pipeline.clustering.tables import Clusters, PairScores
from er_pipeline.comparing.tables import PairFeatures
from er_pipeline.entities.tables import Labels
from er_pipeline.learning.tables import Model
from er_pipeline.orchestration.stages import Making
from er_pipeline.settings.blocking import PruningSettings
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.model import ModelSettings
from er_pipeline.standardizing.tables import Standardized


def cooccurrence_graph(blocks: Blocks, making: Making) -> Graph:
    from er_pipeline.distributed.pairs import build_graph

    return build_graph(making.cluster, blocks)


def pruned_components(cooccurrence_graph: Graph, pruning: PruningSettings, making: Making) -> Components:
    from er_pipeline.distributed.pairs import prune

    return prune(making.cluster, cooccurrence_graph, pruning)


def pair_features(pruned_components: Components, standardized_features: Standardized, making: Making) -> PairFeatures:
    from er_pipeline.distributed.pairs import compare_edges

    return compare_edges(making.cluster, pruned_components, standardized_features)


def optimized_weights(
    pair_features: PairFeatures,
    standardized_features: Standardized,
    labels: Labels,
    model: ModelSettings,
    making: Making,
) -> Model:
    from er_pipeline.distributed.pairs import fit_model

    return fit_model(making.cluster, pair_features, standardized_features, labels.judged, model, making.earlier())


def pair_scores(
    optimized_weights: Model, pair_features: PairFeatures, standardized_features: Standardized, making: Making
) -> PairScores:
    from er_pipeline.distributed.scoring import score_edges

    return score_edges(making.cluster, optimized_weights, pair_features, standardized_features, making.earlier())


def clusters(
    pair_scores: PairScores,
    optimized_weights: Model,
    standardized_features: Standardized,
    labels: Labels,
    clustering: ClusteringSettings,
    making: Making,
) -> Clusters:
    from er_pipeline.distributed.grouping import group_records

    return group_records(
        making.cluster, pair_scores, optimized_weights, standardized_features, labels.judged, clustering
    )


ON_CLUSTER = cooccurrence_graph, pruned_components, pair_features, optimized_weights, pair_scores, clusters
