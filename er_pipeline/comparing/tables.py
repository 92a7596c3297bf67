"""The `pair_features` table."""

from dataclasses import dataclass

import numpy as np

from er_pipeline.arrays import Bools, Bytes, Ints
from er_pipeline.partitions import gathered
from er_pipeline.storage.tables import Table

# A similarity in 0-1 is stored as a byte from 1 to FULL; 0 means that a value is missing.
FULL = 255


@dataclass(frozen=True)
class ComparedPairs(Table):
    """The cheap similarities of each pair, one per field. The costly ones are computed where a model asks for them."""

    left: Ints  # int32
    right: Ints  # int32
    edit: Bytes  # [pairs, fields]: 1 - edit distance / longer length
    prefix: Bytes  # [pairs, fields]: common prefix / shorter length

    def take(self, rows: Ints | slice) -> ComparedPairs:
        return ComparedPairs(self.left[rows], self.right[rows], self.edit[rows], self.prefix[rows])

    def touching(self, reached: Bools) -> ComparedPairs:
        """The pairs with either record among those `reached`."""
        left, right = self.left, self.right
        return self.take(
            gathered(lambda a, b: np.flatnonzero(reached.take(left[a:b]) | reached.take(right[a:b])) + a, len(self))
        )

    def followed_by(self, more: ComparedPairs) -> ComparedPairs:
        return ComparedPairs(*map(np.concatenate, zip(vars(self).values(), vars(more).values(), strict=True)))


@dataclass(frozen=True)
class PairFeatures:
    pairs: ComparedPairs
