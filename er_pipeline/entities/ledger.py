"""The ledger of entity ids: every id that every record has had. Replacing its file is what commits a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Ints
from er_pipeline.entities.inheritance import NO_ENTITY, Inheritance
from er_pipeline.entities.tables import Published
from er_pipeline.errors import InputError
from er_pipeline.formats.lookup import UNKNOWN, find_records, source_names
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import TEXT
from er_pipeline.storage.database import Connection, reading, writing
from er_pipeline.storage.state import creating_state, flush, state_folder
from er_pipeline.storage.transfer import create_table, fetch_table

# A record had `entity_id` in the runs from `since_run` up to, but not including, `until_run`.
PLACEMENTS = pa.schema({"source": TEXT, "record_id": TEXT, "entity_id": pa.int64(), "since_run": pa.int32()})
HISTORY = PLACEMENTS.append(pa.field("until_run", pa.int32()))
MERGES = pa.schema({"old_entity_id": pa.int64(), "entity_id": pa.int64(), "run": pa.int32()})
EDITS = pa.schema({"source": TEXT, "old_record_id": TEXT, "record_id": TEXT, "run": pa.int32()})
# `cells` has the matching fields of the records without ids of their own, each under its row in `placements`.
NO_CELLS = pa.schema({"placement": pa.int64()})
CELL = "cell:"  # before a column's name there, which could be anything
TABLES = {"placements": PLACEMENTS, "history": HISTORY, "merges": MERGES, "edits": EDITS}


@dataclass(frozen=True)
class Ledger:
    runs: tuple[Published, ...]
    placements: pa.Table  # those in force, in the order of the last run's records
    history: pa.Table  # those that have ended
    merges: pa.Table  # as they happened, so `entity_id` may itself have been merged since
    edits: pa.Table  # rows without ids that were recognised under another record id


def ledger_path(project: Path) -> Path:
    return state_folder(project) / "ledger.duckdb"


def committed_runs(project: Path) -> tuple[Published, ...]:
    if not ledger_path(project).exists():
        return ()
    with _opened(project) as connection:
        return read_runs(connection)


def read_runs(connection: Connection) -> tuple[Published, ...]:
    return tuple(Published(**run) for run in fetch_table(connection, "FROM runs ORDER BY run").to_pylist())


def runs_table(runs: tuple[Published, ...]) -> pa.Table:
    return pa.Table.from_pylist([asdict(run) for run in runs])


def load_ledger(project: Path) -> Ledger:
    if not ledger_path(project).exists():
        return Ledger((), *(schema.empty_table() for schema in TABLES.values()))
    with _opened(project) as connection:
        tables = (fetch_table(connection, f"FROM {name}") for name in TABLES)
        return Ledger(read_runs(connection), *tables)


def load_cells(project: Path, placements: Ints) -> pa.Table:
    with _opened(project) as connection:
        connection.register("wanted", pa.table({"placement": placements}))
        return fetch_table(connection, "FROM cells SEMI JOIN wanted USING (placement) ORDER BY placement")


def commit_ledger(project: Path, ledger: Ledger, cells: pa.Table | None = None) -> None:
    with creating_state(project):  # also flushes the name of the results that this commits to
        path = ledger_path(project)
    with writing(path, compress=False) as connection:
        create_table(connection, "runs", runs_table(ledger.runs))
        for name in TABLES:
            create_table(connection, name, getattr(ledger, name))
        create_table(connection, "cells", NO_CELLS.empty_table() if cells is None else cells)
    flush(path.parent)


@contextmanager
def _opened(project: Path) -> Iterator[Connection]:
    path = ledger_path(project)
    try:
        with reading(path) as connection:
            yield connection
    except duckdb.Error as error:
        raise InputError(
            f"{path} cannot be read: {error}\nIf a program has it open, close that. Else restore state/ from a backup."
        ) from None


@dataclass(frozen=True)
class Carried:
    """What the ledger knows of today's records."""

    record: Ints  # for each placement, its record today, or UNKNOWN
    entity: Ints  # for each record, its last id, or NO_ENTITY
    since_run: Ints  # for each record, since when it has had that id


def carry_over(ledger: Ledger, raw: RawRecords) -> Carried:
    sources, ids, entities, since = (ledger.placements[name].combine_chunks() for name in PLACEMENTS.names)
    record = find_records(raw, sources, ids)
    present = record != UNKNOWN
    entity, since_run = np.full(len(raw.records), NO_ENTITY, np.int64), np.zeros(len(raw.records), np.int32)
    entity[record[present]] = np.asarray(entities)[present]
    since_run[record[present]] = np.asarray(since)[present]
    return Carried(record, entity, since_run)


def extend_ledger(
    ledger: Ledger, run: Published, raw: RawRecords, carried: Carried, ids: Inheritance, edits: pa.Table
) -> Ledger:
    """The ledger as it is after `run`."""
    moved = ids.entity != carried.entity
    since_run = np.where(moved, run.run, carried.since_run)
    placements = [source_names(raw, raw.records.source), raw.records.record_id, ids.entity, since_run]
    ended = ledger.placements.filter((carried.record == UNKNOWN) | moved[carried.record])
    history = [*ended.columns, np.full(len(ended), run.run)]
    merges = [ids.merged, ids.merged_into, np.full(len(ids.merged), run.run)]
    return Ledger(
        (*ledger.runs, run),
        pa.table(placements, schema=PLACEMENTS),
        pa.concat_tables([ledger.history, pa.table(history, schema=HISTORY)]),
        pa.concat_tables([ledger.merges, pa.table(merges, schema=MERGES)]),
        pa.concat_tables([ledger.edits, edits]),
    )


def redirects(ledger: Ledger) -> pa.Table:
    """Each id that lost a merge, and the id at the end of its chain of merges."""
    merges = ledger.merges.sort_by("old_entity_id")
    old, target = np.asarray(merges["old_entity_id"]), np.asarray(merges["entity_id"]).copy()
    while (chained := np.isin(target, old)).any():
        target[chained] = target[np.searchsorted(old, target[chained])]
    return pa.table([old, target, merges["run"]], schema=MERGES)


def changes_since(ledger: Ledger, run: int) -> pa.Table:
    """The records whose id is not the one that they had in `run`: null before for new ones, null now for gone ones."""
    since, until = np.asarray(ledger.history["since_run"]), np.asarray(ledger.history["until_run"])
    key = ["source", "record_id"]
    then = ledger.history.filter((since <= run) & (run < until)).select([*key, "entity_id"])
    now = ledger.placements.filter(np.asarray(ledger.placements["since_run"]) > run).select([*key, "entity_id"])
    both = then.rename_columns([*key, "old_entity_id"]).join(now, key, join_type="full outer")
    old, new = (np.asarray(both[name].fill_null(NO_ENTITY)) for name in ("old_entity_id", "entity_id"))
    return both.filter(old != new).sort_by([(name, "ascending") for name in key])
