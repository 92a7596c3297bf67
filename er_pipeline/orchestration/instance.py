"""The Dagster instance of a run from the command line or Python: the UI's own databases, opened more cheaply.

Dagster's SQLite storages make a new engine and connection for every statement, so each one is compiled again
and ends in a checkpoint with its syncs. That is most of the time of a small run. These keep one of each.
"""

import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import sqlalchemy
from dagster import DagsterInstance, DefaultRunLauncher
from dagster._core.instance import InstanceType
from dagster._core.run_coordinator import DefaultRunCoordinator
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage
from dagster._core.storage.noop_compute_log_manager import NoOpComputeLogManager
from dagster._core.storage.root import LocalArtifactStorage
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS

from er_pipeline.orchestration.history import dagster_home


def _is_no_interrupt(record: logging.LogRecord) -> bool:
    """The pool logs a traceback for Ctrl-C while a connection closes, and then raises it all the same."""
    return not record.exc_info or isinstance(record.exc_info[1], Exception)


class _KeptOpen:
    _conn_string: str

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(
            self._conn_string, connect_args={"timeout": SQLITE_BUSY_TIMEOUT_SECONDS}, pool_logging_name="er_pipeline"
        )
        cast(logging.Logger, engine.pool.logger).addFilter(_is_no_interrupt)
        # In WAL mode this can lose the last events in a power cut, but cannot damage the file.
        sqlalchemy.event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA synchronous = NORMAL"))
        return engine

    def connect(self) -> AbstractContextManager[sqlalchemy.Connection]:
        return self._engine.begin()

    _connect = connect  # the event log's name for it

    def dispose(self) -> None:
        self._engine.dispose()


class _Runs(_KeptOpen, SqliteRunStorage):  # type: ignore[misc]
    pass


class _Events(_KeptOpen, ConsolidatedSqliteEventLogStorage):  # type: ignore[misc]
    pass


def _created(file: Path, storage_in: Callable[[str], Any]) -> str:
    """The folder of `file`, which is made elsewhere first: Dagster cannot finish a schema that a killed run began."""
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        shutil.rmtree(draft := file.with_suffix(".tmp"), ignore_errors=True)
        storage_in(os.fspath(draft)).dispose()
        if not file.exists():  # unless `er ui` has started meanwhile
            (draft / file.name).rename(file)
        shutil.rmtree(draft)
    return os.fspath(file.parent)


@contextmanager
def open_instance(folder: Path) -> Iterator[DagsterInstance]:
    home = dagster_home(folder)
    with DagsterInstance(
        InstanceType.EPHEMERAL,  # means only that no other process is handed this object
        LocalArtifactStorage(os.fspath(home)),
        run_storage=_Runs.from_local(_created(home / "history" / "runs.db", _Runs.from_local)),
        event_storage=_Events(_created(home / "event_log.db", _Events)),
        compute_log_manager=NoOpComputeLogManager(),
        run_coordinator=DefaultRunCoordinator(),
        run_launcher=DefaultRunLauncher(),
        settings={"telemetry": {"enabled": False}},
    ) as instance:
        yield instance
