"""Keep the edges that are worth comparing, and find the components that they form."""

import numpy as np

from er_pipeline.arrays import Ints
from er_pipeline.blocking.tables import Components, Edges, Graph, Membership
from er_pipeline.kernels import kernel
from er_pipeline.memory import spilled
from er_pipeline.settings.blocking import PruningSettings


def prune(graph: Graph, settings: PruningSettings) -> Components:
    kept = kept_edges(graph.edges, graph.neighbours, settings)
    return Components(kept, Membership(connected(graph.record_count, kept.left, kept.right)))


def kept_edges(edges: Edges, usual_neighbours: int, settings: PruningSettings) -> Edges:
    keep = (edges.weight >= settings.min_weight) & (edges.rank <= (settings.neighbours or usual_neighbours))
    return edges if keep.all() else Edges(*(spilled(column[keep]) for column in vars(edges).values()))


def connected(record_count: int, left: Ints, right: Ints) -> Ints:
    """For each record, the lowest record that these edges connect it to."""
    lowest = np.arange(record_count, dtype=np.int32)
    _unite(lowest, left, right)
    return lowest


@kernel
def _unite(parent: Ints, left: Ints, right: Ints) -> None:
    """Union-find with path halving. A parent is always lower than its child, so one last pass flattens the trees."""
    for edge in range(len(left)):
        a, b = left[edge], right[edge]
        while parent[a] != a:
            parent[a] = parent[parent[a]]
            a = parent[a]
        while parent[b] != b:
            parent[b] = parent[parent[b]]
            b = parent[b]
        parent[max(a, b)] = min(a, b)
    for record in range(len(parent)):
        parent[record] = parent[parent[record]]
