"""Records for the tests of this package."""

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import scramble
from er_pipeline.formats.records import RawRecords, Records, Source
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.standardizing.encoding import standardize
from er_pipeline.standardizing.tables import MISSING


def raw_records(columns, *, input_order=None, source=None):
    """Record i has the cells at position i of `columns`, wherever `input_order` puts its row."""
    cells = pa.table({name: pa.array(values, pa.large_string()) for name, values in columns.items()})
    numbers = np.arange(len(cells))
    order = numbers if input_order is None else np.array(input_order)
    source = np.array(source or [0] * len(cells), np.int16)
    ids = pa.array(numbers).cast(pa.large_string())
    records = Records(source, ids, np.argsort(order).astype(np.int32), scramble(numbers))
    sources = tuple(Source(f"s{index}", tuple(columns), False) for index in range(source.max() + 1))
    return RawRecords(cells.take(order), records, sources)


def texts_in(standardized, field=0):
    text = standardized.values.text.to_pylist()
    return [None if code == MISSING else text[code] for code in standardized.records.codes[:, field]]


def one_field(cells, type, source=None, **settings):
    return standardize(raw_records({"x": cells}, source=source), {"x": FieldSettings(type=type, **settings)})


def cleaned(cells, type, **settings):
    return texts_in(one_field(cells, type, **settings))


def numbers(cells, type, **settings):
    result = one_field(cells, type, **settings)
    values = np.append(result.values.number, np.nan)[result.records.codes[:, 0]]
    return [None if np.isnan(value) else value for value in values]
