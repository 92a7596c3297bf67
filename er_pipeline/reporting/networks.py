"""Drawing small graphs of records."""

from math import sqrt
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from er_pipeline.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

type Places = dict[Any, Floats]

# Light enough for dark labels, and many enough that neighbouring entities seldom share one.
FILLS = ["#8ec5ee", "#f6b083", "#8fd6bb", "#e5b3d0", "#f3d675", "#b9aee8", "#bcd98a", "#f2a3a3", "#8fdbe3", "#d2b79c"]
ALONE = "#eceef2"
GAP = 1.3
CLEARANCE, PUSHES = 0.085, 40


def arranged(graph: Any, aspect: float) -> Places:
    """Each component by its edges' `length`, the largest first, on shelves about `aspect` times as wide as high."""
    parts = []
    for nodes in sorted(nx.connected_components(graph), key=len, reverse=True):
        radius = 0.62 * sqrt(len(nodes) - 1)
        parts.append((2 * radius + GAP, nx.kamada_kawai_layout(graph.subgraph(nodes), weight="length", scale=radius)))
    width = sqrt(aspect * sum(side**2 for side, _ in parts))
    places: Places = {}
    x, y, shelf = 0.0, 0.0, 0.0
    for side, part in parts:
        if x and x + side / 2 > width:
            x, y, shelf = 0, y + shelf, 0
        shelf = max(shelf, side)
        places |= {node: place + np.array([x + side / 2, -y - shelf / 2]) for node, place in part.items()}
        x += side
    return places


def spread(places: Places) -> Places:
    """The same arrangement in a unit square, with nodes that would overlap pushed apart."""
    points = np.array(list(places.values()))
    for _ in range(PUSHES):
        points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1)
        apart = points[:, None] - points
        distance = np.linalg.norm(apart, axis=2, keepdims=True)
        points += (apart / np.maximum(distance, 1e-9) * np.maximum(CLEARANCE - distance, 0)).sum(axis=1) / 2
    return dict(zip(places, points, strict=True))


def draw_edges(axes: Axes, places: Places, edges: list[tuple[Any, Any]], **style: Any) -> None:
    from matplotlib.collections import LineCollection

    if edges:
        axes.add_collection(LineCollection([np.array([places[a], places[b]]) for a, b in edges], zorder=1, **style))


def draw_nodes(
    axes: Axes, places: Places, fills: dict[Any, str], labels: dict[Any, str], size: float, marker: Any = "o"
) -> None:
    x, y = np.array([places[node] for node in fills]).T
    axes.scatter(x, y, size, list(fills.values()), marker=marker, edgecolors="#5b6472", linewidths=0.6, zorder=4)
    for node, label in labels.items():
        axes.text(places[node][0], places[node][1], label, ha="center", va="center", zorder=5, in_layout=False,
                  size=min(9, 1.45 * sqrt(size) / max(len(label), 3)))  # fmt: skip
    axes.set_axis_off()
