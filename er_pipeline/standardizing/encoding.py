"""The `standardized_features` stage: from cells to codes, cleaning each distinct value once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Bools, Floats, Hashes, Ints, Ragged, joined_texts, one_array, starts_of
from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.formats.records import RawRecords, Records
from er_pipeline.formats.sheets import filled_in
from er_pipeline.kernels import kernel, prefetch
from er_pipeline.memory import concatenated, spilled
from er_pipeline.partitions import gathered, in_threads, in_turn, spans
from er_pipeline.settings.fields import MAX_FIELDS, FieldSettings
from er_pipeline.standardizing.cleaning import clean
from er_pipeline.standardizing.numbering import BATCH, Numbered, batches, numbered
from er_pipeline.standardizing.placeholders import frequent_placeholders, is_individual, known_placeholders
from er_pipeline.standardizing.spellings import Habit, Spellings
from er_pipeline.standardizing.tables import MISSING, Encoded, Field, Standardized, Tokens, Values
from er_pipeline.standardizing.text import among, blank, flags, lengths, texts_of

# How many times its own size a column takes while it is cleaned.
COLUMN_COPIES = 3


class _Column(NamedTuple):
    """One field: its distinct values in order of first use, and each record's position among them."""

    text: pa.Array
    records: Ints
    number: Floats
    codes: Ints
    habit: int | None
    placeholders: tuple[str, ...] = ()

    def without(self, dropped: Bools) -> _Column:
        if not dropped.any():
            return self
        kept = ~dropped
        # The extra entry at the end is where MISSING, as an index, looks.
        renumbered = np.append(np.where(kept, np.cumsum(kept) - 1, MISSING), MISSING).astype(np.int32)
        text, gone = self.text.filter(kept), (*self.placeholders, *self.text.filter(dropped).to_pylist())
        return _Column(text, self.records[kept], self.number[kept], renumbered[self.codes], self.habit, gone)


def standardize(raw: RawRecords, fields: Mapping[str, FieldSettings]) -> Standardized:
    """Clean the fields that are evidence, and give each record the codes of its values."""
    evidence = evidence_fields(fields, raw.cells.column_names)
    largest_first = sorted(evidence, key=lambda name: -raw.cells[name].nbytes)
    encoded = in_threads(
        lambda name: spilled(encode_column(raw.cells[name], raw.records, evidence[name])),
        largest_first,
        COLUMN_COPIES * raw.cells[largest_first[0]].nbytes,
    )
    columns = [encoded[largest_first.index(name)] for name in evidence]
    del encoded
    columns = _without_frequent_placeholders(columns, list(evidence.values()))
    fields_of_table = [Field(name, s.type, s.role, 0, 0, _range(name, s)) for name, s in evidence.items()]
    duplicate_free = tuple(source.duplicate_free for source in raw.sources)
    return _assemble(columns, fields_of_table, raw.records.source, raw.records.draw, duplicate_free)


def standardize_like(
    cells: pa.Table, table: Standardized, fields: Mapping[str, FieldSettings], holds: Callable[[Field, pa.Array], Bools]
) -> Standardized:
    """A table of further records, cleaned by what was decided for `table`. `holds` says which texts a field has."""

    def encode(field: Field) -> _Column:
        typed, settings = cells[field.name].combine_chunks().fill_null("").dictionary_encode(), fields[field.name]
        column = _encode(Spellings.of(typed.dictionary, field.habit), np.asarray(typed.indices), settings)
        if not (novel := ~holds(field, column.text)).any():
            return column
        spelled_so = known_placeholders(column.text, np.ones_like(column.records), settings)
        return column.without(novel & (spelled_so | among(column.text, field.placeholders)))

    source, draw = np.zeros(len(cells), np.int16), np.zeros(len(cells), np.uint64)
    return _assemble([encode(field) for field in table.fields], table.fields, source, draw, (False,))


def _assemble(
    columns: list[_Column], fields: Sequence[Field], source: Ints, draw: Hashes, duplicate_free: tuple[bool, ...]
) -> Standardized:
    starts = starts_of(np.array([len(column.text) for column in columns])).tolist()

    def side_by_side(first: int, stop: int) -> Ints:
        own = np.stack([column.codes[first:stop] for column in columns], axis=1)
        own += (own != MISSING) * np.array(starts[:-1], np.int32)
        return own

    codes = gathered(side_by_side, len(source), BATCH)
    text = joined_texts(column.text for column in columns)
    token_text, tokens = _tokenize(text)
    holders = np.zeros((len(token_text), 2), np.int32)
    _count_holders(codes, tokens, holders)
    return Standardized(
        values=Values(
            text=text,
            records=concatenated(column.records for column in columns),
            number=concatenated(column.number for column in columns),
            tokens=tokens,
        ),
        tokens=Tokens(token_text, holders[:, 0].copy()),
        records=Encoded(codes, source, draw),
        fields=tuple(
            replace(field, start=start, stop=stop, habit=column.habit, placeholders=column.placeholders)
            for field, column, (start, stop) in zip(fields, columns, pairwise(starts), strict=True)
        ),
        duplicate_free=duplicate_free,
    )


