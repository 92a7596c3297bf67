"""What must hold before a run is published. A failure is a fault of the program, never of the input."""

import numpy as np
import pyarrow.compute as pc

from er_pipeline.arrays import Ints
from er_pipeline.clustering.tables import DIFFERENT, SAME, Clusters, Judged
from er_pipeline.entities.tables import Golden
from er_pipeline.formats.records import RawRecords

ROWS_KEPT, IDS_UNIQUE, JUDGEMENTS_HONOURED = "every_row_kept", "ids_unique", "judgements_honoured"
NO_RUNAWAY, NO_SHRINKING = "no_runaway_entity", "input_has_not_shrunk"  # see limits.py
CHECKS = {
    ROWS_KEPT: "Every input row is one record, in one entity.",
    IDS_UNIQUE: "Record ids are unique within a source, and each entity has an id of its own.",
    JUDGEMENTS_HONOURED: "Records judged the same are one entity, and records judged different are not.",
    NO_RUNAWAY: "No entity has swallowed many others or outgrown its limit, unless that was accepted.",
    NO_SHRINKING: "No source has lost a large share of its records, unless that was accepted.",
}


class GuardError(RuntimeError):
    """A run would have broken a promise, and was not published."""

    def __init__(self, check: str, promise: str) -> None:
        super().__init__(f'The check "{promise}" failed. Nothing was published, and earlier results are in place.')
        self.check = check


def guard_inputs(raw: RawRecords, clusters: Clusters, golden: Golden | None) -> None:
    records, count = raw.records, raw.cells.num_rows
    cluster, confidence = clusters.records.cluster, clusters.records.confidence
    _require(ROWS_KEPT, np.array_equal(np.sort(records.row), np.arange(count)), "every input row is one record")
    # Records are sorted by source and id, so a repeat would be next to its twin.
    same_id = np.asarray(pc.equal(records.record_id[1:], records.record_id[:-1]))
    _require(IDS_UNIQUE, not (same_id & (np.diff(records.source) == 0)).any(), "record ids are unique within a source")
    _require(ROWS_KEPT, len(cluster) == count, "every record is in one cluster")
    in_range = ((cluster >= 0) & (cluster <= np.arange(count))).all()
    _require(ROWS_KEPT, in_range and (cluster[cluster] == cluster).all(), "a cluster is named after its lowest record")
    _require(ROWS_KEPT, ((confidence >= 0) & (confidence <= 1)).all(), "every confidence is a probability")
    if golden:
        lowest = np.flatnonzero(cluster == np.arange(count))
        _require(ROWS_KEPT, np.array_equal(golden.origins.cluster, lowest), "every cluster has one golden record")


def guard_judgements(cluster: Ints, judged: Judged) -> None:
    together = cluster[judged.left] == cluster[judged.right]
    _require(JUDGEMENTS_HONOURED, together[judged.verdict == SAME].all(), "records judged the same are one entity")
    _require(
        JUDGEMENTS_HONOURED,
        not together[judged.verdict == DIFFERENT].any(),
        "records judged different are not one entity",
    )


def guard_ids(cluster: Ints, entity: Ints) -> None:
    ids = entity[cluster == np.arange(len(cluster))]
    _require(
        IDS_UNIQUE,
        (entity == entity[cluster]).all() and np.bincount(ids).max() == 1,
        "each cluster has an id of its own",
    )


def _require(check: str, holds: bool | np.bool_, promise: str) -> None:
    if not holds:
        raise GuardError(check, promise)
