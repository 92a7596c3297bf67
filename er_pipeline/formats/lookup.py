"""Finding records by the ids that a user or the ledger knows them by."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Ints
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import TEXT

UNKNOWN = -1
AMBIGUOUS = -2
FEW = 8  # for this many times fewer ids than a source has, it is quicker to hash those than the source's


def find_records(raw: RawRecords, sources: pa.Array, ids: pa.Array) -> Ints:
    """The record that has each source name and id, or UNKNOWN."""
    found = np.full(len(ids), UNKNOWN, np.int32)
    for name, start, own in _ids_by_source(raw):
        asked = pc.equal(sources, name)
        found[np.asarray(asked)] = _positions(ids.filter(asked), own, start)
    return found


def find_references(raw: RawRecords, references: pa.Array) -> Ints:
    """The record that each `ID` or `SOURCE:ID` means; UNKNOWN; or AMBIGUOUS for an id that several sources have."""
    found = np.full(len(references), UNKNOWN, np.int32)
    for _, start, own in _ids_by_source(raw):
        here = _positions(references, own, start)
        found = np.where(here == UNKNOWN, found, np.where(found == UNKNOWN, here, AMBIGUOUS))
    for name, start, own in _ids_by_source(raw):
        asked = np.flatnonzero((found == UNKNOWN) & np.asarray(pc.starts_with(references, f"{name}:")))
        if len(asked):
            found[asked] = _positions(pc.utf8_slice_codeunits(references.take(asked), len(name) + 1), own, start)
    return found


def source_names(raw: RawRecords, sources: Ints) -> pa.Array:
    """The name of each of these sources."""
    return pa.array([source.name for source in raw.sources], TEXT).take(sources)


def _ids_by_source(raw: RawRecords) -> Iterator[tuple[str, int, pa.Array]]:
    starts = np.searchsorted(raw.records.source, np.arange(len(raw.sources) + 1)).tolist()
    for source, start, stop in zip(raw.sources, starts, starts[1:], strict=False):
        yield source.name, start, raw.records.record_id[start:stop]


def _positions(ids: pa.Array, own: pa.Array, start: int) -> Ints:
    if not len(ids) or ids.equals(own):  # as in a first run and many refreshes; saves building a hash table
        return np.arange(start, start + len(ids), dtype=np.int32)
    if len(ids) < len(own) // FEW:
        rows = np.flatnonzero(np.asarray(pc.is_in(own, ids)))
        places = np.asarray(pc.index_in(ids, own.take(rows)).fill_null(-1))
        return np.append(rows + start, UNKNOWN).astype(np.int32)[places]
    return np.asarray(pc.add(pc.index_in(ids, own), start).fill_null(UNKNOWN), np.int32)
