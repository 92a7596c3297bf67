"""Which cluster gets which entity id. Ids count up from 1, so the lower of two is the older."""

from dataclasses import dataclass

import numpy as np

from er_pipeline.arrays import Ints

NO_ENTITY = 0


@dataclass(frozen=True)
class Inheritance:
    entity: Ints  # int64, each record's id
    merged: Ints  # the ids that lost a merge, ascending
    merged_into: Ints  # the id that each of them lost to
    split: int  # how many entities' records are now in several
    new: int  # how many ids were given out


def inherit_ids(cluster: Ints, previous: Ints, last_id: int) -> Inheritance:
    """Each old id follows its largest part, and of the ids that reach a cluster the oldest survives.

    `previous` is each record's id in the last run, or NO_ENTITY. Clusters that inherit nothing are numbered after
    `last_id` in the order of their lowest records, which is why a first run does not depend on the input's order.
    """
    count = len(cluster)
    returning = np.flatnonzero(previous != NO_ENTITY)
    parts, first, sizes = np.unique(
        previous[returning].astype(np.int64) * count + cluster[returning], return_index=True, return_counts=True
    )
    owners = parts // count
    # Of equal parts, the one with the lowest record.
    order = np.lexsort((first, -sizes, owners))
    old, largest, part_counts = np.unique(owners[order], return_index=True, return_counts=True)
    heirs = parts[order[largest]] % count

    ids = np.full(count, NO_ENTITY, np.int64)
    claimed, oldest = np.unique(heirs, return_index=True)
    ids[claimed] = old[oldest]
    unclaimed = np.flatnonzero((cluster == np.arange(count)) & (ids == NO_ENTITY))
    ids[unclaimed] = last_id + 1 + np.arange(len(unclaimed))

    lost = ids[heirs] != old
    return Inheritance(ids[cluster], old[lost], ids[heirs[lost]], int((part_counts > 1).sum()), len(unclaimed))
