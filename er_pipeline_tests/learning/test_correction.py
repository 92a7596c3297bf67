import numpy as np
import pytest

from er_pipeline.comparing.features import EDIT, INTERCEPT, MEASURES
from er_pipeline.learning.correction import Lessons, fit_correction
from er_pipeline.learning.scoring import REFUTED


@pytest.mark.parametrize("patterned", [False, True])
def test_surprises_refute_the_model_only_if_they_follow_a_pattern(patterned):
    rng, count = np.random.default_rng(0), 100
    prior, surprising = rng.choice([-2.0, 2.0], count), np.arange(count) % 4 == 0
    same = (prior > 0) != surprising
    features = rng.uniform(0.3, 0.7, (count, 3, len(MEASURES)))
    features[:, -1, INTERCEPT] = 1
    if patterned:
        features[:, 0, EDIT] = same
    ones = np.ones(count)
    lessons = Lessons(same, ones, features, prior, 0 * ones, ones, features, prior)
    assert (fit_correction(lessons, features.mean(axis=0)).distrust > REFUTED) == patterned
