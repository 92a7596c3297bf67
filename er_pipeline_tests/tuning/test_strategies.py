import re

import pytest

from er_pipeline.errors import InputError
from er_pipeline.settings.alias import AliasSettings
from er_pipeline.tuning.strategies import strategy_of, with_strategy
from er_pipeline_tests.settings.test_file import made

OWN = made(model={"seed": 3, "alias": {"classifier": "svm", "k": 2}}, review={"choice": "random"})


@pytest.mark.parametrize(
    ("strategy", "alias", "choice"),
    [
        (None, {"classifier": "svm", "k": 2}, "random"),
        ("default", None, "active"),
        ("random", None, "random"),
        ("tree", {}, "active"),
        ("Naive-Bayes: random", {"classifier": "naive_bayes"}, "random"),
        ("tree:data,size=9,full", {"committee": "data", "size": 9, "sampling": "full"}, "active"),
        ("svm:start=none,n=3", {"classifier": "svm", "start": "none", "n": 3}, "active"),
    ],
)
def test_a_name_gives_settings_and_those_give_a_name(strategy, alias, choice):
    settings = with_strategy(OWN, strategy)
    assert settings.model.alias == (None if alias is None else AliasSettings(**alias))
    assert (settings.review.choice, settings.model.seed) == (choice, 3)
    assert with_strategy(OWN, strategy_of(settings)) == settings


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ("trees", 'Did you mean "tree"?'),
        ("", "Choose from: default, random, tree, naive_bayes, svm."),
        ("tree:atributes", 'Did you mean "attributes"?'),
        ("tree:sise=3", 'Did you mean "size"?'),
        ("tree:size=0", "size=0 should be a whole number from 1."),
        ("tree:sampling=ful", 'Did you mean "full"?'),
        ("tree:none", "sampling=none or start=none"),
        ("tree:data,attributes", "Leave one out."),
        ("default:size=3", "only tree, naive_bayes, svm take options"),
    ],
)
def test_a_wrong_name_gets_the_way_out(strategy, message):
    with pytest.raises(InputError, match=f'--strategy "{strategy}": .*{re.escape(message)}'):
        with_strategy(OWN, strategy)
