from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from er_pipeline.entities.inheritance import NO_ENTITY, inherit_ids

LAST_ID = 7


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(NO_ENTITY, 5)), min_size=1, max_size=20))
def test_ids_are_inherited_as_the_promise_reads(records):
    groups, previous = zip(*records, strict=True)
    cluster = [groups.index(group) for group in groups]
    parts = {
        old: Counter(part for part, was in zip(cluster, previous, strict=True) if was == old)
        for old in sorted(set(previous) - {NO_ENTITY})
    }
    heir = {old: sizes.most_common(1)[0][0] for old, sizes in parts.items()}
    fresh = iter(range(LAST_ID + 1, 100))
    ids = {
        part: min((old for old in heir if heir[old] == part), default=0) or next(fresh) for part in sorted(set(cluster))
    }

    found = inherit_ids(np.array(cluster, np.int32), np.array(previous), LAST_ID)
    assert found.entity.tolist() == [ids[part] for part in cluster]
    redirects = {old: ids[part] for old, part in heir.items() if ids[part] != old}
    assert dict(zip(found.merged, found.merged_into, strict=True)) == redirects
    assert found.split == sum(len(sizes) > 1 for sizes in parts.values())
    assert found.new == next(fresh) - LAST_ID - 1
