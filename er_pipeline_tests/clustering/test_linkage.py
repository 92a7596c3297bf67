from itertools import combinations

import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering

from er_pipeline.clustering.growing import REACH, unscored_pairs
from er_pipeline.clustering.linkage import link
from er_pipeline_tests.examples import f1


def linked(scores, sides, **options):
    left, right = np.array(list(scores), np.int32).T.copy()
    return link(np.array(sides, np.int16), left, right, np.array([*scores.values()]), 0.5, **options).tolist()


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_scikit_learn_on_a_complete_graph(seed):
    points = np.random.default_rng(seed).random((50, 2)) * 2
    distance = np.linalg.norm(points[:, None] - points, axis=2)
    expected = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=0.5)
    found = linked({(a, b): 1 - distance[a, b] for a, b in combinations(range(50), 2)}, [-1] * 50)
    assert f1(np.array(found), expected.fit_predict(distance)) == 1


def test_one_strong_pair_does_not_chain_two_groups():
    assert linked({(0, 1): 1.0, (2, 3): 1.0, (1, 2): 0.9}, [-1] * 4) == [0, 0, 2, 2]


def test_two_records_of_a_duplicate_free_source_stay_apart():
    assert linked({(0, 2): 0.8, (1, 2): 0.9, (1, 3): 0.9, (2, 3): 0.9}, [0, 0, -1, -1]) == [0, 1, 1, 1]


def test_a_veto_holds_through_merges():
    scores = dict.fromkeys(combinations(range(4), 2), 0.9) | {(0, 1): 1.0, (2, 3): 1.0, (0, 3): -np.inf}
    assert linked(scores, [-1] * 4) == [0, 0, 2, 2]


def test_a_star_merges_whole():
    assert set(linked({(0, other): 0.9 for other in range(1, 5000)}, [-1] * 5000, quorum=1)) == {0}


def test_growing_completes_small_groups_and_samples_large_ones():
    group = np.array([0, 0, 0, 3] + [4] * 500)
    draw, sides = np.random.default_rng(0).integers(2**63, size=504).astype(np.uint64), np.full(504, -1)
    left, right = unscored_pairs(group, draw, sides, np.array([0]), np.array([1]))
    assert list(zip(left[:2], right[:2], strict=True)) == [(0, 2), (1, 2)]
    assert np.bincount(np.r_[left, right])[3:].tolist() == [0] + [2 * REACH] * 500


@pytest.mark.parametrize("seed", range(5))
def test_the_size_of_the_lots_changes_nothing(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    scores = {tuple(sorted(rng.choice(300, 2, replace=False))): rng.random() for _ in range(400)}
    sides, start = rng.integers(-3, 2, 300).clip(-1), np.arange(300, dtype=np.int32)
    start[250:] = rng.integers(250, size=50)
    whole = linked(scores, sides, start=start)
    monkeypatch.setattr("er_pipeline.clustering.linkage.RECORDS_PER_LOT", 7)
    assert linked(scores, sides, start=start) == whole
