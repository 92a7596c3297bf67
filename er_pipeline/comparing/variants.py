"""Ways in which two values can differ much in spelling and still be one: nicknames and swaps."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from nicknames import NickNamer

from er_pipeline.arrays import Bools, Ints, Ragged, starts_of
from er_pipeline.standardizing.tables import Standardized

WITH_GIVEN_NAME = ("given_name", "full_name")


class Variants(NamedTuple):
    crossed: Ints  # per field, the one that its values may have changed places with, or -1
    is_date: Bools  # per field
    has_given: Bools  # per field, whether its values start with a given name
    first_word: Ints  # per value of a person's name, its first word; else -1
    name: Ints  # per value that starts with a given name, that name's row in `nicknames`; else -1
    rest: Ints  # per value of a full name, a sum of its other words; else -1
    nicknames: Ragged  # per known name, those that it is short or long for


@cache
def known_names() -> tuple[pa.Array, Ragged]:
    related: dict[str, set[str]] = {}
    for name, short_forms in NickNamer().nickname_lookup.items():
        for short in short_forms:
            related.setdefault(name, set()).add(short)
            related.setdefault(short, set()).add(name)
    row = {name: at for at, name in enumerate(sorted(related))}
    items = np.array([row[other] for name in row for other in sorted(related[name])], np.int32)
    return pa.array(row, pa.large_string()), Ragged(starts_of(np.array([len(related[name]) for name in row])), items)


def variants_of(table: Standardized) -> Variants:
    crossed, roles = np.full(len(table.fields), -1), [field.role for field in table.fields]
    if "given_name" in roles and "family_name" in roles:
        given, family = roles.index("given_name"), roles.index("family_name")
        crossed[[given, family]] = family, given
    first_word, name, rest = np.full((3, len(table.values)), -1, np.int32)
    names, nicknames = known_names()
    for field in table.fields:
        values = slice(field.start, field.stop)
        if field.type == "person_name":
            first_word[values] = table.values.tokens.items[table.values.tokens.starts[values]]
        if field.role in WITH_GIVEN_NAME:
            name[values] = pc.index_in(table.tokens.text.take(first_word[values]), names).fill_null(-1)
        if field.role == "full_name" and field.stop > field.start:
            words = table.values.tokens
            sums = np.add.reduceat(words.items[: words.starts[field.stop]], words.starts[values], dtype=np.int32)
            rest[values] = sums - first_word[values]
    is_date, has_given = np.array(
        [(field.type == "date", field.role in WITH_GIVEN_NAME) for field in table.fields]
    ).T.copy()
    return Variants(crossed, is_date, has_given, first_word, name, rest, nicknames)
