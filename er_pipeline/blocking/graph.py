"""The co-occurrence graph: each record's best neighbours, found without ever holding all pairs."""

from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints, Ragged
from er_pipeline.blocking import lists
from er_pipeline.blocking.tables import ROOT, Blocks, Edges, Graph
from er_pipeline.kernels import AHEAD, kernel, over_partitions, prefetch

RECORDS_PER_PARTITION = 25_000
PAIRS_PER_PARTITION = 200_000
# The small blocks shortlist this many candidates per neighbour kept; all blocks then rank the shortlist.
SHORTLIST = 3
# In a block that is too large even after splitting, a record meets the members these shares of the way round.
# They are spread so that the links reach across sources and tie the whole block together.
SPREAD = (0.0, 0.5, 0.382, 0.236)
# An edge is packed into 64 bits for sorting: left, right, rank.
RECORD_BITS, RANK_BITS = 28, 8
SCORE_STEPS = 1 << 16


class Index(NamedTuple):
    """The block tree turned round: what each record is in."""

    counted: Ragged  # per record, the blocks that add weight, ascending
    rarity: Floats  # per block
    norm: Floats  # per record, the root of its counted blocks' rarities


def index_of(blocks: Blocks) -> Index:
    count, tree = len(blocks.records), blocks.blocks
    rarity = np.log1p(count / tree.members.sizes.astype(np.float32))
    counted = lists.transposed(tree.members, count, tree.counts)
    total = np.add.reduceat(np.append(rarity[counted.items], np.float32(0)), counted.starts[:-1])
    return Index(counted, rarity, np.sqrt(np.where(counted.sizes > 0, total, np.float32(1))))


