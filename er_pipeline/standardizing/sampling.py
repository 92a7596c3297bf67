"""A bounded sample of each column that does not depend on the order of the rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Hashes, Ints, Ragged, one_array, scramble, text_bytes
from er_pipeline.formats.sheets import filled_in
from er_pipeline.kernels import kernel
from er_pipeline.partitions import gathered

# Shares are then known to a few percent, which is all that telling types apart needs.
SAMPLE_SIZE = 1000
_PARTITION = 1 << 17
_FNV_PRIME = np.uint64(0x100000001B3)


def sample_columns(cells: pa.Table) -> dict[str, pa.Array]:
    """Up to SAMPLE_SIZE filled cells of each column, from the rows whose text hashes lowest."""
    draw = hash_rows(cells)
    rows = _lowest(draw, 2 * SAMPLE_SIZE)
    samples = {}
    for name, column in zip(cells.column_names, cells.columns, strict=True):
        sample = filled(column.take(rows))
        if len(sample) < SAMPLE_SIZE // 10 and len(rows) < len(cells):
            sparse = np.flatnonzero(np.asarray(pc.binary_length(column).fill_null(0)))
            sample = filled(column.take(sparse[_lowest(draw[sparse], SAMPLE_SIZE)]))
        samples[name] = sample[:SAMPLE_SIZE]
    return samples


def filled(column: pa.ChunkedArray) -> pa.Array:
    """The cells that hold more than spaces, trimmed."""
    texts = pc.utf8_trim_whitespace(one_array(column.cast(pa.large_string())))
    return texts.filter(pc.not_equal(texts, ""))


def _lowest(draw: Hashes, count: int) -> Ints:
    """Ties are identical rows, so it does not matter which of them is taken."""
    rows = np.argpartition(draw, count)[:count] if len(draw) > count else np.arange(len(draw))
    return rows[np.argsort(draw[rows])]


def hash_rows(cells: pa.Table) -> Hashes:
    return gathered(lambda start, stop: _hash_part(cells[start:stop]), len(cells), _PARTITION)


def _hash_part(cells: pa.Table) -> Hashes:
    hashes = np.zeros(len(cells), np.uint64)
    for column in cells.columns:
        _absorb(text_bytes(one_array(filled_in(column.cast(pa.large_string())))), hashes)
    return scramble(hashes)


@kernel
def _absorb(texts: Ragged, hashes: Hashes) -> None:
    """Continue hashes[i] over the bytes of text i, as FNV-1a does."""
    for row in range(len(hashes)):
        state = hashes[row] + _FNV_PRIME
        for position in range(texts.starts[row], texts.starts[row + 1]):
            state = (state ^ np.uint64(texts.items[position])) * _FNV_PRIME
        hashes[row] = state
