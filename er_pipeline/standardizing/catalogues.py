"""The columns of a catalogue that tell an article's variants apart, such as its colour and its size."""

from collections import Counter
from collections.abc import Mapping
from itertools import permutations

import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.settings.fields import FieldSettings
from er_pipeline.standardizing.cleaning import clean
from er_pipeline.standardizing.headers import header_has, header_hint
from er_pipeline.standardizing.placeholders import ALWAYS, NULL_WORDS
from er_pipeline.standardizing.sampling import filled
from er_pipeline.standardizing.spellings import Spellings

_COLOUR = "colou?r|farbe|couleur|colore|cor|kleur|flavou?r"
_SIZE = "size|grosse|groesse|taille|talla|taglia|tamanho|maat|capacity|storage"
_OF_PEOPLE_OR_PLACES = ("person_name", "address", "phone", "email")
# The values come from a list if there are at most so many, and those that repeat fill this share of the cells.
_MOST_VALUES, _LISTED = 300, 0.9


def variant_columns(cells: pa.Table, fields: Mapping[str, FieldSettings]) -> tuple[str, ...]:
    """Variants agree in all else, so no score parts them. A rule does, and is safe where values have one spelling."""
    used = {name: field for name, field in fields.items() if field.type != "ignore"}
    if any(field.type in _OF_PEOPLE_OR_PLACES for field in used.values()):
        return ()
    # A firm has a size too.
    if not any(header_hint(name) == "title" or header_has(name, f"sku|{_COLOUR}") for name in fields):
        return ()
    named = [name for name in used if header_has(name, f"{_COLOUR}|{_SIZE}")]
    return tuple(name for name in named if _is_listed(cells[name], used[name]))


def _is_listed(column: pa.ChunkedArray, field: FieldSettings) -> bool:
    typed, counts = pc.value_counts(filled(column)).flatten()
    held: Counter[str] = Counter()
    for value, count in zip(clean(Spellings.of(typed), field).text.to_pylist(), counts.to_pylist(), strict=True):
        if value and value not in ALWAYS | NULL_WORDS:
            held[value] += count
    return (
        1 < len(held) <= _MOST_VALUES
        and sum(count for count in held.values() if count > 1) >= _LISTED * held.total()
        and not any(_abbreviates(*pair) for pair in permutations(held, 2))
    )


def _abbreviates(short: str, long: str) -> bool:
    """As `blk` does `black`, and `s` does `small`, but not `xl` `xxl` or `blue` `blue green`."""
    letters = iter(long)
    return len(long) > 4 and long.isalpha() and short[0] == long[0] and all(letter in letters for letter in short)
