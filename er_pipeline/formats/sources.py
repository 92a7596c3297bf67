"""The `raw_records` stage: all sources as one table."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import xxhash

from er_pipeline.arrays import scramble
from er_pipeline.errors import InputError
from er_pipeline.formats.columns import line_up, stack
from er_pipeline.formats.reading import naming_failures, read_sheet
from er_pipeline.formats.records import RawRecords, Records, Source
from er_pipeline.formats.sheets import Sheet
from er_pipeline.settings.model import SourceSettings


def content_hash(sources: Mapping[str, SourceSettings], folder: Path) -> str:
    """Changes when the bytes of any source do."""
    return xxhash.xxh3_128_hexdigest(
        "".join(file_hash(source_path(source, folder)) for source in sources.values()).encode()
    )


def last_change(sources: Mapping[str, SourceSettings], folder: Path) -> float:
    """When any source was last written to, in seconds since the epoch. Reads no content, and passes over a lost one."""
    paths = (source_path(source, folder) for source in sources.values())
    return max((path.stat().st_mtime for path in paths if path.exists()), default=0.0)


def read_still_records(sources: Mapping[str, SourceSettings], folder: Path) -> RawRecords:
    before = last_change(sources, folder)
    raw = read_records(sources, folder)
    if last_change(sources, folder) != before:
        raise InputError("The input changed while it was being read. Run again once it has been written.")
    return raw


def file_hash(path: Path) -> str:
    with naming_failures(path), path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def source_path(source: SourceSettings, folder: Path) -> Path:
    return (folder / source.path).resolve()


def read_records(sources: Mapping[str, SourceSettings], folder: Path) -> RawRecords:
    return identify_records(read_sheets(sources, folder), sources, folder)


def read_sheets(sources: Mapping[str, SourceSettings], folder: Path) -> dict[str, Sheet]:
    if not sources:
        raise InputError("There are no sources. Name a file to resolve.")
    sheets = {}
    for name, source in sources.items():
        sheets[name] = read_sheet(path := source_path(source, folder))
        if not sheets[name].cells.num_rows:
            raise InputError(f"{path} has column names but no records under them.")
    return sheets


def identify_records(sheets: Mapping[str, Sheet], sources: Mapping[str, SourceSettings], folder: Path) -> RawRecords:
    """Give each row its id, and number the records."""
    # These bring numba, which `content_hash` can do without.
    from er_pipeline.formats.hashing import hash_texts
    from er_pipeline.formats.record_ids import Ordered, given_ids, hashed_ids

    tables, start = line_up(sheets, sources), 0
    ordered: dict[str, Ordered] = {}
    for name, source in sources.items():
        path, sheet, cells = source_path(source, folder), sheets[name], sheets[name].cells
        ids, rows = given_ids(sheet, source.id, path) if source.id else hashed_ids(cells, source.identified_by, path)
        ordered[name] = Ordered(ids, rows + start)
        start += len(cells)

    names = sorted(sources)
    numbers = np.repeat(np.arange(len(names), dtype=np.int16), [len(tables[name]) for name in names])
    ids = pa.concat_arrays([ordered[name].ids for name in names])
    return RawRecords(
        cells=stack(tables).combine_chunks(),
        records=Records(
            source=numbers,
            record_id=ids,
            row=np.concatenate([ordered[name].rows for name in names], dtype=np.int32),
            # By the source's number and not its name, so that a copy of a file under another name groups alike.
            draw=scramble(hash_texts(ids) + numbers.astype(np.uint64)),
        ),
        sources=tuple(
            Source(name, tuple(tables[name].column_names), sources[name].duplicate_free or sources[name].reference)
            for name in names
        ),
    )
