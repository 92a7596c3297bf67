"""Numbering the distinct texts of a column. Arrow's own waits for memory at every row, and is five times slower."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bytes, Hashes, Ints, Ragged, text_bytes
from er_pipeline.kernels import AHEAD, inlined, kernel, prefetch

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Numbered(NamedTuple):
    distinct: pa.Array  # in order of first use
    codes: Ints  # int32


def numbered(texts: pa.Array, order: Ints | None = None) -> Numbered:
    """Of a large_string array without nulls; of its rows at `order`, if that is given."""
    if order is not None and len(order):
        texts, order = texts[order.min() : order.max() + 1], order - order.min()
    first, codes = np.empty(len(texts), np.int32), np.empty(len(texts), np.int32)
    table = np.zeros(1 << (len(texts) * 3 // 2 + 1).bit_length(), np.uint64)
    first = first[: _number(text_bytes(texts), np.empty(len(texts), np.uint64), table, first, codes)]
    if order is not None:
        codes, renumbered = codes[order], np.full(len(first), -1, np.int32)
        first = first[_by_first_use(codes, renumbered)]
    return Numbered(texts if order is None and len(first) == len(texts) else texts.take(first), codes)


@kernel
def _number(texts: Ragged, hashes: Hashes, table: Hashes, first: Ints, codes: Ints) -> int:
    """A cell of `table` holds the upper half of a text's hash and its code + 1. `first` gets each code's first row."""
    (starts, chars), mask, count = texts, np.uint64(len(table) - 1), 0
    for row in range(len(codes)):
        state = np.uint64(0)
        for at in range(starts[row], starts[row + 1]):
            state = (state << np.uint64(7) | state >> np.uint64(57)) ^ np.uint64(chars[np.uint64(at)]) * _MIXER
        state = (state ^ state >> _HALF) * _MIXER
        hashes[row] = state ^ state >> _HALF
    for row in range(len(codes)):
        prefetch(table, np.int64(hashes[min(row + 3 * AHEAD, len(codes) - 1)] & mask))
        ahead = np.int64(np.uint32(table[hashes[min(row + AHEAD, len(codes) - 1)] & mask]))
        if ahead:
            prefetch(starts, np.int64(first[ahead - 1]))
        slot, mark = hashes[row] & mask, hashes[row] >> _HALF
        while table[slot] and not (
            table[slot] >> _HALF == mark and _equal(starts, chars, row, first[np.int64(np.uint32(table[slot])) - 1])
        ):
            slot = (slot + np.uint64(1)) & mask
        if not table[slot]:
            first[count], count = row, count + 1
            table[slot] = mark << _HALF | np.uint64(count)
        codes[row] = np.int64(np.uint32(table[slot])) - 1
    return count


@inlined
def _equal(starts: Ints, chars: Bytes, one: int, other: int) -> bool:
    size, differs = starts[one + 1] - starts[one], 0
    if size != starts[other + 1] - starts[other]:
        return False
    for at in range(size):
        differs |= chars[np.uint64(starts[one] + at)] ^ chars[np.uint64(starts[other] + at)]
    return differs == 0


@kernel
def _by_first_use(codes: Ints, renumbered: Ints) -> Ints:
    """Renumber `codes` in place, and give each new code's old one."""
    old, count = np.empty(len(renumbered), np.int32), 0
    for row in range(len(codes)):
        if renumbered[codes[row]] < 0:
            renumbered[codes[row]], old[count] = count, codes[row]
            count += 1
        codes[row] = renumbered[codes[row]]
    return old[:count]
