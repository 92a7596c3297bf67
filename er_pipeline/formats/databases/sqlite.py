"""An SQLite file. Through Python's own module: a second copy of SQLite in one process would break its file locks."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import xxhash

from er_pipeline.formats.databases.engine import Engine
from er_pipeline.formats.sheets import TEXT
from er_pipeline.storage.database import quote

FAILURE = sqlite3.Error
BATCH_ROWS = 2_000  # how many rows are Python objects at a time
WAIT_SECONDS = 30  # for another writer
# A column may hold any mix of types. A phone number kept as a real would be cast to 447700900123.0.
AS_TEXT = (
    "CASE typeof({0}) WHEN 'text' THEN {0} WHEN 'blob' THEN lower(hex({0})) "
    "ELSE CAST(iif({0} = CAST({0} AS INTEGER), CAST({0} AS INTEGER), {0}) AS TEXT) END"
)


@contextmanager
def transaction(path: Path, *, write: bool) -> Iterator[Engine]:
    uri = f"{path.as_uri()}?mode={'rwc' if write else 'ro'}"
    with closing(sqlite3.connect(uri, timeout=WAIT_SECONDS, uri=True, autocommit=True)) as connection:
        connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield Sqlite(connection)
        connection.execute("COMMIT")


class Sqlite(Engine):
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def run(self, sql: str, *parameters: object) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    def identifier(self, name: str) -> str:
        return quote(name)

    def tables(self) -> list[str]:
        return [name for (name,) in self.run("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')")]

    def columns(self, table: str) -> list[str]:
        return [column[0] for column in self.connection.execute(f"SELECT * FROM {table} LIMIT 0").description]

    def read(self, table: str) -> pa.Table:
        schema = pa.schema([(name, TEXT) for name in self.columns(table)])
        picks = ", ".join(AS_TEXT.format(quote(name)) for name in schema.names)
        batches = self._batches(f"SELECT {picks} FROM {table}")
        structs = (pa.array(rows, pa.struct(schema)) for rows in batches)
        return pa.Table.from_batches(map(pa.RecordBatch.from_struct_array, structs), schema)

    def digest(self, table: str) -> str:
        digest = xxhash.xxh3_128()
        for rows in self._batches(f"SELECT * FROM {table}"):
            digest.update(repr(rows).encode())
        return digest.hexdigest()

    def comment(self, name: str) -> str | None:
        """SQLite keeps the text of CREATE TABLE, comments and all."""
        found = self.run("SELECT sql FROM sqlite_schema WHERE name = ? COLLATE NOCASE", name)
        return str(found[0][0]).partition("(/* ")[2].partition(" */")[0] if found else None

    def append(self, name: str, rows: pa.Table) -> None:
        insert = f"INSERT INTO {quote(name)} VALUES ({', '.join('?' * rows.num_columns)})"
        for batch in rows.to_batches(BATCH_ROWS):
            self.connection.executemany(insert, zip(*batch.to_pydict().values(), strict=True))

    def replace(self, name: str, rows: pa.Table, comment: str) -> None:
        """A new comment takes a new table, so the user's indexes and triggers are made again."""
        extras = self.run(
            "SELECT sql FROM sqlite_schema WHERE tbl_name = ? COLLATE NOCASE AND type IN ('index', 'trigger')", name
        )
        self.run(f"DROP TABLE IF EXISTS {quote(name)}")
        self.run(f"CREATE TABLE {quote(name)} (/* {comment} */ {self.declarations(rows)})")
        self.append(name, rows)
        for (sql,) in extras:
            self.run(sql)

    def _batches(self, sql: str) -> Iterator[list[Any]]:
        cursor = self.connection.execute(sql)
        while rows := cursor.fetchmany(BATCH_ROWS):
            yield rows
