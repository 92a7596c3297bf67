"""Following a row through an edit, in a source without ids, where the edit gives it another record id."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Ints
from er_pipeline.entities.inheritance import NO_ENTITY
from er_pipeline.entities.ledger import CELL, EDITS, Carried, Ledger, load_cells
from er_pipeline.entities.results import results_path
from er_pipeline.formats.lookup import UNKNOWN
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import TEXT
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.tables import Model
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.storage.database import reading
from er_pipeline.storage.transfer import fetch_table

KEY = ["source", "record_id"]


@dataclass(frozen=True)
class Recognition:
    """What it takes to recognise an edited row."""

    sources: Collection[str]  # those without ids
    fields: Mapping[str, FieldSettings]
    model: Model | KlshModel

    @property
    def evidence(self) -> list[str]:
        return [name for name, field in self.fields.items() if field.type != "ignore"]


def cells_to_keep(raw: RawRecords, known_by: Recognition) -> pa.Table:
    """The ledger's `cells`, by which the next run can recognise today's rows once they have left the input."""
    numbers = [number for number, source in enumerate(raw.sources) if source.name in known_by.sources]
    records = np.flatnonzero(np.isin(raw.records.source, numbers))
    names = [name for name in known_by.evidence if name in raw.cells.column_names]
    cells = raw.cells.select(names).take(raw.records.row[records])
    return pa.table([records, *cells.columns], ["placement", *(CELL + name for name in names)])


def follow_edits(
    folder: Path, ledger: Ledger, raw: RawRecords, carried: Carried, known_by: Recognition
) -> tuple[Ints, pa.Table]:
    """Each record's last entity id, counting that of the vanished record which it replaces; and these `edits`."""
    last, edits = carried.entity.copy(), [EDITS.empty_table()]
    missing = np.flatnonzero(carried.record == UNKNOWN)
    sources = ledger.placements["source"].take(missing).combine_chunks().dictionary_encode()
    for code, name in enumerate(sources.dictionary.to_pylist()):
        if name not in known_by.sources:
            continue
        number = [source.name for source in raw.sources].index(name)
        new = np.flatnonzero((carried.entity == NO_ENTITY) & (raw.records.source == number))
        if not len(new):
            continue
        gone, cells = _vanished(folder, ledger, missing[np.asarray(sources.indices) == code], known_by)
        if not len(gone):
            continue
        # It brings the compiler, which most runs of this stage can do without.
        from er_pipeline.entities.successors import find_successors

        rows, records = find_successors(raw, new, cells, known_by.fields, known_by.model)
        old = ledger.placements.take(gone[rows])
        last[records] = np.asarray(old["entity_id"])
        run = np.full(len(rows), len(ledger.runs) + 1)
        edits.append(pa.table([*old.select(KEY).columns, raw.records.record_id.take(records), run], schema=EDITS))
    return last, pa.concat_tables(edits)


def _vanished(folder: Path, ledger: Ledger, placements: Ints, known_by: Recognition) -> tuple[Ints, pa.Table]:
    """Those of one source's placements whose cells are known, and their cells in today's fields."""
    cells = load_cells(folder, placements)
    if not len(cells):
        cells = _published_cells(folder, ledger, placements)
    held = {name.casefold(): cells[name] for name in cells.column_names}
    columns = {name: held.get((CELL + name).casefold(), pa.nulls(len(cells), TEXT)) for name in known_by.evidence}
    return np.asarray(cells["placement"]), pa.table(columns)


def _published_cells(folder: Path, ledger: Ledger, placements: Ints) -> pa.Table:
    """For a source that had ids until now. The ledger has none of its cells, but the last results may."""
    wanted = ledger.placements.select(KEY).take(placements).append_column("placement", pa.array(placements))
    query = f"""
        SELECT wanted.placement, found.* EXCLUDE (source, record_id)
        FROM wanted JOIN (SELECT source, record_id, COLUMNS('(.+)') AS '{CELL}\\1' FROM records) AS found
        USING (source, record_id) ORDER BY wanted.placement
    """
    try:
        with reading(results_path(folder)) as connection:
            connection.register("wanted", wanted)
            found = fetch_table(connection, query)
    except duckdb.Error:
        return wanted.slice(0, 0)
    # Our own four columns come first. An input column of the same name has a suffix.
    return found.select([0, *range(5, found.num_columns)])
