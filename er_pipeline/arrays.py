"""The array types that stages exchange."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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
