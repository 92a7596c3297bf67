import random
from itertools import product

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from er_pipeline.learning import fitting, sample
from er_pipeline.learning.exclusion import Contests
from er_pipeline.learning.logistic import fit_logistic
from er_pipeline_tests.examples import PERSON, clusters_of, f1, people, retyped, standardized, with_duplicates


def test_duplicates_merge_and_housemates_do_not():
    rows, entity = with_duplicates(people(600))
    assert f1(clusters_of(standardized(PERSON, rows)).cluster, entity) > 0.98


def test_a_sample_and_the_quick_model_do_nearly_as_well(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_PAIRS", 8000)
    monkeypatch.setattr(fitting, "FULL_PAIRS", 1000)
    rows, entity = with_duplicates(people(600))
    assert f1(clusters_of(standardized(PERSON, rows)).cluster, entity) > 0.97


@pytest.mark.parametrize("duplicate_free", [[0, 1], [0]])
def test_linking_takes_one_record_from_a_duplicate_free_source(duplicate_free):
    rng, rows = random.Random(0), people(300)
    copies = [retyped(rng, row) for row in rows]
    cluster = clusters_of(standardized(PERSON, rows, copies, duplicate_free=duplicate_free)).cluster
    assert len(set(cluster[: len(rows)])) == len(rows)
    assert f1(cluster, np.tile(np.arange(len(rows)), 2)) > 0.98


def test_copies_of_a_title_and_a_long_text_merge():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=7)) for _ in range(20_000)]
    rows = [[word, " ".join(rng.sample(words, 120))] for word in words[:1500]]
    table = standardized({"title": "text", "body": "long_text"}, rows * 2)
    assert f1(clusters_of(table).cluster, np.tile(np.arange(1500), 2)) == 1


def test_the_thread_count_changes_nothing(monkeypatch):
    table, results = standardized(PERSON, with_duplicates(people(1500))[0]), []
    for count in (1, 5):
        monkeypatch.setattr("os.process_cpu_count", lambda count=count: count)
        results.append(clusters_of(table))
    assert np.array_equal(results[0].cluster, results[1].cluster)
    assert np.array_equal(results[0].confidence, results[1].confidence)


def test_the_logistic_fit_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(3000, 5))
    target = inputs @ [2, -1, 0, 0.5, 3] + rng.logistic(size=3000) > 0
    expected = LogisticRegression(alpha=2, fit_intercept=False).fit(inputs, target).coef_[0]
    assert fit_logistic(inputs, target.astype(float), np.full(5, 2.0))[0] == pytest.approx(expected, abs=0.04)


def test_rivals_get_the_exact_probabilities_of_a_matching_on_a_tree():
    left, right, probability = np.array([0, 0, 1, 1]), np.array([2, 3, 3, 4]), np.array([0.9, 0.6, 0.8, 0.3])
    choices = np.array([c for c in product([False, True], repeat=4) if len({*left[[*c]], *right[[*c]]}) == 2 * sum(c)])
    chance = np.where(choices, probability, 1 - probability).prod(axis=1)
    settled = Contests.among(np.array([0, 0, 1, 1, 1]), left, right).settle(probability)
    assert settled == pytest.approx(chance @ choices / chance.sum(), abs=1e-5)
