"""Columns that say nothing about who or what a record is."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.settings.fields import FieldSettings
from er_pipeline.standardizing.profile import FEW, MOST, Profile
from er_pipeline.standardizing.sampling import filled
from er_pipeline.standardizing.text import compact, lengths, matches, rewrite, words

CONSTANT = "the same in every row"

_RANDOM_KEY = r"(?i)^\{?[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12,}\}?$|^[0-9a-f]{24}$"
# A counter fills at least this share of its range; deleted rows leave the gaps.
_DENSE = 0.5
# Row numbers start again in each source, and so repeat up to this often.
_MAX_SOURCES = 8
# In a table of fewer rows, a column may agree everywhere because all its rows are one entity.
_FEW_ROWS = 10


def reason_to_ignore(column: Profile, field: FieldSettings) -> str | None:
    """The sample raises a suspicion; the whole column confirms it."""
    if column.distinct == 1 and _is_constant(column):
        return CONSTANT
    if column.hint == "load_user":
        return "who or what wrote the row, not whom it is about"
    if column.hint == "load_time" and (field.type == "date" or column.typed_like(r"^1\d{9}(?:\d{3})?$") > MOST):
        return "when the row was written, not whom it is about"
    if field.type == "date" and column.hint is None and _has_times(column):
        return "a timestamp, taken for when the row was written"
    if field.role or field.type not in ("identifier", "number", "ordinal", "category", "boolean", "text"):
        return None
    keyed = column.hint in ("key", "row_number")
    if (keyed or column.hint in (None, "identifier")) and _is_counter(column, keyed):
        return "a row number or a counter"
    generated = column.typed_like(_RANDOM_KEY) > MOST or (
        field.type == "identifier" and (keyed or _has_one_shape(column))
    )
    if generated and column.distinct == column.size and _never_repeats(column):
        return "a key that no two rows share"
    return None


def _is_constant(column: Profile) -> bool:
    spellings = words(pc.unique(filled(column.cells)))
    enough = column.size >= _FEW_ROWS
    return enough and len(pc.unique(spellings.filter(lengths(spellings) > 0))) == 1


def _has_times(column: Profile) -> bool:
    return column.typed_like(r"\d:\d\d:\d\d") > MOST and column.typed_like(r"\b0?0:00:00|T00:00:00") < 0.5


def _is_counter(column: Profile, keyed: bool) -> bool:
    if column.typed_like(r"^\d{1,15}$") < 1 or column.distinct * _MAX_SOURCES < column.size:
        return False
    texts = filled(column.cells)
    if len(texts) < (1 if keyed else _FEW_ROWS) or len(texts) < MOST * len(column.cells):
        return False
    if not pc.all(pc.ascii_is_decimal(texts)).as_py() or lengths(texts).max() > 15:
        return False
    numbers = np.asarray(texts.cast(pa.int64()))
    lowest = numbers.min()
    if (numbers.max() - lowest) * _DENSE > len(numbers):
        return False
    counts = np.bincount(numbers - lowest)
    restarts = lowest <= 1 and counts[0] <= _MAX_SOURCES and (np.diff(counts) <= 0).all()
    return bool(counts.max() == 1 or (restarts and (keyed or len(counts) >= FEW)))


def _has_one_shape(column: Profile) -> bool:
    """A machine made these, so two that differ are not one code with a typing error."""
    shapes = rewrite(column.typed, r"\d+", "0")
    return column.size >= FEW and len(pc.unique(shapes)) == 1 and bool(matches(shapes, r"\pL").all())


def _never_repeats(column: Profile) -> bool:
    codes = compact(filled(column.cells))
    return len(pc.unique(codes)) == len(codes)
