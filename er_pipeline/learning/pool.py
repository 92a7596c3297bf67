"""The part of a table that a labelling session works on: all of a small one, the doubtful entities of a large one."""

from dataclasses import dataclass

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints, scramble
from er_pipeline.clustering.tables import ScoredPairs
from er_pipeline.comparing.features import Comparer
from er_pipeline.partitions import gathered

# Few enough to rescore and recluster between two key presses.
POOL_PAIRS = 70_000
# Enough to choose one list of questions from.
QUEUE_PAIRS = 15_000
# A table with more fields than this gets fewer pairs in proportion.
USUAL_FIELDS = 25
# Certain pairs get this much doubt, so that some of them are probed too.
LEAST_DOUBT = 0.002


@dataclass(frozen=True)
class Pool:
    held: Bools  # per record; an entity is held whole or not at all
    rows: Ints  # of the scored pairs, those between held records
    features: Floats

    @classmethod
    def empty(cls, comparer: Comparer) -> Pool:
        nothing = np.zeros(0, np.int32)
        return cls(
            np.zeros(len(comparer.table.records), np.bool_), nothing, comparer.full(comparer.compare(nothing, nothing))
        )

    def including(self, records: Ints, cluster: Ints, pairs: ScoredPairs, comparer: Comparer) -> Pool:
        """With these records' entities added."""
        if self.held[records].all():
            return self
        wanted = np.zeros(len(cluster), np.bool_)
        wanted[cluster[records]] = True
        held = self.held | wanted[cluster]
        rows = np.flatnonzero(held[pairs.left] & held[pairs.right])
        rows = rows[~(self.held[pairs.left[rows]] & self.held[pairs.right[rows]])]
        features = comparer.full(comparer.compare(pairs.left[rows], pairs.right[rows]))
        return Pool(
            held,
            np.concatenate([self.rows, rows]),
            np.concatenate([self.features, features]) if len(self.rows) else features,
        )


def worth_holding(pairs: ScoredPairs, cluster: Ints, seed: int, most: int) -> Ints:
    """Records with about `most` pairs between them, drawn by the doubt in those and the size of their entities."""
    if len(pairs) <= most:
        return np.arange(len(cluster))
    size = np.bincount(cluster).astype(np.float32)

    def ends(rows: Ints | slice) -> tuple[Ints, Ints]:
        return cluster[pairs.left[rows]], cluster[pairs.right[rows]]

    def wait(start: int, stop: int) -> Floats:
        (a, b), probability = ends(slice(start, stop)), pairs.probability[start:stop]
        doubt = np.where(a == b, (1 - probability) / size[a], probability * np.sqrt(size[a] * size[b]))
        luck = (scramble(np.arange(start, stop) + (seed << 40)) >> np.uint64(40)).astype(np.float32) + 2**22
        return luck / (doubt + np.float32(LEAST_DOUBT))

    waiting = gathered(wait, len(pairs))
    first = np.flatnonzero(waiting < np.partition(waiting, most)[most])
    # An entity enters with its first pair, and a pair once both its entities have.
    turn = np.full(len(cluster), np.inf, np.float32)
    for end in ends(first):
        np.minimum.at(turn, end, waiting[first])
    entering = gathered(lambda start, stop: np.maximum(*(turn[end] for end in ends(slice(start, stop)))), len(pairs))
    cutoff = np.partition(entering, most)[most]
    if (turn < cutoff).any():
        return np.flatnonzero(turn[cluster] < cutoff)
    # One entity fills the pool alone. It is held unless that would cost more than the run did.
    alone = np.flatnonzero(cluster == np.argmin(turn))
    return alone if len(alone) <= most else alone[:0]
