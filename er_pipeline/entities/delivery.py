"""The `database_tables` stage: the published run, copied to the user's database."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from er_pipeline.entities.results import Results
from er_pipeline.formats.databases.outputs import tables_stand, write_tables
from er_pipeline.settings.databases import DatabaseSettings
from er_pipeline.settings.file import load_settings


@dataclass(frozen=True)
class Delivery:
    written: pa.Table  # each table's name and number of rows

    @property
    def rows(self) -> dict[str, int]:
        return {row["table"]: row["rows"] for row in self.written.to_pylist()}


def deliver(database: DatabaseSettings, folder: Path, version: str) -> Delivery:
    results = Results(folder)
    tables = {database.table: results.clusters()}
    if database.golden_table:
        tables[database.golden_table] = results.golden()
    write_tables(database.url, tables, folder, version)
    return Delivery(pa.table({"table": list(tables), "rows": list(map(len, tables.values()))}))


def is_delivered(folder: Path, version: str) -> bool:
    database = load_settings(folder).database
    return not database or tables_stand(
        database.url, filter(None, [database.table, database.golden_table]), folder, version
    )
