"""Saying so where a whole column can be read in two ways, and the choice changes the result."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Floats, Ints
from er_pipeline.formats.records import RawRecords
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.settings.golden import GoldenSettings
from er_pipeline.settings.schema import toml_key
from er_pipeline.standardizing.dates import parse_dates
from er_pipeline.standardizing.numbers import parse_numbers
from er_pipeline.standardizing.spellings import Habit, Spellings

# This many records of each source settle nearly every column, and then the rest need not be read.
_GLANCE = 500
_ORDERING_RULES = ("minimum", "maximum", "sum")


class _Convention(NamedTuple):
    setting: str
    values: tuple[str, str]  # in er.toml, where it does not hold and where it does
    wordings: tuple[str, str]

    def read(self, spellings: Spellings) -> Floats:
        return parse_dates(spellings)[1] if self is _DAY_FIRST else parse_numbers(spellings)


_DAY_FIRST = _Convention("day_first", ("false", "true"), ("the month first", "the day first"))
_DECIMAL_COMMA = _Convention("decimal", ('"."', '","'), ("a decimal point", "a decimal comma"))
_CONVENTIONS = {"date": [_DAY_FIRST], "number": [_DECIMAL_COMMA], "ignore": [_DAY_FIRST, _DECIMAL_COMMA]}


class _Doubt(NamedTuple):
    source: str
    example: str
    holds: bool  # how it was read
    mixed: bool  # the source shows both conventions
    meets_others: bool  # in one of its readings, a value equals one that is written in another way or source


def doubts_in_matching(raw: RawRecords, fields: Mapping[str, FieldSettings]) -> tuple[str, ...]:
    """A column that is misread throughout still matches itself, so only values that meet others count."""
    evidence = {name: field for name, field in fields.items() if field.type != "ignore"}
    return tuple(_notes(raw, evidence, "which values agree", always=False))


def doubts_in_merging(raw: RawRecords, fields: Mapping[str, FieldSettings], golden: GoldenSettings) -> tuple[str, ...]:
    rules = {name: golden.rules.get(name, golden.default) for name in raw.cells.column_names}
    names = [name for name, rule in rules.items() if rule in _ORDERING_RULES]
    if golden.date and "most_recent" in rules.values():
        names.append(golden.date)
    ordering = {name: fields.get(name, FieldSettings(type="ignore")) for name in names}
    return tuple(_notes(raw, ordering, "the golden records", always=True))


def _notes(raw: RawRecords, fields: Mapping[str, FieldSettings], what: str, *, always: bool) -> Iterator[str]:
    for name, field in fields.items():
        for convention in _CONVENTIONS.get(field.type, ()):
            if getattr(field, convention.setting) is not None or not _doubts(raw, name, convention, _GLANCE):
                continue
            if doubts := [
                doubt for doubt in _doubts(raw, name, convention, None) if always or doubt.mixed or doubt.meets_others
            ]:
                source, example, holds, mixed, _ = doubts[0]
                state = f"mixes {' and '.join(convention.wordings)}" if mixed else "can be read in two ways"
                yield (
                    f'The column "{name}" of {source} {state}, which changes {what}. "{example}" was '
                    f"read with {convention.wordings[holds]}. In er.toml, give {toml_key('fields', name)} "
                    f"{convention.setting} = {convention.values[holds]} if that is right, or "
                    f"{convention.setting} = {convention.values[not holds]} for {convention.wordings[not holds]}."
                    + " One setting cannot suit both kinds, so it is better to mend the input."
                    * mixed
                )


def _doubts(raw: RawRecords, name: str, convention: _Convention, most: int | None) -> list[_Doubt]:
    text, source = _spellings(raw, name, most)
    habit = Habit()
    chosen = convention.read(Spellings(text, source, habit))
    without, with_it = (convention.read(Spellings.of(text, holds)) for holds in (0, 1))
    either = np.abs(without - with_it) > 0
    doubts = []
    for number in np.unique(source[either]).tolist():
        if number not in habit.undecided:
            continue
        own = either & (source == number)
        first = int(own.argmax())
        meets = bool(np.isin(np.r_[without[own], with_it[own]], chosen[~own]).any())
        holds = bool(chosen[first] == with_it[first])
        doubts.append(
            _Doubt(raw.sources[number].name, text[first].as_py().strip(), holds, number in habit.mixed, meets)
        )
    return doubts


def _spellings(raw: RawRecords, name: str, most: int | None) -> tuple[pa.Array, Ints]:
    """The distinct cells of each source, or of about `most` of its records, and the source of each."""
    starts = np.searchsorted(raw.records.source, np.arange(1, len(raw.sources)))
    distinct = [
        pc.unique(raw.cells[name].take(rows[:: len(rows) // most + 1 if most else 1])).drop_null()
        for rows in np.split(raw.records.row, starts)
    ]
    return pa.concat_arrays(distinct), np.repeat(np.arange(len(distinct)), [len(texts) for texts in distinct])
