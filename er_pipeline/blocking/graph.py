"""The co-occurrence graph: each record's best neighbours, found without ever holding all pairs."""

from dataclasses import dataclass

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints, Ragged
from er_pipeline.blocking import lists
from er_pipeline.blocking.neighbours import Index, best_edges, fill_overlaps, shortlisted, unpack_edges
from er_pipeline.blocking.tables import ROOT, Blocks, Edges, Graph
from er_pipeline.kernels import kernel, over_partitions

RECORDS_PER_PARTITION = 25_000
PAIRS_PER_PARTITION = 200_000
# The small blocks shortlist this many candidates per neighbour kept; all blocks then rank the shortlist.
# Where records keep few, the table is large, its blocks are selective, and a shorter list loses next to nothing.
SHORTLIST, SHORT_SHORTLIST, FEW_NEIGHBOURS = 3, 1.34, 15


def index_of(blocks: Blocks) -> Index:
    count, tree = len(blocks.records), blocks.blocks
    rarity = np.log1p(count / tree.members.sizes.astype(np.float32))
    counted = lists.transposed(tree.members, count, tree.counts)
    total = np.zeros(count, np.float32)
    _add_rarities(counted, rarity, total)
    return Index(counted, rarity, np.sqrt(np.where(counted.sizes > 0, total, np.float32(1))))


@kernel
def _add_rarities(counted: Ragged, rarity: Floats, total: Floats) -> None:
    for record in range(len(total)):
        for at in range(counted.starts[record], counted.starts[record + 1]):
            total[record] += rarity[counted.items[at]]


@dataclass(frozen=True)
class Finder:
    """What it takes to find any range of records' neighbours."""

    members: Ragged
    index: Index
    small: Ragged
    fallback: Ints
    side: Ints
    most: int

    @classmethod
    def of(cls, blocks: Blocks) -> Finder:
        tree, index = blocks.blocks, index_of(blocks)
        small, fallback = lists.transposed(tree.members, len(blocks.records), tree.small), smallest_large_block(blocks)
        return cls(tree.members, index, small, fallback, blocks.records.side, blocks.max_neighbours)

    def edges(self, first: int, end: int) -> Ints:
        """The packed edges from each of the records first:end to its best neighbours."""
        index, most = self.index, self.most
        shortlist = int(most * (SHORTLIST if most > FEW_NEIGHBOURS else SHORT_SHORTLIST))

        def neighbours(start: int, stop: int) -> Ints:
            left, right = shortlisted(
                self.members, index, self.small, self.fallback, self.side, shortlist, first + start, first + stop
            )
            return best_edges(left, right, _overlap(index, left, right)[1], most)

        count = end - first
        return np.concatenate(over_partitions(neighbours, count, min(RECORDS_PER_PARTITION, count // 4 + 1)))


def build_graph(blocks: Blocks) -> Graph:
    count, finder = len(blocks.records), Finder.of(blocks)
    return Graph(weighed(finder.index, *distinct(finder.edges(0, count))), count, blocks.max_neighbours)


def distinct(edges: Ints) -> tuple[Ints, Ints, Ints]:
    """The left, right and better rank of each pair among packed edges, which are sorted in place."""
    packed = edges.view(np.uint64)
    packed.sort()
    left, right = np.empty(len(packed), np.int32), np.empty(len(packed), np.int32)
    rank = np.empty(len(packed), np.int16)
    kept = unpack_edges(packed, left, right, rank)
    return left[:kept], right[:kept], rank[:kept]


def weighed(index: Index, left: Ints, right: Ints, rank: Ints) -> Edges:
    return Edges(left, right, *overlaps(index, left, right), rank)


def smallest_large_block(blocks: Blocks) -> Ints:
    """Per record, the smallest of its blocks that are over the cap, or -1. Copies beyond number meet only there."""
    tree, smallest = blocks.blocks, np.full(len(blocks.records), -1, np.int32)
    large = np.flatnonzero(~tree.small & (tree.counts | tree.counts[tree.parent] & (tree.parent != ROOT)))
    _stamp(tree.members, large[np.argsort(-tree.members.sizes[large], stable=True)], smallest)
    return smallest


@kernel
def _stamp(members: Ragged, blocks: Ints, last_block: Ints) -> None:
    for block in blocks:
        for at in range(members.starts[block], members.starts[block + 1]):
            last_block[members.items[at]] = block


def overlaps(index: Index, left: Ints, right: Ints) -> tuple[Ints, Floats]:
    """Each pair's weight and strength."""
    parts = over_partitions(
        lambda start, stop: _overlap(index, left[start:stop], right[start:stop]), len(left), PAIRS_PER_PARTITION
    )
    return np.concatenate([weight for weight, _ in parts]), np.concatenate([strength for _, strength in parts])


def _overlap(index: Index, left: Ints, right: Ints) -> tuple[Ints, Floats]:
    weight, strength = np.empty(len(left), np.int16), np.empty(len(left), np.float32)
    fill_overlaps(index, left, right, weight, strength)
    return weight, strength


def share_a_block(blocks: Blocks, left: Ints, right: Ints) -> Bools:
    return overlaps(index_of(blocks), left.astype(np.int32), right.astype(np.int32))[0] > 0
