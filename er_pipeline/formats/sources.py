"""The `raw_records` stage: all sources as one table."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import xxhash

from er_pipeline.arrays import joined_texts, scramble
from er_pipeline.errors import InputError
from er_pipeline.formats.columns import line_up, stack
from er_pipeline.formats.databases.inputs import last_table_change, read_database, table_hash
from er_pipeline.formats.databases.opening import kind_of, locate
from er_pipeline.formats.limits import within_limits
from er_pipeline.formats.patterns import files_of, is_pattern, join_sheets
from er_pipeline.formats.reading import naming_failures, read_in_chunks, read_sheet
from er_pipeline.formats.records import RawRecords, Records, Source
from er_pipeline.formats.sheets import Sheet, in_one_piece
from er_pipeline.memory import spilled
from er_pipeline.partitions import gathered
from er_pipeline.settings.databases import file_of
from er_pipeline.settings.model import SourceSettings


def content_hash(sources: Mapping[str, SourceSettings], folder: Path) -> str:
    """Changes when the bytes of any file do, or the rows of any table."""

    def hash_of(source: SourceSettings) -> str:
        if _is_table(source, folder):
            return table_hash(source.path, source.table, folder)
        return "".join(map(file_hash, _files(source, folder)))

    return xxhash.xxh3_128_hexdigest(" ".join(map(hash_of, sources.values())).encode())


def last_change(sources: Mapping[str, SourceSettings], folder: Path) -> float:
    """When any source last changed, in seconds since the epoch. Passes over a lost one."""
    tables = [last_table_change(one.path, one.table, folder) for one in sources.values() if _is_table(one, folder)]
    return max([*_write_times(sources, folder).values(), *tables], default=0.0)


def read_still_records(sources: Mapping[str, SourceSettings], folder: Path) -> RawRecords:
    """Only files can change under the reader. A table is read in one transaction."""
    before = _write_times(sources, folder)
    raw = read_records(sources, folder)
    if _write_times(sources, folder) != before:
        raise InputError("The input changed while it was being read. Run again once it has been written.")
    return raw


def _write_times(sources: Mapping[str, SourceSettings], folder: Path) -> dict[Path, float]:
    paths = (source_path(source, folder) for source in sources.values() if not _is_table(source, folder))
    return {file: file.stat().st_mtime for path in paths for file in files_of(path) if file.exists()}


def _is_table(source: SourceSettings, folder: Path) -> bool:
    return source.table is not None or kind_of(locate(source.path, folder)) is not None


def _files(source: SourceSettings, folder: Path) -> list[Path]:
    if files := files_of(path := source_path(source, folder)):
        return files
    raise InputError(f"No file matches {path}. Check the path.")


def file_hash(path: Path) -> str:
    with naming_failures(path), path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def source_path(source: SourceSettings, folder: Path) -> Path:
    """The file or pattern. For a server it is a path at which nothing is."""
    return (folder / file_of(source.path)).resolve()


def source_label(source: SourceSettings, folder: Path) -> str:
    """What a message calls it."""
    parts = [f', {kind} "{name}"' for kind, name in (("table", source.table), ("sheet", source.sheet)) if name]
    return "".join([str(locate(source.path, folder)), *parts])


def read_source(source: SourceSettings, folder: Path) -> Sheet:
    if _is_table(source, folder):
        return within_limits(read_database(source.path, source.table, folder), source_label(source, folder))
    if is_pattern(path := source_path(source, folder)):
        return join_sheets({file: read_in_chunks(file, source.sheet) for file in _files(source, folder)})
    return read_sheet(path, source.sheet)


def read_records(sources: Mapping[str, SourceSettings], folder: Path) -> RawRecords:
    return identify_records(read_sheets(sources, folder), sources, folder)


def read_sheets(sources: Mapping[str, SourceSettings], folder: Path) -> dict[str, Sheet]:
    if not sources:
        raise InputError("There are no sources. Name a file to resolve.")
    sheets = {}
    for name, source in sources.items():
        sheets[name] = read_source(source, folder)
        if not sheets[name].cells.num_rows:
            raise InputError(f"{source_label(source, folder)} has column names but no records under them.")
    return sheets


def identify_records(sheets: Mapping[str, Sheet], sources: Mapping[str, SourceSettings], folder: Path) -> RawRecords:
    """Give each row its id, and number the records."""
    # These bring numba, which `content_hash` can do without.
    from er_pipeline.formats.hashing import hash_texts
    from er_pipeline.formats.record_ids import Ordered, given_ids, hashed_ids

    tables, start = line_up(sheets, sources), 0
    ordered: dict[str, Ordered] = {}
    for name, source in sources.items():
        path, sheet, cells = source_label(source, folder), sheets[name], sheets[name].cells
        ids, rows = given_ids(sheet, source.id, path) if source.id else hashed_ids(cells, source.identified_by, path)
        ordered[name] = spilled(Ordered(ids, rows.astype(np.int32) + start))
        start += len(cells)

    names = sorted(sources)
    numbers = np.repeat(np.arange(len(names), dtype=np.int16), [len(tables[name]) for name in names])
    ids = joined_texts(ordered[name].ids for name in names)
    return RawRecords(
        cells=in_one_piece(stack(tables)),
        records=Records(
            source=numbers,
            record_id=ids,
            row=np.concatenate([ordered[name].rows for name in names], dtype=np.int32),
            # By the source's number and not its name, so that a copy of a file under another name groups alike.
            draw=gathered(lambda a, b: scramble(hash_texts(ids[a:b]) + numbers[a:b].astype(np.uint64)), len(ids)),
        ),
        sources=tuple(
            Source(name, tuple(tables[name].column_names), sources[name].duplicate_free or sources[name].reference)
            for name in names
        ),
    )
