"""A killed run stays "started" in Dagster for ever, unless whoever takes the lock next marks it as failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg

from er_pipeline.orchestration.history import active_run_file

KILLED = "Its process ended before the run did."


@contextmanager
def as_active_run(folder: Path, instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Needs the project's lock."""
    fail_killed_run(folder, instance, spare=run_id)
    active_run_file(folder).write_text(run_id, encoding="utf-8")
    try:
        yield
    finally:
        active_run_file(folder).unlink(missing_ok=True)


def fail_killed_run(folder: Path, instance: dg.DagsterInstance, spare: str | None = None) -> None:
    """Needs the project's lock."""
    marker = active_run_file(folder)
    if marker.exists():
        orphan = instance.get_run_by_id(marker.read_text(encoding="utf-8"))
        if orphan and not orphan.is_finished and orphan.run_id != spare:
            instance.report_run_failed(orphan, KILLED)
