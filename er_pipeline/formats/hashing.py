"""Hashes of text that are the same in every release, since record ids and entity ids are made of them."""

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bytes, Hashes, Ints, scramble, text_bytes
from er_pipeline.kernels import kernel

FNV_OFFSET = np.uint64(0xCBF29CE484222325)
FNV_PRIME = np.uint64(0x100000001B3)


def hash_texts(texts: pa.Array) -> Hashes:
    """FNV-1a of each large_string, scrambled."""
    hashes = np.empty(len(texts), np.uint64)
    _fnv1a(*text_bytes(texts), hashes)
    return scramble(hashes)


@kernel
def _fnv1a(starts: Ints, data: Bytes, hashes: Hashes) -> None:
    """Text i is `data[starts[i]:starts[i + 1]]`."""
    for text in range(len(hashes)):
        state = FNV_OFFSET
        for position in range(starts[text], starts[text + 1]):
            state = (state ^ np.uint64(data[position])) * FNV_PRIME
        hashes[text] = state
