"""A table of pairs as a folder of partition files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from er_pipeline.arrays import Bools, Ints
from er_pipeline.distributed import files
from er_pipeline.storage.columns import joined
from er_pipeline.storage.tables import Pieces, Table


def rows_of[T: Table](table: T, rows: Ints | Bools | slice) -> T:
    return type(table)(*(column[rows] for column in vars(table).values()))


@dataclass(frozen=True)
class Parts[T: Table](Pieces):
    """There is always one partition, though it may be empty."""

    folder: Path
    starts: Ints  # each partition's first row, and where the last one ends

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __iter__(self) -> Iterator[T]:
        return map(self.part, range(self.count))

    @property
    def count(self) -> int:
        return len(self.starts) - 1

    def part(self, number: int) -> T:
        return cast("T", files.read(self.folder / str(number)))

    def rows(self, start: int, stop: int) -> T:
        """A range of rows, whichever partitions it lies in."""
        first, last = np.searchsorted(self.starts[1:-1], [start, stop], side="right")
        return joined(
            rows_of(self.part(number), slice(max(start - self.starts[number], 0), stop - self.starts[number]))
            for number in range(first, last + 1)
        )
