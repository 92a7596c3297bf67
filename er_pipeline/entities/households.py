"""The `households` export: entities whose golden addresses are the same once standardised."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Ints
from er_pipeline.entities.layout import before_input
from er_pipeline.entities.merging.columns import Column, columns_of
from er_pipeline.entities.merging.groups import address_part, column_groups
from er_pipeline.entities.tables import COMBINED, Golden
from er_pipeline.errors import InputError
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import TEXT
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.cleaning import clean
from er_pipeline.standardizing.spellings import Spellings
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.standardizing.text import blank, lengths, matches, rewrite, words

_CLEANED_AS = {
    "postcode": FieldSettings(type="identifier", role="postcode"),
    "locality": FieldSettings(type="address", role="locality"),
    "region": FieldSettings(type="category"),
}
_FLAT = r"\bapt (\w+)"


def households_table(
    raw: RawRecords, standardized: Standardized, golden: Golden, entity: Ints, settings: Settings
) -> pa.Table:
    """One row per entity, household by household. A household has the id of its oldest entity."""
    origins = golden.origins
    parts = _address(columns_of(raw, standardized, settings.fields, origins.base), settings)

    def text(*wanted: str) -> pa.Array:
        cleaned = [pa.repeat(pa.scalar("", TEXT), len(origins))]
        for name in (name for part in wanted for name in parts if parts[name] == part):
            origin = origins.record[:, golden.values.column_names.index(name)]
            column = columns_of(raw, standardized, settings.fields, np.where(origin == COMBINED, origins.base, origin))
            cleaned.append(_cleaned(column[name], parts[name]))
        return words(_joined(cleaned, " "))

    lines = text("house_number", "street", "address_extra", "flat")
    # "Flat 2, 14 Mill Lane" and "14 Mill Lane, Apt 2" are one address.
    street = words(rewrite(lines, _FLAT))
    flat = blank(rewrite(lines, rf"^.*?{_FLAT}.*$", r"\1"), ~matches(lines, _FLAT))
    postcode, town = text("postcode"), text("locality")
    has_postcode = lengths(postcode) > 0
    building = _numbered(street, postcode, blank(town, has_postcode), blank(text("region"), has_postcode))

    placed = has_postcode | (lengths(town) > 0) | {"postcode", "locality"}.isdisjoint(parts.values())
    has_flat = lengths(flat) > 0
    flat_unknown = ~has_flat & np.isin(building, building[has_flat])
    complete = placed & matches(text("street"), "[a-z]") & matches(street, r"\b\d+[a-z]?\b") & ~flat_unknown

    ids = entity[origins.cluster]
    home = _numbered(pa.array(building).cast(TEXT), flat)
    oldest = np.full(len(ids), ids.max())
    np.minimum.at(oldest, home[complete], ids[complete])
    household = np.where(complete, oldest[home], ids)
    own = {
        "household_id": household,
        "entity_count": np.bincount(household)[household],
        "address_complete": complete,
        "entity_id": ids,
    }
    return before_input(own, golden.values).take(np.lexsort((ids, household)))


def _address(columns: Mapping[str, Column], settings: Settings) -> dict[str, str]:
    """The part that each column plays in the group "address", or else in the first group that has a street."""
    groups = column_groups(columns, settings.golden)
    unparted = column_groups(columns, settings.golden.model_copy(update={"together": {}}))
    for names in [groups.get("address", []), unparted.get("address", []), *groups.values()]:
        parts = {name: address_part(columns[name]) or "address_extra" for name in names}
        if "street" in parts.values():
            return parts
    raise InputError(
        "Households are found by address, and no column holds a street.\n"
        'Under [fields] in er.toml, give one { type = "address", role = "street" }.'
    )


def _cleaned(column: Column, part: str) -> pa.Array:
    spellings = blank(column.typed, ~column.known).dictionary_encode()
    text = clean(Spellings.of(spellings.dictionary), _CLEANED_AS.get(part, FieldSettings(type="address"))).text
    return (rewrite(text, r"^(?:apt )?(.+)$", r"apt \1") if part == "flat" else text).take(spellings.indices)


def _joined(texts: list[pa.Array], between: str) -> pa.Array:
    return pc.binary_join_element_wise(*texts, pa.scalar(between, TEXT))


def _numbered(*texts: pa.Array) -> Ints:
    """Equal where all the texts are."""
    return np.asarray(_joined(list(texts), "|").dictionary_encode().indices)
