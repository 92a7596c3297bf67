"""New records in the terms of the project's table, and small tables of them beside their candidates."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bools, Ints, Ragged, joined_lists
from er_pipeline.lookup.finding import ABSENT, Finder
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.standardizing.encoding import standardize_like
from er_pipeline.standardizing.tables import MISSING, Encoded, Field, Standardized, Tokens, Values


class Arrivals(NamedTuple):
    """A value or word that the project lacks is numbered after all of the project's, by its row in `table`."""

    table: Standardized  # of the new records alone
    codes: Ints  # [records, fields], in the project's numbering
    words: Ragged  # per value of `table`, in the project's numbering


class Vocabulary:
    def __init__(self, table: Standardized, fields: Mapping[str, FieldSettings]) -> None:
        self.table, self.fields = table, fields
        self.values = {f.name: Finder.of_texts(table.values.text[f.start : f.stop]) for f in table.fields}
        self.words = Finder.of_texts(table.tokens.text)

    def read(self, cells: pa.Table) -> Arrivals:
        """`cells` has a column of text for each field."""
        own = standardize_like(cells, self.table, self.fields, self._holds)
        value = len(self.table.values) + np.arange(len(own.values) + 1, dtype=np.int32)
        value[-1] = MISSING  # where MISSING, as an index, looks
        for field, real in zip(own.fields, self.table.fields, strict=True):
            found = self.values[field.name].find_texts(own.values.text[field.start : field.stop])
            np.copyto(value[field.start : field.stop], found + real.start, where=found != ABSENT)
        found = self.words.find_texts(own.tokens.text)
        word = np.where(found != ABSENT, found, len(self.table.tokens) + np.arange(len(found), dtype=np.int32))
        return Arrivals(own, value[own.records.codes], Ragged(own.values.tokens.starts, word[own.values.tokens.items]))

    def _holds(self, field: Field, texts: pa.Array) -> Bools:
        held: Bools = self.values[field.name].find_texts(texts) != ABSENT
        return held


@dataclass(frozen=True)
class Picked:
    """Rows of a column of the project's and of the same column of the arrivals', without joining the two."""

    old: Ints
    new: Ints
    order: Ints

    @classmethod
    def of(cls, rows: Ints, known: int) -> Picked:
        old = rows < known
        return cls(rows[old], rows[~old] - known, np.where(old, np.cumsum(old), old.sum() + np.cumsum(~old)) - 1)

    def text(self, old: pa.Array, new: pa.Array) -> pa.Array:
        return pa.concat_arrays([old.take(self.old), new.take(self.new)]).take(self.order)

    def counts(self, old: Ints, novel: int) -> Ints:
        return np.concatenate([old[self.old], np.full(len(self.new), novel, old.dtype)])[self.order]


def side_by_side(table: Standardized, arrivals: Arrivals, records: Ints) -> Standardized:
    """The arrivals and then these records of `table`, with its frequencies. No arrival counts towards another's."""
    own, codes = arrivals.table, np.concatenate([arrivals.codes, table.records.codes[records]])
    present, columns = codes != MISSING, np.arange(codes.shape[1] + 1, dtype=np.int64) << 32
    used, codes[present] = np.unique((columns[:-1] | codes)[present], return_inverse=True)
    values = Picked.of(used.astype(np.int32), len(table.values))
    words = joined_lists([table.values.tokens.take(values.old), arrivals.words.take(values.new)]).take(values.order)
    used_words, items = np.unique(words.items, return_inverse=True)
    tokens = Picked.of(used_words, len(table.tokens))
    # Among several sources, the arrivals are one more.
    source = np.full(len(arrivals.codes), len(table.duplicate_free) * (len(table.duplicate_free) > 1), np.int16)
    return Standardized(
        values=Values(
            text=values.text(table.values.text, own.values.text),
            # A value's frequency matters only where the arrival holds it too.
            records=values.counts(table.values.records, 0) + 1,
            number=np.concatenate([table.values.number[values.old], own.values.number[values.new]])[values.order],
            tokens=Ragged(words.starts, items.astype(np.int32)),
        ),
        tokens=Tokens(tokens.text(table.tokens.text, own.tokens.text), tokens.counts(table.tokens.records, 1)),
        records=Encoded(codes, np.append(source, table.records.source[records]), np.zeros(len(codes), np.uint64)),
        fields=tuple(
            replace(field, start=start, stop=stop)
            for field, (start, stop) in zip(
                table.fields, pairwise(np.searchsorted(used, columns).tolist()), strict=True
            )
        ),
        duplicate_free=table.duplicate_free,
    )
