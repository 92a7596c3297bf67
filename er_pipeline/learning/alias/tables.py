"""A committee as one table, whichever classifier its members are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Floats, Ints, starts_of
from er_pipeline.storage.tables import Table

# What a row is. A tree is SPLIT and LEAF rows, its root first. Any other member is a sum: a BIAS row, then STEP rows
# (naive Bayes; `value` counts if the measure is above `threshold`) or SLOPE rows (an SVM; `value` times the measure).
SPLIT, LEAF, BIAS, STEP, SLOPE = range(5)
NO_MEASURE = -1


class Term(NamedTuple):
    """One row of one member."""

    kind: int
    measure: int = NO_MEASURE
    threshold: float = 0
    value: float = 0
    below: int = 0
    judgements: int = 0


@dataclass(frozen=True)
class Committee(Table):
    member: Ints  # int32, ascending from 0
    kind: Ints  # int8
    measure: Ints  # int32, a column of the inputs
    threshold: Floats  # float32
    value: Floats  # float32; of a leaf, the share of duplicates among its judgements
    below: Ints  # int32; of a split, the member's row for pairs up to the threshold. The next row is for those above.
    judgements: Ints  # int32; of a leaf, how many reached it

    @classmethod
    def of(cls, members: Sequence[Sequence[Term]]) -> Committee:
        rows = np.array([(number, *term) for number, terms in enumerate(members) for term in terms])
        types = np.int32, np.int8, np.int32, np.float32, np.float32, np.int32, np.int32
        return cls(*(column.astype(kind) for column, kind in zip(rows.reshape(-1, len(types)).T, types, strict=True)))

    @property
    def starts(self) -> Ints:
        """Each member's first row, and where the last one ends."""
        return starts_of(np.bincount(self.member))
