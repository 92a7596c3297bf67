"""Handing a data frame to a project, as a Parquet file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from er_pipeline.errors import InputError
from er_pipeline.formats.sheets import TEXT, distinct_names
from er_pipeline.formats.writing import write_table

if TYPE_CHECKING:
    import pandas as pd


def write_frame(frame: Any, path: Path) -> None:
    write_table(table_of(frame), path)


def table_of(frame: Any) -> pa.Table:
    """A pandas frame, or any table that speaks Arrow. A named index becomes columns."""
    import pandas as pd

    if hasattr(frame, "collect_schema") and hasattr(type(frame), "collect"):  # a Polars LazyFrame
        frame = frame.collect()
    if isinstance(frame, pd.DataFrame):
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        flat = frame.reset_index(named) if named else frame
        headers, columns = [str(name) for name in flat.columns], [_from_pandas(series) for _, series in flat.items()]
    elif hasattr(frame, "__arrow_c_stream__") and not type(frame).__name__.endswith(("Series", "Array")):
        table = pa.table(frame)
        headers, columns = table.column_names, table.columns
    else:
        raise InputError(f"A {type(frame).__name__} is not a table. Pass a pandas, Polars or Arrow table, or a path.")
    return pa.table(columns, distinct_names(headers))


def _from_pandas(series: pd.Series) -> pa.Array:
    try:
        return pa.array(series, from_pandas=True)
    except pa.ArrowException, OverflowError:  # Python objects of mixed types, as a spreadsheet column gives
        return pa.array(series.astype("str"), TEXT, from_pandas=True)
