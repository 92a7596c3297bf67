"""Bringing the columns of several sources under common names."""

from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.formats.sheets import TEXT, Sheet, distinct_names, trimmed
from er_pipeline.settings.model import SourceSettings

type ColumnMap = Mapping[str, Sequence[str]]


def line_up(sheets: Mapping[str, Sheet], sources: Mapping[str, SourceSettings]) -> dict[str, pa.Table]:
    """Columns whose names differ only in case or order line up, spelled as in the first source that has them.

    A source's `columns` are added after its own, which stay as they are.
    """
    spellings: dict[str, str] = {}
    for name in sources:
        for own in sheets[name].cells.column_names:
            spellings.setdefault(own.casefold(), own)
    tables = {}
    for name, source in sources.items():
        cells = _mapped(sheets[name].cells, source.columns, name)
        tables[name] = cells.rename_columns([spellings.setdefault(own.casefold(), own) for own in cells.column_names])
    return tables


def stack(tables: Mapping[str, pa.Table]) -> pa.Table:
    return pa.concat_tables(tables.values(), promote_options="default")


def with_fitting_maps(cells: pa.Table, maps: Iterable[ColumnMap]) -> pa.Table:
    """For records from no known source: each mapping whose columns they have fills the column that they lack."""
    from er_pipeline.formats.parquet import as_text

    for target, parts in (entry for columns in maps for entry in columns.items()):
        own, key = _by_name(cells), target.casefold()
        wanted = [part.strip().casefold() for part in parts]
        if not own.keys() >= set(wanted):
            continue
        made = _joined([as_text(own[part]) for part in wanted])
        if key not in own:
            cells = cells.append_column(target, made)
        else:
            filled = made if key in wanted else pc.coalesce(as_text(own[key]), made)
            cells = cells.set_column(list(own).index(key), target, filled)
    return cells


def _mapped(cells: pa.Table, columns: ColumnMap, source: str) -> pa.Table:
    if not columns:
        return cells
    own = _by_name(cells)
    for target, parts in columns.items():
        if lost := [part for part in parts if part.strip().casefold() not in own]:
            raise InputError(
                f'er.toml, [sources.{source}] columns: "{target}" is made of "{lost[0]}", but the source has no such '
                f"column. {did_you_mean(lost[0], cells.column_names)}"
            )
    made = [_joined([own[part.strip().casefold()] for part in parts]) for parts in columns.values()]
    # An own column that has a mapped one's name steps aside, so that no cell is lost.
    taken = {target.casefold() for target in columns}
    kept = [f"{name}_{source}" if name.casefold() in taken else name for name in cells.column_names]
    names = distinct_names([*columns, *kept])
    return pa.table([*cells.columns, *made], [*names[len(made) :], *names[: len(made)]])


def _by_name(cells: pa.Table) -> dict[str, pa.ChunkedArray]:
    return {name.casefold(): column for name, column in zip(cells.column_names, cells.columns, strict=True)}


def _joined(parts: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """With one space between those that are filled."""
    joined = parts[0]
    for part in parts[1:]:
        both = pc.binary_join_element_wise(trimmed(joined), trimmed(part), pa.scalar(" ", TEXT))
        joined = pa.chunked_array([pc.utf8_trim_whitespace(both)])
    return joined
