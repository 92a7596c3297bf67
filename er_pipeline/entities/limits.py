"""Changes so large that they are more often an accident than meant. They are published only once accepted."""

from pathlib import Path

import numpy as np
import xxhash

from er_pipeline.arrays import Ints
from er_pipeline.clustering.tables import Clusters, Judged
from er_pipeline.entities.guards import NO_RUNAWAY, NO_SHRINKING, guard_inputs, guard_judgements
from er_pipeline.entities.inheritance import NO_ENTITY
from er_pipeline.entities.ledger import carry_over, committed_runs, ledger_path, load_ledger
from er_pipeline.entities.tables import Published
from er_pipeline.errors import InputError
from er_pipeline.formats.records import RawRecords
from er_pipeline.settings.unattended import ChecksSettings
from er_pipeline.storage.database import reading

SMALL_LOSS = 20  # records; in a list kept by hand, so few can be any share
# Without `max_entity_size`. Real entities have hundreds of records, but seldom appear with thousands overnight.
LARGE_ENTITY, GROWTH = 1000, 10


class RefusedChange(InputError):
    def __init__(self, message: str, failures: dict[str, str]) -> None:
        super().__init__(message)
        self.failures = failures  # what each failed check found


def guard_changes(folder: Path, raw: RawRecords, clusters: Clusters, judged: Judged, checks: ChecksSettings) -> None:
    """Compare with the last committed run. Needs the project's lock."""
    runs = committed_runs(folder)
    found = {
        NO_SHRINKING: _shrinking(folder, raw, checks) if runs else None,
        NO_RUNAWAY: _runaway(folder, raw, clusters.records.cluster, runs[-1] if runs else None, checks),
    }
    failures = {check: finding for check, finding in found.items() if finding}
    code = xxhash.xxh32_hexdigest(repr((len(runs), failures)).encode())
    if failures and checks.accept != code:
        # `publish` will not get to these, and a fault of the program is not for the user to accept.
        guard_inputs(raw, clusters, None)
        guard_judgements(clusters.records.cluster, judged)
        lines = [f"The check {check} failed: {finding}" for check, finding in failures.items()]
        lines.append("Nothing was published." + (f" The results of run {len(runs)} are in place." if runs else ""))
        lines.append(f'If the change is meant, set accept = "{code}" under [checks] in {folder / "er.toml"},')
        lines.append(f"or run `er run --accept {code}`.")
        raise RefusedChange("\n".join(lines), failures)


def _shrinking(folder: Path, raw: RawRecords, checks: ChecksSettings) -> str | None:
    """A source that has been taken out of er.toml is no accident."""
    with reading(ledger_path(folder)) as connection:
        before = dict(connection.sql("SELECT source, count(*) FROM placements GROUP BY source").fetchall())
    counts = np.bincount(raw.records.source, minlength=len(raw.sources))
    findings = [
        f'source "{source.name}" has shrunk from {then:,} records to {now:,}, by more than {checks.max_shrink:.0%}.'
        for source, now in zip(raw.sources, counts.tolist(), strict=True)
        if (then := before.get(source.name, 0)) - now > max(SMALL_LOSS, checks.max_shrink * then)
    ]
    return " ".join(findings) or None


def _runaway(
    folder: Path, raw: RawRecords, cluster: Ints, last: Published | None, checks: ChecksSettings
) -> str | None:
    """A first run has nothing to be compared with, so only a limit that the user has set can refuse it."""
    sizes = np.bincount(cluster)
    limit = checks.max_entity_size or (max(LARGE_ENTITY, GROWTH * last.largest_entity) if last else len(cluster))
    suspects = np.flatnonzero(sizes > (min(limit, checks.max_merged_entities) if last else limit))
    if not len(suspects):
        return None
    entity = carry_over(load_ledger(folder), raw).entity
    known = np.flatnonzero(np.isin(cluster, suspects) & (entity != NO_ENTITY))
    # A part is the records of one cluster that were one entity.
    keys, part_sizes = np.unique(entity[known] * len(sizes) + cluster[known], return_counts=True)
    owner, largest_part = keys % len(sizes), np.zeros_like(sizes)
    np.maximum.at(largest_part, owner, part_sizes)
    parts = np.bincount(owner, minlength=len(sizes))
    kept = np.bincount(cluster[known], minlength=len(sizes))
    swallowing = (parts > checks.max_merged_entities) & (kept > 2 * largest_part)
    runaway = swallowing | ((sizes > limit) & (largest_part <= limit))
    if not runaway.any():
        return None
    worst = int(np.argmax(sizes * runaway))
    record = f"{raw.sources[raw.records.source[worst]].name}:{raw.records.record_id[worst].as_py()}"
    why = f"from {parts[worst]:,} entities of the last run" if swallowing[worst] else f"over the limit of {limit:,}"
    others = f" There are {runaway.sum():,} such entities." if runaway.sum() > 1 else ""
    return f"the entity of record {record} would have {sizes[worst]:,} records, {why}.{others}"
