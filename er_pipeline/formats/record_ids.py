"""Each record's id, and the order of a source's records."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Hashes, Ints, scramble
from er_pipeline.errors import InputError
from er_pipeline.formats.hashing import hash_texts
from er_pipeline.formats.sheets import TEXT, Sheet, find_column, is_blank, trimmed

INT64_DIGITS = 18  # any number of this many digits fits


class Ordered(NamedTuple):
    ids: pa.Array  # in ascending order
    rows: Ints  # the row that has each id


def given_ids(sheet: Sheet, column: str, path: object) -> Ordered:
    """The text of the id column. Spaces around it do not count."""
    column = find_column(sheet.cells, column, path)
    ids = trimmed(sheet.cells[column])
    if len(blank := np.flatnonzero(is_blank(ids))):
        raise InputError(
            f'{path}, {sheet.place(int(blank[0]))}: the id column "{column}" is empty.\n'
            f"Every record needs an id. Fill it in, name another column with --id, or leave --id out."
        )
    rows = _ascending(ids)
    ids = ids.take(rows)
    if len(repeats := np.flatnonzero(np.asarray(pc.equal(ids[:-1], ids[1:])))):
        first = int(repeats[rows[repeats + 1].argmin()])
        raise InputError(
            f'{path}, {sheet.place(int(rows[first + 1]))}: id "{ids[first]}" is also on '
            f"{sheet.place(int(rows[first]))}.\nIds must be unique within a file. "
            "Name another column with --id, or leave --id out."
        )
    return Ordered(ids, rows)


def _ascending(ids: pa.Array) -> Ints:
    """Whole numbers by their value and then the other ids by their text. Equal ids stay in the input's order."""
    numeric = pc.ascii_is_decimal(ids)
    if pc.all(numeric).as_py() and pc.max(pc.binary_length(ids)).as_py() <= INT64_DIGITS:
        numbers = ids.cast(pa.int64()).to_numpy()
        rows = np.argsort(numbers)
        if np.diff(numbers[rows]).all():  # else there are repeats, or the likes of "07" and "7"
            return rows
    keys = {"text": ids}
    if pc.any(numeric).as_py():
        digits = pc.if_else(numeric, pc.ascii_ltrim(ids, "0"), None)  # nulls sort last
        keys = {"length": pc.binary_length(digits), "digits": digits} | keys
    return np.asarray(pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys])).astype(np.int64)


def hashed_ids(cells: pa.Table, identified_by: Sequence[str], path: object) -> Ordered:
    """The letter r and the row's hash in hexadecimal; then "-2", "-3" and so on for further rows with that hash.

    Judgements and the ledger hold these ids, so the recipe must never change.
    """
    columns = sorted({find_column(cells, name, path) for name in identified_by}) or cells.column_names
    hashes = _hash_rows(cells.select(columns))
    rows = np.argsort(hashes)
    hashes = hashes[rows]
    repeated = np.r_[False, hashes[1:] == hashes[:-1]]
    # The other columns decide which of several such rows is the first, so that the input's order does not.
    tied = np.flatnonzero(repeated | np.roll(repeated, -1))
    rest = _hash_rows(cells.drop_columns(columns).take(rows[tied])) if len(columns) < cells.num_columns else tied * 0
    rows[tied] = rows[tied][np.lexsort((rows[tied], rest, hashes[tied]))]

    positions = np.arange(len(rows))
    occurrence = positions - np.maximum.accumulate(np.where(repeated, 0, positions)) + 1
    suffix = pa.array(-occurrence, mask=~repeated).cast(TEXT).fill_null("")
    # The letter keeps a spreadsheet from reading an id such as 12e45 as a number.
    ids = pc.binary_join_element_wise(pa.scalar("r", TEXT), _hexadecimal(hashes), suffix, pa.scalar("", TEXT))
    return Ordered(ids, rows)


def _hash_rows(cells: pa.Table) -> Hashes:
    """A sum over the filled cells, so that neither the columns' order nor an empty column matters."""
    salts = hash_texts(pa.array([name.casefold() for name in cells.column_names], TEXT))
    hashes = np.zeros(cells.num_rows, np.uint64)
    for salt, column in zip(salts, cells.columns, strict=True):
        texts = trimmed(column)
        hashes += scramble(hash_texts(texts) ^ salt) * ~is_blank(texts)
    return hashes


def _hexadecimal(hashes: Hashes) -> pa.Array:
    digits = hashes.astype(">u8").tobytes().hex().encode()
    starts = np.arange(len(hashes) + 1, dtype=np.int64) * 16
    return pa.LargeStringArray.from_buffers(len(hashes), pa.py_buffer(starts), pa.py_buffer(digits))
