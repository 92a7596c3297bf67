"""The `labels`, `label_queue` and `golden_records` tables, and what `results` says of a run."""

from dataclasses import dataclass

import pyarrow as pa

from er_pipeline.arrays import Floats, Ints
from er_pipeline.clustering.tables import Judged
from er_pipeline.storage.judgements import NO_DIGEST
from er_pipeline.storage.tables import Table


@dataclass(frozen=True)
class LabelCounts:
    """Of the judgements in force."""

    same: int = 0
    different: int = 0
    unsure: int = 0
    absent: int = 0  # those of the above that name a record which has left the input


@dataclass(frozen=True)
class Labels:
    judged: Judged  # sorted by left and then right
    counts: LabelCounts
    digest: str  # the judgement store's, when this was taken


NO_LABELS = Labels(Judged.of(), LabelCounts(), NO_DIGEST)


@dataclass(frozen=True)
class Questions(Table):
    """The best first."""

    left_source: pa.Array
    left_id: pa.Array
    right_source: pa.Array
    right_id: pa.Array
    probability: Floats  # float32
    reason: pa.Array


@dataclass(frozen=True)
class LabelQueue:
    questions: Questions


COMBINED = -1  # in place of a record, for a value that was made from several


@dataclass(frozen=True)
class Origins(Table):
    """One row per cluster, in ascending order."""

    cluster: Ints  # int32
    base: Ints  # int32, its fullest record
    record: Ints  # int32 [clusters, columns]: the record that each value came from, or COMBINED


@dataclass(frozen=True)
class Contributions(Table):
    """One row per record that went into a combined value."""

    row: Ints  # int32, of `Origins`
    position: Ints  # int32, of the column
    record: Ints  # int32


@dataclass(frozen=True)
class Golden:
    values: pa.Table  # the input's columns, one row per row of `origins`
    origins: Origins
    contributions: Contributions
    rules: tuple[str, ...]  # per column
    advice: tuple[str, ...] = ()  # about columns that can be read in two ways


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
    judgements: str = NO_DIGEST  # the digest of those that it honours
