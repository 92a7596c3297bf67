"""The `standardized_features` tables: each distinct value cleaned once, and records as codes."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa

from er_pipeline.arrays import Floats, Hashes, Ints, Ragged
from er_pipeline.settings.fields import FieldType, Role
from er_pipeline.storage.tables import Table

MISSING = -1


@dataclass(frozen=True)
class Field:
    name: str
    type: FieldType
    role: Role | None
    start: int  # its values are the rows start:stop of `Values`
    stop: int
    range: tuple[float, float] | None = None  # as numbers, if er.toml gives one
    habit: int | None = None  # spellings.Habit
    placeholders: tuple[str, ...] = ()  # the cleaned values that were taken for missing


@dataclass(frozen=True)
class Values(Table):
    """Field by field; within a field, in the order in which the records first use them."""

    text: pa.Array  # a-z, 0-9 and single spaces between words; never empty
    records: Ints  # int32, how many records hold it
    number: Floats  # float64: a number's value, a date's days since 1970, 0 or 1, an ordinal's rank; else NaN
    tokens: Ragged  # int32 rows of `Tokens`: the words of `text` in their order, repeats included


@dataclass(frozen=True)
class Tokens(Table):
    """The words of all fields together, in the order in which `Values` first uses them."""

    text: pa.Array
    records: Ints  # int32, how many records hold it in any field


@dataclass(frozen=True)
class Encoded(Table):
    """One row per record."""

    codes: Ints  # int32 [records, fields]: a row of `Values`, or MISSING
    source: Ints  # int16
    draw: Hashes


@dataclass(frozen=True)
class Standardized:
    values: Values
    tokens: Tokens
    records: Encoded
    fields: tuple[Field, ...]  # those that are evidence
    duplicate_free: tuple[bool, ...]  # per source
    advice: tuple[str, ...] = ()  # about columns that can be read in two ways

    def derived[V](self, derive: Callable[[Standardized], V]) -> V:
        """`derive(self)`, worked out once for all the stages of a run."""
        known: dict[object, V] = vars(self).setdefault("_derived", {})
        if derive not in known:
            known[derive] = derive(self)
        return known[derive]
