"""`resolve`: the whole job in one call, on files or DataFrames."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Unpack

from er_pipeline.api.addresses import NAMED
from er_pipeline.api.options import File, Options
from er_pipeline.api.project import Project
from er_pipeline.api.summaries import Resolution
from er_pipeline.errors import InputError
from er_pipeline.formats.frames import write_frame
from er_pipeline.storage.lock import project_lock

if TYPE_CHECKING:
    from pandas import DataFrame


class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class LazyFrame(Protocol):
    def collect(self) -> Any: ...


type Source = File | DataFrame | ArrowTable | LazyFrame


def resolve(
    *sources: Source | Mapping[str, Source], project: File | None = None, **options: Unpack[Options]
) -> Resolution:
    """Find the entities in one or more tables: files, database URLs, pandas, Polars or Arrow frames, or a dict.

    The options are those of `er run`. Nothing is kept unless `project` names a folder, which is what keeps entity
    ids the same from one call to the next. Unnamed frames are called table, table2 and so on.
    """
    named: list[tuple[str | None, Source]] = []
    for source in sources:
        named += source.items() if isinstance(source, Mapping) else [(None, source)]
    if not named:
        raise InputError("There is nothing to resolve. Pass a DataFrame or the path of a file.")
    with tempfile.TemporaryDirectory(prefix="er-") if project is None else nullcontext(project) as folder:
        target = Project(folder)
        has_frames = not all(isinstance(source, str | os.PathLike) for _, source in named)
        with project_lock(target.folder) if has_frames else nullcontext():
            files = [_as_file(source, name, number, target.folder) for number, (name, source) in enumerate(named, 1)]
            return target.run(*files, **options)


def _as_file(source: Source, name: str | None, number: int, folder: Path) -> File:
    if name is not None and not NAMED.fullmatch(f"{name}=file"):
        raise InputError(f'"{name}" cannot name a source. Leave out "=", ":" and slashes.')
    if not isinstance(source, str | os.PathLike):
        stem = name or ("table" if number == 1 else f"table{number}")
        path = folder / "inputs" / f"{stem}.parquet"
        path.parent.mkdir(exist_ok=True)
        write_frame(source, path)
        source = path
    return source if name is None else f"{name}={os.fspath(source)}"
