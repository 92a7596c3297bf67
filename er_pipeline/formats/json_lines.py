"""Reading JSON Lines: an object on each line, whose keys are the columns."""

import json
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.errors import InputError
from er_pipeline.formats.limits import check_columns
from er_pipeline.formats.sheets import TEXT, Sheet, distinct_names, filled_rows, is_blank
from er_pipeline.storage.database import Connection, connect
from er_pipeline.storage.transfer import ROW_GROUP, fetch_table

KEYS = "SELECT json_keys(text) AS keys, min(line) AS line FROM lines GROUP BY ALL ORDER BY line"
FAULT = "SELECT min(line) FROM lines WHERE CASE WHEN json_valid(text) THEN json_type(text) != 'OBJECT' ELSE true END"


def read_json_lines(path: Path) -> Sheet:
    lines = _lines(path)
    with connect() as connection:
        connection.register("lines", pa.Table.from_batches(lines.to_batches(ROW_GROUP), lines.schema))
        keys = _keys(connection, path)
        # Every value as text: a guessed type would round long numbers and rewrite dates.
        pointers = ["/" + key.replace("~", "~0").replace("/", "~1") for key in keys]
        picks = ", ".join(f"cells[{number}]" for number in range(1, len(keys) + 1))
        query = f"SELECT {picks} FROM (SELECT json_extract_string(text, ?) AS cells FROM lines)"
        cells = fetch_table(connection, query, [pointers]).rename_columns(distinct_names(keys))
    filled = filled_rows(cells)
    numbers = np.asarray(lines["line"])[filled]
    return Sheet(cells if filled.all() else cells.filter(filled), lambda row: f"line {numbers[row]}")


def _lines(path: Path) -> pa.Table:
    data = path.read_bytes()
    if (encoding := json.detect_encoding(data)) != "utf-8":
        data = data.decode(encoding).encode()
    # Each line is a view of the file's bytes, with its line break.
    starts = np.r_[0, np.flatnonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")) + 1, len(data)]
    try:
        texts = pa.Array.from_buffers(
            pa.large_binary(), len(starts) - 1, [None, pa.py_buffer(starts), pa.py_buffer(data)]
        ).cast(TEXT)
    except pa.ArrowInvalid:
        raise InputError(f"{path} is not in UTF-8, as JSON must be. Save it again with the encoding UTF-8.") from None
    lines, blank = pa.table({"text": texts, "line": np.arange(1, len(texts) + 1)}), is_blank(texts)
    return lines.filter(~blank) if blank.any() else lines


def _keys(connection: Connection, path: Path) -> list[str]:
    """Of all lines, in the order in which they first appear."""
    try:
        layouts = fetch_table(connection, KEYS)["keys"]
    except duckdb.InvalidInputException:
        _check_objects(connection, path)
        raise
    if pc.min(pc.list_value_length(layouts)).as_py() == 0:  # as for a list or a number
        _check_objects(connection, path)
    keys: list[str] = pc.unique(pc.list_flatten(layouts)).to_pylist()
    if not keys:
        raise InputError(f'{path} is empty. It needs a record on each line, such as {{"name": "Ann"}}.')
    check_columns(len(keys), path)
    return keys


def _check_objects(connection: Connection, path: Path) -> None:
    if line := connection.sql(FAULT).fetchall()[0][0]:
        raise InputError(
            f"{path}, line {line}: this is not a JSON object.\n"
            'Each line must hold one whole record, such as {"name": "Ann"}, with no comma after it.'
        ) from None
