"""Finding a few items among millions, without the hash table that Arrow would build anew on each call."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Hashes, Ints, Ragged, starts_of
from er_pipeline.formats.hashing import hash_texts

ABSENT = -1


class Finder(NamedTuple):
    """Distinct items, known by their 64-bit hashes."""

    hashes: Hashes  # ascending
    rows: Ints

    @classmethod
    def of(cls, hashes: Hashes) -> Finder:
        order = np.argsort(hashes).astype(np.int32)
        return cls(hashes[order], order)

    @classmethod
    def of_texts(cls, texts: pa.Array) -> Finder:
        return cls.of(hash_texts(texts))

    @classmethod
    def numbering(cls, hashes: Hashes) -> tuple[Finder, Ints]:
        """For hashes that repeat. Also gives the row of each."""
        distinct, rows = np.unique(hashes, return_inverse=True)
        return cls(distinct, np.arange(len(distinct), dtype=np.int32)), rows.astype(np.int32)

    def find(self, hashes: Hashes) -> Ints:
        if not len(self.rows):
            return np.full(len(hashes), ABSENT, np.int32)
        at = np.minimum(np.searchsorted(self.hashes, hashes), len(self.rows) - 1)
        return np.where(self.hashes[at] == hashes, self.rows[at], ABSENT)

    def find_texts(self, texts: pa.Array) -> Ints:
        return self.find(hash_texts(texts)) if len(texts) else np.zeros(0, np.int32)


def found_only(starts: Ints, items: Ints) -> Ragged:
    kept = items != ABSENT
    return Ragged(starts_of(kept)[starts], items[kept])


def owners(lists: Ragged) -> Ints:
    """The row of each item."""
    return np.repeat(np.arange(len(lists.starts) - 1), lists.sizes)


def heads(lists: Ragged, rows: Ints, most: int) -> Ragged:
    """The first `most` items of each of these rows."""
    sizes = np.minimum(lists.starts[rows + 1] - lists.starts[rows], most)
    starts = starts_of(sizes)
    return Ragged(starts, lists.items[np.repeat(lists.starts[rows] - starts[:-1], sizes) + np.arange(starts[-1])])
