"""The graph, its pruning, the comparisons and the model."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from threadpoolctl import threadpool_limits

from er_pipeline.arrays import Bools, Ints
from er_pipeline.blocking import graph, pruning
from er_pipeline.blocking.neighbours import RANK_BITS, RECORD_BITS
from er_pipeline.blocking.tables import Blocks, Components, Edges, Graph, Membership
from er_pipeline.clustering.tables import Judged
from er_pipeline.comparing.edges import compare_pairs
from er_pipeline.comparing.features import Comparer
from er_pipeline.comparing.tables import ComparedPairs, PairFeatures
from er_pipeline.comparing.variants import variants_of
from er_pipeline.distributed.cluster import Cluster
from er_pipeline.distributed.dealing import by_left, components, ranges
from er_pipeline.distributed.parts import Parts
from er_pipeline.learning import fitting
from er_pipeline.learning.tables import Model
from er_pipeline.settings.blocking import PruningSettings
from er_pipeline.settings.model import ModelSettings
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.storage.columns import joined
from er_pipeline.storage.tables import Table


def parts_of[T: Table](table: T) -> Parts[T]:
    """On a cluster, an asset holds partitions in the place of its table of pairs."""
    assert isinstance(table, Parts)
    return table


def as_table[T: Table](parts: Parts[T]) -> T:
    return cast("T", parts)


@dataclass(frozen=True)
class Packed(Table):
    edge: Ints  # as `best_edges` packs them

    @property
    def left(self) -> Any:
        return self.edge.view(np.uint64) >> np.uint64(RECORD_BITS + RANK_BITS)


def build_graph(cluster: Cluster, blocks: Blocks) -> Graph:
    count, size = len(blocks.records), cluster.partition_records
    finder, parts = cluster.share(graph.Finder.of(blocks)), ranges(cluster, count)
    found = cluster.table(lambda at: Packed(finder().edges(at * size, min((at + 1) * size, count))), parts)
    dealt = by_left(cluster, found, count)
    edges = cluster.table(lambda at: graph.weighed(finder().index, *graph.distinct(dealt.hand(at).edge)), parts)
    return graph.graph_of(as_table(edges), blocks)


def prune(cluster: Cluster, whole: Graph, settings: PruningSettings) -> Components:
    most = whole.neighbours
    kept: Parts[Edges] = cluster.map(lambda edges: pruning.kept_edges(edges, most, settings), parts_of(whole.edges))
    return Components(as_table(kept), Membership(components(cluster, kept, whole.record_count, lambda _: slice(None))))


def compare_edges(cluster: Cluster, kept: Components, table: Standardized) -> PairFeatures:
    variants = table.derived(variants_of)
    pairs = cluster.map(lambda edges: compare_pairs(table, variants, edges.left, edges.right), parts_of(kept.edges))
    return PairFeatures(as_table(pairs))


@dataclass(frozen=True)
class Remote:
    """Compared pairs, of which fitting fetches only those that it asks for."""

    cluster: Cluster
    parts: Parts[ComparedPairs]

    def __len__(self) -> int:
        return len(self.parts)

    def touching(self, reached: Bools) -> ComparedPairs:
        return joined(self.cluster.map(lambda pairs: pairs.touching(reached), self.parts))


def fit_model(
    cluster: Cluster,
    features: PairFeatures,
    table: Standardized,
    judged: Judged,
    settings: ModelSettings,
    earlier: Model | None,
) -> Model:
    pairs, reached = Remote(cluster, parts_of(features.pairs)), np.zeros(len(table.records), np.bool_)
    with threadpool_limits(1):  # as in the local run
        untaught = earlier or fitting.fit_without_labels(pairs, Comparer(table))
    if not len(judged):
        return fitting.untaught(untaught)
    # Judgements bear on the pairs within two steps of their records.
    reached[judged.left] = reached[judged.right] = True
    nearest = pairs.touching(reached)
    reached[nearest.left] = reached[nearest.right] = True
    return fitting.fit_model(PairFeatures(pairs.touching(reached)), table, judged, settings, earlier=untaught)
