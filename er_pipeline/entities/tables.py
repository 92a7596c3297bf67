"""The `golden_records` tables, and what `results` says of a run."""

from dataclasses import dataclass

import pyarrow as pa

from er_pipeline.arrays import Ints
from er_pipeline.storage.tables import Table


@dataclass(frozen=True)
class Origins(Table):
    """One row per cluster, in ascending order."""

    cluster: Ints  # int32
    base: Ints  # int32, its fullest record
    record: Ints  # int32 [clusters, columns]: the record that each value came from


@dataclass(frozen=True)
class Golden:
    values: pa.Table  # the input's columns, one row per row of `origins`
    origins: Origins


@dataclass(frozen=True)
class Published:
    """A row of the `runs` table."""

    run: int  # counts from 1
    generation: str  # random; ties a results file to the ledger that was committed with it
    published_at: str  # ISO 8601, UTC
    fingerprint: str
    ids_only: bool
    records: int
    entities: int
    entities_with_duplicates: int
    largest_entity: int
    # Against the run before:
    new_entities: int
    merged_entities: int  # whose ids now redirect
    split_entities: int
    gone_entities: int  # all of whose records have left the input
    last_entity_id: int  # the highest that was ever given out
