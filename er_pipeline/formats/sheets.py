"""What every reader returns, and the rules for column names and empty rows that they share."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Bools, TextPile, one_array, text_bytes
from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.memory import mostly_idle, spilled

TEXT = pa.large_string()
SEARCHED_BYTES = 1 << 18  # at a time


class Sheet(NamedTuple):
    """One file's table. Every column is large_string, and no row is empty."""

    cells: pa.Table
    place: Callable[[int], str]  # where a person finds a row, such as "line 8"; may be slow, so only for messages


def distinct_names(headers: Iterable[str]) -> list[str]:
    """A name for each column: blank ones are numbered and repeats get a suffix. As in SQL, case tells none apart."""
    wanted = [header.strip() or f"column_{position}" for position, header in enumerate(headers, 1)]
    reserved = {name.casefold() for name in wanted}
    names: dict[str, str] = {}
    for stem in wanted:
        name, number = stem, 1
        while name.casefold() in names or (number > 1 and name.casefold() in reserved):
            number += 1
            name = f"{stem}_{number}"
        names[name.casefold()] = name
    return list(names.values())


def find_column(cells: pa.Table, name: str, where: object) -> str:
    """The table's own spelling of a column that the user named."""
    spellings: dict[str, str] = {column.casefold(): column for column in cells.column_names}
    if found := spellings.get(name.strip().casefold()):
        return found
    raise InputError(f'{where} has no column "{name}". {did_you_mean(name, cells.column_names)}')


def table_of(batches: Iterable[Iterable[pa.Array]], names: list[str]) -> pa.Table:
    """From runs of rows, each given as its columns."""
    with mostly_idle():
        piles = [TextPile() for _ in names]
    for batch in chain([[pa.nulls(0, TEXT)] * len(names)], batches):
        for pile, part in zip(piles, batch, strict=True):
            pile.add(part)
    return pa.table([pile.whole() for pile in piles], names)


def only(rows: Bools, cells: pa.Table) -> pa.Table:
    return (
        cells
        if rows.all()
        else pa.table([spilled(column.filter(rows)) for column in cells.columns], cells.column_names)
    )


def in_one_piece(cells: pa.Table) -> pa.Table:
    return pa.table([spilled(one_array(column)) for column in cells.columns], cells.column_names)


def trimmed(column: pa.ChunkedArray) -> pa.Array:
    """The cells without the spaces around them, and "" for null."""
    return one_array(pc.utf8_trim_whitespace(filled_in(column)))


def filled_in[C: (pa.Array, pa.ChunkedArray)](column: C) -> C:
    """With "" for null. Arrow would copy a column that has none."""
    return column.fill_null("") if column.null_count else column


def is_blank(column: pa.ChunkedArray) -> Bools:
    return np.asarray(pc.or_(pc.equal(pc.binary_length(column), 0), pc.utf8_is_space(column)).fill_null(True))


def filled_rows(cells: pa.Table) -> Bools:
    """Which rows hold anything."""
    filled = np.zeros(cells.num_rows, np.bool_)
    for column in cells.columns:
        if filled.all():
            break
        filled |= ~is_blank(column)
    return filled


def holds_any(cells: pa.Table, characters: str) -> bool:
    """Whether one of these ASCII characters is in any text. Searches the columns' bytes, not cell by cell."""
    for chunk in (chunk for column in cells.columns if column.type == TEXT for chunk in column.chunks if len(chunk)):
        starts, data = text_bytes(chunk)
        for at in range(starts[0], starts[-1], SEARCHED_BYTES):
            content = data[at : min(at + SEARCHED_BYTES, starts[-1])].tobytes()
            if any(character in content for character in characters.encode()):
                return True
    return False
