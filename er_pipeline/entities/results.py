"""Reading the published run."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Ints
from er_pipeline.entities.ledger import read_runs
from er_pipeline.entities.tables import Published
from er_pipeline.errors import InputError
from er_pipeline.storage.database import reading
from er_pipeline.storage.transfer import fetch_table

SAMPLE_RECORDS = 3  # of each entity: enough to show how its records differ
SAMPLE_POOL = 1000  # about so many entities are counted to draw it

SAMPLE = """
WITH chosen AS (
    SELECT entity_id FROM records WHERE entity_id % ? = 0
    GROUP BY entity_id HAVING count(*) > 1 ORDER BY hash(entity_id) LIMIT ?
)
FROM records SEMI JOIN chosen USING (entity_id)
QUALIFY row_number() OVER (PARTITION BY entity_id ORDER BY source, length(record_id), record_id) <= ?
ORDER BY entity_id, source, length(record_id), record_id
"""


def results_path(folder: Path) -> Path:
    return folder / "results.duckdb"


@dataclass(frozen=True)
class Results:
    """A project's `results.duckdb`. Each call opens the file anew, and none keeps it open."""

    folder: Path

    def summary(self) -> Published:
        with reading(self._path()) as connection:
            return read_runs(connection)[-1]

    def clusters(self) -> pa.Table:
        """The `--out` table: one row per record, in input order."""
        return self._query("FROM records")

    def entity_ids(self) -> Ints:
        """Each record's, in input order."""
        return np.asarray(self._query("SELECT entity_id FROM records")["entity_id"])

    def golden(self) -> pa.Table:
        """One merged row per entity."""
        self.require_golden()
        return self._query("FROM entities")

    def require_golden(self) -> None:
        if self.summary().ids_only:
            raise InputError(
                "This project publishes ids only, so it has no golden records.\n"
                f"Set ids_only = false under [output] in {self.folder / 'er.toml'}."
            )

    def sample_merges(self, count: int) -> pa.Table:
        """Some rows of `clusters` for each of `count` entities that have several records, entity by entity."""
        return self._query(SAMPLE, self.summary().entities_with_duplicates // SAMPLE_POOL + 1, count, SAMPLE_RECORDS)

    def _query(self, sql: str, *parameters: object) -> pa.Table:
        with reading(self._path()) as connection:
            return fetch_table(connection, sql, parameters)

    def _path(self) -> Path:
        path = results_path(self.folder)
        if not path.exists():
            raise InputError(f"{self.folder} has no results yet. Make them with `er run`.")
        return path
