"""The last three stages and the labelling loop, by either method."""

from er_pipeline.arrays import Ints
from er_pipeline.clustering.tables import Clusters, Judged, PairScores
from er_pipeline.comparing.tables import PairFeatures
from er_pipeline.learning.fitting import fit_model
from er_pipeline.learning.grouping import group_records
from er_pipeline.learning.klsh.session import KlshSession
from er_pipeline.learning.klsh.stages import fit_klsh, group_klsh, score_klsh
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.pairwise_session import PairwiseSession
from er_pipeline.learning.pool import POOL_PAIRS
from er_pipeline.learning.scoring import score_edges
from er_pipeline.learning.session import Session
from er_pipeline.learning.tables import Model
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.tables import Standardized

type Stages = tuple[Model | KlshModel, PairScores, Clusters]


def group(
    scores: PairScores, model: Model | KlshModel, table: Standardized, judged: Judged, settings: ClusteringSettings
) -> Clusters:
    if isinstance(model, KlshModel):
        return group_klsh(scores, model, table, judged, settings)
    return group_records(scores, model, table, judged, settings)


def run_stages(
    table: Standardized,
    features: PairFeatures,
    judged: Judged,
    settings: Settings,
    truth: Ints | None = None,
    earlier: Stages | None = None,
) -> Stages:
    """`truth` is what `model.truth` names, and `earlier` what these stages gave with other judgements."""
    model: Model | KlshModel
    if settings.model.method == "klsh":
        model = fit_klsh(features, table, judged, settings.model, truth)
        scores = score_klsh(model, features, table)
    else:
        untaught = earlier[0] if earlier and isinstance(earlier[0], Model) else None
        model = fit_model(features, table, judged, settings.model, truth, untaught)
        scores = score_edges(model, features, table, earlier[1] if earlier and untaught else None)
    return model, scores, group(scores, model, table, judged, settings.clustering)


def start_session(
    table: Standardized,
    model: Model | KlshModel,
    scores: PairScores,
    clusters: Clusters,
    judged: Judged,
    settings: Settings,
    pool_pairs: int = POOL_PAIRS,
) -> Session:
    if isinstance(model, KlshModel):
        return KlshSession(table, model, scores, clusters, judged, settings, pool_pairs)
    return PairwiseSession(table, model, scores, clusters, judged, settings, pool_pairs)
