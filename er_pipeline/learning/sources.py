"""Sources that turn out to have hardly any duplicates of their own, though nobody said so.

Two look-alikes in such a catalogue are two products, and a record's candidates in it compete much as under
`--one-to-one`. True copies within it may still merge.
"""

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.pruning import connected
from er_pipeline.clustering.growing import pair_keys
from er_pipeline.learning.exclusion import Contests
from er_pipeline.learning.sample import Sample

# With fewer matches in other sources than this, nothing can be said of a source.
FEWEST_LINKS = 30
# Look-alikes alone make up to this share of a source's linked records want a partner that another has.
CROWDED = 0.2
MAX_PENALTY = 3
MAX_SOURCES = 64


def source_penalties(sample: Sample, like: Floats, experienced: Floats) -> tuple[float | None, ...]:
    """Per source, the log odds against two of its records being one, or None if it does have duplicates.

    Duplicates give themselves away by having the same best partner in another source.
    """
    table, (left, right) = sample.comparer.table, sample.ends
    source, count = table.records.source[sample.records], len(table.duplicate_free)
    if not 1 < count <= MAX_SOURCES:
        return (None,) * count
    across = np.flatnonzero(source[left] != source[right])
    contests = Contests.among(source, left[across], right[across])
    ends, partners = np.r_[contests.at_left, contests.at_right], np.r_[contests.at_right, contests.at_left]
    order = np.lexsort((-np.tile(like[across], 2), ends))
    best = order[np.diff(ends[order], prepend=-1) > 0]
    best = best[np.tile(experienced[across], 2)[best] > 0]
    linked = source[np.r_[left[across], right[across]][best]]
    links = np.bincount(linked, minlength=count)
    crowding = 1 - np.bincount(linked[np.unique(partners[best], return_index=True)[1]], minlength=count) / links.clip(1)
    return tuple(
        None
        if declared or found < FEWEST_LINKS or share >= CROWDED
        else min(float(np.log(2 * CROWDED / max(share, 1e-9))), MAX_PENALTY)
        for declared, found, share in zip(table.duplicate_free, links, crowding, strict=True)
    )


def loose_sides(source: Ints, penalties: tuple[float | None, ...]) -> Ints:
    """Per record, its source if that has a penalty, else -1."""
    return np.array([-1 if penalty is None else at for at, penalty in enumerate(penalties)], np.int16)[source]


def settle_groups(sides: Ints, left: Ints, right: Ints, probability: Floats) -> Floats:
    """As `Contests.settle`, but the copies within a source compete as one, by their best pair."""
    within = (sides[left] == sides[right]) & (sides[left] >= 0)
    group = connected(len(sides), *(end[within & (probability > 0.5)] for end in (left, right)))
    across, settled = np.flatnonzero(~within), probability.copy()
    a, b = group[left[across]], group[right[across]]
    _, first, which = np.unique(pair_keys(a, b), return_index=True, return_inverse=True)
    best = np.zeros(len(first))
    np.maximum.at(best, which, probability[across])
    settled[across] = Contests.among(sides, a[first], b[first]).settle(best)[which]
    return settled
