"""What a cleaner takes and what it gives."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bools, Floats, Ints

# More of a source's spellings than typing errors account for. Six dates in ten show their order.
_PLAINLY = 0.2
# With a smaller lead, one vote in ten is against: the source mixes both conventions.
_AGREED = 0.8


@dataclass
class Habit:
    """What a column as a whole decides: that days come first, that commas are decimal, or how long phones are."""

    value: int | None = None
    undecided: tuple[int, ...] = ()  # the sources whose own values did not settle a vote
    mixed: tuple[int, ...] = ()  # those of them that show both conventions

    def settle(self, found: int) -> int:
        """The first decision stands, so records that arrive later are read as the column was."""
        if self.value is None:
            self.value = int(found)
        return self.value


class Spellings(NamedTuple):
    """A column's distinct cells as they were typed, source by source."""

    text: pa.Array  # large_string without nulls
    source: Ints
    habit: Habit

    @classmethod
    def of(cls, text: pa.Array, habit: int | None = None) -> Spellings:
        return cls(text, np.zeros(len(text), np.int16), Habit(habit))

    def vote(self, ayes: Bools, noes: Bools, *, tie: bool, given: bool | None = None) -> Bools:
        """For each spelling, whether a convention holds: by its source's votes, else by the whole column's.

        What er.toml has `given` overrules them, but for one of several sources that plainly has its own convention.
        """
        if given is None and self.habit.value is not None:
            return np.full(len(ayes), bool(self.habit.value))
        lead = np.bincount(self.source, ayes.astype(np.int8) - noes)
        if given is not None:
            plain = (len(lead) > 1) & (np.abs(lead) > _PLAINLY * np.bincount(self.source))
            return np.where(plain, lead > 0, given)[self.source]
        self.habit.undecided = tuple(
            np.flatnonzero(np.abs(lead) <= _AGREED * np.bincount(self.source, ayes | noes)).tolist()
        )
        self.habit.mixed = tuple(source for source in self.habit.undecided if ayes[self.source == source].any())
        overall = bool(self.habit.settle(bool(lead.sum() > 0) if lead.sum() else tie))
        return np.where(lead == 0, overall, lead > 0)[self.source]


class Cleaned(NamedTuple):
    """One entry per spelling."""

    text: pa.Array  # as `Values.text`, but empty where nothing is left
    number: Floats | None = None  # as `Values.number`
