"""What can be measured of one column."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Floats
from er_pipeline.standardizing.dates import parse_dates
from er_pipeline.standardizing.headers import header_hint
from er_pipeline.standardizing.numbers import parse_numbers
from er_pipeline.standardizing.placeholders import ALWAYS, NULL_WORDS
from er_pipeline.standardizing.spellings import Spellings
from er_pipeline.standardizing.text import among, lengths, matches, words

# A column is of a kind when this share of its values are; typos and strays account for the rest.
MOST = 0.8
# Fewer values than this say nothing by repeating, or by not repeating.
FEW = 20


class Profile:
    """A column's header hint and a sample of its values, placeholders left out."""

    def __init__(self, name: str, cells: pa.ChunkedArray, sample: pa.Array) -> None:
        self.cells = cells
        self.hint = header_hint(name)
        cleaned = words(sample)
        real = (lengths(cleaned) > 0) & ~among(cleaned, ALWAYS | NULL_WORDS)
        self.typed = sample.filter(real)
        self.cleaned = cleaned.filter(real)
        self.size = len(self.typed)

    def typed_like(self, pattern: str) -> float:
        return float(matches(self.typed, pattern).mean())

    def cleaned_like(self, pattern: str) -> float:
        return float(matches(self.cleaned, pattern).mean())

    def share_among(self, values: Collection[str]) -> float:
        return float(among(self.cleaned, values).mean())

    def share_with_word(self, vocabulary: Collection[str]) -> float:
        return sum(any(word in vocabulary for word in value) for value in self._words) / self.size

    @cached_property
    def _words(self) -> list[list[str]]:
        return [value.split() for value in self.cleaned.to_pylist()]

    @cached_property
    def mean_words(self) -> float:
        return sum(map(len, self._words)) / self.size

    @cached_property
    def distinct(self) -> int:
        return len(pc.unique(self.cleaned))

    @cached_property
    def repetitive(self) -> bool:
        """Whether a few values make up the column, as they do a category."""
        return self.size >= FEW and self.distinct <= self.size // 4

    @cached_property
    def numbers(self) -> Floats:
        """The values that read as numbers."""
        numbers = parse_numbers(Spellings.of(self.typed))
        return numbers[~np.isnan(numbers)]

    @cached_property
    def date_share(self) -> float:
        """Five digits are a date only to a spreadsheet, and 1.2.10 is as likely a version, so those need a header."""
        parsed = ~np.isnan(self._days)
        if self.hint not in ("date", "birth_date", "load_time"):
            parsed &= ~matches(self.typed, r"^\d{4,5}(?:[.,]\d+)?$|^\d+\.\d\.\d\d$|^\d{1,4}[.,]\d+$")
        return float(parsed.mean())

    @cached_property
    def years(self) -> Floats:
        """The years of the values that read as dates."""
        return 1970 + self._days[~np.isnan(self._days)] / 365.25

    @cached_property
    def _days(self) -> Floats:
        return parse_dates(Spellings.of(self.typed))[1]
