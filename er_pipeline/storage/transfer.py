"""Arrow tables into a DuckDB file and out again, in the same order."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from er_pipeline.storage.columns import joined
from er_pipeline.storage.database import Connection, quote

ROW_GROUP = 122_880  # DuckDB's own; it shares out batches among its threads, so one long batch would use only one


def create_table(connection: Connection, name: str, table: pa.Table) -> None:
    connection.from_arrow(pa.Table.from_batches(table.to_batches(ROW_GROUP), table.schema)).create(quote(name))


def fetch_table(connection: Connection, sql: str, parameters: Sequence[object] = ()) -> pa.Table:
    """Text comes back as large_string."""
    return joined(read_pieces(connection, sql, parameters))


def read_pieces(connection: Connection, sql: str, parameters: Sequence[object] = ()) -> Iterator[pa.Table]:
    """There is one even if there are no rows."""
    connection.execute("SET arrow_large_buffer_size = true")
    reader = connection.sql(sql, params=parameters or None).to_arrow_reader(4 * ROW_GROUP)
    pieces = (pa.Table.from_batches([batch]) for batch in reader)
    yield next(pieces, None) or reader.schema.empty_table()
    yield from pieces
