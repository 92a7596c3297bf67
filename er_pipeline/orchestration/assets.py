"""The pipeline. An asset only wires: its parameters name the assets and the sections of er.toml that it reads.

Each imports its stage when it runs, so that a run which skips them all loads no compiler.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from er_pipeline.arrays import Ints
from er_pipeline.blocking.tables import Blocks, Components, Graph
from er_pipeline.clustering.tables import Clusters, PairScores
from er_pipeline.comparing.tables import PairFeatures
from er_pipeline.entities.delivery import Delivery, deliver, is_delivered
from er_pipeline.entities.edits import Recognition
from er_pipeline.entities.labelling import Labeller
from er_pipeline.entities.limits import guard_changes
from er_pipeline.entities.publishing import publish, published_fingerprint
from er_pipeline.entities.results import Results
from er_pipeline.entities.tables import Golden, LabelQueue, Labels, Published
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sources import content_hash, file_hash, read_still_records
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.tables import Model
from er_pipeline.metrics.truth import read_truth, truth_path
from er_pipeline.orchestration.cluster_assets import ON_CLUSTER
from er_pipeline.orchestration.stages import Making, Pipeline, has_scheduler
from er_pipeline.reporting.tables import QualityReport
from er_pipeline.settings.blocking import BlockingSettings, PruningSettings
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.databases import DatabaseSettings
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.settings.golden import GoldenSettings
from er_pipeline.settings.model import ModelSettings, OutputSettings, Settings, SourceSettings
from er_pipeline.settings.review import ReviewSettings
from er_pipeline.settings.unattended import ChecksSettings
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.storage.judgements import last_write

PIPELINE = Pipeline()
SAMPLED_MERGES = 3  # what a run's summary has room for


@PIPELINE.asset("Reading the input", content=lambda settings, folder: content_hash(settings.sources, folder))
def raw_records(sources: dict[str, SourceSettings], making: Making) -> RawRecords:
    """Every input row, all cells as text, with its source and record id."""
    return read_still_records(sources, making.folder)


@PIPELINE.asset("Cleaning values")
def standardized_features(raw_records: RawRecords, fields: dict[str, FieldSettings]) -> Standardized:
    """Each field's distinct values, cleaned and split into words, and each record as codes of those values."""
    from er_pipeline.standardizing.ambiguity import doubts_in_matching
    from er_pipeline.standardizing.encoding import standardize

    return replace(standardize(raw_records, fields), advice=doubts_in_matching(raw_records, fields))


@PIPELINE.asset("Putting similar records into blocks")
def blocks(standardized_features: Standardized, blocking: BlockingSettings) -> Blocks:
    """The block tree: groups of records that share a key under some rule."""
    from er_pipeline.blocking.tree import build_blocks

    return build_blocks(standardized_features, blocking)


@PIPELINE.asset("Finding each record's neighbours")
def cooccurrence_graph(blocks: Blocks) -> Graph:
    """Pairs of records that share blocks, weighted by how many they share and how rare those are."""
    from er_pipeline.blocking.graph import build_graph

    return build_graph(blocks)


@PIPELINE.asset("Choosing the pairs to compare")
def pruned_components(cooccurrence_graph: Graph, pruning: PruningSettings) -> Components:
    """Edges strong enough to be worth comparing, and the components that they form."""
    from er_pipeline.blocking.pruning import prune

    return prune(cooccurrence_graph, pruning)


@PIPELINE.asset("Comparing pairs")
def pair_features(pruned_components: Components, standardized_features: Standardized) -> PairFeatures:
    """How alike the two records of each kept edge are, field by field."""
    from er_pipeline.comparing.edges import compare_edges

    return compare_edges(pruned_components, standardized_features)


@PIPELINE.asset(
    "Reading the judgements", content=lambda settings, folder: last_write(folder).digest, outside="the judgements"
)
def labels(raw_records: RawRecords, making: Making) -> Labels:
    """A snapshot of the judgements in force, by record number."""
    return Labeller(making.folder, raw_records).snapshot(making.content)


def _truth(model: ModelSettings, raw: RawRecords, folder: Path) -> Ints | None:
    return read_truth(truth_path(model.truth, folder), raw) if model.truth else None


def _truth_hash(settings: Settings, folder: Path) -> str:
    return file_hash(truth_path(settings.model.truth, folder)) if settings.model.truth else ""


def _fitting(method: str) -> dict[str, Any]:
    return {
        "name": "optimized_weights",
        "when": lambda settings: settings.model.method == method,
        "content": _truth_hash,
        "outside": "the truth file",
    }


@PIPELINE.asset("Fitting the match model", **_fitting("pairwise"))
def pairwise_model(
    pair_features: PairFeatures,
    standardized_features: Standardized,
    labels: Labels,
    raw_records: RawRecords,
    model: ModelSettings,
    making: Making,
) -> Model:
    """The match model that was fitted to this data and its judgements, as readable tables."""
    from er_pipeline.learning.fitting import fit_model

    truth = _truth(model, raw_records, making.folder)
    return fit_model(pair_features, standardized_features, labels.judged, model, truth, making.earlier())


@PIPELINE.asset("Weighting the features", **_fitting("klsh"))
def klsh_model(
    pair_features: PairFeatures,
    standardized_features: Standardized,
    labels: Labels,
    raw_records: RawRecords,
    model: ModelSettings,
    making: Making,
) -> KlshModel:
    """A weight per feature, and the trials of the search that found them."""
    from er_pipeline.learning.klsh.stages import fit_klsh

    truth = _truth(model, raw_records, making.folder)
    return fit_klsh(pair_features, standardized_features, labels.judged, model, truth)