def evidence_fields(fields: Mapping[str, FieldSettings], columns: Sequence[str]) -> dict[str, FieldSettings]:
    evidence = {name: settings for name, settings in fields.items() if settings.type != "ignore"}
    for name in evidence:
        if name not in columns:
            raise InputError(f'er.toml, [fields]: no source has a column "{name}". {did_you_mean(name, columns)}')
    if not evidence:
        raise InputError(
            "No column is left to match records on: each is an id, empty or ignored.\n"
            f'Under [fields] in er.toml, give a type other than "ignore" to one of: {", ".join(columns)}.'
        )
    if len(evidence) > MAX_FIELDS:
        raise InputError(
            f"er.toml, [fields]: {len(evidence)} columns are evidence, and the limit is {MAX_FIELDS}.\n"
            'Set type = "ignore" for those that say least about identity.'
        )
    return evidence


def _range(name: str, settings: FieldSettings) -> tuple[float, float] | None:
    if not settings.range:
        return None
    ends = clean(Spellings.of(texts_of(map(str, settings.range))), settings).number
    if ends is None or not ends[0] < ends[1]:
        raise InputError(f'er.toml, [fields]: the range of "{name}" is not two values of its type, the lowest first.')
    return float(ends[0]), float(ends[1])


def encode_column(cells: pa.ChunkedArray, records: Records, settings: FieldSettings) -> _Column:
    column = _encode(*_spellings(cells, records), settings)
    return column.without(known_placeholders(column.text, column.records, settings))


def _encode(spellings: Spellings, spelling_of: Ints, settings: FieldSettings) -> _Column:
    cleaned = clean(spellings, settings)
    text = spilled(cleaned.text)
    if settings.missing:
        text = blank(text, _declared_missing(spellings.text, text, settings))
    text, value_of = numbered(batches(text), len(text), text.nbytes)
    number = np.full(len(text), np.nan)
    if cleaned.number is not None:
        parsed = ~np.isnan(cleaned.number)
        number[value_of[parsed]] = cleaned.number[parsed]
    codes = value_of[spelling_of]
    counts = np.bincount(codes, minlength=len(text)).astype(np.int32)
    return _Column(text, counts, number, codes, spellings.habit.value).without(lengths(text) == 0)


def _spellings(cells: pa.ChunkedArray, records: Records) -> tuple[Spellings, Ints]:
    """Numbering by first use in the records' order makes the input's order irrelevant."""
    column = filled_in(one_array(cells.cast(pa.large_string())))

    def of_source(rows: Ints) -> Numbered:
        return numbered((column.take(rows[a:b]) for a, b in spans(len(rows), BATCH)), len(rows), column.nbytes)

    sources = list(map(of_source, np.split(records.row, np.flatnonzero(np.diff(records.source)) + 1)))
    sizes = np.array([len(source.distinct) for source in sources])
    text = joined_texts(source.distinct for source in sources)
    positions = [source.codes + int(start) for source, start in zip(sources, starts_of(sizes), strict=False)]
    return Spellings(text, np.repeat(np.arange(len(sizes), dtype=np.int16), sizes), Habit()), concatenated(positions)


def _declared_missing(typed: pa.Array, cleaned: pa.Array, settings: FieldSettings) -> Bools:
    """The spellings that `missing` lists, and all others that clean to the same text."""
    declared = texts_of(settings.missing)
    literal = flags(pc.is_in(pc.utf8_trim_whitespace(typed), declared))
    # A declared 01/02/1900 is read as its column reads it, if it occurs there.
    absent = declared.filter(pc.invert(pc.is_in(declared, typed.filter(literal))))
    return among(cleaned, cleaned.filter(literal).to_pylist() + clean(Spellings.of(absent), settings).text.to_pylist())


def _without_frequent_placeholders(columns: list[_Column], fields: list[FieldSettings]) -> list[_Column]:
    naming = [
        column
        for column, field in zip(columns, fields, strict=True)
        if is_individual(field) or field.type in ("person_name", "organisation")
    ]

    def sift(column: _Column) -> _Column:
        witnesses = (other.codes for other in naming if other is not column)
        dropped = np.zeros(len(column.text), np.bool_)
        dropped[frequent_placeholders(column.codes, column.records, witnesses)] = True
        return column.without(dropped)

    return [
        spilled(sift(column)) if is_individual(field) else column for column, field in zip(columns, fields, strict=True)
    ]


def _tokenize(text: pa.Array) -> tuple[pa.Array, Ragged]:
    """The distinct words of all fields in order of first use, and each value's words as positions among them."""
    sizes = []

    def words() -> Iterator[pa.Array]:
        for lists in in_turn(lambda part: pc.split_pattern(part, " "), batches(text)):
            sizes.append(np.diff(lists.offsets))
            yield lists.flatten()

    distinct, items = numbered(words(), text.nbytes // 2 + len(text), text.nbytes)
    return distinct, Ragged(spilled(starts_of(np.concatenate(sizes))), items)


@kernel
def _count_holders(codes: Ints, tokens: Ragged, holders: Ints) -> None:
    """holders[token] is (records that hold it, the last of them + 1); side by side, they cost one cache miss."""
    for record in range(codes.shape[0]):
        for field in range(codes.shape[1]):
            value = codes[record, field]
            far, near = codes[min(record + 4, len(codes) - 1), field], codes[min(record + 2, len(codes) - 1), field]
            prefetch(tokens.starts, np.int64(max(far, 0)))
            prefetch(tokens.items, tokens.starts[max(near, 0)])
            if value == MISSING:
                continue
            for position in range(tokens.starts[value], tokens.starts[value + 1]):
                token = tokens.items[position]
                if holders[token, 1] != record + 1:
                    holders[token, 0] += 1
                    holders[token, 1] = record + 1
