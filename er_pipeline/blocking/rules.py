"""The rule library. A rule turns distinct values into keys; to add one, write it here and name it in `RuleName`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import jellyfish
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Floats, Ints, Ragged, joined_lists, starts_of
from er_pipeline.blocking import lists
from er_pipeline.settings.blocking import Part, RuleName, RuleSettings
from er_pipeline.settings.fields import FieldType
from er_pipeline.standardizing.tables import Field, Standardized

# A posting date follows its payment within a weekend; an amount changes by a fee or a rounding.
WINDOW_DAYS = 3
WINDOW_SHARE = 0.02
# Grams come from the start of a value, which is where a title or a name says most.
GRAM_CHARACTERS = 80
NUMERIC: frozenset[FieldType] = frozenset({"number", "date", "ordinal", "boolean"})


@dataclass(frozen=True)
class RuleValues:
    """The distinct values of a rule's fields, one field after another."""

    table: Standardized
    fields: Sequence[Field]
    # By the number of bins. Records that are looked up get those of the project's table.
    bin_edges: dict[int, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return sum(field.stop - field.start for field in self.fields)

    @property
    def rows(self) -> Ints:
        return np.concatenate([np.arange(field.start, field.stop) for field in self.fields])

    @property
    def text(self) -> pa.Array:
        parts = [self.table.values.text[field.start : field.stop] for field in self.fields]
        return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)

    @property
    def number(self) -> Floats:
        return self.table.values.number[self.rows]

    def frequency(self, keys: ValueKeys) -> Ints:
        """How many records hold each key."""
        held = np.zeros(len(keys.text), np.int32)
        records = np.concatenate([self.table.values.records[field.start : field.stop] for field in self.fields])
        np.add.at(held, keys.of_value.items, np.repeat(records, keys.of_value.sizes))
        return held

    def of_records(self, columns: Ints, of_value: Ragged) -> Ragged:
        """Each record's distinct keys. `columns` are those of the fields."""
        shifts = [f.start for f in self.fields] - starts_of(np.array([f.stop - f.start for f in self.fields]))[:-1]
        return lists.keys_of_records(self.table.records.codes, columns, shifts, of_value)


@dataclass(frozen=True)
class ValueKeys:
    of_value: Ragged  # per value, positions in `text`
    text: pa.Array


type KeyMaker = Callable[[RuleValues, RuleSettings], ValueKeys]

RULES: dict[RuleName, KeyMaker] = {}
NEEDS: dict[RuleName, frozenset[FieldType]] = {}


def rule(name: RuleName, needs: frozenset[FieldType] | None = None) -> Callable[[KeyMaker], KeyMaker]:
    def register(make_keys: KeyMaker) -> KeyMaker:
        RULES[name] = make_keys
        if needs:
            NEEDS[name] = needs
        return make_keys

    return register


def keys_from(*columns: pa.Array) -> ValueKeys:
    """Each column gives every value one key, or none where it is null or empty. Equal texts are one key."""
    texts = pa.concat_arrays([column.cast(pa.large_string()) for column in columns])
    encoded = pc.if_else(pc.equal(texts, ""), None, texts).dictionary_encode()
    keys = np.from_dlpack(encoded.indices.fill_null(-1)).reshape(len(columns), -1).T
    return ValueKeys(Ragged(starts_of((keys >= 0).sum(axis=1)), keys[keys >= 0]), encoded.dictionary)


def numbered(label: str, numbers: Floats) -> pa.Array:
    """`label` and each number as text; null for NaN."""
    return pc.binary_join_element_wise(label, pa.array(numbers, mask=np.isnan(numbers)).cast(pa.string()), " ")


@rule("exact")
def exact(values: RuleValues, settings: RuleSettings) -> ValueKeys:
    if len(values.fields) > 1:
        return keys_from(values.text)
    return ValueKeys(Ragged(np.arange(len(values) + 1), np.arange(len(values), dtype=np.int32)), values.text)


@rule("tokens")
def tokens(values: RuleValues, settings: RuleSettings) -> ValueKeys:
    starts, items = values.table.values.tokens
    words = joined_lists(Ragged(starts[field.start : field.stop + 1], items) for field in values.fields)
    return ValueKeys(words, values.table.tokens.text)


