"""The columns that make up an address or a name, and so are taken from one record."""

import re
from collections.abc import Mapping

from er_pipeline.entities.merging.columns import Column
from er_pipeline.settings.golden import GoldenSettings
from er_pipeline.standardizing.headers import header_hint
from er_pipeline.standardizing.text import word_set

# In a header these tell one address or name from another in the same row.
_WHOSE = word_set("""
    billing bill invoice shipping ship delivery mailing work office business employer previous prev old former birth
    geburtsort nationality spouse partner father mother parent guardian emergency kin doctor maiden nick nickname
    """)
_FLAT = word_set("flat apt apartment suite wohnung")
_ADDRESS_HINTS = ("street", "house_number", "address_extra", "locality", "postcode", "region")


def address_part(column: Column) -> str | None:
    """One of `_ADDRESS_HINTS`, "flat", or None for a column that is no part of an address."""
    settings, hint, header = column.settings, header_hint(column.name), _header_words(column.name)
    if settings.role in ("street", "locality", "postcode"):
        return settings.role
    if settings.role or settings.type in ("person_name", "organisation", "phone", "email", "date", "boolean"):
        return None
    if (_FLAT.intersection(header) and hint in (None, "house_number", "identifier")) or header == ["unit"]:
        return "flat"
    if hint in _ADDRESS_HINTS and not column.is_yes_or_no:
        return hint
    return "street" if settings.type == "address" else None


def column_groups(columns: Mapping[str, Column], settings: GoldenSettings) -> dict[str, list[str]]:
    """The user's groups, then "address", "name" and the likes of "billing address" from the other columns."""
    groups = {group: list(names) for group, names in settings.together.items()}
    placed = {name for names in groups.values() for name in names}
    for name, column in columns.items():
        kind = "name" if column.settings.type == "person_name" else "address" if address_part(column) else None
        if kind and name not in placed and kind not in settings.together:
            group = " ".join([*(word for word in _header_words(name) if word in _WHOSE), kind])
            if group not in settings.together:
                groups.setdefault(group, []).append(name)
    return groups


def is_essential(column: Column) -> bool:
    """A town alone is no address, however recent or frequent."""
    return column.settings.role in ("street", "given_name", "family_name", "full_name")


def _header_words(header: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", header)]
