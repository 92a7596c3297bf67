import numpy as np
import pytest

from er_pipeline.learning.alias.choosing import choose
from er_pipeline.settings.alias import AliasSettings

UNCERTAINTY = np.array([0.1, 0.9, 0.0, 0.6, 0.3, 0.1])
PRIOR = np.array([0.01, 0.5, 0.999, 0.9, 0.2, 0.001])


def asked(count, uncertainty=UNCERTAINTY, so_far=(True, False), allowed=(True,) * 6, seed=0, **settings):
    so_far, rng = np.array(so_far, bool), np.random.default_rng(seed)
    return choose(uncertainty, PRIOR, np.array(allowed), so_far, count, AliasSettings(**settings), rng).tolist()


def shares(**arguments):
    return np.bincount([asked(1, seed=seed, **arguments)[0] for seed in range(1500)], minlength=6) / 1500


def test_without_sampling_the_most_uncertain_come_first():
    assert asked(3, sampling="none") == [1, 3, 4]


@pytest.mark.parametrize(
    ("settings", "weights"),
    [({"k": 3}, [0, 9, 0, 6, 3, 0]), ({"k": 1, "n": 2}, [0, 9, 0, 6, 0, 0]), ({"sampling": "full"}, UNCERTAINTY)],
)
def test_questions_are_drawn_from_the_most_uncertain_by_their_uncertainty(settings, weights):
    assert shares(**settings) == pytest.approx(weights / np.sum(weights), abs=0.035)


def test_a_unanimous_committee_asks_at_random():
    assert shares(uncertainty=np.zeros(6), k=2) == pytest.approx([1 / 6] * 6, abs=0.035)


@pytest.mark.parametrize("uncertainty", [UNCERTAINTY, None])
@pytest.mark.parametrize("settings", [{}, {"n": 4}, {"sampling": "full"}, {"start": "none"}])
def test_each_allowed_pair_is_asked_once(uncertainty, settings):
    assert sorted(asked(9, uncertainty, (), np.arange(6) != 1, **settings)) == [0, 2, 3, 4, 5]
    assert asked(9, uncertainty, (), [False] * 6, **settings) == []


def test_the_start_looks_for_the_missing_class():
    assert asked(2, None, ()) == [2, 5]
    assert asked(2, None, [True]) == [5, 0]
    assert asked(2, None, [False, False]) == [2, 3]


def test_a_start_from_none_asks_what_the_no_label_model_doubts():
    assert asked(2, None, (), start="none", sampling="none") == [1, 4]