def build_graph(blocks: Blocks) -> Graph:
    count, tree, index = len(blocks.records), blocks.blocks, index_of(blocks)
    small, fallback = lists.transposed(tree.members, count, tree.small), smallest_large_block(blocks)

    def neighbours(start: int, stop: int) -> Ints:
        return _best_neighbours(
            tree.members, index, small, fallback, blocks.records.side, blocks.max_neighbours, start, stop
        )

    packed = np.concatenate(over_partitions(neighbours, count, min(RECORDS_PER_PARTITION, count // 4 + 1))).view(
        np.uint64
    )
    packed.sort()
    pair = packed >> np.uint64(RANK_BITS)
    first = np.ones(len(pair), np.bool_)
    first[1:] = pair[1:] != pair[:-1]
    rank, pair = packed[first].astype(np.uint8).astype(np.int16), pair[first]
    left, right = (
        (pair >> np.uint64(RECORD_BITS)).astype(np.int32),
        (pair % np.uint64(1 << RECORD_BITS)).astype(np.int32),
    )
    return Graph(Edges(left, right, *overlaps(index, left, right), rank), count, blocks.max_neighbours)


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
    weight, strength = np.empty(len(left), np.int16), np.empty(len(left), np.float32)

    def work(start: int, stop: int) -> None:
        _overlaps(index, left[start:stop], right[start:stop], weight[start:stop], strength[start:stop])

    over_partitions(work, len(left), PAIRS_PER_PARTITION)
    return weight, strength


def share_a_block(blocks: Blocks, left: Ints, right: Ints) -> Bools:
    return overlaps(index_of(blocks), left.astype(np.int32), right.astype(np.int32))[0] > 0


@kernel
def _overlaps(index: Index, left: Ints, right: Ints, weight: Ints, strength: Floats) -> None:
    """`mine` holds the rarity of each block that the left record is in, and 0 for the others."""
    (starts, blocks), rarity, norm = index
    mine, marked = np.zeros(len(rarity), np.float32), 0
    for pair in range(len(left)):
        prefetch(starts, right[min(pair + 2 * AHEAD, len(left) - 1)])
        prefetch(blocks, starts[right[min(pair + AHEAD, len(left) - 1)]])
        record, other = left[pair], right[pair]
        if pair == 0 or record != marked:
            for at in range(starts[marked], starts[marked + 1]):
                mine[blocks[at]] = 0
            for at in range(starts[record], starts[record + 1]):
                mine[blocks[at]] = rarity[blocks[at]]
            marked = record
        shared, total = 0, 0.0
        for at in range(starts[other], starts[other + 1]):
            shared += mine[blocks[at]] > 0
            total += mine[blocks[at]]
        weight[pair], strength[pair] = min(shared, 32767), total / (norm[record] * norm[other])


@kernel
def _keep_best(scored: Ints, count: int, most: int) -> int:
    """Move the `most` largest of the first `count` numbers to the front, in descending order."""
    for at in range(1, count):
        item, place = scored[at], min(at, most)
        while place and scored[place - 1] < item:
            scored[place] = scored[place - 1]
            place -= 1
        scored[place] = item
    return min(count, most)


@kernel
def _best_neighbours(
    members: Ragged, index: Index, small: Ragged, fallback: Ints, side: Ints, most: int, start: int, stop: int
) -> Ints:
    """The packed edges from each of the records start:stop to its `most` best neighbours.

    `small` lists each record's blocks that are within the cap, and `fallback` its smallest other one, or -1.
    `hint` adds up, per record met, the rarity of the small blocks shared with it. `met` lists those records, and
    later packs a score above each, with the record's bits inverted so that ties go to the lower record.
    """
    (starts, blocks), rarity, norm = index
    (member_starts, member), (own_starts, own) = members, small
    hint, met = np.zeros(len(side), np.float32), np.empty(len(side) + 1, np.int64)
    mine, low_bits = np.zeros(len(rarity), np.float32), (1 << RECORD_BITS) - 1
    edges, edge_count = np.empty((stop - start) * most, np.int64), 0
    for record in range(start, stop):
        count = 0
        for at in range(own_starts[record], own_starts[record + 1]):
            far, near = own[min(at + 2 * AHEAD, len(own) - 1)], own[min(at + AHEAD, len(own) - 1)]
            prefetch(member_starts, far)
            prefetch(rarity, far)
            prefetch(member, member_starts[near])
            for place in range(member_starts[own[at]], member_starts[own[at] + 1]):
                met[count] = other = np.uint32(member[np.uint64(place)])
                count += hint[other] == 0
                hint[other] += rarity[own[at]]
        if fallback[record] >= 0:
            first = member_starts[fallback[record]]
            size = member_starts[fallback[record] + 1] - first
            low, high = 0, size
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if member[first + middle] <= record else (low, middle)
            for share in SPREAD:
                met[count] = other = member[first + (low + 1 + int(share * size)) % size]
                count += hint[other] == 0
                hint[other] += rarity[fallback[record]]

        listed = 0
        for at in range(count):
            other = met[at]
            prefetch(starts, other)
            met[listed] = int(hint[other] / norm[other] * SCORE_STEPS) << RECORD_BITS | low_bits - other
            listed += (other != record) & ((side[record] < 0) or (side[other] != side[record]))
            hint[other] = 0
        if listed > 2 * SHORTLIST * most:
            listed = _keep_best(met, listed, SHORTLIST * most)

        for at in range(listed):
            prefetch(blocks, starts[~met[at] & low_bits])
        for at in range(starts[record], starts[record + 1]):
            mine[blocks[at]] = rarity[blocks[at]]
        for place in range(listed):
            other, total = ~met[place] & low_bits, np.float32(0)
            for at in range(starts[other], starts[other + 1]):
                total += mine[np.uint32(blocks[np.uint64(at)])]
            met[place] = int(total / norm[other] * SCORE_STEPS) << RECORD_BITS | low_bits - other
        for at in range(starts[record], starts[record + 1]):
            mine[blocks[at]] = 0
        for place in range(_keep_best(met, listed, most)):
            other = ~met[place] & low_bits
            edges[edge_count] = (min(record, other) << RECORD_BITS | max(record, other)) << RANK_BITS | place + 1
            edge_count += 1
    return edges[:edge_count]
