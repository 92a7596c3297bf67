"""Proposing the `[fields]` of a new project from its columns' headers and values."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.settings.fields import MAX_FIELDS, FieldSettings
from er_pipeline.standardizing.inference import infer
from er_pipeline.standardizing.irrelevance import CONSTANT, reason_to_ignore
from er_pipeline.standardizing.neighbours import read_together
from er_pipeline.standardizing.profile import Profile
from er_pipeline.standardizing.sampling import sample_columns
from er_pipeline.standardizing.transactions import occasional_columns

# A note shares its line in er.toml with the field's settings.
_EXAMPLES, _EXAMPLE_LENGTH = 2, 24
_NAMING_TYPES = ("person_name", "organisation", "address", "phone", "email")


class Proposal(NamedTuple):
    settings: FieldSettings
    note: str  # the comment in er.toml: example values, or why the column is ignored


def propose_fields(
    cells: pa.Table,
    *,
    ignore: Collection[str] = (),
    ids: Collection[str] = (),
    read_as: Mapping[str, str] | None = None,
    linking: bool = False,
) -> dict[str, Proposal]:
    """A proposal for every column, in the table's order. The order of the rows has no effect on it."""
    for name in ignore:
        if name not in cells.column_names:
            raise InputError(f'There is no column "{name}" to ignore. {did_you_mean(name, cells.column_names)}')
    reasons = {name: f'read as "{target}": see columns under [sources]' for name, target in (read_as or {}).items()}
    reasons |= dict.fromkeys(ignore, "left out with --ignore") | dict.fromkeys(ids, "the records' own ids")
    columns: dict[str, Profile] = {}
    fields: dict[str, FieldSettings] = {}
    for name, sample in sample_columns(cells.select([n for n in cells.column_names if n not in reasons])).items():
        column = Profile(name, cells[name], sample)
        if not column.size:
            reasons[name] = "empty"
            continue
        columns[name], fields[name] = column, infer(column)
        if reason := reason_to_ignore(column, fields[name]):
            reasons[name] = reason
    if fields.keys() <= reasons.keys():
        # Where nothing else is left, the rows are copies of one record, and what they share is the evidence.
        reasons = {name: reason for name, reason in reasons.items() if reason != CONSTANT}
    fields = read_together(columns, {name: field for name, field in fields.items() if name not in reasons})
    # Two sources of orders may be there to have each order found in the other.
    for name in () if linking else occasional_columns(cells, fields):
        reasons[name] = "differs between the rows of one person"
        del fields[name]

    by_worth = sorted(fields, key=lambda name: (fields[name].type not in _NAMING_TYPES, -columns[name].distinct))
    reasons |= dict.fromkeys(by_worth[MAX_FIELDS:], f"only the {MAX_FIELDS} most telling columns are used")
    return {
        name: Proposal(FieldSettings(type="ignore"), reasons[name])
        if name in reasons
        else Proposal(fields[name], _examples(columns[name]))
        for name in cells.column_names
    }


def _examples(column: Profile) -> str:
    examples = [" ".join(value.split()) for value in pc.unique(column.typed)[:_EXAMPLES].to_pylist()]
    return ", ".join(
        f'"{example if len(example) <= _EXAMPLE_LENGTH else example[: _EXAMPLE_LENGTH - 3] + "..."}"'
        for example in examples
    )
