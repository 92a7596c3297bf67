"""Values that keep groups apart: two groups may merge only where their marks do not clash.

A record has one mark per field: a value, or FREE. Only a judgement can put two values into one group. Such a mixed
group gets a mark of its own, below FREE, and still admits the values that it holds.
"""

import numpy as np

from er_pipeline.arrays import Bools, Ints

FREE = -1


def values_held(group: Ints, marks: Ints) -> tuple[Ints, Ints]:
    """Each distinct (group, value) in one column of marks, sorted."""
    keys = np.sort((group.astype(np.int64) << 32 | marks)[marks != FREE])
    keys = keys[np.diff(keys, prepend=-1) > 0]  # np.unique hashes, which is many times slower
    return keys >> 32, keys.astype(np.int32)


def marks_of_groups(group: Ints, marks: Ints) -> tuple[Ints, Ints]:
    """[records, fields], the marks of the group named after each record, and what mixed groups admit.

    The latter is sorted keys of (-mark << 32 | value). No two fields share a value.
    """
    merged, admitted = np.full(marks.shape, FREE, np.int32), [np.zeros(0, np.int64)]
    for column in range(marks.shape[1]):
        owner, value = values_held(group, marks[:, column])
        mixed = np.bincount(owner)[owner] > 1
        merged[owner, column] = mark = np.where(mixed, FREE - 1 - owner, value)
        admitted.append((-mark << 32 | value)[mixed])
    return merged, np.sort(np.concatenate(admitted))


def newly_mixed(cluster: Ints, part: Ints, marks: Ints) -> Bools:
    """Per cluster, whether it holds several values of a field that no one of its parts holds together."""
    mixed = np.zeros(len(cluster), np.bool_)
    for column in marks.T:
        whole, parts = (np.bincount(values_held(of, column)[0], minlength=len(cluster)) for of in (cluster, part))
        excused = np.ones(len(cluster), np.int64)
        np.maximum.at(excused, cluster, parts[part])
        mixed |= whole > excused
    return mixed
