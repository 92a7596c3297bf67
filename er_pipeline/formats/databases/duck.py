"""A DuckDB file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from er_pipeline.formats.databases.engine import Engine
from er_pipeline.storage.database import STORAGE_VERSION, Connection, attach, connect
from er_pipeline.storage.transfer import fetch_table

FAILURE = duckdb.Error
TABLES = """
SELECT if(table_schema = 'main', '', table_schema || '.') || table_name, coalesce(TABLE_COMMENT, '')
FROM information_schema.tables WHERE table_catalog = current_database() ORDER BY 1
"""


@contextmanager
def transaction(path: Path, *, write: bool) -> Iterator[Engine]:
    with connect() as connection:
        writable = "READ_WRITE" if path.exists() else f"STORAGE_VERSION '{STORAGE_VERSION}'"
        attach(connection, path, writable if write else "READ_ONLY")
        connection.begin()
        yield Duck(connection)
        connection.commit()


class Duck(Engine):
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def run(self, sql: str, *parameters: object) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    def tables(self) -> list[str]:
        return [name for name, _ in self.run(TABLES)]

    def columns(self, table: str) -> list[str]:
        return self.connection.sql(f"FROM {table}").columns

    def read(self, table: str) -> pa.Table:
        return fetch_table(self.connection, f"FROM {table}")

    def digest(self, table: str) -> str:
        return str(self.run(f"SELECT count(*), sum(hash(to_json(er_row))) FROM {table} AS er_row"))

    def comment(self, name: str) -> str | None:
        comments: dict[str, str] = {table.lower(): comment for table, comment in self.run(TABLES)}
        return comments.get(name.lower().removeprefix("main."))

    def append(self, name: str, rows: pa.Table) -> None:
        self.connection.register("er_new_rows", rows)
        self.run(f"INSERT INTO {self.identifier(name)} FROM er_new_rows")
