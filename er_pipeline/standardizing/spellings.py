"""What a cleaner takes and what it gives."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bools, Floats, Ints


class Spellings(NamedTuple):
    """A column's distinct cells as they were typed, source by source."""

    text: pa.Array  # large_string without nulls
    source: Ints

    @classmethod
    def of(cls, text: pa.Array) -> Spellings:
        return cls(text, np.zeros(len(text), np.int16))

    def vote(self, ayes: Bools, noes: Bools, *, tie: bool) -> Bools:
        """For each spelling, whether a convention holds: by its source's votes, else by the whole column's."""
        votes = ayes.astype(np.int8) - noes
        lead = np.bincount(self.source, votes)
        overall = bool(lead.sum() > 0) if lead.sum() else tie
        return np.where(lead == 0, overall, lead > 0)[self.source]


class Cleaned(NamedTuple):
    """One entry per spelling."""

    text: pa.Array  # as `Values.text`, but empty where nothing is left
    number: Floats | None = None  # as `Values.number`
