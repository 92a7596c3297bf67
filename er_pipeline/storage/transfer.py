"""Arrow tables into a DuckDB file and out again, in the same order."""

from collections.abc import Sequence

import pyarrow as pa

from er_pipeline.storage.database import Connection, quote

ROW_GROUP = 122_880  # DuckDB's own; it shares out batches among its threads, so one long batch would use only one


def create_table(connection: Connection, name: str, table: pa.Table) -> None:
    connection.from_arrow(pa.Table.from_batches(table.to_batches(ROW_GROUP), table.schema)).create(quote(name))


def fetch_table(connection: Connection, sql: str, parameters: Sequence[object] = ()) -> pa.Table:
    """Text comes back as large_string."""
    connection.execute("SET arrow_large_buffer_size = true")
    return connection.sql(sql, params=parameters or None).to_arrow_table()
