"""Finding records by any of their text, whatever its case and accents."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Ints
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import TEXT


class Search:
    def __init__(self, raw: RawRecords) -> None:
        self._raw = raw

    def matching(self, query: str) -> Ints:
        """The records that hold every word of the query somewhere, their id included."""
        lines, found = self._lines, np.arange(len(self._lines))
        # The longest word is likely the rarest, and leaves the others little to read.
        for word in sorted(_folded(pa.array([query], TEXT))[0].as_py().split(), key=len, reverse=True):
            # Arrow's plain substring search reads byte by byte. RE2 skips ahead, and is several times faster.
            holds = pc.match_substring_regex(lines, "".join(f"\\x{{{ord(letter):x}}}" for letter in word))
            lines, found = lines.filter(holds), found[np.asarray(holds)]
        return self._record_of_row[found]

    @cached_property
    def _record_of_row(self) -> Ints:
        records = np.empty_like(self._raw.records.row)
        records[self._raw.records.row] = np.arange(len(records))
        return records

    @cached_property
    def _lines(self) -> pa.Array:
        """Each row as one text. Made by the first search, so that it never delays a question."""
        columns = self._raw.records.record_id.take(self._record_of_row), *self._raw.cells.columns
        lines = pc.binary_join_element_wise(*columns, pa.scalar(" ", TEXT), null_handling="replace")
        return _folded(lines.combine_chunks())


def _folded(texts: pa.Array) -> pa.Array:
    # Normalising is slow, and most rows do not need it.
    foreign = pc.invert(pc.string_is_ascii(texts))
    bare = pc.replace_substring_regex(pc.utf8_normalize(texts.filter(foreign), "NFKD"), r"\p{Mn}", "")
    # By way of upper case, so that a final sigma equals the other.
    return pc.replace_with_mask(pc.ascii_lower(texts), foreign, pc.utf8_lower(pc.utf8_upper(bare)))
