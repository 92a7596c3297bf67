"""In a table of orders, bookings or visits, the columns that describe the occasion and not the person."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Ints
from er_pipeline.formats.sheets import is_blank, trimmed
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.standardizing.headers import header_has
from er_pipeline.standardizing.sampling import hash_rows

_OCCASION = (
    "orders?|invoice|transaction|purchase|sale|booking|reservation|donation|gift|visit|appointment|ticket|qty|quantity"
    "|bestell*|rechnung*|menge|commande|facture|pedido|factura|ordine"
)
_DESCRIBING = ("number", "ordinal", "date", "category", "boolean", "identifier", "text")
# At least this share of the rows, and this many, must repeat a person exactly.
_REPEATS, _FEWEST = 0.2, 10
# From agreeing by chance (0) to always (1): under this, a column says nothing of who it is.
_STEADY = 0.25


def occasional_columns(cells: pa.Table, fields: Mapping[str, FieldSettings]) -> list[str]:
    """As evidence, each would count against every two orders of one customer."""
    names = [name for name, field in fields.items() if field.type == "person_name"]
    contacts = [name for name, field in fields.items() if field.type in ("email", "phone") or field.role == "street"]
    others = [name for name, field in fields.items() if field.type in _DESCRIBING and not field.role]
    if not (names and contacts and others and any(header_has(name, _OCCASION) for name in cells.column_names)):
        return []
    given = {name: ~is_blank(cells[name].cast(pa.large_string())) for name in contacts}
    contact = max(contacts, key=lambda name: given[name].sum())
    person, row = hash_rows(cells.select([*names, contact])), hash_rows(cells)
    order = np.lexsort((row, person))
    order = order[given[contact][order]]
    repeats = person[order[1:]] == person[order[:-1]]
    one, other = order[1:][repeats], order[:-1][repeats]
    if len(one) < max(_REPEATS * len(cells), _FEWEST):
        return []
    return [name for name in others if _varies(_codes(cells[name]), one, other)]


def _codes(column: pa.ChunkedArray) -> Ints:
    """Equal for equal cells, and -1 for blank ones."""
    texts = trimmed(column.cast(pa.large_string()))
    return np.where(np.asarray(pc.equal(texts, "")), -1, np.asarray(texts.dictionary_encode().indices))


def _varies(codes: Ints, one: Ints, other: Ints) -> bool:
    known = np.minimum(codes[one], codes[other]) >= 0
    if known.sum() < _FEWEST:
        return False
    counts = np.bincount(codes[codes >= 0])
    chance = np.square(counts / counts.sum()).sum()
    return bool((codes[one] == codes[other])[known].mean() < chance + _STEADY * (1 - chance))
