"""Writing the results to tables. A table's comment says which project wrote it, and so who may replace it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from er_pipeline.errors import InputError
from er_pipeline.formats.databases.opening import locate, opened
from er_pipeline.storage.state import project_id

OURS = "Written by er-pipeline"


def write_tables(url: str, tables: Mapping[str, pa.Table], folder: Path, version: str) -> None:
    """All or none."""
    location, owner = locate(url, folder), _owner(folder)
    reserved = (folder.resolve() / name for name in ("results.duckdb", "state", "assets", "dagster"))
    if isinstance(location, Path) and any(map(location.is_relative_to, reserved)):
        raise InputError(f"{location} is one of the project's own files. Name another under [database] in er.toml.")
    with opened(url, folder, write=True) as engine:
        for name in tables:
            if (comment := engine.comment(name)) is not None and not comment.startswith(owner):
                writer = "another project wrote" if comment.startswith(OURS) else "er-pipeline did not write"
                raise InputError(
                    f'{location} has a table "{name}" that {writer}, so nothing there was changed.\n'
                    "Name another table under [database] in er.toml, or drop that one yourself."
                )
        for name, rows in tables.items():
            engine.replace(name, _widened(rows), owner + version)


def tables_stand(url: str, names: Iterable[str], folder: Path, version: str) -> bool:
    """Whether the tables are still those of this version. A database that is out of reach is taken to be as left."""
    if isinstance(location := locate(url, folder), Path) and not location.exists():
        return False
    try:
        with opened(url, folder) as engine:
            return all(engine.comment(name) == _owner(folder) + version for name in names)
    except InputError:
        return True


def _owner(folder: Path) -> str:
    return f"{OURS} for project {project_id(folder)}, version "


def _widened(rows: pa.Table) -> pa.Table:
    """To the types that the columns are declared with."""

    def wide(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_integer(kind):
            return pa.int64()
        return pa.float64() if pa.types.is_floating(kind) else kind if pa.types.is_boolean(kind) else pa.large_string()

    return rows.cast(pa.schema([(field.name, wide(field.type)) for field in rows.schema]))
