"""How a stage declares its tables.

An asset's value is a frozen dataclass. Each of its fields is one of:

- a `Table` subclass, whose own fields are the columns;
- a `pyarrow.Table`, where the columns are the user's or follow from the user's;
- anything that pydantic can write as JSON, for small facts.

The first two become DuckDB tables named after the field. The first table is the one that the UI previews.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields

from er_pipeline.arrays import Ragged


@dataclass(frozen=True)
class Table:
    """Columns of equal length. A row's position is its number, which other tables refer to.

    A column is a NumPy vector, a C-contiguous NumPy matrix, a `Ragged` (int64 starts) or a `pyarrow.Array` of
    large_string. It comes back from storage with the same type and dtype, and NumPy arrays come back writeable.
    """

    def __len__(self) -> int:
        column = getattr(self, fields(self)[0].name)
        return len(column.starts) - 1 if isinstance(column, Ragged) else len(column)


class Pieces(Table):
    """Stands in for a table that no process may hold whole. It has at least one piece."""

    def __iter__(self) -> Iterator[Table]:
        raise NotImplementedError


def pieces_of[T](table: T) -> Iterator[T | Table]:
    return iter(table) if isinstance(table, Pieces) else iter([table])
