"""Telling the header row of a table from the titles above it and the records under it."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from er_pipeline.errors import InputError

EMAIL = re.compile(r"[\w.+-]+@[\w-]+\.[\w.]+")
MIN_VALUE_DIGITS = 5  # a year may well name a column of four-digit amounts


class Row(NamedTuple):
    line: int
    last_line: int  # later than `line` where a quoted cell holds line breaks
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def has_number(self) -> bool:
        return any(_is_number(cell) for cell in self.cells)


def find_header(head: list[Row], path: Path) -> Row:
    """The first of a file's first non-empty rows that is not a title."""
    if not head:
        raise InputError(f"{path} is empty. It needs a row of column names, and the records under it.")
    usual = sorted(row.filled for row in head)[len(head) * 3 // 4]
    header = next((row for row, following in pairwise(head) if not _is_title(row, following, usual)), head[-1])
    body = head[head.index(header) + 1 :]
    for column, cell in enumerate(header.cells):
        # Taking a record for the header would lose it without a word.
        if (shape := _shape(cell)) and any(_shape(row.cells[column]) == shape for row in body if row.cells[column:]):
            raise InputError(
                f'{path}, line {header.line}: "{cell}" looks like a value, not like the name of a column.\n'
                "Put a row of column names above the records."
            )
    return header


def _is_title(row: Row, following: Row, usual: int) -> bool:
    """A title fills few of the `usual` number of cells."""
    if following.line > row.last_line + 1:
        return row.filled * 2 <= usual or row.filled == 2 < usual
    if following.has_number and not row.has_number and row.filled > 1:
        return False  # a header that leaves most columns unnamed
    if usual == 2 and (not row.cells[0] or following.cells[-1].startswith(" ")):
        return False  # ",name" over an index column, or "name" over an unquoted "Smith, John"
    return row.filled * 2 <= usual


def _is_number(cell: str) -> bool:
    """Or a date, or a phone number."""
    return any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell))


def _shape(cell: str) -> str | None:
    """What an email address or a long number has in common with others of its kind."""
    if EMAIL.fullmatch(cell):
        return "@"
    shape, digits = re.subn(r"\d", "9", cell)
    return shape if digits >= MIN_VALUE_DIGITS and _is_number(cell) else None