@rule("qgrams")
def qgrams(values: RuleValues, settings: RuleSettings) -> ValueKeys:
    text = pc.replace_substring(values.text, " ", "").cast(pa.large_binary())
    length = pc.binary_length(text)
    places = min(pc.max(length).as_py() or 0, GRAM_CHARACTERS) - settings.q + 1
    later = (
        pc.if_else(pc.greater_equal(length, at + settings.q), pc.binary_slice(text, at, at + settings.q), None)
        for at in range(1, places)
    )
    return keys_from(pc.binary_slice(text, 0, settings.q), *later)


PARTS: dict[Part, Callable[[pa.Array], pa.Array]] = {
    "first_char": lambda text: pc.utf8_slice_codeunits(text, 0, 1),
    "first_two_char": lambda text: pc.utf8_slice_codeunits(text, 0, 2),
    "first_three_char": lambda text: pc.utf8_slice_codeunits(text, 0, 3),
    "last_three_char": lambda text: pc.utf8_slice_codeunits(text, -3),
    "consonants": lambda text: pc.replace_substring_regex(text, "[aeiou0-9 ]+", ""),
}


@rule("phonetic_combination")
def phonetic_combination(values: RuleValues, settings: RuleSettings) -> ValueKeys:
    return keys_from(*(PARTS[part](values.text) for part in settings.parts))


@rule("soundex")
def soundex(values: RuleValues, settings: RuleSettings) -> ValueKeys:
    return sounds(values, settings, jellyfish.soundex)


@rule("metaphone")
def metaphone(values: RuleValues, settings: RuleSettings) -> ValueKeys:
    return sounds(values, settings, jellyfish.metaphone)


def sounds(values: RuleValues, settings: RuleSettings, encode: Callable[[str], str]) -> ValueKeys:
    """The sound of each word. A word with digits has none, and stands for itself."""
    words = tokens(values, settings)
    used, positions = np.unique(words.of_value.items, return_inverse=True)
    spoken = [(word.isalpha() and encode(word)) or word for word in words.text.take(used).to_pylist()]
    keys = keys_from(pa.array(spoken, pa.large_string()))
    return ValueKeys(Ragged(words.of_value.starts, keys.of_value.items[positions]), keys.text)


@rule("date_parts", needs=frozenset({"date"}))
def date_parts(values: RuleValues, settings: RuleSettings) -> ValueKeys:
    """Two of year, month and day. Day and month are sorted, so that dates with the two swapped meet as well."""
    text = pc.if_else(pc.equal(pc.binary_length(values.text), 8), values.text, None).cast(pa.string())
    year, month, day = (pc.utf8_slice_codeunits(text, *span) for span in ((0, 4), (4, 6), (6, 8)))
    first = pc.less(month, day)
    return keys_from(
        pc.binary_join_element_wise(year, month, "-"),
        pc.binary_join_element_wise(year, day, "-"),
        pc.binary_join_element_wise(pc.if_else(first, month, day), pc.if_else(first, day, month), "-"),
    )


@rule("window", needs=NUMERIC)
def window(values: RuleValues, settings: RuleSettings) -> ValueKeys:
    """Two grids, each twice as wide as the window and half a cell apart: near values share a cell of one."""
    number = values.number
    if settings.width or values.fields[0].type == "date":
        place = number / (settings.width or WINDOW_DAYS)
    else:
        place = np.arcsinh(number * 100) / WINDOW_SHARE  # a logarithm that also takes zero and negative numbers
    cell = np.floor(place / 2) * 2
    return keys_from(numbered("window", cell), numbered("window", np.floor((place + 1) / 2) * 2 - 1))


@rule("adaptive_quantile_binning", needs=NUMERIC)
def adaptive_quantile_binning(values: RuleValues, settings: RuleSettings) -> ValueKeys:
    number, records = values.number, values.table.values.records[values.rows]
    known = ~np.isnan(number)
    bins = np.full(len(number), np.nan)
    if known.any():
        if settings.bins not in values.bin_edges:
            shares = np.arange(1, settings.bins) / settings.bins
            edges = np.quantile(number[known], shares, weights=records[known], method="inverted_cdf")
            values.bin_edges[settings.bins] = edges
        bins[known] = np.searchsorted(values.bin_edges[settings.bins], number[known])
    return keys_from(numbered("bin", bins))


@rule("everything")
def everything(values: RuleValues, settings: RuleSettings) -> ValueKeys:
    return keys_from(pa.repeat("all", len(values)))
