"""A run, with the look-ups that an explanation needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from er_pipeline.arrays import Ints
from er_pipeline.clustering.rules import Rules
from er_pipeline.reporting.run import Outcome

type Facts = dict[str, Any]


@dataclass(frozen=True)
class Case(Outcome):
    rules: Rules
    sides: Ints

    def members(self, record: int) -> Ints:
        """The records of its entity, ascending."""
        return np.flatnonzero(self.cluster == self.cluster[record]).astype(np.int32)

    def probability(self, one: int, other: int) -> float | None:
        """As the run scored the pair, if it did."""
        # A wider needle would make NumPy copy the whole column.
        bounds = np.array([0, 1], self.pairs.left.dtype) + int(min(one, other))
        start, stop = np.searchsorted(self.pairs.left, bounds)
        found = self.pairs.probability[start:stop][self.pairs.right[start:stop] == max(one, other)]
        return float(found[0]) if len(found) else None

    def between(self, one: int, other: int, left: Ints, right: Ints) -> Ints:
        """The rows of those pairs that have one end in each of these records' entities."""
        rows, wanted = self.touching(self.members(one), left, right), self.cluster[other]
        found: Ints = rows[(self.cluster[left[rows]] == wanted) | (self.cluster[right[rows]] == wanted)]
        return found

    def described(self, record: int) -> Facts:
        values = None if self.ids_only else {field.name: self.cell(record, field.name) for field in self.table.fields}
        return {
            "record": self.name(record),
            "entity_id": int(self.entity[record]),
            "entity_size": int(self.size[self.cluster[record]]),
            "confidence": float(self.placements.confidence[record]),
            "values": values,
        }
