"""Bringing the columns of several sources under common names."""

from collections.abc import Mapping

import pyarrow as pa

from er_pipeline.formats.sheets import Sheet
from er_pipeline.settings.model import SourceSettings


def line_up(sheets: Mapping[str, Sheet], sources: Mapping[str, SourceSettings]) -> dict[str, pa.Table]:
    """Columns whose names differ only in case or order line up, spelled as in the first source that has them."""
    spellings: dict[str, str] = {}
    return {
        name: cells.rename_columns([spellings.setdefault(own.casefold(), own) for own in cells.column_names])
        for name in sources
        for cells in [sheets[name].cells]
    }


def stack(tables: Mapping[str, pa.Table]) -> pa.Table:
    return pa.concat_tables(tables.values(), promote_options="default")
