"""Reading Parquet, with every value as the text that a CSV file would hold."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from er_pipeline.arrays import one_array
from er_pipeline.errors import InputError
from er_pipeline.formats.limits import check_columns
from er_pipeline.formats.sheets import TEXT, Sheet, distinct_names, filled_rows, only, table_of

BATCH_ROWS = 250_000
EXACT_INTEGERS = 2.0**63  # whole floats below this fit an int64


def read_parquet(path: Path) -> Sheet:
    try:
        with pq.ParquetFile(path) as file:
            check_columns(len(file.schema_arrow), path)
            return _sheet(file.iter_batches(BATCH_ROWS), file.schema_arrow.names)
    except pa.ArrowException as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from None


def sheet_of(table: pa.Table) -> Sheet:
    return _sheet(table.to_batches(BATCH_ROWS), table.column_names)


def _sheet(batches: Iterable[pa.RecordBatch], names: list[str]) -> Sheet:
    texts = ([one_array(as_text(pa.chunked_array([part]))) for part in batch.columns] for batch in batches)
    cells = table_of(texts, distinct_names(names))
    filled = filled_rows(cells)
    return Sheet(only(filled, cells), lambda row: f"row {np.flatnonzero(filled)[row] + 1}")


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Nulls and NaN become null."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return as_text(column.cast(kind.value_type))
    if pa.types.is_floating(kind):
        # pandas turns a column of phone numbers with gaps into floats, which Arrow would write as 7.255e+10.
        wide = column.cast(pa.float64())
        whole = pc.and_(pc.equal(pc.floor(wide), wide), pc.less(pc.abs(wide), EXACT_INTEGERS))
        digits = pc.if_else(whole, wide, None).cast(pa.int64()).cast(TEXT)
        return pc.if_else(pc.is_nan(wide), None, pc.coalesce(digits, column.cast(TEXT)))
    if pa.types.is_timestamp(kind):
        # pandas keeps dates as midnights. Each cell is shortened by itself, so that no other row changes its text.
        return pc.replace_substring_regex(column.cast(TEXT), r"(?: 00:00:00(?:\.0+)?|\.0+)$", "")
    try:
        return column.cast(TEXT)
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return pa.chunked_array([[_spelled_out(value) for value in column.to_pylist()]], TEXT)


def _spelled_out(value: object) -> str | None:
    """Lists, structs, UUIDs and raw bytes, for which Arrow has no text."""
    match value:
        case None:
            return None
        case bytes():
            return value.hex()
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
        case _:
            return str(value)
