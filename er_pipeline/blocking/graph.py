"""The co-occurrence graph: each record's best neighbours, found without ever holding all pairs."""

from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints, Ragged
from er_pipeline.blocking import lists
from er_pipeline.blocking.tables import Blocks, Edges, Graph
from er_pipeline.kernels import kernel, over_partitions

RECORDS_PER_PARTITION = 25_000
PAIRS_PER_PARTITION = 200_000
# The small blocks shortlist this many candidates per neighbour kept; all blocks then rank the shortlist.
SHORTLIST = 3
# In a block that is too large even after splitting, a record meets the members these shares of the way round.
# They are spread so that the links reach across sources and tie the whole block together.
SPREAD = (0.5, 0.382, 0.236, 0.146, 0.618, 0.854)
# An edge is packed into 64 bits for sorting: left, right, rank.
RECORD_BITS, RANK_BITS = 28, 8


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
    nested = tree.parent >= 0
    pieces = lists.transposed(tree.members, count, nested & tree.counts[tree.parent])

    def neighbours(start: int, stop: int) -> Ints:
        return _best_neighbours(
            tree.members, index, pieces, blocks.records.side, blocks.max_block_size, blocks.max_neighbours, start, stop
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
    starts, blocks = index.counted.starts, index.counted.items
    mine, marked = np.zeros(len(index.rarity), np.bool_), 0
    for pair in range(len(left)):
        record, other = left[pair], right[pair]
        if pair == 0 or record != marked:
            for at in range(starts[marked], starts[marked + 1]):
                mine[blocks[at]] = False
            for at in range(starts[record], starts[record + 1]):
                mine[blocks[at]] = True
            marked = record
        shared, total = 0, 0.0
        for at in range(starts[other], starts[other + 1]):
            if mine[blocks[at]]:
                shared += 1
                total += index.rarity[blocks[at]]
        weight[pair], strength[pair] = min(shared, 32767), total / (index.norm[record] * index.norm[other])


@kernel
def _rank(records: Ints, scores: Floats, count: int, most: int, record: int, score: float) -> int:
    """Put a record into the list of the best `most`, which has one spare cell. Gives the list's new length."""
    place = count
    while place and (scores[place - 1] < score or (scores[place - 1] == score and records[place - 1] > record)):
        records[place], scores[place] = records[place - 1], scores[place - 1]
        place -= 1
    records[place], scores[place] = record, score
    return min(count + 1, most)


@kernel
def _best_neighbours(
    members: Ragged, index: Index, pieces: Ragged, side: Ints, cap: int, most: int, start: int, stop: int
) -> Ints:
    """The packed edges from each of the records start:stop to its `most` best neighbours.

    `hint` adds up, per record met, the rarity of the small blocks shared with it; `met` lists those records so
    that `hint` can be cleared again.
    """
    starts, blocks = index.counted.starts, index.counted.items
    hint, met = np.zeros(len(side), np.float32), np.empty(len(side) + 1, np.int32)
    mine = np.zeros(len(index.rarity), np.bool_)
    room = SHORTLIST * most
    listed, scores = np.empty(room + 1, np.int32), np.empty(room + 1, np.float64)
    best = np.empty(most + 1, np.int32)
    edges, edge_count = np.empty((stop - start) * most, np.int64), 0
    for record in range(start, stop):
        met_count, smallest, smallest_size = 0, 0, len(side) + 1
        for own in (index.counted, pieces):
            for at in range(own.starts[record], own.starts[record + 1]):
                block = own.items[at]
                first, end = members.starts[block], members.starts[block + 1]
                if end - first <= cap:
                    for member in range(first, end):
                        other = members.items[member]
                        met[met_count] = other
                        met_count += hint[other] == 0
                        hint[other] += index.rarity[block]
                elif end - first < smallest_size:
                    smallest, smallest_size = block, end - first
        if smallest_size <= len(side):
            first, low, high = members.starts[smallest], 0, smallest_size
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if members.items[first + middle] <= record else (low, middle)
            for step in range(len(SPREAD) + 1):
                reach = int(SPREAD[step - 1] * smallest_size) if step else 1
                other = members.items[first + (low + reach) % smallest_size]
                if hint[other] == 0:
                    met[met_count] = other
                    met_count += 1
                    hint[other] = index.rarity[smallest]

        count = 0
        for at in range(met_count):
            other = met[at]
            if other != record and (side[record] < 0 or side[other] != side[record]):
                if met_count <= room:
                    listed[count] = other
                    count += 1
                else:
                    count = _rank(listed, scores, count, room, other, float(hint[other]) / index.norm[other])
            hint[other] = 0

        for at in range(starts[record], starts[record + 1]):
            mine[blocks[at]] = True
        kept = 0
        for place in range(count):
            other, total = listed[place], 0.0
            for at in range(starts[other], starts[other + 1]):
                if mine[blocks[at]]:
                    total += index.rarity[blocks[at]]
            kept = _rank(best, scores, kept, most, other, total / index.norm[other])
        for at in range(starts[record], starts[record + 1]):
            mine[blocks[at]] = False
        for place in range(kept):
            low, high = min(record, best[place]), max(record, best[place])
            edges[edge_count] = (((low << RECORD_BITS) | high) << RANK_BITS) | (place + 1)
            edge_count += 1
    return edges[:edge_count]
