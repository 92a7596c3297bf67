"""Numbering the distinct texts of a column. Arrow's own waits for memory at every row, and is many times slower."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bytes, Hashes, Ints, Ragged, as_texts, text_bytes
from er_pipeline.kernels import AHEAD, eight_bytes, kernel, prefetch, subroutine
from er_pipeline.memory import concatenated, spilled
from er_pipeline.partitions import spans

BATCH = 30_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_PADDING = np.zeros(8, np.uint8)  # texts are read eight bytes at a time


class Numbered(NamedTuple):
    distinct: pa.Array  # in order of first use
    codes: Ints  # int32


def batches(texts: pa.Array) -> Iterator[pa.Array]:
    return (texts[start:stop] for start, stop in spans(len(texts), BATCH))


def numbered(parts: Iterable[pa.Array], most_texts: int, most_bytes: int) -> Numbered:
    """Of one or more large_string arrays without nulls. Room that is never used takes no memory."""
    known = Ragged(np.zeros(most_texts + 1, np.int64), np.empty(most_bytes + len(_PADDING), np.uint8))
    table, count = np.zeros(1, np.uint64), 0

    def number(part: pa.Array) -> Ints:
        nonlocal table, count
        if (size := 1 << ((count + len(part)) * 3 // 2 + 1).bit_length()) > len(table):
            smaller, table = table, np.zeros(size, np.uint64)
            _move(smaller, table)
        (starts, chars), codes = text_bytes(part), np.empty(len(part), np.int32)
        padded = Ragged(starts - starts[0], np.concatenate([chars[starts[0] : starts[-1]], _PADDING]))
        count = _number(padded, np.empty(len(part), np.uint64), table, known, count, codes)
        return codes

    codes = concatenated(map(number, parts))
    return Numbered(spilled(as_texts(Ragged(known.starts[: count + 1], known.items))), codes)


@subroutine
def _home(mark: np.uint64, table: Hashes) -> int:
    return np.int64(mark * np.uint64(len(table)) >> _HALF)  # type: ignore[return-value]


@subroutine
def _word(chars: Bytes, at: int, remaining: int) -> np.uint64:
    """The next bytes of a text, eight at most."""
    word: np.uint64 = eight_bytes(chars, at) & ~np.uint64(0) >> np.uint64(8 * max(8 - remaining, 0))
    return word


@kernel
def _move(smaller: Hashes, table: Hashes) -> None:
    for cell in smaller:
        if cell:
            slot = _home(cell >> _HALF, table)
            while table[slot]:
                slot = (slot + 1) & (len(table) - 1)
            table[slot] = cell


@kernel
def _number(texts: Ragged, marks: Hashes, table: Hashes, known: Ragged, count: int, codes: Ints) -> int:
    """A cell of `table` holds a text's mark, which is half its hash, and its row of `known` + 1. Gives the rows now."""
    (starts, chars), (known_starts, known_chars), last = texts, known, len(codes) - 1
    for row in range(len(codes)):
        size = starts[row + 1] - starts[row]
        state = np.uint64(size)
        for at in range(0, size, 8):
            state = (state ^ _word(chars, starts[row] + at, size - at)) * _MIXER
            state ^= state >> _HALF
        marks[row] = state * _MIXER >> _HALF
    for row in range(len(codes)):
        prefetch(table, _home(marks[min(row + 3 * AHEAD, last)], table))
        prefetch(known_starts, np.int64(np.uint32(table[_home(marks[min(row + 2 * AHEAD, last)], table)])))
        near = int(np.uint32(table[_home(marks[min(row + AHEAD, last)], table)]))
        prefetch(known_chars, known_starts[np.int64(near) - (near > 0)])
        slot, size = _home(marks[row], table), starts[row + 1] - starts[row]
        while table[slot]:
            code = np.int64(np.uint32(table[slot])) - 1
            if table[slot] >> _HALF == marks[row] and known_starts[code + 1] - known_starts[code] == size:
                differs = np.uint64(0)
                for at in range(0, size, 8):
                    own = _word(chars, starts[row] + at, size - at)
                    differs |= own ^ _word(known_chars, known_starts[code] + at, size - at)
                if not differs:
                    break
            slot = (slot + 1) & (len(table) - 1)
        if not table[slot]:
            first, end = np.uint64(starts[row]), np.uint64(known_starts[count])
            for step in range(np.uint64(size)):
                known_chars[end + step] = chars[first + step]
            known_starts[count + 1], count = known_starts[count] + size, count + 1
            table[slot] = marks[row] << _HALF | np.uint64(count)
        codes[row] = np.int64(np.uint32(table[slot])) - 1
    return count
