"""The `[fields]` section."""

from typing import Literal

from er_pipeline.settings.section import Section

type FieldType = Literal[
    "person_name",
    "organisation",
    "address",
    "phone",
    "email",
    "identifier",
    "number",
    "date",
    "boolean",
    "ordinal",
    "category",
    "text",
    "long_text",
    "ignore",
]
type Role = Literal[
    "given_name", "family_name", "full_name", "birth_date", "gender", "personal_id", "street", "locality", "postcode"
]

# Comparison keeps one bit per field in a 64-bit word.
MAX_FIELDS = 64


class FieldSettings(Section):
    type: FieldType
    """How the column's values are cleaned and compared. "ignore" carries it through without using it."""
    role: Role | None = None
    """What the field says about a person or a place. Roles tell relatives at one address apart."""
    missing: tuple[str, ...] = ()
    """Values that mean "not known", besides the placeholders that are recognised anyway."""
