"""The `results` stage, the only one that commits anything.

The results are written under a temporary name, then the ledger is committed, then the results are renamed. A crash
before the commit leaves the last run; after it, `recover` finishes the rename.
"""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from uuid import uuid4

import duckdb
import numpy as np

from er_pipeline.clustering.tables import Clusters
from er_pipeline.entities.edits import Recognition, cells_to_keep, follow_edits
from er_pipeline.entities.guards import guard_ids, guard_inputs, guard_judgements
from er_pipeline.entities.inheritance import inherit_ids
from er_pipeline.entities.layout import entities_table, filled_values_table, records_table
from er_pipeline.entities.ledger import (
    EDITS,
    carry_over,
    changes_since,
    commit_ledger,
    committed_runs,
    extend_ledger,
    ledger_path,
    load_ledger,
    read_runs,
    redirects,
    runs_table,
)
from er_pipeline.entities.results import results_path
from er_pipeline.entities.tables import NO_LABELS, Golden, Labels, Published
from er_pipeline.errors import InputError
from er_pipeline.formats.records import RawRecords
from er_pipeline.storage.database import reading, replace_with_temporary, temporary_name, writing
from er_pipeline.storage.transfer import create_table

ENTITY_SIZES = "SELECT entity_id, count(*) AS record_count FROM records GROUP BY entity_id ORDER BY entity_id"
NO_CHANGES = "SELECT source, record_id, entity_id AS old_entity_id, entity_id FROM records LIMIT 0"


def publish(
    folder: Path,
    raw: RawRecords,
    clusters: Clusters,
    golden: Golden | None,
    fingerprint: str,
    labels: Labels = NO_LABELS,
    known_by: Recognition | None = None,
) -> Published:
    """Give out entity ids and replace `results.duckdb`; without `golden`, ids only. Needs the project's lock."""
    recover(folder)
    guard_inputs(raw, clusters, golden)
    guard_judgements(clusters.records.cluster, labels.judged)
    before = load_ledger(folder)
    last_id, entities_before = (before.runs[-1].last_entity_id, before.runs[-1].entities) if before.runs else (0, 0)
    carried = carry_over(before, raw)
    previous, edits, cells = carried.entity, EDITS.empty_table(), None
    if known_by and known_by.sources:
        previous, edits = follow_edits(folder, before, raw, carried, known_by)
        cells = cells_to_keep(raw, known_by)
    ids = inherit_ids(clusters.records.cluster, previous, last_id)
    guard_ids(clusters.records.cluster, ids.entity)

    sizes = np.bincount(clusters.records.cluster)
    entity_count = int(np.count_nonzero(sizes))
    run = Published(
        run=len(before.runs) + 1,
        generation=uuid4().hex,
        published_at=datetime.now(UTC).isoformat(timespec="seconds"),
        fingerprint=fingerprint,
        ids_only=golden is None,
        records=len(raw.records),
        entities=entity_count,
        entities_with_duplicates=int((sizes > 1).sum()),
        largest_entity=int(sizes.max()),
        new_entities=ids.new,
        merged_entities=len(ids.merged),
        split_entities=ids.split,
        gone_entities=entities_before - len(ids.merged) - (entity_count - ids.new),
        last_entity_id=last_id + ids.new,
        judgements=labels.digest,
    )
    ledger = extend_ledger(before, run, raw, carried, ids, edits)

    commit = partial(commit_ledger, folder, ledger, cells)
    with writing(results_path(folder), before_rename=commit, compress=False) as file:
        create_table(file, "records", records_table(raw, ids.entity, clusters.records.confidence, ids_only=not golden))
        if golden:
            entities = entities_table(raw, ids.entity, golden)
            names = entities.column_names[-golden.values.num_columns :]
            create_table(file, "entities", entities)
            create_table(file, "filled_values", filled_values_table(raw, ids.entity, golden, names))
        else:
            file.execute(f"CREATE VIEW entities AS {ENTITY_SIZES}")
        if before.runs:
            create_table(file, "changes", changes_since(ledger, run.run - 1))
        else:
            file.execute(f"CREATE TABLE changes AS {NO_CHANGES}")
        create_table(file, "redirects", redirects(ledger))
        create_table(file, "runs", runs_table(ledger.runs))
    return run


def recover(folder: Path) -> None:
    """Finish an interrupted rename, and refuse results that the state does not know. Needs the project's lock."""
    path, runs = results_path(folder), committed_runs(folder)
    if runs and _run_in(temporary_name(path)) == runs[-1]:
        replace_with_temporary(path)
    if path.exists() and not runs:
        problem = "is missing"
    elif (run := _run_in(path)) and run not in runs:
        problem = f"does not hold their run {run.run}: it is older, or another project's"
    else:
        return
    raise InputError(
        f"{path} has published entity ids, but their ledger {ledger_path(folder)} {problem}.\n"
        f"Restore state/ from a backup. Or delete {path.name}, and accept that ids may then mean other entities."
    )


def published_run(folder: Path) -> Published | None:
    """The last committed run, if `results.duckdb` holds it. Changes nothing."""
    run = _run_in(results_path(folder))
    return run if committed_runs(folder)[-1:] == (run,) else None


def published_fingerprint(folder: Path) -> str | None:
    return run.fingerprint if (run := published_run(folder)) else None


def _run_in(path: Path) -> Published | None:
    """None for a file that is missing, unfinished, or locked by a notebook. Publishing again replaces any of them."""
    if not path.exists():
        return None
    try:
        with reading(path) as connection:
            return max(read_runs(connection), key=lambda run: run.run, default=None)
    except duckdb.Error:
        return None
