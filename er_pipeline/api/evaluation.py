"""`er evaluate` on a project that is up to date."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from er_pipeline.api.summaries import Summary
from er_pipeline.blocking.graph import share_a_block
from er_pipeline.blocking.tables import Blocks, Components
from er_pipeline.clustering.rules import Rules
from er_pipeline.clustering.tables import Clusters, PairScores
from er_pipeline.formats.records import RawRecords
from er_pipeline.metrics.accuracy import accuracy, accuracy_by_component
from er_pipeline.metrics.losses import lost_pairs
from er_pipeline.metrics.truth import read_truth
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.storage.assets import asset_path, load_asset, read_fact


def evaluate(settings: Settings, folder: Path, truth_file: Path, *, by_component: bool) -> Summary:
    def load[V](name: str, kind: type[V]) -> V:
        return load_asset(asset_path(folder, name), kind)

    raw = load("raw_records", RawRecords)
    truth = read_truth(truth_file, raw)
    cluster, pairs = load("clusters", Clusters).records.cluster, load("pair_scores", PairScores).pairs
    blocked = partial(share_a_block, load("blocks", Blocks))
    threshold = settings.clustering.threshold(read_fact(asset_path(folder, "optimized_weights"), "threshold"))
    rules = Rules.none(len(cluster))
    if settings.clustering.must_agree or settings.clustering.never_conflict:
        rules = Rules.of(load("standardized_features", Standardized), settings.clustering)
    forbidden = rules.forbidding(cluster)
    losses = lost_pairs(cluster, truth, pairs.left, pairs.right, pairs.probability, blocked, threshold, forbidden)
    summary = asdict(accuracy(cluster, truth)) | {"true_pairs_by_fate": asdict(losses)}
    if by_component:
        parts = accuracy_by_component(cluster, truth, load("pruned_components", Components).records.component)
        firsts = list(parts)
        ids, sources = raw.records.record_id.take(firsts).to_pylist(), raw.records.source[firsts]
        summary["components"] = [
            {"source": raw.sources[source].name, "first_record_id": first, **asdict(figures)}
            for source, first, figures in zip(sources, ids, parts.values(), strict=True)
        ]
    return summary
