"""DuckDB files that are replaced whole, so that a reader never blocks a run and a crash never leaves half a file."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb

from er_pipeline.memory import limit_bytes

type Connection = duckdb.DuckDBPyConnection

# The oldest layout, so that users' DuckDB 1.x clients can read the files.
STORAGE_VERSION = "v1.0.0"
FAILED_WRITE = re.compile(r"(No space left on device|Disk quota exceeded|File too large|not enough space on the disk)")
QUIET = "SET enable_progress_bar = false"
SMALLEST_ENGINE_BYTES = 250_000_000

_IDLE: defaultdict[int, list[Connection]] = defaultdict(list)  # by process id


def quote(name: str) -> str:
    """`name` as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def connect() -> Connection:
    """An empty in-memory database that downloads nothing and prints nothing."""
    config: dict[str, Any] = {"autoinstall_known_extensions": False, "python_enable_replacements": False}
    # DuckDB makes this folder only if it runs short of memory, by default in the user's current one.
    config["temp_directory"] = os.fspath(Path(tempfile.gettempdir(), f"er-pipeline-{uuid4().hex}"))
    connection = duckdb.connect(config=config)
    connection.execute(QUIET)
    return connection


def temporary_name(path: Path) -> Path:
    """Where `writing` builds `path`. The project's lock keeps two writers from meeting there."""
    return path.with_name(path.name + ".tmp")


@contextmanager
def writing(
    path: Path, *, before_rename: Callable[[], object] | None = None, compress: bool = True
) -> Iterator[Connection]:
    """A connection to a new, empty database, which replaces `path` when the block ends without an error.

    `before_rename` runs once the file is complete under its `temporary_name`. From then on that file is never
    removed here, so whoever committed to it in the hook can finish the rename after a crash.
    """
    temporary = temporary_name(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove(temporary)
    try:
        with _opened(temporary, f"STORAGE_VERSION '{STORAGE_VERSION}'") as connection:
            connection.execute(f"SET force_compression = '{'auto' if compress else 'uncompressed'}'")
            yield connection
            # Closing would checkpoint too, but would keep quiet about a full disk.
            connection.execute("CHECKPOINT file")
    except BaseException as error:
        _remove(temporary)
        # DuckDB reports a failed write as any of several errors, by what it was doing at the time.
        if isinstance(error, duckdb.Error) and (cause := FAILED_WRITE.search(str(error))):
            raise OSError(f"{path} cannot be written: {cause[1]}. Make room, and run the command again.") from None
        raise
    if before_rename:
        before_rename()
    replace_with_temporary(path)


def replace_with_temporary(path: Path) -> None:
    """The last step of `writing`."""
    # DuckDB would replay the old file's log into the new one.
    _log_of(path).unlink(missing_ok=True)
    temporary_name(path).replace(path)


@contextmanager
def reading(path: Path) -> Iterator[Connection]:
    """A read-only connection to `path` as it is now, even if this process holds an older file of that name open."""
    with _opened(path, "READ_ONLY") as connection:
        yield connection


@contextmanager
def _opened(path: Path, options: str) -> Iterator[Connection]:
    """A new connection to `path`, in an engine that nobody else is using.

    Starting an engine takes ten times as long as attaching a file, and was a third of a small run. So one is kept
    for the next file, unless it has met an error.
    """
    idle = _IDLE[os.getpid()]  # a forked process lacks the threads of its parent's engines
    try:
        engine = idle.pop()
    except IndexError:
        engine = connect()
    with ExitStack() as closing:
        closing.enter_context(engine)
        with engine.cursor() as connection:
            connection.execute(QUIET)
            if limit := limit_bytes():
                connection.execute("SET memory_limit = ?", [f"{max(limit // 6, SMALLEST_ENGINE_BYTES)} B"])
            attach(connection, path, options)
            yield connection
        engine.execute("DETACH file; RESET arrow_large_buffer_size; RESET memory_limit")
        closing.pop_all()
        idle.append(engine)


def attach(connection: Connection, path: Path, options: str) -> None:
    # ATTACH takes no parameters.
    literal = "'" + str(path.absolute()).replace("'", "''") + "'"
    connection.execute(f"ATTACH {literal} AS file (TYPE duckdb, {options}); USE file")


def _log_of(path: Path) -> Path:
    return path.with_name(path.name + ".wal")


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    _log_of(path).unlink(missing_ok=True)
