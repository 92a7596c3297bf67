"""A PostgreSQL server. The driver's libpq finds the password, so this program never holds it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from adbc_driver_manager import Error
from adbc_driver_manager.dbapi import Cursor
from adbc_driver_postgresql.dbapi import connect

from er_pipeline.formats.databases.engine import Engine
from er_pipeline.storage.database import quote

FAILURE = Error
CONNECT_SECONDS = 10  # libpq would wait for a silent host for ever
TABLES = """
SELECT CASE WHEN pg_table_is_visible(c.oid) THEN '' ELSE nspname || '.' END || relname
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1
"""
COLUMNS = """
SELECT attname::text FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped
ORDER BY attnum
"""
COMMENT = "SELECT coalesce(obj_description(oid, 'pg_class'), '') FROM pg_class WHERE oid = to_regclass($1)"
WRITERS_LOCK = 0x65725F70  # any number that is ours


@contextmanager
def transaction(url: str, *, write: bool) -> Iterator[Engine]:
    if "connect_timeout" not in url and "PGCONNECT_TIMEOUT" not in os.environ:
        url += f"{'&' if '?' in url else '?'}connect_timeout={CONNECT_SECONDS}"
    with connect(url) as connection, connection.cursor() as cursor:
        engine = Postgres(cursor)
        # Two projects must not both find a name free.
        engine.run(f"SELECT pg_advisory_xact_lock({WRITERS_LOCK})::text" if write else "SET TRANSACTION READ ONLY")
        engine.run("SET LOCAL DateStyle = ISO")
        engine.run("SET LOCAL client_min_messages = error")
        yield engine
        connection.commit()


class Postgres(Engine):
    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor

    def run(self, sql: str, *parameters: object) -> list[Any]:
        self.cursor.execute(sql, parameters or None)
        return self.cursor.fetchall() if self.cursor.description else []

    def tables(self) -> list[str]:
        return [name for (name,) in self.run(TABLES)]

    def columns(self, table: str) -> list[str]:
        return [name for (name,) in self.run(COLUMNS, table)]

    def read(self, table: str) -> pa.Table:
        # The server has a text for every type, also for those of extensions.
        self.cursor.execute(f"SELECT {', '.join(f'{quote(name)}::text' for name in self.columns(table))} FROM {table}")
        return self.cursor.fetch_arrow_table()

    def digest(self, table: str) -> str:
        return str(self.run(f"SELECT count(*), sum(hashtextextended(ROW(t.*)::text, 0))::text FROM {table} AS t"))

    def comment(self, name: str) -> str | None:
        return next((str(comment) for (comment,) in self.run(COMMENT, self.identifier(name))), None)

    def append(self, name: str, rows: pa.Table) -> None:
        *schema, table = name.split(".", 1)
        # The server's names, since it shortens long ones.
        named = rows.rename_columns(self.columns(self.identifier(name)))
        self.cursor.adbc_ingest(table, named, "append", db_schema_name=schema[0] if schema else None)
