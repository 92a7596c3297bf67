"""The array types that stages exchange."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from er_pipeline.memory import Pile

type Bools = NDArray[np.bool_]
type Bytes = NDArray[np.uint8]
type Ints = NDArray[np.signedinteger[Any]]
type Hashes = NDArray[np.uint64]
type Floats = NDArray[np.floating[Any]]


class Ragged(NamedTuple):
    """One list of numbers per row: row i is `items[starts[i]:starts[i + 1]]`. Kernels take it as it is."""

    starts: Ints
    items: NDArray[Any]

    @property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def row(self, index: int) -> NDArray[Any]:
        return self.items[self.starts[index] : self.starts[index + 1]]

    def take(self, rows: Ints) -> Ragged:
        sizes = self.starts[rows + 1] - self.starts[rows]
        starts = starts_of(sizes)
        return Ragged(starts, self.items[np.repeat(self.starts[rows] - starts[:-1], sizes) + np.arange(starts[-1])])


class RaggedPile:
    """Lists that are built from their parts in turn, of which there is at least one."""

    def __init__(self) -> None:
        self.starts, self.items = Pile(), Pile()
        self.starts.add(np.zeros(1, np.int64))

    def add(self, part: Ragged) -> None:
        self.starts.add(part.starts[1:] + np.int64(self.items.rows - part.starts[0]))
        self.items.add(part.items[part.starts[0] : part.starts[-1]])

    def whole(self) -> Ragged:
        return Ragged(self.starts.whole(), self.items.whole())


def joined_lists(parts: Iterable[Ragged]) -> Ragged:
    """The rows of all parts, one part after another."""
    pile = RaggedPile()
    for part in parts:
        pile.add(part)
    return pile.whole()


class TextPile:
    """A large_string array that is built from its parts in turn."""

    def __init__(self) -> None:
        self.chars, self.valid = RaggedPile(), list[pa.Array]()

    def add(self, part: pa.Array | pa.ChunkedArray) -> None:
        for chunk in getattr(part, "chunks", [part]):
            self.chars.add(text_bytes(chunk))
            self.valid.append(chunk.is_valid())

    def whole(self) -> pa.Array:
        valid = pa.concat_arrays(self.valid)
        return as_texts(self.chars.whole(), valid.buffers()[1] if valid.false_count else None)


def joined_texts(parts: Iterable[pa.Array]) -> pa.Array:
    pile = TextPile()
    for part in parts:
        pile.add(part)
    return pile.whole()


def one_array(column: pa.ChunkedArray) -> pa.Array:
    """A column of text in one piece. Unlike `combine_chunks`, it copies none that is in one already."""
    return column.chunk(0) if column.num_chunks == 1 else joined_texts(column.chunks or [pa.nulls(0, column.type)])


def starts_of(sizes: Ints | Bools) -> Ints:
    """Where each of consecutive runs of these sizes starts, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def text_bytes(texts: Any) -> Ragged:
    """The UTF-8 bytes of each string of an Arrow large_string array, without a copy."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return Ragged(read_only(starts), read_only(np.frombuffer(data or b"", np.uint8)))


def as_texts(chars: Ragged, valid: pa.Buffer | None = None) -> pa.Array:
    """The inverse of `text_bytes`."""
    starts, data = pa.py_buffer(chars.starts), pa.py_buffer(chars.items[: chars.starts[-1]])
    return pa.LargeStringArray.from_buffers(len(chars.starts) - 1, starts, data, valid)


def read_only[A: NDArray[Any]](array: A) -> A:
    """Numba compiles a kernel anew for a read-only array, so an argument that may be one must always be one."""
    array.flags.writeable = False
    return array


def scramble(numbers: NDArray[np.integer[Any]]) -> Hashes:
    """A well-mixed 64-bit hash of each number (the SplitMix64 finaliser)."""
    mixed: Hashes = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(31)
    return mixed
