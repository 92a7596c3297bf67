"""Reading a truth file."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Ints
from er_pipeline.errors import InputError
from er_pipeline.formats.lookup import AMBIGUOUS, UNKNOWN, find_records, find_references
from er_pipeline.formats.reading import read_sheet
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import Sheet, find_column, is_blank, trimmed
from er_pipeline.progress import log

SILENT = -1


def truth_path(setting: str, folder: Path) -> Path:
    """The file that `model.truth` names."""
    return folder / Path(setting).expanduser()


def read_truth(path: Path, raw: RawRecords) -> Ints:
    """An entity number for each record, or SILENT where the file leaves the record out or its entity blank."""
    sheet = read_sheet(path)
    entities = trimmed(sheet.cells[_column(sheet, path, "entity", "entity_id")])
    records = _records(sheet, path, raw)
    rows = np.flatnonzero((records != UNKNOWN) & ~is_blank(entities))
    if not len(rows):
        raise InputError(f"{path} gives no record an entity. Fill in its entity column.")
    records, numbers = records[rows], np.asarray(pc.dictionary_encode(entities).indices)[rows]

    truth = np.full(len(raw.records), SILENT, np.int32)
    truth[records] = numbers
    if len(clashes := np.flatnonzero(truth[records] != numbers)):
        record = int(records[clashes[0]])
        first, last = int(rows[clashes[0]]), int(rows[records == record][-1])
        raise InputError(
            f'{path}, {sheet.place(last)}: id "{raw.records.record_id[record]}" is in entity "{entities[last]}", but '
            f'on {sheet.place(first)} in "{entities[first]}".\nA record has one entity. Remove one of the two.'
        )
    return truth


def _column(sheet: Sheet, path: Path, name: str, output_name: str) -> str:
    """The name that `--out` uses will do too, so that a corrected output can serve as the truth."""
    names = {column.casefold() for column in sheet.cells.column_names}
    return find_column(sheet.cells, output_name if output_name in names and name not in names else name, path)


def _sources(sheet: Sheet, path: Path, raw: RawRecords) -> pa.Array | None:
    """The `source` column, unless it names none of the project's sources and so means something else."""
    if "source" not in map(str.casefold, sheet.cells.column_names):
        return None
    sources = trimmed(sheet.cells[find_column(sheet.cells, "source", path)])
    return sources if {source.name for source in raw.sources} & set(sources.unique().to_pylist()) else None


def _records(sheet: Sheet, path: Path, raw: RawRecords) -> Ints:
    """The record that each row speaks of, or UNKNOWN."""
    ids = trimmed(sheet.cells[_column(sheet, path, "id", "record_id")])
    if not len(ids):
        raise InputError(f"{path} has column names but no records under them.")
    if (sources := _sources(sheet, path, raw)) is not None:
        records, example = find_records(raw, sources, ids), f'id "{ids[0]}" of source "{sources[0]}"'
    else:
        records, example = find_references(raw, ids), f'id "{ids[0]}"'

    names = ", ".join(source.name for source in raw.sources)
    if len(ambiguous := np.flatnonzero(records == AMBIGUOUS)):
        row = int(ambiguous[0])
        raise InputError(
            f'{path}, {sheet.place(row)}: several sources have the id "{ids[row]}".\n'
            f'Add a column "source" that says which is meant: {names}.'
        )
    unknown = np.flatnonzero(records == UNKNOWN)
    if len(unknown) == len(records):
        raise InputError(
            f"{path} names none of the project's records. It starts with {example}; the project's ids look like "
            f'"{raw.records.record_id[0]}", in {names}.\nMake the project with --id and the column that the truth uses.'
        )
    if len(unknown):  # as after records were deleted; the figures for the others are still right
        log.warning(f'{path}: left out {len(unknown):,} ids that no record has, such as "{ids[int(unknown[0])]}".')
    return records
