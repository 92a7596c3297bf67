"""The `raw_records` tables: every input row, as text, with its source and id."""

from dataclasses import dataclass

import pyarrow as pa

from er_pipeline.arrays import Hashes, Ints
from er_pipeline.storage.tables import Table


@dataclass(frozen=True)
class Source:
    name: str
    columns: tuple[str, ...]
    duplicate_free: bool


@dataclass(frozen=True)
class Records(Table):
    """Sorted by source name, then by record id (numeric ids in numeric order).

    A record's position here is its number in every later table, so nothing downstream sees the input's order.
    """

    source: Ints  # int16, a position in `RawRecords.sources`
    record_id: pa.Array
    row: Ints  # int32, the record's row in `RawRecords.cells`
    draw: Hashes  # a hash of the record's id and source, by which samples are drawn


@dataclass(frozen=True)
class RawRecords:
    cells: pa.Table  # all sources' rows in input order; every column is text, null where a source lacks it
    records: Records
    sources: tuple[Source, ...]  # sorted by name
