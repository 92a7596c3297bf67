"""A table or view as a source, and telling when it has changed."""

import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import xxhash

from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.formats.databases.engine import Engine
from er_pipeline.formats.databases.opening import locate, opened
from er_pipeline.formats.limits import check_columns
from er_pipeline.formats.sheets import Sheet

SETTLED_SECONDS = 2  # the coarsest clock of a file system: within it, a second write may keep the first one's time


def read_database(address: str, name: str | None, folder: Path) -> Sheet:
    from er_pipeline.formats.parquet import sheet_of

    with opened(address, folder) as engine:
        table = _find(engine, name, locate(address, folder))
        check_columns(len(engine.columns(table)), f'The table "{name}"')
        return sheet_of(engine.read(table))


def table_hash(address: str, name: str | None, folder: Path) -> str:
    """Of this table alone, so that writing to others, our results among them, starts no run."""
    files = _files(address, folder)
    if files and all(time.time() - written > SETTLED_SECONDS for written, _ in files):
        return _remembered_hash(address, name, folder, files)
    return _hash(address, name, folder)


def last_table_change(address: str, name: str | None, folder: Path) -> float:
    """Databases keep no such time, so this is when the present content was first seen. 0 if it is out of reach."""
    try:
        content = table_hash(address, name, folder)
    except InputError:
        return 0.0
    note = folder / "assets" / f"{xxhash.xxh3_64_hexdigest(repr((address, name)).encode())}.seen"
    with suppress(OSError, ValueError):
        seen, since = note.read_text().split()
        if seen == content:
            return float(since)
    moment = max((written for written, _ in _files(address, folder)), default=time.time())
    note.parent.mkdir(exist_ok=True)
    note.write_text(f"{content} {moment}")
    return moment


def _files(address: str, folder: Path) -> tuple[tuple[float, tuple[int, ...]], ...]:
    """When the database's file and its log were written, and what else tells their versions apart."""
    if isinstance(path := locate(address, folder), str):
        return ()
    found = []
    for suffix in "", "-wal", ".wal":
        with suppress(OSError):
            stat = path.with_name(path.name + suffix).stat()
            found.append((stat.st_mtime, (stat.st_size, stat.st_ino, stat.st_ctime_ns)))
    return tuple(found)


@lru_cache(maxsize=32)
def _remembered_hash(address: str, name: str | None, folder: Path, files: object) -> str:
    return _hash(address, name, folder)


def _hash(address: str, name: str | None, folder: Path) -> str:
    with opened(address, folder) as engine:
        table = _find(engine, name, locate(address, folder))
        return xxhash.xxh3_128_hexdigest(repr((engine.columns(table), engine.digest(table))).encode())


def _find(engine: Engine, name: str | None, where: object) -> str:
    if name and engine.comment(name) is not None:
        return engine.identifier(name)
    if not (tables := engine.tables()):
        raise InputError(f"{where} has no tables.")
    if not name:
        raise InputError(f"{where} is a database. Name one of its tables with --table: {', '.join(tables)}.")
    if len(alike := [table for table in tables if table.casefold() == name.casefold()]) == 1:
        return engine.identifier(alike[0])
    raise InputError(f'{where} has no table "{name}". {did_you_mean(name, tables)}')
