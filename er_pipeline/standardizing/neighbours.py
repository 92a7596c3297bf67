"""What a column cannot say alone, settled by the columns around it."""

from collections.abc import Mapping, Set

import numpy as np

from er_pipeline.settings.fields import FieldSettings, Role
from er_pipeline.standardizing.inference import Kind
from er_pipeline.standardizing.profile import MOST, Profile

# The middle 80% of a population's birth dates span more years than this, and their median is before this year.
_BIRTH_SPAN, _BIRTH_MEDIAN = 15, 2005
# Half a name has fewer words than this on average, double names included.
_FULL_NAME_WORDS = 1.8


def read_together(columns: Mapping[str, Profile], alone: Mapping[str, FieldSettings]) -> dict[str, FieldSettings]:
    """`Name` beside `Vorname` is a family name, and five digits after a street are a postcode."""
    fields = dict(alone)
    names = list(fields)
    for index, name in enumerate(names):
        column, field = columns[name], fields[name]
        elsewhere = {fields[other].role for other in names if other != name}
        before = fields[names[index - 1]].role if index else None
        after = fields[names[index + 1]].role if index + 1 < len(names) else None
        kind = _name_part(column, field, {before, after}, elsewhere) or _address_part(
            column, field, before, after, elsewhere
        )
        if kind:
            fields[name] = FieldSettings(type=kind[0], role=kind[1])

    about_people = any(field.type == "person_name" for field in fields.values())
    if about_people and not any(field.role == "birth_date" for field in fields.values()):
        births = [name for name in names if fields[name].type == "date" and _could_be_births(columns[name])]
        if births:
            earliest = min(births, key=lambda name: float(np.median(columns[name].years)))
            fields[earliest] = FieldSettings(type="date", role="birth_date")
    return fields


def _name_part(
    column: Profile, field: FieldSettings, beside: Set[Role | None], elsewhere: Set[Role | None]
) -> Kind | None:
    """A name that the lexicon does not know, or the other half of one of which the table has one half."""
    halves = elsewhere & {"given_name", "family_name"}
    if column.cleaned_like(r"\d") > 0.1:
        return None
    if column.mean_words >= _FULL_NAME_WORDS:
        personal = column.hint == "name" and bool(elsewhere & {"birth_date", "gender", "personal_id"})
        return ("person_name", "full_name") if personal and field.type == "text" and not halves else None
    if len(halves) != 1:
        return None
    titled = column.hint == "name" and field.type in ("text", "person_name")
    adjacent = column.hint is None and field.type == "text" and bool(beside & halves)
    if titled or adjacent:
        return "person_name", "family_name" if "given_name" in halves else "given_name"
    return None


def _address_part(
    column: Profile, field: FieldSettings, before: Role | None, after: Role | None, elsewhere: Set[Role | None]
) -> Kind | None:
    if column.hint is not None or field.role is not None:
        return None
    if field.type in ("text", "category") and before in ("street", "postcode") and column.mean_words <= 3:
        wordy = column.cleaned_like("^[a-z ]{3,}$") > MOST
        return ("address", "locality") if wordy and "locality" not in elsewhere else None
    near_address = bool({before, after} & {"street", "locality"})
    if near_address and "postcode" not in elsewhere and column.typed_like(r"^\d{4,6}$") > MOST:
        return "identifier", "postcode"
    if "street" in (before, after) and field.type != "boolean" and column.typed_like(r"^\d{1,4}\w?$") > MOST:
        return "address", None
    return None


def _could_be_births(column: Profile) -> bool:
    if column.hint is not None:
        return False
    early, middle, late = np.quantile(column.years, [0.1, 0.5, 0.9])
    return bool(late - early > _BIRTH_SPAN and middle < _BIRTH_MEDIAN)
