"""The tables of `results.duckdb` that show the user's records."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Floats, Ints
from er_pipeline.entities.provenance import provenance
from er_pipeline.entities.tables import Golden
from er_pipeline.formats.lookup import source_names
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import TEXT, is_blank

CONFIDENCE_DECIMALS = 4  # more would claim a precision that the model lacks


def records_table(raw: RawRecords, entity: Ints, confidence: Floats, *, ids_only: bool) -> pa.Table:
    """One row per record, in input order."""
    record = np.empty(len(entity), np.int32)
    record[raw.records.row] = np.arange(len(entity))
    rounded = confidence[record].astype(np.float64).round(CONFIDENCE_DECIMALS)
    own = {"entity_id": entity[record], "confidence": rounded} | _naming(raw, record)
    return pa.table(own) if ids_only else before_input(own, raw.cells)


def entities_table(raw: RawRecords, entity: Ints, golden: Golden) -> pa.Table:
    """One row per entity, by id. `source` and `record_id` name its fullest record."""
    origins = golden.origins
    ids = entity[origins.cluster]
    own = {"entity_id": ids, "record_count": np.bincount(entity)[ids]} | _naming(raw, origins.base)
    table = before_input(own, golden.values)
    return table if (np.diff(ids) > 0).all() else table.take(np.argsort(ids))


def filled_values_table(raw: RawRecords, entity: Ints, golden: Golden, names: list[str]) -> pa.Table:
    """One row per golden value that is not the fullest record's own. `names` are the published column names."""
    origins = golden.origins
    rows, columns, records, rules = provenance(golden, origins.record != origins.base[:, None])
    own = {"entity_id": entity[origins.cluster[rows]], "column_name": pa.array(names, TEXT).take(columns)}
    return pa.table(own | _naming(raw, records) | {"rule": rules})


def origins_table(raw: RawRecords, entity: Ints, golden: Golden, *, conflicts_only: bool = False) -> pa.Table:
    """One row per golden value that is not blank and record that it came from, with the value as that record has it."""
    filled = np.stack([~is_blank(column) for column in golden.values.columns], axis=1)
    rows, columns, records, rules = provenance(golden, filled & (not conflicts_only))
    ids = entity[golden.origins.cluster[rows]]
    cells = pa.concat_arrays([chunk for column in raw.cells.columns for chunk in column.chunks])
    own = {
        "entity_id": ids,
        "column_name": pa.array(golden.values.column_names, TEXT).take(columns),
        "value": cells.take(columns * len(raw.cells) + raw.records.row[records]),
    }
    table = pa.table(own | _naming(raw, records) | {"rule": rules}).take(np.lexsort((columns, ids)))
    return table.filter(pc.equal(table["rule"], "conflict")) if conflicts_only else table


def _naming(raw: RawRecords, records: Ints) -> dict[str, Any]:
    return {"source": source_names(raw, raw.records.source[records]), "record_id": raw.records.record_id.take(records)}


def before_input(own: dict[str, Any], cells: pa.Table) -> pa.Table:
    """Our columns and then the user's. One of theirs that has the name of one of ours gets a suffix."""
    taken = {*own, *(name.casefold() for name in cells.column_names)}
    columns = dict(own)
    for name, column in zip(cells.column_names, cells.columns, strict=True):
        if name.casefold() in own:
            while name.casefold() in taken:
                name += "_input"
        columns[name] = column
    return pa.table(columns)
