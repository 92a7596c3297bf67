"""The report's section on the graph: before pruning, after it, and as entities."""

import networkx as nx
import numpy as np

from er_pipeline.arrays import Ints
from er_pipeline.blocking.tables import Edges
from er_pipeline.reporting.figures import COLOURS, GREY, Drawing
from er_pipeline.reporting.networks import ALONE, FILLS, Places, arranged, draw_edges, draw_nodes, spread
from er_pipeline.reporting.run import Run
from er_pipeline.reporting.tables import Panel, Section, counted

# More records than this make a ball of wool.
RECORDS = 36
RECORDS_PER_ENTITY = 8
LABEL_LETTERS = 7
NODE_AREA = 330
INK = 90  # the opacity of all edges together, so that a dense graph does not turn solid


def graph_section(run: Run) -> Section:
    records = neighbourhood(run)
    before, after = _edges(run, records, run.graph.edges), _edges(run, records, run.components.edges)
    graph = nx.Graph()
    graph.add_nodes_from(records.tolist())
    graph.add_edges_from(
        (a, b, {"length": 1 if run.cluster[a] == run.cluster[b] else 2 if (a, b) in after else 2.6}) for a, b in before
    )
    merged = list(dict.fromkeys(cluster for cluster in run.cluster[records].tolist() if run.size[cluster] > 1))
    fill = {cluster: FILLS[at % len(FILLS)] for at, cluster in enumerate(merged)}
    fills = {record: fill.get(run.cluster[record], ALONE) for record in graph}
    labels = dict(zip(graph, run.raw.records.record_id.take(records).to_pylist(), strict=True))
    if max(map(len, labels.values())) > LABEL_LETTERS:
        labels = {}
    places = spread(arranged(graph, 1.2))
    lead = (
        f"All {counted(len(records), 'record')}."
        if len(records) == len(run.cluster)
        else f"A neighbourhood of {counted(len(records), 'record')} around a doubtful merge, out of "
        f"{len(run.cluster):,}, with at most {RECORDS_PER_ENTITY} of each entity. Edges that leave it are not drawn."
    )
    panels = (
        Panel(
            "Before pruning",
            f"{counted(len(before), 'edge')}. The thicker, the more blocks are shared. Orange ones get pruned.",
            _draw_graph(places, before, after, fills, labels),
        ),
        Panel(
            "After pruning",
            f"{counted(len(after), 'edge')} kept, and so compared.",
            _draw_graph(places, after, after, fills, labels),
        ),
        Panel(
            "The entity graph",
            "The same records, each joined to its entity. A square holds the published entity id.",
            _draw_entities(run, fills, labels),
            wide=True,
        ),
    )
    return Section("The graph", f"{lead} Records of one entity share a colour, and grey ones stand alone.", panels)


def neighbourhood(run: Run) -> Ints:
    """All records of a small table. Else entity after entity along the strongest edges, from a doubtful merge."""
    if len(run.cluster) <= RECORDS:
        return np.arange(len(run.cluster))
    edges, taken = run.graph.edges, np.zeros(len(run.cluster), np.bool_)
    seeds = np.lexsort((run.certainty, run.size < 2))[:RECORDS]
    records: list[int] = []
    while len(records) < RECORDS:
        rows = run.touching(np.array(records, np.int64), edges.left, edges.right)
        rows = rows[np.argsort(-edges.strength[rows], kind="stable")]
        ends = np.column_stack([edges.left[rows], edges.right[rows]]).ravel()
        reached = ends[~taken[run.cluster[ends]]] if rows.size else rows
        if not len(reached := reached if len(reached) else seeds[~taken[run.cluster[seeds]]][:1]):
            break
        for record in reached.tolist():
            if len(records) < RECORDS and not taken[cluster := run.cluster[record]]:
                taken[cluster] = True
                members = dict.fromkeys([record, *np.flatnonzero(run.cluster == cluster)[:RECORDS_PER_ENTITY].tolist()])
                records += list(members)[:RECORDS_PER_ENTITY]
    return np.array(records[:RECORDS])


def _edges(run: Run, records: Ints, edges: Edges) -> dict[tuple[int, int], int]:
    rows = run.among(records, edges.left, edges.right)
    return {(int(edges.left[row]), int(edges.right[row])): int(edges.weight[row]) for row in rows}


def _draw_graph(
    places: Places,
    edges: dict[tuple[int, int], int],
    kept: dict[tuple[int, int], int],
    fills: dict[int, str],
    labels: dict[int, str],
) -> str:
    heaviest = max((edges | kept).values(), default=1)
    with Drawing(5.4, 4.6) as drawing:
        axes = drawing.figure.subplots()
        widths = [0.4 + 2 * weight / heaviest for weight in edges.values()]
        colours = [GREY if edge in kept else COLOURS[1] for edge in edges]
        alpha = min(0.55, INK / max(len(edges), 1))
        draw_edges(axes, places, list(edges), linewidths=widths, colors=colours, alpha=alpha)
        draw_nodes(axes, places, fills, labels, NODE_AREA)
    return drawing.uri


def _draw_entities(run: Run, fills: dict[int, str], labels: dict[int, str]) -> str:
    hub = {record: f"E{run.entity[record]}" for record in fills}
    graph = nx.Graph(list(hub.items()))
    places = arranged(graph, 3)
    with Drawing(11, min(4.4, 1 + len(fills) / 6)) as drawing:
        axes = drawing.figure.subplots()
        draw_edges(axes, places, list(graph.edges), colors=GREY, linewidths=1)
        draw_nodes(axes, places, fills, labels, NODE_AREA)
        draw_nodes(axes, places, dict.fromkeys(hub.values(), "white"), {h: h[1:] for h in hub.values()}, NODE_AREA, "s")
        axes.margins(0.04, 0.12)
    return drawing.uri
