"""The report's section on blocking: the funnel, the rules and the block tree."""

from dataclasses import dataclass, field
from math import comb, log1p

import numpy as np

from er_pipeline.arrays import Ints
from er_pipeline.blocking.tables import ROOT, Rule
from er_pipeline.reporting.figures import COLOURS, GREY, Drawing
from er_pipeline.reporting.run import Run
from er_pipeline.reporting.tables import Cell, Panel, Section, clipped, counted, number

LISTED_RULES = 8
DRAWN_RULES, DRAWN_BLOCKS, DRAWN_PIECES, DRAWN_LEVELS = 6, 18, 2, 3
LABEL_LETTERS = 30


@dataclass(frozen=True)
class Branch:
    label: str
    colour: str
    children: list[Branch] = field(default_factory=list)


def blocking_section(run: Run) -> Section:
    tree, count = run.blocks.blocks, len(run.cluster)
    lead = (
        f"Records that share a key form a block, and only records that share a block can be compared. There are "
        f"{counted(len(tree), 'block')}, and {len(run.components.edges) / count:.1f} pairs per record were kept."
    )
    if not len(tree):
        return Section("Blocking", lead, (_funnel(run),))
    sizes, top = tree.members.sizes, np.flatnonzero(tree.parent == ROOT)
    rule = run.blocks.keys.rule[tree.key[top]]
    held = np.bincount(rule, sizes[top])
    busiest = np.argsort(-held, kind="stable")[: min(LISTED_RULES, np.count_nonzero(held))]
    blocks_of = [(run.blocks.rules[at], top[rule == at]) for at in busiest]
    rules = Panel(
        "Rules",
        "Those that put the most records into blocks come first."
        + (f" There are {more} more." if (more := np.count_nonzero(held) - len(busiest)) else ""),
        header=("rule", "fields", "blocks", "largest"),
        rows=tuple(
            (Cell(rule.name, "name"), Cell(_fields(rule), "quiet"), number(len(rows)), number(sizes[rows].max()))
            for rule, rows in blocks_of
        ),
    )
    return Section("Blocking", lead, (_funnel(run), rules, _tree(run, blocks_of[:DRAWN_RULES], sizes)))


def _fields(rule: Rule) -> str:
    return clipped(", ".join(rule.fields), LABEL_LETTERS)


def _funnel(run: Run) -> Panel:
    side = run.blocks.records.side
    barred = sum(comb(size, 2) for size in np.bincount(side[side >= 0]).tolist())
    steps = {
        "possible": comb(len(side), 2) - barred,
        "neighbours in the graph": len(run.graph.edges),
        "kept by pruning": len(run.components.edges),
        "scored": len(run.pairs),
        "above the threshold": int((run.pairs.probability > run.threshold).sum()),
        "within one entity": int((run.size * (run.size - 1) // 2).sum()),
    }
    longest = log1p(max(*steps.values(), 1))
    return Panel(
        "The funnel",
        "Bars are on a logarithmic scale. A step can exceed the one before, since records also meet through others.",
        header=("pairs", "count"),
        rows=tuple((Cell(step), number(pairs, bar=log1p(pairs) / longest)) for step, pairs in steps.items()),
    )


def _tree(run: Run, blocks_of: list[tuple[Rule, Ints]], sizes: Ints) -> Panel:
    tree, keys = run.blocks.blocks, run.blocks.keys

    def grown(rows: Ints, count: int, colour: str, level: int) -> list[Branch]:
        ranked, branches = rows[np.argsort(-sizes[rows], kind="stable")], []
        if len(rows) > count:  # the lower half are nearly all of two records
            ranked = ranked[np.linspace(0, max(len(rows) // 2, count - 1), count).round().astype(int)]
        for row in ranked:
            key = "" if run.ids_only else clipped(keys.text[int(tree.key[row])].as_py(), LABEL_LETTERS - 8)
            pieces = np.flatnonzero(tree.parent == row) if level < DRAWN_LEVELS else rows[:0]
            children = grown(pieces, DRAWN_PIECES if level == 1 else 1, colour, level + 1)
            branches.append(Branch(f"{key or 'block'} ({sizes[row]:,})", colour, children))
        return branches

    rules = [
        Branch(f"{rule.name}\n{_fields(rule)}", colour, grown(rows, DRAWN_BLOCKS // len(blocks_of), colour, 1))
        for (rule, rows), colour in zip(blocks_of, COLOURS, strict=False)
    ]
    note = (
        "The busiest rules, each with some of its blocks from the largest to a middling one, and the pieces into "
        "which a nested rule or the size cap cut those. In brackets: records."
    )
    return Panel("The block tree", note, _draw(Branch(counted(len(run.cluster), "record"), GREY, rules)), wide=True)


def _draw(root: Branch) -> str:
    nodes: list[tuple[Branch, int, float, list[float]]] = []
    leaves = 0.0

    def place(branch: Branch, depth: int) -> float:
        nonlocal leaves
        below = [place(child, depth + 1) for child in branch.children]
        leaves += 0.7 if depth == 1 else not below  # a gap between rules
        nodes.append((branch, depth, height := float(np.mean(below)) if below else leaves, below))
        return height

    place(root, 0)
    deepest = max(depth for _, depth, _, _ in nodes)
    with Drawing(11, 0.5 + 0.23 * leaves) as drawing:
        axes, step = drawing.figure.subplots(), np.linspace(0, 1, 16)
        for branch, depth, height, below in nodes:
            for child, end in zip(branch.children, below, strict=True):
                axes.plot(depth + step, height + (end - height) * step**2 * (3 - 2 * step), color=child.colour, lw=0.8)
            box = {"boxstyle": "round,pad=0.28", "facecolor": "white", "edgecolor": branch.colour, "linewidth": 0.8}
            axes.text(depth, height, branch.label, ha="center", va="center", bbox=box, size=8.5)
        axes.set(xlim=(-0.35, deepest + 0.45), ylim=(leaves, 0.2))
        axes.set_axis_off()
    return drawing.uri
