"""The co-occurrence graph: each record's best neighbours, found without ever holding all pairs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints, Ragged
from er_pipeline.blocking import lists
from er_pipeline.blocking.neighbours import Index, best_edges, fill_overlaps, shortlisted, unpack_edges
from er_pipeline.blocking.tables import ROOT, Blocks, Edges, Graph
from er_pipeline.kernels import kernel
from er_pipeline.memory import spilled
from er_pipeline.partitions import gathered, gathered_columns, in_threads

RECORDS_PER_PARTITION = 25_000
# About what one list per record takes.
BYTES_PER_RECORD = 50
# The small blocks shortlist this many candidates per neighbour kept; all blocks then rank the shortlist.
# Where records keep few, the table is large, its blocks are selective, and a shorter list loses next to nothing.
SHORTLIST, SHORT_SHORTLIST, FEW_NEIGHBOURS = 3, 1.34, 15


def index_of(blocks: Blocks) -> Index:
    count, tree = len(blocks.records), blocks.blocks
    starts = tree.members.starts
    rarity = gathered(lambda a, b: np.log1p(count / np.diff(starts[a : b + 1]).astype(np.float32)), len(tree))
    counted = lists.transposed(tree.members, count, tree.counts)
    norm = np.empty(count, np.float32)
    _fill_norms(counted, rarity, norm)
    return Index(counted, rarity, norm)


@kernel
def _fill_norms(counted: Ragged, rarity: Floats, norm: Floats) -> None:
    for record in range(len(norm)):
        total = np.float32(0)
        for at in range(counted.starts[record], counted.starts[record + 1]):
            total += rarity[counted.items[at]]
        norm[record] = np.sqrt(total) if total else 1


@dataclass(frozen=True)
class Finder:
    """What it takes to find any range of records' neighbours."""

    members: Ragged
    index: Index
    small: Ragged
    fallback: Ints
    side: Ints
    most: int
    weak: float

    @classmethod
    def of(cls, blocks: Blocks) -> Finder:
        tree, count = blocks.blocks, len(blocks.records)
        steps: list[Callable[[], Any]] = [
            lambda: index_of(blocks),
            lambda: lists.transposed(tree.members, count, tree.small),
            lambda: spilled(smallest_large_block(blocks)),
        ]
        index, small, fallback = in_threads(lambda step: step(), steps, BYTES_PER_RECORD * count)
        return cls(tree.members, index, small, fallback, blocks.records.side, blocks.max_neighbours, float(blocks.weak))

    def edges(self, first: int, end: int) -> Ints:
        """The packed edges from each of the records first:end to its best neighbours."""
        index, most = self.index, self.most
        shortlist = int(most * (SHORTLIST if most > FEW_NEIGHBOURS else SHORT_SHORTLIST))

        def neighbours(start: int, stop: int) -> Ints:
            left, right = shortlisted(
                self.members, index, self.small, self.fallback, self.side, shortlist, first + start, first + stop
            )
            return best_edges(left, right, _overlap(index, left, right)[1], most, self.weak)

        count = end - first
        return gathered(neighbours, count, min(RECORDS_PER_PARTITION, count // 4 + 1))


def build_graph(blocks: Blocks) -> Graph:
    count, finder = len(blocks.records), Finder.of(blocks)
    packed, index = finder.edges(0, count), finder.index
    del finder
    ends = distinct(packed)
    del packed
    return graph_of(weighed(index, *ends), blocks)


def graph_of(edges: Edges, blocks: Blocks) -> Graph:
    """One that has been spared its weak edges needs no pruning."""
    most = blocks.max_neighbours
    return Graph(edges, len(blocks.records), most, most if blocks.weak else max(most * 2 // 3, 1))


def distinct(edges: Ints) -> tuple[Ints, Ints, Ints]:
    """The left, right and better rank of each pair among packed edges, which are sorted in place."""
    packed = edges.view(np.uint64)
    packed.sort()
    left, right = np.empty(len(packed), np.int32), np.empty(len(packed), np.int32)
    rank = np.empty(len(packed), np.int16)
    kept = unpack_edges(packed, left, right, rank)
    return spilled((left[:kept], right[:kept], rank[:kept]))


def weighed(index: Index, left: Ints, right: Ints, rank: Ints) -> Edges:
    return Edges(left, right, *overlaps(index, left, right), rank)


def smallest_large_block(blocks: Blocks) -> Ints:
    """Per record, the smallest of its blocks that are over the cap, or -1, and its place there.

    Copies beyond number meet only in those.
    """
    tree, smallest = blocks.blocks, np.full((len(blocks.records), 2), -1, np.int32)
    large = np.flatnonzero(~tree.small)
    large = large[tree.counts[large] | tree.counts[tree.parent[large]] & (tree.parent[large] != ROOT)]
    sizes = tree.members.starts[large + 1] - tree.members.starts[large]
    _stamp(tree.members, large[np.argsort(-sizes, stable=True)], smallest)
    return smallest


@kernel
def _stamp(members: Ragged, blocks: Ints, last: Ints) -> None:
    for block in blocks:
        for at in range(members.starts[block], members.starts[block + 1]):
            last[members.items[at], 0], last[members.items[at], 1] = block, at - members.starts[block]


def overlaps(index: Index, left: Ints, right: Ints) -> tuple[Ints, Floats]:
    """Each pair's weight and strength."""
    weight, strength = gathered_columns(
        lambda start, stop: _overlap(index, left[start:stop], right[start:stop]), len(left)
    )
    return weight, strength


def _overlap(index: Index, left: Ints, right: Ints) -> tuple[Ints, Floats]:
    weight, strength = np.empty(len(left), np.int16), np.empty(len(left), np.float32)
    fill_overlaps(index, left, right, weight, strength)
    return weight, strength


def share_a_block(blocks: Blocks, left: Ints, right: Ints) -> Bools:
    return overlaps(index_of(blocks), left.astype(np.int32), right.astype(np.int32))[0] > 0
