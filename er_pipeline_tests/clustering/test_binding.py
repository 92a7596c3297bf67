from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from er_pipeline.clustering.binding import implied, link_judged
from er_pipeline.clustering.tables import DIFFERENT, SAME, Judged


@pytest.mark.parametrize("seed", range(40))
def test_judgements_bind_whatever_the_scores_say(seed):
    rng, count = np.random.default_rng(seed), 90
    pairs = np.array(list(combinations(range(count), 2)), np.int32)
    left, right = pairs[rng.random(len(pairs)) < rng.choice([0.03, 0.9])].T
    score, entity = (rng.random(len(left)) ** rng.choice([0.1, 1])).astype(np.float32), rng.integers(6, size=count)
    asked = pairs[rng.choice(len(pairs), 60, replace=False)]
    judged = Judged.of((a, b, SAME if entity[a] == entity[b] else DIFFERENT) for a, b in asked)
    cluster = link_judged(np.full(count, -1), left, right, score, 0.5, judged)
    assert np.array_equal(cluster[judged.left] == cluster[judged.right], judged.verdict == SAME)

    chains = nx.Graph(asked[judged.verdict == SAME].tolist())
    together, apart = implied(judged, count, *pairs.T)
    assert together.tolist() == [a in chains and b in chains and nx.has_path(chains, a, b) for a, b in pairs.tolist()]
    assert (cluster[pairs[apart, 0]] != cluster[pairs[apart, 1]]).all()


def test_a_firm_group_follows_its_judged_record():
    left, right, score = np.array([0, 2], np.int32), np.array([1, 3], np.int32), np.array([0.99, 0.99], np.float32)
    assert link_judged(np.full(4, -1), left, right, score, 0.5, Judged.of([(1, 2, SAME)])).tolist() == [0] * 4