@PIPELINE.asset("Scoring pairs", name="pair_scores", when=lambda settings: settings.model.method == "pairwise")
def pairwise_scores(
    optimized_weights: Model, pair_features: PairFeatures, standardized_features: Standardized, making: Making
) -> PairScores:
    """The probability that each compared pair is a match."""
    from er_pipeline.learning.scoring import score_edges

    return score_edges(optimized_weights, pair_features, standardized_features, making.earlier())


@PIPELINE.asset("Measuring distances", name="pair_scores", when=lambda settings: settings.model.method == "klsh")
def klsh_scores(
    optimized_weights: KlshModel, pair_features: PairFeatures, standardized_features: Standardized
) -> PairScores:
    """The probability of a match that each compared pair's distance gives."""
    from er_pipeline.learning.klsh.stages import score_klsh

    return score_klsh(optimized_weights, pair_features, standardized_features)


@PIPELINE.asset("Grouping records into entities")
def clusters(
    pair_scores: PairScores,
    optimized_weights: Model | KlshModel,
    standardized_features: Standardized,
    labels: Labels,
    clustering: ClusteringSettings,
) -> Clusters:
    """Each record's cluster, and the probability that it belongs there."""
    from er_pipeline.learning.methods import group

    return group(pair_scores, optimized_weights, standardized_features, labels.judged, clustering)


@PIPELINE.asset(
    "Choosing the next questions", when=lambda settings: not settings.output.ids_only and not has_scheduler(settings)
)
def label_queue(
    clusters: Clusters,
    pair_scores: PairScores,
    optimized_weights: Model | KlshModel,
    standardized_features: Standardized,
    labels: Labels,
    raw_records: RawRecords,
    model: ModelSettings,
    clustering: ClusteringSettings,
    review: ReviewSettings,
) -> LabelQueue:
    """The next pairs worth asking a person about, the best first. Off under `ids_only` and on a cluster."""
    from er_pipeline.entities.queue import queue_questions
    from er_pipeline.learning.methods import start_session
    from er_pipeline.learning.pool import QUEUE_PAIRS

    settings = Settings(sources={}, fields={}, model=model, clustering=clustering, review=review)
    run = standardized_features, optimized_weights, pair_scores, clusters, labels.judged
    return queue_questions(start_session(*run, settings, QUEUE_PAIRS), raw_records, review.queue_size)


@PIPELINE.asset("Merging each entity's records", when=lambda settings: not settings.output.ids_only)
def golden_records(
    clusters: Clusters,
    raw_records: RawRecords,
    standardized_features: Standardized,
    fields: dict[str, FieldSettings],
    golden: GoldenSettings,
) -> Golden:
    """One merged row per entity, and the record that each value came from. Off under `ids_only`."""
    from er_pipeline.entities.golden import merge_records
    from er_pipeline.standardizing.ambiguity import doubts_in_merging

    merged = merge_records(raw_records, standardized_features, clusters, fields, golden)
    return replace(merged, advice=doubts_in_merging(raw_records, fields, golden))


@dataclass(frozen=True)
class Receipt:
    """What `assets/` keeps of the published run, whose tables are in results.duckdb."""

    sample_merges: pa.Table
    run: Published

    @property
    def rows(self) -> dict[str, int]:
        return {"records": self.run.records, "entities": self.run.entities}


def _is_published(making: Making) -> bool:
    return published_fingerprint(making.folder) == making.fingerprint


@PIPELINE.asset("Publishing the results", intact=_is_published)
def results(
    golden_records: Golden | None,
    clusters: Clusters,
    raw_records: RawRecords,
    labels: Labels,
    optimized_weights: Model | KlshModel,
    sources: dict[str, SourceSettings],
    fields: dict[str, FieldSettings],
    output: OutputSettings,
    checks: ChecksSettings,
    making: Making,
) -> Receipt:
    """The published run, in results.duckdb: every record with its lasting entity id, and the entities."""
    if not _is_published(making):  # else only assets/ was lost, which is no new run
        guard_changes(making.folder, raw_records, clusters, labels.judged, checks)
        known_by = Recognition([name for name in sources if not sources[name].id], fields, optimized_weights)
        publish(making.folder, raw_records, clusters, golden_records, making.fingerprint, labels, known_by=known_by)
    published = Results(making.folder)
    return Receipt(published.sample_merges(SAMPLED_MERGES), published.summary())


@PIPELINE.asset(
    "Writing to the database",
    when=lambda settings: settings.database is not None,
    intact=lambda making: is_delivered(making.folder, making.fingerprint),
)
def database_tables(results: Receipt, database: DatabaseSettings, making: Making) -> Delivery:
    """The published run as tables in your own database, replaced all or nothing. Off without `[database]`."""
    return deliver(database, making.folder, making.fingerprint)


@PIPELINE.asset("Drawing the report", on_request=True)
def quality_report(
    results: Receipt,
    raw_records: RawRecords,
    standardized_features: Standardized,
    blocks: Blocks,
    cooccurrence_graph: Graph,
    pruned_components: Components,
    labels: Labels,
    optimized_weights: Model | KlshModel,
    pair_scores: PairScores,
    clusters: Clusters,
    model: ModelSettings,
    clustering: ClusteringSettings,
    making: Making,
) -> QualityReport:
    """The figures and pictures of `er report`. The pictures are in this asset's metadata. Not part of `er run`."""
    from er_pipeline.reporting.report import build_report
    from er_pipeline.reporting.run import Run

    run = Run(
        making.folder,
        raw_records,
        standardized_features,
        pair_scores.pairs,
        clusters.records,
        labels.judged,
        clustering.threshold(optimized_weights.threshold),
        results.run.ids_only,
        blocks,
        cooccurrence_graph,
        pruned_components,
        clustering,
    )
    return build_report(run, optimized_weights, results.run, model)


PIPELINE.on_cluster(ON_CLUSTER)
