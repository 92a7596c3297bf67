"""The report's section on the entities that are least certain."""

from collections import Counter

import networkx as nx
import numpy as np

from er_pipeline.arrays import Ints
from er_pipeline.reporting.figures import COLOURS, Drawing
from er_pipeline.reporting.networks import FILLS, draw_edges, draw_nodes
from er_pipeline.reporting.run import Run
from er_pipeline.reporting.tables import Cell, Panel, Section, clipped, counted, number
from er_pipeline.standardizing.tables import MISSING

ENTITIES, MEMBERS, OUTSIDERS, FIELDS = 6, 8, 2, 12
SURE = 0.99
NEAR_MISS = 0.1  # the lowest score at which a record of another entity is shown
LABELLED_EDGES = 6
SHORT_LETTERS, CELL_LETTERS = 16, 160


def doubt_section(run: Run) -> Section:
    doubtful = np.flatnonzero(run.certainty < SURE)
    doubtful = doubtful[np.argsort(run.certainty[doubtful], kind="stable")]
    # Wrong merges and missed ones take turns, or the commoner kind would fill the section.
    merged = run.size[doubtful] > 1
    turn = np.where(merged, np.cumsum(merged), np.cumsum(~merged))
    panels: list[Panel] = []
    seen: set[int] = set()
    for cluster in doubtful[np.lexsort((~merged, turn))][: ENTITIES * (OUTSIDERS + 1)].tolist():
        if cluster not in seen and len(panels) < ENTITIES:
            members, outsiders = _cast(run, cluster)
            seen.update(run.cluster[outsiders].tolist())
            panels.append(_panel(run, members, outsiders))
    if not panels:
        return Section("Doubtful entities", f"None: every record has a confidence of at least {SURE}.")
    lead = (
        f"The least certain merges and single records, of {counted(len(doubtful), 'entity', 'entities')} with a "
        f"confidence under {SURE}. A solid line is a score above the threshold, and a dashed one a score below it. "
        "White records are near misses from other entities. A marked value differs from the entity's usual one."
    )
    return Section("Doubtful entities", lead, tuple(panels))


def _cast(run: Run, cluster: int) -> tuple[Ints, Ints]:
    """The least certain members, and the records outside that score best with those."""
    pairs, members = run.pairs, np.flatnonzero(run.cluster == cluster)
    members = members[np.argsort(run.placements.confidence[members], kind="stable")][:MEMBERS]
    rows = run.touching(members, pairs.left, pairs.right)
    rows = rows[pairs.probability[rows] >= NEAR_MISS]
    rows = rows[np.argsort(-pairs.probability[rows], kind="stable")]
    ends = np.column_stack([pairs.left[rows], pairs.right[rows]]).ravel()
    return members, np.array(list(dict.fromkeys(ends[run.cluster[ends] != cluster]))[:OUTSIDERS], np.int64)


def _panel(run: Run, members: Ints, outsiders: Ints) -> Panel:
    records, size = np.concatenate([members, outsiders]), int(run.size[run.cluster[members[0]]])
    codes = run.table.records.codes[records]
    columns = [] if run.ids_only else np.flatnonzero((codes != MISSING).any(axis=0))[:FIELDS].tolist()
    names = [run.table.fields[column].name for column in columns]
    usual = [_usual(codes[: len(members), column]) for column in columns]
    rows = []
    for at, record in enumerate(records.tolist()):
        values = (
            _value(run.cell(record, name), odd=MISSING != common != codes[at, column] != MISSING)
            for name, column, common in zip(names, columns, usual, strict=True)
        )
        rows.append(
            (
                Cell(str(at + 1), "node" if at < len(members) else "node outside"),
                Cell(clipped(run.name(record), CELL_LETTERS), "name"),
                number(run.entity[record], "d"),
                number(run.placements.confidence[record], ".2f"),
                *values,
            )
        )
    note = counted(size, "record") + (f", of which the {MEMBERS} least certain are shown." if size > MEMBERS else ".")
    header = ("", "record", "entity", "conf.", *names)
    return Panel(f"Entity {run.entity[members[0]]}", note, _draw(run, records, len(members)), header, tuple(rows), True)


def _usual(codes: Ints) -> int:
    """The commonest value. In a tie it is that of the most certain record, which comes last."""
    counts = Counter(codes[codes != MISSING][::-1].tolist())
    return int(counts.most_common(1)[0][0]) if counts else MISSING


def _value(text: str, *, odd: bool) -> Cell:
    length = "short" if len(text) <= SHORT_LETTERS else "long"
    return Cell(clipped(text, CELL_LETTERS), f"{length} odd" if odd else length)


def _draw(run: Run, records: Ints, members: int) -> str:
    pairs, nodes = run.pairs, records.tolist()
    rows = run.among(records, pairs.left, pairs.right)
    scores = {(int(pairs.left[row]), int(pairs.right[row])): float(pairs.probability[row]) for row in rows}
    places = nx.circular_layout(nodes)
    with Drawing(2.4, 2.1 if len(nodes) > 2 else 0.8) as drawing:
        axes = drawing.figure.subplots()
        for high, colour, line in (True, COLOURS[0], "solid"), (False, COLOURS[1], "dashed"):
            edges = [edge for edge, score in scores.items() if (score > run.threshold) == high]
            widths = [0.6 + 1.4 * scores[edge] for edge in edges]
            draw_edges(axes, places, edges, colors=colour, linestyles=line, linewidths=widths, alpha=0.8)
        for (a, b), score in scores.items() if len(scores) <= LABELLED_EDGES else ():
            crossing = len(nodes) > 3 and np.linalg.norm(places[a] + places[b]) < 1
            share = 0.3 if crossing else 0.5  # diagonals meet in their middles
            x, y = places[a] + share * (places[b] - places[a])
            axes.text(x, y, f"{score:.2f}", ha="center", va="center", size=8, bbox={"fc": "white", "lw": 0, "pad": 1})
        fills = {record: FILLS[0] if at < members else "white" for at, record in enumerate(nodes)}
        draw_nodes(axes, places, fills, {record: str(at + 1) for at, record in enumerate(nodes)}, 300)
        axes.set(xlim=(-1.25, 1.25), ylim=(-1.25, 1.25))
    return drawing.uri
