"""How large an input may be. Each limit is far above real tables, so what exceeds one is usually a damaged file."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow.compute as pc

from er_pipeline.errors import InputError
from er_pipeline.formats.sheets import Sheet

MAX_CELL_BYTES = 8_000_000
MAX_COLUMNS = 2_000
MAX_UNPACKED_BYTES = 4_000_000_000  # a small packed file gives no hint that it will fill the memory
MAX_SHEET_CELLS = 100_000_000  # a workbook's reader holds the empty ones too


def check_columns(count: int, where: object) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"{where} has {count:,} columns, and the limit is {MAX_COLUMNS:,}.\n"
            "A record is a row. Keep the columns that describe it, and an id by which to join the rest."
        )


def check_unpacked(size: int, where: object) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{where} unpacks to more than {MAX_UNPACKED_BYTES / 1e9:g} GB, which is the limit.\n"
            "If the table really is that large and fits in memory, save it as plain CSV or as Parquet."
        )


@contextmanager
def naming_long_rows(where: object) -> Iterator[None]:
    """A row that outgrows the blocks of Arrow's CSV parser stops it before any cell can be measured."""
    try:
        yield
    except InputError as error:
        if "straddles two block boundaries" not in str(error):
            raise
        raise InputError(
            f"{where} has a row that is too long to read. The limit for a cell is {MAX_CELL_BYTES:,} bytes.\n"
            "Shorten the long cells, or leave their column out."
        ) from None


def within_limits(sheet: Sheet, where: object) -> Sheet:
    check_columns(sheet.cells.num_columns, where)
    for name, column in zip(sheet.cells.column_names, sheet.cells.columns, strict=True):
        if column.nbytes > MAX_CELL_BYTES:
            lengths = pc.binary_length(column)
            if (longest := pc.max(lengths).as_py() or 0) > MAX_CELL_BYTES:
                raise InputError(
                    f'{where}, {sheet.place(pc.index(lengths, longest).as_py())}: the cell in column "{name}" has '
                    f"{longest:,} bytes, and the limit is {MAX_CELL_BYTES:,}. Shorten it, or leave the column out."
                )
    return sheet
