"""A declared `Table` as an Arrow table and back, sharing memory where it can.

Arrays are wrapped by their buffers because `pyarrow.array` and `to_numpy` import pandas, which takes longer than
resolving a small table.
"""

from collections.abc import Iterable
from dataclasses import fields
from itertools import chain
from typing import Any, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from er_pipeline.arrays import Ragged, RaggedPile, TextPile
from er_pipeline.memory import Pile
from er_pipeline.storage.tables import Table

type Column = NDArray[Any] | Ragged | pa.Array

# DuckDB spends some 20 ns on a value, however narrow. A byte matrix is written six times as fast as 64-bit words.
WORD_BYTES = 8


def to_arrow(table: Table) -> pa.Table:
    """For storage. A `Ragged` becomes a list per row and a matrix a fixed-size list, of words if it holds bytes."""
    columns = {field.name: getattr(table, field.name) for field in fields(table)}
    arrays = [_to_arrow(column) for column in columns.values()]
    schema = [
        pa.field(
            name,
            array.type,
            metadata={"width": str(column.shape[1]), "dtype": column.dtype.name} if _is_matrix(column) else None,
        )
        for (name, column), array in zip(columns.items(), arrays, strict=True)
    ]
    return pa.Table.from_arrays(arrays, schema=pa.schema(schema))


def from_arrow(column: pa.ChunkedArray, field: pa.Field) -> Column:
    """The inverse of `to_arrow`, for one column."""
    kind = field.type
    if pa.types.is_large_string(kind):
        return _joined(column)
    if pa.types.is_large_list(kind):
        lists = _joined(column)
        starts = _to_numpy([lists.offsets], pa.int64()) if len(lists) else np.zeros(1, np.int64)
        return Ragged(starts, _to_numpy([lists.flatten()], kind.value_type))
    if pa.types.is_fixed_size_list(kind):
        items = _to_numpy([chunk.flatten() for chunk in column.chunks], kind.value_type)
        padded = items.reshape(len(column), kind.list_size).view(field.metadata[b"dtype"].decode())
        return np.ascontiguousarray(padded[:, : int(field.metadata[b"width"])])
    return _to_numpy(column.chunks, kind)


def joined[T: Table | pa.Table](pieces: Iterable[T]) -> T:
    """The rows of one or more tables, one after another."""
    rest = iter(pieces)
    first = next(rest)
    if (second := next(rest, None)) is None:
        return first
    piles = [_pile_for(column) for column in _columns(first)]
    for piece in chain([first, second], rest):
        for pile, column in zip(piles, _columns(piece), strict=True):
            pile.add(column)
    columns = [pile.whole() for pile in piles]
    return cast("T", type(first)(*columns) if isinstance(first, Table) else pa.table(columns, schema=first.schema))


def _columns(table: Table | pa.Table) -> list[Any]:
    return [getattr(table, field.name) for field in fields(table)] if isinstance(table, Table) else table.columns


class _Chunks(list[pa.Array]):
    def add(self, column: pa.ChunkedArray) -> None:
        self.append(_joined(column))  # a copy, since any one of DuckDB's columns keeps its whole batch in memory

    def whole(self) -> pa.ChunkedArray:
        return pa.chunked_array(self)


def _pile_for(column: Any) -> Any:
    if isinstance(column, Ragged):
        return RaggedPile()
    if isinstance(column, np.ndarray):
        return Pile()
    return TextPile() if pa.types.is_large_string(column.type) else _Chunks()


def first_rows(column: Column, count: int) -> list[Any]:
    """The first values of a column, as plain Python objects."""
    if isinstance(column, Ragged):
        return [column.row(index).tolist() for index in range(min(count, len(column.starts) - 1))]
    return list(column[:count].tolist())


def _is_matrix(column: Column) -> bool:
    return isinstance(column, np.ndarray) and column.ndim == 2


def _to_arrow(column: Column) -> pa.Array:
    if isinstance(column, Ragged):
        return pa.LargeListArray.from_arrays(_to_arrow(column.starts), _to_arrow(column.items))
    if not isinstance(column, np.ndarray):
        return column
    if _is_matrix(column):
        stored = _padded(column, WORD_BYTES).view(np.uint64) if column.itemsize == 1 else _padded(column, 1)
        return pa.FixedSizeListArray.from_arrays(_to_arrow(stored.ravel()), stored.shape[1])
    data = np.packbits(column, bitorder="little") if column.dtype == bool else np.ascontiguousarray(column)
    return pa.Array.from_buffers(pa.from_numpy_dtype(column.dtype), len(column), [None, pa.py_buffer(data)])


def _padded(matrix: NDArray[Any], multiple: int) -> NDArray[Any]:
    """Widened with zeros to a multiple of columns, and to at least one, since DuckDB has no empty array type."""
    spare = -matrix.shape[1] % multiple if matrix.shape[1] else multiple
    return np.pad(matrix, ((0, 0), (0, spare))) if spare else np.ascontiguousarray(matrix)


def _joined(column: pa.ChunkedArray) -> pa.Array:
    return pa.concat_arrays(column.chunks) if column.num_chunks else pa.nulls(0, column.type)


def _to_numpy(chunks: list[pa.Array], kind: pa.DataType) -> NDArray[Any]:
    if pa.types.is_boolean(kind):
        return _to_numpy([chunk.cast(pa.uint8()) for chunk in chunks], pa.uint8()).view(bool)
    letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
    dtype = np.dtype(f"{letter}{kind.byte_width}")
    views = [np.frombuffer(c.buffers()[1], dtype, len(c), c.offset * dtype.itemsize) for c in chunks if len(c)]
    return np.concatenate([np.empty(0, dtype), *views])
