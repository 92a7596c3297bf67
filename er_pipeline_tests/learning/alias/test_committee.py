import re
from itertools import product

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from er_pipeline.learning.alias import sums
from er_pipeline.learning.alias.committee import CLASSIFIERS, as_rules, fit_committee, vote
from er_pipeline.learning.alias.tables import LEAF, SPLIT
from er_pipeline.settings.alias import AliasSettings

KINDS = "parameters", "data", "attributes"


def pairs(count, seed=0, gap=0.35):
    """The first measure is constant, and duplicates are higher on the other ten."""
    rng = np.random.default_rng(seed)
    same = rng.random(count) < 0.3
    inputs = rng.normal(0.3 + gap * same[:, None], 0.15, (count, 11)).clip(0, 1).astype(np.float32)
    inputs[:, 0] = 1
    return inputs, same


def fitted(inputs, same, seed=0, **settings):
    return fit_committee(inputs, same, AliasSettings(**settings), seed)


@pytest.mark.parametrize(("classifier", "kind"), list(product(CLASSIFIERS, KINDS)))
def test_every_committee_learns_and_doubts_where_it_errs(classifier, kind):
    committee = fitted(*pairs(60, gap=0.25), classifier=classifier, committee=kind, size=5)
    inputs, same = pairs(3000, seed=1, gap=0.25)
    probability, uncertainty = vote(committee, inputs)
    right = (probability > 0.5) == same
    assert len(committee.starts) == 6
    assert right.mean() > 0.85
    assert uncertainty[~right].mean() > uncertainty[right].mean()


@pytest.mark.parametrize(("classifier", "kind"), list(product(CLASSIFIERS, KINDS)))
def test_one_pair_of_each_class_is_enough(classifier, kind):
    inputs, same = np.array([[0.9, 1, 0.8], [0.1, 1, 0]], np.float32), np.array([True, False])
    probability, _ = vote(fitted(inputs, same, classifier=classifier, committee=kind, size=9), inputs)
    assert probability[0] > 0.5 > probability[1]


@pytest.mark.parametrize("same", [[], [True], [False, False], [True, False]])
def test_there_is_no_committee_without_two_classes_that_differ(same):
    committee = fitted(np.ones((len(same), 3), np.float32), np.array(same, bool))
    assert len(committee) == 0
    assert as_rules(committee, "abc").startswith("Nothing is learnt yet")


def test_a_lone_tree_splits_where_scikit_learn_does():
    inputs, same = pairs(200, gap=0.15)
    tree, expected = fitted(inputs, same, size=1), DecisionTreeClassifier(criterion="entropy").fit(inputs, same).tree_
    assert (tree.measure[0], tree.threshold[0]) == pytest.approx((expected.feature[0], expected.threshold[0]))
    assert np.array_equal(vote(tree, inputs)[0], same)


def test_lone_naive_bayes_agrees_with_scikit_learn():
    (inputs, same), (others, _) = pairs(80), pairs(700, seed=1, gap=0.15)
    prior = (np.bincount(same) + sums.PRIOR_COUNT) / (len(same) + 2 * sums.PRIOR_COUNT)
    expected = CategoricalNB(alpha=sums.PRIOR_COUNT, min_categories=len(sums.BIN_EDGES) + 1, class_prior=prior)
    expected.fit(np.searchsorted(sums.BIN_EDGES, inputs[:, 1:]), same)
    probability, _ = vote(fitted(inputs, same, classifier="naive_bayes", size=1), others)
    assert probability == pytest.approx(
        expected.predict_proba(np.searchsorted(sums.BIN_EDGES, others[:, 1:]))[:, 1], abs=1e-4
    )


def test_an_svm_is_uncertain_by_its_distance_from_the_separator():
    (inputs, same), (others, _) = pairs(80), pairs(700, seed=1, gap=0.15)
    margin = SVC(kernel="linear").fit(inputs, same).decision_function(others)
    probability, uncertainty = vote(fitted(inputs, same, classifier="svm"), others)
    assert np.array_equal(probability > 0.5, margin > 0)
    assert -np.log(uncertainty) == pytest.approx(abs(margin), abs=1e-3)


def test_randomised_trees_spread_over_the_best_measures_and_their_intervals():
    inputs = np.array([[0.8, 0.6, 0.5], [0.9, 0.7, 0.1], [0.2, 0.4, 0.3], [0.1, 0.3, 0.6]], np.float32)
    committee = fitted(inputs, np.array([True, True, False, False]), size=200)
    splits = committee.kind == SPLIT
    assert set(committee.measure[splits]) == {0, 1}
    thresholds = committee.threshold[splits & (committee.measure == 0)]
    assert np.quantile(thresholds, [0, 0.5, 1]) == pytest.approx([0.2, 0.5, 0.8], abs=0.06)
    probability, uncertainty = vote(committee, np.array([[0.5, 0.5, 0], [1, 1, 0]]))
    assert probability == pytest.approx([0.5, 1], abs=0.1)
    assert uncertainty == pytest.approx([1, 0], abs=0.03)


def test_partitions_share_out_the_judgements_or_the_measures():
    by_data = fitted(*pairs(50), committee="data")
    assert np.bincount(by_data.member, by_data.judgements).tolist() == [40] * 5
    by_attributes = fitted(*pairs(50), classifier="svm", committee="attributes")
    assert sorted(by_attributes.measure[by_attributes.measure >= 0]) == list(range(1, 11))


def test_the_seed_decides_the_draws():
    one, again, other = (fitted(*pairs(40), seed=seed).threshold.tolist() for seed in (1, 1, 2))
    assert one == again != other


def test_like_pairs_with_opposite_answers_share_a_leaf():
    committee = fitted(np.array([[1], [1], [0]], np.float32), np.array([True, False, False]), size=1)
    assert committee.value[committee.kind == LEAF].tolist() == [0, 0.5]


def test_a_tree_reads_as_rules():
    inputs = np.array([[1, 0], [1, 0.2], [0.5, 1], [0.5, 0], [0, 1], [0, 0], [0, 0.2]], np.float32)
    rules = as_rules(fitted(inputs, np.arange(7) < 3, size=1), ["name edit", "phone edit"])
    assert rules.splitlines() == [
        "Tree 1 of 1",
        "  same if name edit > 0.75  (2 of 2 judged so)",
        "  same if 0.25 < name edit <= 0.75 and phone edit > 0.5  (1 of 1 judged so)",
        "  different otherwise",
    ]


@pytest.mark.parametrize(("classifier", "term"), [("svm", r"\* [b-k]"), ("naive_bayes", r"if [b-k] > [\d.]+")])
def test_a_sum_reads_as_its_heaviest_terms(classifier, term):
    rules = as_rules(fitted(*pairs(60), classifier=classifier, size=1), "abcdefghijk")
    weights = [abs(float(weight)) for weight in re.findall(rf"([+-][\d.]+) {term}", rules)]
    assert len(weights) == 8
    assert weights == sorted(weights, reverse=True)
