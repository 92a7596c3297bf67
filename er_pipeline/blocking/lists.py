"""Kernels on lists of keys per record and lists of members per block. All items are int32."""

import numpy as np

from er_pipeline.arrays import Bools, Ints, Ragged, joined_lists, starts_of
from er_pipeline.kernels import AHEAD, kernel, prefetch
from er_pipeline.memory import spilled
from er_pipeline.partitions import partitions

RECORDS_PER_PARTITION = 20_000


def chosen_rows(lists: Ragged, chosen: Bools) -> Ragged:
    sizes = lists.sizes
    return Ragged(starts_of(sizes[chosen]), lists.items[np.repeat(chosen, sizes)])


def transposed(lists: Ragged, width: int, rows: Bools | None = None) -> Ragged:
    """For each item below `width`, the rows that hold it, ascending. Only `rows` take part, if given."""
    rows = np.ones(len(lists.starts) - 1, np.bool_) if rows is None else rows
    places, holders = np.zeros(width + 2, np.int64), np.empty(lists.starts[-1], np.int32)
    _transpose(lists.starts, lists.items, rows, places, holders)
    return spilled(Ragged(places[:-1], holders[: places[-1]]))


@kernel
def _transpose(starts: Ints, items: Ints, rows: Bools, places: Ints, holders: Ints) -> None:
    """A counting sort. `places` has two spare cells, so that the cursors end up as the starts."""
    for row in range(len(rows)):
        if rows[row]:
            for at in range(starts[row], starts[row + 1]):
                places[items[at] + 2] += 1
    for item in range(2, len(places)):
        places[item] += places[item - 1]
    for row in range(len(rows)):
        if rows[row]:
            for at in range(starts[row], starts[row + 1]):
                prefetch(places, items[min(at + 2 * AHEAD, len(items) - 1)] + 1)
                prefetch(holders, places[items[min(at + AHEAD, len(items) - 1)] + 1])
                holders[places[items[at] + 1]] = row
                places[items[at] + 1] += 1


def rarest(lists: Ragged, frequency: Ints, most: int) -> Ragged:
    """Per row, its `most` rarest distinct items. An item with a frequency below two pairs nothing and is dropped."""
    frequency = frequency.astype(np.int32, copy=False)

    def work(first: int, stop: int) -> Ragged:
        own = lists.starts[first : stop + 1]
        starts, items = np.zeros(len(own), np.int64), np.empty(own[-1] - own[0] + 1, np.int32)
        _keep_rarest(own, lists.items, frequency, most, starts, items)
        return Ragged(starts, items)

    return joined_lists(partitions(work, len(lists.starts) - 1))


@kernel
def _keep_rarest(starts: Ints, items: Ints, frequency: Ints, most: int, kept_starts: Ints, kept: Ints) -> None:
    """An insertion sort by frequency into `kept`, which needs one spare cell."""
    for row in range(len(starts) - 1):
        first = end = kept_starts[row]
        for at in range(starts[row], starts[row + 1]):
            item = items[at]
            if frequency[item] < 2:
                continue
            place, new = end, True
            for other in range(end - 1, first - 1, -1):
                new = new and kept[other] != item
                if frequency[kept[other]] > frequency[item]:
                    place = other
            if new:
                for other in range(end, place, -1):
                    kept[other] = kept[other - 1]
                kept[place] = item
                end = min(end + 1, first + most)
        kept_starts[row + 1] = end


def keys_of_records(codes: Ints, columns: Ints, shifts: Ints, of_value: Ragged) -> Ragged:
    """Each record's distinct keys. Its value in `columns[i]` is row `code - shifts[i]` of `of_value`."""

    def work(first: int, stop: int) -> Ragged:
        starts = np.zeros(stop - first + 1, np.int64)
        return Ragged(starts, _gather(codes[first:stop], columns, shifts, of_value.starts, of_value.items, starts))

    return joined_lists(partitions(work, len(codes), RECORDS_PER_PARTITION))


