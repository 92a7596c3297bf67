"""The `[fields]` section."""

from typing import Literal, Self

from pydantic import model_validator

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

_TYPES_OF_OPTION = {
    "day_first": ("date",),
    "decimal": ("number", "ordinal"),
    "order": ("ordinal",),
    "range": ("ordinal", "date"),
}


class FieldSettings(Section):
    type: FieldType
    """How the column's values are cleaned and compared. "ignore" carries it through without using it."""
    role: Role | None = None
    """What the field says about a person or a place. Roles tell relatives at one address apart."""
    missing: tuple[str, ...] = ()
    """Values that mean "not known", besides the placeholders that are recognised anyway."""
    day_first: bool | None = None
    """For a date: whether 03/04/2001 is the 3rd of April. Left out, the column's other dates decide."""
    decimal: Literal[".", ","] | None = None
    """For a number or an ordinal: the decimal sign. Left out, the column's other numbers decide."""
    order: tuple[str, ...] = ()
    """For an ordinal that is not a number: its values, lowest first."""
    range: tuple[str | float, ...] = ()
    """For a date or an ordinal under KLSH: the values at either end of its quarter circle. By default, the data's."""

    @model_validator(mode="after")
    def _options_suit_the_type(self) -> Self:
        for key, types in _TYPES_OF_OPTION.items():
            if getattr(self, key) not in (None, ()) and self.type not in (*types, "ignore"):
                raise ValueError(f'{key} has no effect on the type "{self.type}". Remove it, or use "{types[0]}".')
        if len(self.range) not in (0, 2):
            raise ValueError("range takes two values, the lowest and the highest.")
        return self
