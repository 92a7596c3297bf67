"""New records as the caller has them, and as the columns of text that the project compares."""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import pyarrow as pa

from er_pipeline.errors import InputError
from er_pipeline.formats.parquet import as_text
from er_pipeline.formats.sheets import TEXT, distinct_names

# A column this alike to a field that is lacking is that field under another spelling, such as "First name".
MISSPELT = 0.8


def table_of_rows(rows: Sequence[Any]) -> pa.Table:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise InputError(f"Record {number} is a {type(row).__name__}. Give each as a dict of columns and values.")
    names = list(dict.fromkeys(name for row in rows for name in row))
    return pa.table([_column([row.get(name) for row in rows]) for name in names], distinct_names(map(str, names)))


def _column(values: list[Any]) -> pa.ChunkedArray:
    try:
        return as_text(pa.chunked_array([pa.array(values, from_pandas=True)]))
    except pa.ArrowException, OverflowError, UnicodeError:  # mixed types, or one that Arrow lacks
        if len(values) == 1:
            return pa.chunked_array([[str(values[0]).encode(errors="replace").decode()]], TEXT)
        return pa.chunked_array([_column([value]).combine_chunks() for value in values], TEXT)


def evidence_of(
    given: pa.Table, fields: Sequence[str], known: Collection[str], where: str
) -> tuple[pa.Table, list[str]]:
    """A column of text per field, and the fields that `given` lacks. `known` are all of the project's columns."""
    spelled = {name.casefold(): name for name in given.column_names}
    lacking = [name for name in fields if name.casefold() not in spelled]
    if len(lacking) == len(fields):
        raise InputError(f"{where} has none of the columns that this project compares: {', '.join(fields)}.")
    strangers = sorted(spelled.keys() - {name.casefold() for name in known})
    for name in lacking:
        for near in get_close_matches(name.casefold(), strangers, 1, MISSPELT):
            raise InputError(
                f'{where} has a column "{spelled[near]}" and none called "{name}".\n'
                f'Rename it or, if it is something else, add an empty column "{name}".'
            )
    blank = pa.nulls(len(given), TEXT)
    columns = {name: blank if name in lacking else as_text(given[spelled[name.casefold()]]) for name in fields}
    return pa.table(columns), lacking
