"""One input column as the rules see it, whether or not it is evidence."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Bools, Floats, Ints, one_array
from er_pipeline.errors import InputError
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import filled_in
from er_pipeline.memory import spilled
from er_pipeline.partitions import gathered
from er_pipeline.settings.fields import FieldSettings, FieldType
from er_pipeline.standardizing.cleaning import BOOLEANS
from er_pipeline.standardizing.encoding import encode_column
from er_pipeline.standardizing.placeholders import ALWAYS, NULL_WORDS, PATTERNS
from er_pipeline.standardizing.tables import MISSING, Standardized
from er_pipeline.standardizing.text import among, flags, lengths, matches, rewrite, words

# A column that is not evidence has no type, so only these count as gaps there. "" is what "-" or "?" cleans to.
PLACEHOLDERS = ALWAYS | NULL_WORDS | {""}
# The share of a column's values that make it a yes/no column. The rest may be remarks, such as "ask first".
MOSTLY_YES_OR_NO = 0.9
_ZEROS = ["0" * length for length in range(5, 16)]
_WRITTEN_DATE = r"^\s*\d+[-/.]\d+[-/.]\d+(?:[Tt ][0:.]+Z?)?\s*$"
_TIME = (
    r"(?i)[t ,](?P<h>\d{1,2}):(?P<m>\d\d)(?::(?P<s>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:(?P<sign>[-+])(?P<zone_h>\d\d):?(?P<zone_m>\d\d)?)?"
)


@dataclass(frozen=True)
class Column:
    """Its arrays have an entry for each of `records`, and are worked out only if a rule asks."""

    name: str
    settings: FieldSettings
    raw: RawRecords
    standardized: Standardized
    records: Ints
    evidence: Ints | None  # rows of `standardized.values`, if the column is evidence

    @cached_property
    def typed(self) -> pa.Array:
        return spilled(filled_in(one_array(self.raw.cells[self.name]).take(self.raw.records.row[self.records])))

    @cached_property
    def codes(self) -> Ints:
        """Equal for equal values; MISSING for blanks and placeholders."""
        if self.evidence is not None:
            return spilled(np.ascontiguousarray(self.evidence))
        if self.is_yes_or_no:
            return self._read_as("boolean")[0]
        spellings = pc.utf8_trim_whitespace(self.typed).dictionary_encode()
        codes = np.asarray(spellings.indices)
        return np.where(self._gaps(spellings.dictionary)[codes], np.int32(MISSING), codes)

    @cached_property
    def known(self) -> Bools:
        return np.not_equal(self.codes, MISSING)

    @cached_property
    def initials(self) -> Bools:
        """Which values are one letter of a name."""
        if self.settings.type != "person_name":
            return np.zeros(len(self.records), np.bool_)
        single: Bools = np.append(lengths(self.standardized.values.text) == 1, False)
        return single[self.codes]

    @cached_property
    def is_yes_or_no(self) -> bool:
        if self.settings.role or self.settings.type not in ("ignore", "category"):
            return self.settings.type == "boolean"
        cells = filled_in(one_array(self.raw.cells[self.name]))
        # Counting every value of a column of ids or notes would be slow, and the first few rule it out.
        filled = np.flatnonzero(lengths(cells)[self.raw.records.row])[:1000]
        first = cells.take(self.raw.records.row[filled])
        return self._says_yes_or_no(first, 0.5) and self._says_yes_or_no(cells, MOSTLY_YES_OR_NO)

    @cached_property
    def numbers(self) -> Floats:
        return self._first_readable("number")

    @cached_property
    def answers(self) -> Floats:
        """1 for yes and 0 for no."""
        return self._first_readable("boolean")

    @cached_property
    def magnitudes(self) -> Floats:
        """What orders the values: as numbers, ranks, answers, or dates with their time of day."""
        if self.settings.type in ("number", "ordinal", "date", "boolean"):
            return self._first_readable(self.settings.type)
        return self.answers if self.is_yes_or_no else self._first_readable("number", "date")

    def _gaps(self, spellings: pa.Array) -> Bools:
        gaps = among(spellings, [*self.settings.missing, *_ZEROS])
        wordy = np.flatnonzero(~flags(pc.ascii_is_decimal(spellings)))
        some = spellings.take(wordy)
        cleaned = words(some)
        gaps[wordy] |= among(cleaned, PLACEHOLDERS)
        dated = matches(some, _WRITTEN_DATE)
        day = rewrite(rewrite(cleaned.filter(dated), r"^(\d+) (\d+) (\d+).*", r"\1\2\3"), r"^0101(\d{4})$", r"\10101")
        gaps[wordy[dated]] |= matches(day, PATTERNS["date"])
        return gaps

    def _says_yes_or_no(self, cells: pa.Array, share: float) -> bool:
        counted = pc.value_counts(cells)
        spellings, counts = counted.field("values"), np.asarray(counted.field("counts"))
        cleaned = words(rewrite(spellings, r"^(\d+)\.0$", r"\1"))
        real, answer = ~self._gaps(spellings), among(cleaned, BOOLEANS)
        counts_things = (real & ~answer & matches(cleaned, r"^[\d ]+$")).any()
        return not counts_things and bool(counts[answer].sum() > share * counts[real].sum())

    def _read_as(self, kind: FieldType) -> tuple[Ints, Floats, int]:
        """Codes, numbers, and how many records in all have a number. The whole column says how 03/04 is meant."""
        settings = self.settings.model_copy(update={"type": kind})
        column = encode_column(self.raw.cells[self.name], self.raw.records, settings)
        codes = column.codes[self.records]
        numbers = np.append(column.number, np.nan)[codes]
        readable = int(column.records[~np.isnan(column.number)].sum())
        return codes, numbers + _time_of_day(self.typed) if kind == "date" else numbers, readable

    def _first_readable(self, *kinds: FieldType) -> Floats:
        """As the first of the types that reads the most values. NaN where it reads none."""
        _, numbers, readable = max(map(self._read_as, kinds), key=lambda reading: reading[2])
        if not readable and self.known.any():
            example = self.typed[int(self.known.argmax())].as_py()
            raise InputError(
                f'er.toml, [golden]: the column "{self.name}" holds no {" or ".join(kinds)}, but values such as '
                f"{example!r}. Choose another rule or column."
            )
        return np.where(self.known, numbers, np.nan)


def columns_of(
    raw: RawRecords, standardized: Standardized, fields: Mapping[str, FieldSettings], records: Ints
) -> dict[str, Column]:
    evidence = {field.name: FieldSettings(type=field.type, role=field.role) for field in standardized.fields}
    settings = evidence | dict(fields)
    codes = dict(
        zip(evidence, gathered(lambda a, b: standardized.records.codes[records[a:b]], len(records)).T, strict=True)
    )
    return {
        name: Column(
            name, settings.get(name, FieldSettings(type="ignore")), raw, standardized, records, codes.get(name)
        )
        for name in raw.cells.column_names
    }


def _time_of_day(typed: pa.Array) -> Floats:
    """In days, and in UTC where an offset is given. Matching has no use for it, so the date cleaner drops it."""
    parts = pc.extract_regex(typed, _TIME)

    def part(name: str) -> pa.Array:
        return pc.ascii_lower(pc.struct_field(parts, name).fill_null(""))

    def number(name: str) -> Floats:
        return np.asarray(pc.utf8_lpad(part(name), 1, "0").cast(pa.float64()))

    hour = np.where(among(part("half"), [""]), number("h"), number("h") % 12 + 12 * among(part("half"), ["pm"]))
    zone = np.where(among(part("sign"), ["-"]), -1, 1) * (number("zone_h") + number("zone_m") / 60)
    return np.asarray((hour - zone + number("m") / 60 + number("s") / 3600) / 24)
