"""The co-occurrence graph: each record's best neighbours, found without ever holding all pairs."""

from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Bools, Floats, Hashes, Ints, Ragged
from er_pipeline.blocking import lists
from er_pipeline.blocking.tables import ROOT, Blocks, Edges, Graph
from er_pipeline.kernels import AHEAD, kernel, over_partitions, prefetch

RECORDS_PER_PARTITION = 25_000
PAIRS_PER_PARTITION = 200_000
# The small blocks shortlist this many candidates per neighbour kept; all blocks then rank the shortlist.
# Where records keep few, the table is large, its blocks are selective, and a shorter list loses next to nothing.
SHORTLIST, SHORT_SHORTLIST, FEW_NEIGHBOURS = 3, 1.34, 15
# In a block that is too large even after splitting, a record meets the members these shares of the way round.
# They are spread so that the links reach across sources and tie the whole block together.
SPREAD = (0.0, 0.5, 0.382, 0.236)
# An edge is packed into 64 bits for sorting: left, right, rank.
RECORD_BITS, RANK_BITS = 28, 8
LOW_BITS = (1 << RECORD_BITS) - 1
SCORE_STEPS, STRENGTH_STEPS = 1 << 16, 1 << 20
# A table of this many flags, small enough to stay in the nearest cache, tells most blocks from a record's own.
SIEVE = 1 << 13
SIEVE_MASK, ONE = np.uint32(SIEVE - 1), np.uint32(1)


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

    most = blocks.max_neighbours
    shortlist = int(most * (SHORTLIST if most > FEW_NEIGHBOURS else SHORT_SHORTLIST))

    def neighbours(start: int, stop: int) -> Ints:
        left, right = _candidates(tree.members, index, small, fallback, blocks.records.side, shortlist, start, stop)
        return _best(left, right, _overlap(index, left, right)[1], most)

    packed = np.concatenate(over_partitions(neighbours, count, min(RECORDS_PER_PARTITION, count // 4 + 1))).view(
        np.uint64
    )
    packed.sort()
    left, right, rank = (
        np.empty(len(packed), np.int32),
        np.empty(len(packed), np.int32),
        np.empty(len(packed), np.int16),
    )
    kept = _unpack(packed, left, right, rank)
    left, right, rank = left[:kept], right[:kept], rank[:kept]
    del packed
    return Graph(Edges(left, right, *overlaps(index, left, right), rank), count, blocks.max_neighbours)


@kernel
def _unpack(packed: Hashes, left: Ints, right: Ints, rank: Ints) -> int:
    """Of sorted edges, each pair once, with its better rank."""
    kept, last = 0, ~np.uint64(0)
    for edge in packed:
        pair = edge >> np.uint64(RANK_BITS)
        left[kept], right[kept] = pair >> np.uint64(RECORD_BITS), pair & np.uint64(LOW_BITS)
        rank[kept] = edge & np.uint64((1 << RANK_BITS) - 1)
        kept, last = kept + (pair != last), pair
    return kept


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
    _overlaps(index, left, right, weight, strength)
    return weight, strength


def share_a_block(blocks: Blocks, left: Ints, right: Ints) -> Bools:
    return overlaps(index_of(blocks), left.astype(np.int32), right.astype(np.int32))[0] > 0


@kernel
def _overlaps(index: Index, left: Ints, right: Ints, weight: Ints, strength: Floats) -> None:
    """`mine` holds the rarity of each block that the left record is in, after a 0 for all that `maybe` rules out."""
    (starts, blocks), rarity, norm = index
    mine, maybe = np.zeros(len(rarity) + 1, np.float32), np.zeros(SIEVE, np.uint8)
    first, last = 0, len(left) - 1
    while first <= last:
        record = left[first]
        for at in range(starts[record], starts[record + 1]):
            block = np.uint32(blocks[np.uint64(at)])
            mine[block + ONE], maybe[block & SIEVE_MASK] = rarity[block], 1
        while first <= last and left[first] == record:
            prefetch(starts, right[min(first + 4 * AHEAD, last)])
            prefetch(norm, right[min(first + 4 * AHEAD, last)])
            prefetch(blocks, starts[right[min(first + 2 * AHEAD, last)]])
            other, shared, total = right[first], 0, np.float32(0)
            for at in range(starts[other], starts[other + 1]):
                block = np.uint32(blocks[np.uint64(at)])
                found = mine[(block + ONE) * maybe[block & SIEVE_MASK]]
                shared, total = shared + (found > 0), total + found
            weight[first], strength[first] = min(shared, 32767), total / (norm[record] * norm[other])
            first += 1
        for at in range(starts[record], starts[record + 1]):
            block = np.uint32(blocks[np.uint64(at)])
            mine[block + ONE], maybe[block & SIEVE_MASK] = 0, 0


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
def _candidates(
    members: Ragged, index: Index, small: Ragged, fallback: Ints, side: Ints, most: int, start: int, stop: int
) -> tuple[Ints, Ints]:
    """Each of the records start:stop beside each of the `most` others that its small blocks speak for best.

    `small` lists each record's blocks that are within the cap, and `fallback` its smallest other one, or -1. A hash
    table adds up, per record `met`, the rarity of the small blocks shared with it.
    """
    (member_starts, member), (own_starts, own), rarity = members, small, index.rarity
    left, right, count = np.empty((stop - start) * most, np.int32), np.empty((stop - start) * most, np.int32), 0
    room, last = 64, len(own) - 1
    visits, rarities, met, hint = (
        np.empty(0, np.int32),
        np.empty(0, np.float32),
        np.empty(0, np.int32),
        np.empty(0, np.float32),
    )
    slots, scored = np.empty(0, np.uint32), np.empty(0, np.int64)
    for record in range(start, stop):
        total = len(SPREAD)
        for at in range(own_starts[record], own_starts[record + 1]):
            far, near, block = (
                own[min(at + 4 * AHEAD, last)],
                own[min(at + 2 * AHEAD, last)],
                np.uint32(own[np.uint64(at)]),
            )
            prefetch(member_starts, far)
            prefetch(rarity, far)
            prefetch(member, member_starts[near])
            total += member_starts[block + ONE] - member_starts[block]
        if total > len(visits):
            while room < total:
                room *= 2
            visits, rarities, slots, scored = (
                np.empty(room, np.int32),
                np.empty(room, np.float32),
                np.empty(room, np.uint32),
                np.empty(room, np.int64),
            )
            met, hint = np.full(8 * room, -1, np.int32), np.zeros(8 * room, np.float32)
        total = 0
        for at in range(own_starts[record], own_starts[record + 1]):
            block = np.uint32(own[np.uint64(at)])
            for place in range(member_starts[block], member_starts[block + ONE]):
                visits[np.uint64(total)], rarities[np.uint64(total)] = member[np.uint64(place)], rarity[block]
                total += 1
        if fallback[record] >= 0:
            first = member_starts[fallback[record]]
            size = member_starts[fallback[record] + 1] - first
            own_place = np.searchsorted(member[first : first + size], record)
            for share in SPREAD:
                visits[total], rarities[total] = (
                    member[first + (own_place + 1 + int(share * size)) % size],
                    rarity[fallback[record]],
                )
                total += 1

        used, mask = 0, np.uint32(len(met) - 1)
        for at in range(total):
            other = visits[np.uint64(at)]
            slot = np.uint32(np.uint32(other) * np.uint32(0x9E3779B1) >> np.uint32(9)) & mask
            while (met[slot] != other) & (met[slot] >= 0):
                slot = (slot + ONE) & mask
            slots[np.uint64(used)] = slot
            used += met[slot] < 0
            met[slot] = other
            hint[slot] += rarities[np.uint64(at)]
        listed, crowded = 0, used > most
        for at in range(used):
            slot = slots[np.uint64(at)]
            other = met[slot]
            score = int(hint[slot] / index.norm[np.uint32(other)] * SCORE_STEPS) if crowded else 0
            scored[np.uint64(listed)] = score << RECORD_BITS | LOW_BITS - other
            listed += (other != record) & ((side[record] < 0) or (side[other] != side[record]))
            met[slot], hint[slot] = -1, 0
        for at in range(_keep_best(scored, listed, most) if crowded else listed):
            left[np.uint64(count)], right[np.uint64(count)] = record, ~scored[np.uint64(at)] & LOW_BITS
            count += 1
    return left[:count], right[:count]


@kernel
def _best(left: Ints, right: Ints, strength: Floats, most: int) -> Ints:
    """The packed edges from each left record to its `most` strongest. Inverted bits send ties to the lower record."""
    edges, scored, count, first = np.empty(len(left), np.int64), np.empty(len(left) + 1, np.int64), 0, 0
    while first < len(left):
        record, listed = left[first], 0
        while first < len(left) and left[first] == record:
            scored[listed] = int(strength[first] * STRENGTH_STEPS) << RECORD_BITS | LOW_BITS - right[first]
            listed, first = listed + 1, first + 1
        for place in range(_keep_best(scored, listed, most)):
            other = ~scored[place] & LOW_BITS
            edges[count] = (min(record, other) << RECORD_BITS | max(record, other)) << RANK_BITS | place + 1
            count += 1
    return edges[:count]
