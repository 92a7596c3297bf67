from itertools import combinations

import numpy as np
import pytest

from er_pipeline.blocking.pruning import prune
from er_pipeline.clustering.binding import implied
from er_pipeline.clustering.tables import DIFFERENT, SAME, UNSURE, Judged
from er_pipeline.comparing.edges import compare_edges
from er_pipeline.errors import InputError
from er_pipeline.learning.methods import start_session
from er_pipeline.settings.blocking import PruningSettings
from er_pipeline.tuning.simulation import (
    answering,
    curve_table,
    point,
    run_stages,
    simulate,
    simulation_settings,
    usual_checkpoints,
)
from er_pipeline_tests.examples import PERSON, graph_of, people, standardized, with_duplicates
from er_pipeline_tests.settings.test_file import made


def example(homes):
    rows, entity = with_duplicates(people(homes))
    table = standardized(PERSON, rows)
    return table, compare_edges(prune(graph_of(table), PruningSettings()), table), entity


@pytest.fixture(scope="module")
def data():
    return example(50)


def answers(table, features, truth, labels, strategy="default", wrong=0):
    settings, nothing = simulation_settings(made(), labels, 0, strategy), Judged.of()
    session = start_session(table, *run_stages(table, features, nothing, settings), nothing, settings)
    [judged] = answering(session, truth, settings, {labels}, wrong)
    return judged


@pytest.mark.parametrize("strategy", ["default", "tree", "naive_bayes:data", "svm:n=4"])
def test_a_curve_has_its_checkpoints_and_ends_well(data, strategy):
    result, *_ = results = [simulate(*data, made(), 25, seed, strategy) for seed in range(5)]
    assert curve_table(result)["labels"].to_pylist() == [0, 10, 20, 25]
    # With so few labels, one committee of trees lands anywhere from 0.8 to 0.95.
    assert sum(result["curve"][-1]["f1"] for result in results) / len(results) > 0.85
    assert (result["rules"] is None) == (strategy == "default")


def test_the_seed_decides_the_run(data):
    one, again, other = (simulate(*data, made(), 8, seed, "tree")["rules"] for seed in (1, 1, 2))
    assert one == again != other


def test_alias_starts_with_one_pair_of_each_class(data):
    assert answers(*data, 2, "tree").verdict.tolist() == [SAME, DIFFERENT]


@pytest.mark.parametrize("wrong", [0, 0.3, 1])
def test_a_share_of_answers_is_wrong(data, wrong):
    judged, truth = answers(*data, 200, "random", wrong), data[2]
    slips = (judged.verdict == SAME) != (truth[judged.left] == truth[judged.right])
    assert slips.mean() == pytest.approx(wrong, abs=0.08 * (0 < wrong < 1))


def test_a_partial_truth_is_unsure_where_it_is_silent(data):
    truth = np.where(np.arange(len(data[2])) % 3, data[2], -1)
    judged = answers(*data[:2], truth, 40, "random")
    assert np.array_equal(judged.verdict == UNSURE, (truth[judged.left] < 0) | (truth[judged.right] < 0))
    assert 0 < (judged.verdict == UNSURE).sum() < 40


@pytest.mark.parametrize("strategy", ["random", "tree:n=7"])
def test_questions_run_out_and_none_was_implied(strategy):
    table, features, truth = example(3)
    judged = answers(table, features, truth, 1000, strategy)
    assert 0 < len(judged) < 1000
    for at in range(len(judged)):
        before = Judged(judged.left[:at], judged.right[:at], judged.verdict[:at])
        assert not np.any(implied(before, len(truth), judged.left[[at]], judged.right[[at]]))


def test_f1_without_the_judged_pairs_agrees_with_counting():
    cluster, truth = np.random.default_rng(0).integers(4, size=(2, 30))
    pairs = list(combinations(range(30), 2))
    judged = Judged.of((a, b, SAME if truth[a] == truth[b] else DIFFERENT) for a, b in pairs[:90])
    true, found = ({(a, b) for a, b in pairs[90:] if group[a] == group[b]} for group in (truth, cluster))
    assert point(cluster, truth, judged)["f1_unjudged"] == 2 * len(true & found) / (len(true) + len(found))


def test_checkpoints_grow_by_factors():
    assert usual_checkpoints(1000) == [10, 20, 50, 100, 200, 500]


@pytest.mark.parametrize(("option", "arguments"), [("labels", (-1, 0, None)), ("wrong", (5, 0, None, 10))])
def test_impossible_numbers_are_refused(data, option, arguments):
    with pytest.raises(InputError, match=f"--{option} is"):
        simulate(*data, made(), *arguments)
