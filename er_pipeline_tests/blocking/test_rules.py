from typing import get_args

import pytest

from er_pipeline.blocking.rules import RULES
from er_pipeline.errors import InputError
from er_pipeline.settings.blocking import RuleName
from er_pipeline_tests.examples import graph_of, pairs_in, standardized


def paired(kind, values, **rule):
    table = standardized({"value": kind}, [[value] for value in values])
    return pairs_in(graph_of(table, rules=[{"fields": ["value"], **rule}]).edges)


def test_every_rule_name_has_a_rule():
    assert {*RULES, "whole_record"} == set(get_args(RuleName.__value__))


@pytest.mark.parametrize(
    ("kind", "values", "rule", "pairs"),
    [
        ("text", ["Red Fox", "red  fox", "red hen"], {"rule": "exact"}, {(0, 1)}),
        ("text", ["Red Fox", "red  fox", "red hen"], {"rule": "whole_record"}, {(0, 1)}),
        ("text", ["red fox", "fox hole", "blue hen"], {"rule": "tokens"}, {(0, 1)}),
        ("text", ["marten", "artist", "ox", "ox"], {"rule": "qgrams"}, {(0, 1), (2, 3)}),
        ("text", ["marten", "artist"], {"rule": "qgrams", "q": 4}, set()),
        ("text", ["robert", "rupert", "rubin"], {"rule": "soundex"}, {(0, 1)}),
        ("text", ["mr knight", "nite", "kite"], {"rule": "metaphone"}, {(0, 1)}),
        ("text", ["apollo", "opal", "ipalla"], {"rule": "phonetic_combination", "parts": ["consonants"]}, {(0, 2)}),
        ("text", ["apollo", "cello", "apple", "fig"], {"rule": "phonetic_combination"}, {(0, 1), (0, 2)}),
        (
            "date",
            ["1990-03-07", "1990-07-03", "1990-03-21", "1991-04-08"],
            {"rule": "date_parts"},
            {(0, 1), (0, 2), (1, 2)},
        ),
        ("date", ["2020-12-31", "2021-01-02", "2021-02-01"], {"rule": "window"}, {(0, 1)}),
        ("number", ["100", "101.5", "130", "-100"], {"rule": "window"}, {(0, 1)}),
        ("number", ["9", "14", "40"], {"rule": "window", "width": 5}, {(0, 1)}),
        ("number", ["1", "2", "3", "900"], {"rule": "adaptive_quantile_binning", "bins": 2}, {(0, 1), (2, 3)}),
    ],
)
def test_a_rule_pairs_what_it_should(kind, values, rule, pairs):
    assert paired(kind, values, **rule) == pairs


def test_values_within_a_window_always_meet():
    pairs = paired("number", [str(number) for number in range(1, 25)], rule="window", width=3)
    assert {(a, b) for a in range(24) for b in range(a + 1, min(a + 4, 24))} <= pairs
    assert max(b - a for a, b in pairs) < 6


def test_a_rule_on_the_wrong_type_is_refused():
    with pytest.raises(InputError, match=r'"value" has the type text.*date'):
        paired("text", ["a", "b"], rule="date_parts")


def test_an_unknown_field_gets_the_nearest_name():
    with pytest.raises(InputError, match='Did you mean "value"'):
        paired("text", ["a", "b"], rule="exact", fields=["valeu"])
