"""Kernels that find and rank a record's neighbours among those that share its blocks."""

from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Floats, Hashes, Ints, Ragged
from er_pipeline.kernels import AHEAD, inlined, kernel, prefetch

# In a block that is too large even after splitting, a record meets the members these shares of the way round.
# They are spread so that the links reach across sources and tie the whole block together.
SPREAD = (0.0, 0.5, 0.382, 0.236)
# An edge is packed into 64 bits for sorting: left, right, rank.
RECORD_BITS, RANK_BITS = 28, 8
LOW_BITS = (1 << RECORD_BITS) - 1
SCORE_STEPS, STRENGTH_STEPS = 1 << 16, 1 << 20
FAR_BEHIND = 0.8
ONE = np.uint32(1)


class Index(NamedTuple):
    """The block tree turned round: what each record is in."""

    counted: Ragged  # per record, the blocks that add weight, ascending
    rarity: Floats  # per block
    norm: Floats  # per record, the root of its counted blocks' rarities


@kernel
def unpack_edges(packed: Hashes, left: Ints, right: Ints, rank: Ints) -> int:
    """Of sorted edges, each pair once, with its better rank."""
    kept, last = 0, ~np.uint64(0)
    for edge in packed:
        pair = edge >> np.uint64(RANK_BITS)
        left[kept], right[kept] = pair >> np.uint64(RECORD_BITS), pair & np.uint64(LOW_BITS)
        rank[kept] = edge & np.uint64((1 << RANK_BITS) - 1)
        kept, last = kept + (pair != last), pair
    return kept


@kernel
def fill_overlaps(index: Index, left: Ints, right: Ints, weight: Ints, strength: Floats) -> None:
    """The left record's blocks go into a hash table, `mine`, beside their rarities."""
    (starts, blocks), rarity, norm = index
    slot_count = 1024
    for record in left:
        while slot_count < 16 * (starts[record + 1] - starts[record]):
            slot_count *= 2
    mine, rarities, used = (
        np.full(slot_count, -1, np.int32),
        np.zeros(slot_count, np.float32),
        np.empty(slot_count, np.uint32),
    )
    first, last, mask = 0, len(left) - 1, np.uint32(slot_count - 1)
    while first <= last:
        record = left[first]
        own = blocks[starts[record] : starts[record + 1]]
        for at in range(len(own)):
            used[at] = slot = _slot(mine, own[at], mask)
            mine[slot], rarities[slot] = own[at], rarity[np.uint32(own[at])]
        while first <= last and left[first] == record:
            far, near = right[min(first + 4 * AHEAD, last)], starts[right[min(first + 2 * AHEAD, last)]]
            prefetch(starts, far)
            prefetch(norm, far)
            prefetch(blocks, near)
            prefetch(blocks, near + 8)
            other, shared, total = right[first], 0, np.float32(0)
            for at in range(starts[other], starts[other + 1]):
                found = rarities[_slot(mine, blocks[np.uint64(at)], mask)]
                shared, total = shared + (found > 0), total + found
            weight[first], strength[first] = min(shared, 32767), total / (norm[record] * norm[other])
            first += 1
        for at in range(len(own)):
            mine[used[at]], rarities[used[at]] = -1, 0


@inlined
def _slot(table: Ints, key: np.int32, mask: np.uint32) -> np.uint32:
    """Where `key` is in a hash table, or would go. A hit and a miss take the same branch, so it is well predicted."""
    slot = np.uint32(np.uint32(key) * np.uint32(0x9E3779B1) >> np.uint32(9)) & mask
    while (table[slot] != key) & (table[slot] >= 0):
        slot = np.uint32(slot + ONE) & mask
    return slot


@inlined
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
def shortlisted(
    members: Ragged, index: Index, small: Ragged, fallback: Ints, side: Ints, most: int, start: int, stop: int
) -> tuple[Ints, Ints]:
    """Each of the records start:stop beside each of the `most` others that its small blocks speak for best.

    `small` lists each record's blocks that are within the cap, and `fallback` has its smallest other one, or -1, and
    its place in that. A hash table adds up, per record `met`, the rarity of the small blocks shared with it.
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
        far, near, large = (
            max(fallback[min(record + 4, stop - 1), 0], 0),
            min(record + 2, stop - 1),
            fallback[record, 0],
        )
        prefetch(member_starts, np.int64(far))
        prefetch(rarity, np.int64(far))
        prefetch(member, member_starts[max(fallback[near, 0], 0)] + fallback[near, 1])
        if large >= 0:
            first, size = member_starts[large], member_starts[large + 1] - member_starts[large]
            for share in SPREAD:
                step = fallback[record, 1] + 1 + int(share * size)
                visits[total], rarities[total] = member[first + step - size * (step >= size)], rarity[large]
                total += 1

        used, mask = 0, np.uint32(len(met) - 1)
        for at in range(total):
            other = visits[np.uint64(at)]
            prefetch(index.norm, np.int64(other))
            slot = _slot(met, other, mask)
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
def best_edges(left: Ints, right: Ints, strength: Floats, most: int, weak: float) -> Ints:
    """The packed edges from each left record to its `most` strongest, but for `weak` ones far behind its best.

    Inverted bits send ties to the lower record.
    """
    edges, scored, count, first = np.empty(len(left), np.int64), np.empty(len(left) + 1, np.int64), 0, 0
    while first < len(left):
        record, listed = left[first], 0
        while first < len(left) and left[first] == record:
            scored[listed] = int(strength[first] * STRENGTH_STEPS) << RECORD_BITS | LOW_BITS - right[first]
            listed, first = listed + 1, first + 1
        for place in range(_keep_best(scored, listed, most)):
            if scored[place] >> RECORD_BITS < min(weak * STRENGTH_STEPS, FAR_BEHIND * (scored[0] >> RECORD_BITS)):
                break
            other = ~scored[place] & LOW_BITS
            edges[count] = (min(record, other) << RECORD_BITS | max(record, other)) << RANK_BITS | place + 1
            count += 1
    return edges[:count]
