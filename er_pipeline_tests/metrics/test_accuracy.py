from collections import Counter
from dataclasses import asdict
from itertools import combinations
from statistics import harmonic_mean, mean

import numpy as np
import pytest

from er_pipeline.metrics.accuracy import accuracy, accuracy_by_component
from er_pipeline.metrics.losses import lost_pairs

RECORDS = 40


def groupings(seed):
    random = np.random.default_rng(seed)
    return random, random.integers(0, 5, RECORDS), random.integers(-1, 4, RECORDS)


@pytest.mark.parametrize("seed", range(5))
def test_figures_follow_their_definitions(seed):
    _, cluster, truth = groupings(seed)
    covered = np.flatnonzero(truth >= 0)
    found, true = ({(a, b) for a, b in combinations(covered, 2) if by[a] == by[b]} for by in (cluster, truth))
    pairwise = [len(found & true) / len(found), len(found & true) / len(true)]
    mates = [[{b for b in covered if by[a] == by[b]} for by in (cluster, truth)] for a in covered]
    b3 = [mean(len(sets[0] & sets[1]) / len(sets[side]) for sets in mates) for side in (0, 1)]

    counts = [len(covered), len(true), len(found), len(found & true)]
    wanted = [*counts, *pairwise, harmonic_mean(pairwise), *b3, harmonic_mean(b3)]
    assert list(asdict(accuracy(cluster, truth)).values()) == pytest.approx(wanted)


def test_each_component_is_judged_alone_the_largest_first():
    cluster, truth = np.array([0, 1, 2, 2, 2, 5]), np.array([0, 1, 1, 1, 2, -1])
    figures = accuracy_by_component(cluster, truth, np.array([0, 0, 2, 2, 2, 5]))
    assert [(name, part.records, part.f1) for name, part in figures.items()] == [(2, 3, 0.5), (0, 2, 1.0)]


@pytest.mark.parametrize("seed", range(5))
def test_every_true_pair_is_counted_at_the_stage_that_lost_it(seed):
    random, cluster, truth = groupings(seed)
    blocked = np.triu(random.random((RECORDS, RECORDS)) < 0.6, 1)
    compared = blocked & (random.random(blocked.shape) < 0.5)
    probability = random.random(blocked.shape) * compared
    ruled = random.random(blocked.shape) < 0.2

    def fate(pair):
        if cluster[pair[0]] == cluster[pair[1]]:
            return "found_directly" if probability[pair] > 0.5 else "recovered_by_closure"
        if ruled[pair]:
            return "ruled_apart"
        if compared[pair]:
            return "split_in_clustering" if probability[pair] > 0.5 else "scored_low"
        return "pruned" if blocked[pair] else "never_in_a_block"

    wanted = Counter(fate((a, b)) for a, b in combinations(range(RECORDS), 2) if truth[a] == truth[b] >= 0)
    scored = *np.nonzero(compared), probability[compared]
    losses = lost_pairs(cluster, truth, *scored, lambda a, b: blocked[a, b], forbidden=lambda a, b: ruled[a, b])
    assert Counter(asdict(losses)) == wanted


def test_a_huge_entity_is_sampled_and_not_listed():
    count, none = 200_000, np.empty(0, np.int32)
    losses = lost_pairs(np.arange(count), np.zeros(count, int), none, none, np.empty(0), lambda a, b: a % 4 == b % 4)
    pairs = count * (count - 1) // 2
    assert losses.estimated
    assert losses.pruned + losses.never_in_a_block == pairs
    assert losses.pruned == pytest.approx(pairs / 4, rel=0.01)