@kernel
def _gather(codes: Ints, columns: Ints, shifts: Ints, value_starts: Ints, value_keys: Ints, starts: Ints) -> Ints:
    """`holder` has the last record with a key of each hash, so only the few keys that might repeat are looked for."""
    spans, room = np.zeros((len(codes), len(columns), 2), np.int64), 0
    for record in range(len(codes)):
        for i in range(len(columns)):
            value, present = max(codes[record, columns[i]] - shifts[i], 0), codes[record, columns[i]] >= 0
            spans[record, i, 0], spans[record, i, 1] = value_starts[value], value_starts[value + present]
            room += spans[record, i, 1] - spans[record, i, 0]
    keys, end, holder = np.empty(room, np.int32), 0, np.full(4096, -1, np.int32)
    for record in range(len(codes)):
        for i in range(len(columns)):
            prefetch(value_keys, spans[min(record + AHEAD, len(codes) - 1), i, 0])
            for at in range(spans[record, i, 0], spans[record, i, 1]):
                key, new = value_keys[at], True
                if holder[key & 4095] == record:
                    for earlier in range(starts[record], end):
                        new &= keys[earlier] != key
                holder[key & 4095], keys[end] = record, key
                end += new
        starts[record + 1] = end
    return keys


def shared_only(lists: Ragged, width: int) -> tuple[Ragged, Bools]:
    """Without the items that one row alone holds, the others being renumbered in place; and which those others are."""
    number = np.zeros(width, np.int32)
    _drop_lone(lists.starts, lists.items, number)
    return Ragged(lists.starts, lists.items[: lists.starts[-1]]), number >= 0


@kernel
def _drop_lone(starts: Ints, items: Ints, number: Ints) -> None:
    for item in items:
        number[item] += 1
    count = end = first = 0
    for item in range(len(number)):
        number[item], count = (count, count + 1) if number[item] > 1 else (-1, count)
    for row in range(len(starts) - 1):
        for at in range(first, starts[row + 1]):
            prefetch(number, np.int64(items[min(at + 2 * AHEAD, len(items) - 1)]))
            items[end] = number[items[at]]
            end += items[end] >= 0
        first, starts[row + 1] = starts[row + 1], end


@kernel
def split(
    parent_starts: Ints, parent_members: Ints, key_starts: Ints, keys: Ints, width: int, above_parent: bool,
    first: int, stop: int,
) -> tuple[Ints, Ints, Ints, Ints]:  # fmt: skip
    """Split the blocks first:stop by their members' keys, which are below `width`.

    Gives the parent, key and size of each piece of two or more records, and all their members. With `above_parent`
    the keys are the parents' own numbers, and a pair of them is used in one order only.
    """
    room = 0
    for at in range(parent_starts[first], parent_starts[stop]):
        room += key_starts[parent_members[at] + 1] - key_starts[parent_members[at]]
    pieces, members = np.empty((3, room // 2), np.int32), np.empty(room, np.int32)
    found = np.empty((2, room), np.int32)
    tally, place = np.zeros(width, np.int32), np.zeros(width, np.int64)
    piece_count = end = 0
    for parent in range(first, stop):
        count = 0
        for at in range(parent_starts[parent], parent_starts[parent + 1]):
            record = parent_members[at]
            prefetch(key_starts, parent_members[min(at + 2 * AHEAD, len(parent_members) - 1)])
            prefetch(keys, key_starts[parent_members[min(at + AHEAD, len(parent_members) - 1)]])
            for key_at in range(key_starts[record], key_starts[record + 1]):
                key = keys[key_at]
                found[0, count], found[1, count] = key, record
                count += (key > parent) | (not above_parent)
        for at in range(count):
            tally[found[0, at]] += 1
        for at in range(count):
            key = found[0, at]
            if tally[key] == 1:
                tally[key] = 0
                continue
            if tally[key] > 1:
                pieces[0, piece_count], pieces[1, piece_count], pieces[2, piece_count] = parent, key, tally[key]
                piece_count += 1
                place[key] = end
                end += tally[key]
                tally[key] = 0
            members[place[key]] = found[1, at]
            place[key] += 1
    return (
        pieces[0, :piece_count].copy(),
        pieces[1, :piece_count].copy(),
        pieces[2, :piece_count].copy(),
        members[:end].copy(),
    )
