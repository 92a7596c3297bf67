"""Cluster scored pairs, asking the model about the pairs that blocking never proposed."""

import numpy as np

from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.confidence import confidence_of
from er_pipeline.clustering.growing import unscored_pairs
from er_pipeline.clustering.linkage import link
from er_pipeline.clustering.tables import Clusters, PairScores, Placements
from er_pipeline.comparing.features import Comparer
from er_pipeline.learning.scoring import Scorer
from er_pipeline.learning.tables import Model
from er_pipeline.settings.model import ClusteringSettings
from er_pipeline.standardizing.tables import Standardized


def group_records(scores: PairScores, model: Model, table: Standardized, settings: ClusteringSettings) -> Clusters:
    pairs, sides, threshold = scores.pairs, sides_of(table), settings.threshold or model.threshold
    loose = link(sides, pairs.left, pairs.right, pairs.probability, threshold, quorum=1).cluster
    more_left, more_right = unscored_pairs(loose, table.records.draw, sides, pairs.left, pairs.right)
    more = Scorer(model, Comparer(table)).of_records(more_left, more_right).astype(np.float32)
    left, right = np.concatenate([pairs.left, more_left]), np.concatenate([pairs.right, more_right])
    probability = np.concatenate([pairs.probability, more])
    cluster = link(sides, left, right, probability, threshold).cluster
    return Clusters(Placements(cluster, confidence_of(cluster, left, right, probability)))
