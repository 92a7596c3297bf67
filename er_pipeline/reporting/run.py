"""The assets of one run, as the report's sections read them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.tables import Blocks, Components, Graph
from er_pipeline.clustering.tables import Judged, Placements, ScoredPairs
from er_pipeline.entities.results import Results
from er_pipeline.formats.records import RawRecords
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.standardizing.tables import Standardized


@dataclass(frozen=True)
class Outcome:
    """All but the blocking, which is slow to load."""

    folder: Path
    raw: RawRecords
    table: Standardized
    pairs: ScoredPairs
    placements: Placements
    judged: Judged
    threshold: float
    ids_only: bool  # then no value of the input is shown

    @property
    def cluster(self) -> Ints:
        return self.placements.cluster

    @cached_property
    def size(self) -> Ints:
        """Per record, the size of the cluster that is named after it, or 0."""
        return np.bincount(self.cluster, minlength=len(self.cluster))

    @cached_property
    def certainty(self) -> Floats:
        """Per record, the lowest confidence in the cluster that is named after it, or infinity."""
        lowest = np.full(len(self.cluster), np.inf, self.placements.confidence.dtype)
        np.minimum.at(lowest, self.cluster, self.placements.confidence)
        return lowest

    @cached_property
    def entity(self) -> Ints:
        """Each record's published entity id."""
        ids: Ints = Results(self.folder).entity_ids()[self.raw.records.row]
        return ids

    def name(self, record: int) -> str:
        """As `er label` takes it."""
        sources, records = self.raw.sources, self.raw.records
        prefix = f"{sources[records.source[record]].name}:" if len(sources) > 1 else ""
        return f"{prefix}{records.record_id[record]}"

    def cell(self, record: int, column: str) -> str:
        """As it stands in the input."""
        return self.raw.cells[column][int(self.raw.records.row[record])].as_py() or ""

    def among(self, records: Ints, left: Ints, right: Ints) -> Ints:
        """The rows of those pairs that have both ends in `records`."""
        rows = self.touching(records, left, right)
        return rows[np.isin(left[rows], records) & np.isin(right[rows], records)]

    def touching(self, records: Ints, left: Ints, right: Ints) -> Ints:
        """The rows of those pairs that have an end in `records`."""
        chosen = np.zeros(len(self.cluster), np.bool_)
        chosen[records] = True
        return np.flatnonzero(chosen[left] | chosen[right])


@dataclass(frozen=True)
class Run(Outcome):
    blocks: Blocks
    graph: Graph
    components: Components
    clustering: ClusteringSettings
