"""The pairs inside a group that blocking never proposed, which linkage needs in order to judge the group."""

import numpy as np

from er_pipeline.arrays import Bools, Hashes, Ints, starts_of
from er_pipeline.partitions import gathered

# A group up to twice this size has all its pairs scored; in a larger one each record gets twice this many partners.
REACH = 15


def pair_keys(left: Ints, right: Ints) -> Ints:
    """One number per unordered pair, which sorts by the lower record and then the higher."""
    keys: Ints = np.minimum(left, right).astype(np.int64) << 32 | np.maximum(left, right)
    return keys


def pairs_of(keys: Ints) -> tuple[Ints, Ints]:
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def among(keys: Ints, sorted_keys: Ints) -> Bools:
    if not len(sorted_keys):
        return np.zeros(len(keys), np.bool_)
    found: Bools = sorted_keys[np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)] == keys
    return found


def pairs_within(group: Ints, left: Ints, right: Ints) -> Ints:
    """The rows of the pairs whose records are in one group."""
    kind = np.result_type(np.int32, np.min_scalar_type(-len(left)))
    return gathered(lambda a, b: np.flatnonzero(group[left[a:b]] == group[right[a:b]]).astype(kind) + a, len(left))


def unscored_pairs(group: Ints, draw: Hashes, sides: Ints, left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Pairs within groups that are not yet among (left, right), sorted.

    Each group stands in a ring in the order of `draw`, and a record is paired with the next REACH.
    """
    inside, sizes = pairs_within(group, left, right), np.bincount(group)
    owner = group[left[inside]]
    incomplete = np.bincount(owner, minlength=len(sizes)) < sizes * (sizes - 1) // 2
    inside = inside[incomplete[owner]]
    members = np.flatnonzero(incomplete[group])
    members = members[
        np.argsort(group[members].astype(np.int64) << 32 | (draw[members] >> 32).astype(np.int64), stable=True)
    ]
    sizes = sizes[incomplete]
    first, size = np.repeat(starts_of(sizes)[:-1], sizes), np.repeat(sizes, sizes)
    reach = np.minimum(size // 2, REACH)
    at = np.repeat(np.arange(len(members)), reach)
    step = np.arange(len(at)) - starts_of(reach)[at] + 1
    keys = np.sort(pair_keys(members[at], members[first[at] + (at - first[at] + step) % size[at]]))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    new_left, new_right = pairs_of(keys[~among(keys, np.sort(pair_keys(left[inside], right[inside])))])
    allowed = (sides[new_left] < 0) | (sides[new_left] != sides[new_right])
    return new_left[allowed], new_right[allowed]
