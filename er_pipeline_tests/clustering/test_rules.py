from itertools import combinations

import numpy as np
import pytest

from er_pipeline.blocking.pruning import prune
from er_pipeline.clustering.binding import link_judged
from er_pipeline.clustering.rules import Rules
from er_pipeline.clustering.tables import DIFFERENT, SAME, Judged
from er_pipeline.comparing.edges import compare_edges
from er_pipeline.errors import InputError
from er_pipeline.learning.methods import group, run_stages, start_session
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.model import Settings
from er_pipeline_tests.examples import PERSON, graph_of, people, standardized, with_duplicates

FIELDS = {"kind": "category", "ref": "identifier"}


def linked(rows, scores, judgements=(), sides=None, **settings):
    """Each row is "kind,ref"; `sides` splits them into duplicate-free sources of these sizes."""
    rows = [row.split(",") for row in rows]
    sources = [rows[: sides[0]], rows[sides[0] :]] if sides else [rows]
    rules = Rules.of(
        standardized(FIELDS, *sources, duplicate_free=(0, 1) * bool(sides)), ClusteringSettings(**settings)
    )
    side = (np.repeat([0, 1], sides) if sides else np.full(len(rows), -1)).astype(np.int16)
    left, right = np.array(list(scores), np.int32).reshape(-1, 2).T
    score = np.array([*scores.values()], np.float32)
    return link_judged(side, left, right, score, 0.5, Judged.of(judgements), rules=rules).tolist()


def alike(count):
    return {(a, b): 0.99 - 0.01 * a - 0.001 * b for a, b in combinations(range(count), 2)}


def test_a_record_without_the_value_is_no_bridge():
    assert linked(["cat,", ",", "dog,"], alike(3), never_conflict=["kind"]) == [0, 0, 2]


def test_agreement_needs_both_values_and_is_after_cleaning():
    assert linked(["cat,", " CAT,", ",", "n/a,"], alike(4), must_agree=["kind"]) == [0, 0, 2, 3]


def test_an_identifier_needs_no_score_and_brings_its_group_but_a_placeholder_does_not():
    rows = [",AB-17", ",", ",ab-17", ",unknown", ",unknown", ",000000", ",000000"]
    assert linked(rows, {(0, 1): 0.9}, identifiers=["ref"]) == [0, 0, 0, 3, 4, 5, 6]


def test_a_conflict_outranks_an_identifier_and_scores_place_the_rest():
    rows = ["cat,k17", "dog,k17", "cat,k17", "dog,k17", ",k17"]
    assert linked(rows, {(1, 4): 0.4}, identifiers=["ref"], never_conflict=["kind"]) == [0, 1, 0, 1, 1]


def test_an_identifier_that_a_duplicate_free_source_repeats_is_left_to_the_scores():
    rows = [",k17", ",k17", ",k18", ",k17", ",k18"]
    assert linked(rows, {(1, 3): 0.8, (0, 4): 0.9}, sides=(3, 2), identifiers=["ref"]) == [0, 1, 2, 1, 2]


def test_a_judgement_outranks_the_rules_and_excuses_only_its_own_values():
    rows, scores = ["cat,", "dog,", "cat,", "dog,", "hen,"], dict.fromkeys(alike(5), 0.6)
    assert linked(rows, scores, [(0, 1, SAME)], must_agree=["kind"]) == [0, 0, 0, 0, 4]
    cluster = linked([",k17"] * 3, {}, [(0, 1, DIFFERENT)], identifiers=["ref"])
    assert cluster in ([0, 1, 0], [0, 1, 1])


@pytest.mark.parametrize("seed", range(20))
def test_no_entity_holds_two_values_whatever_the_scores_and_identifiers(seed):
    rng, count = np.random.default_rng(seed), 200
    pairs = np.array(list(combinations(range(count), 2)), np.int32)
    left, right = pairs[rng.random(len(pairs)) < rng.choice([0.02, 0.9])].T
    marks = np.where(rng.random((count, 2)) < 0.8, -1, rng.integers(3, size=(count, 2)) + np.array([0, 3])).astype(
        np.int32
    )
    identifiers = rng.integers(-60, 30, size=(count, 2)).clip(-1).astype(np.int32)
    rules = Rules(marks, identifiers, (("never_conflict", "a"), ("never_conflict", "b")), ("c", "d") * (seed % 2))
    score = (rng.random(len(left)) ** 0.2).astype(np.float32)
    cluster = link_judged(np.full(count, -1, np.int16), left, right, score, 0.5, Judged.of(), rules=rules)
    together = pairs[cluster[pairs[:, 0]] == cluster[pairs[:, 1]]]
    assert len(together) > 50
    assert not rules.clashing(*together.T).any()


@pytest.mark.parametrize("seed", range(10))
def test_judgements_bind_whatever_the_rules_say(seed):
    rng, count, nothing = np.random.default_rng(seed), 80, np.zeros(0, np.int32)
    entity, asked = rng.integers(6, size=count), {tuple(sorted(rng.choice(count, 2, replace=False))) for _ in range(60)}
    judged = Judged.of((a, b, SAME if entity[a] == entity[b] else DIFFERENT) for a, b in asked)
    marks, identifiers = rng.integers(-6, 3, size=(count, 1)).clip(-1), rng.integers(4, size=(count, 1))
    rules = Rules(marks.astype(np.int32), identifiers.astype(np.int32), (("never_conflict", "a"),), ("b",))
    sides, score = np.full(count, -1, np.int16), np.zeros(0, np.float32)
    cluster = link_judged(sides, nothing, nothing, score, 0.5, judged, rules=rules)
    assert np.array_equal(cluster[judged.left] == cluster[judged.right], judged.verdict == SAME)
    assert len(set(cluster)) < count / 2


def test_one_value_in_very_many_rows_stays_linear():
    count, nothing = 100_000, np.zeros(0, np.int32)
    rules = Rules(np.empty((count, 0), np.int32), np.zeros((count, 1), np.int32), (), ("ref",))
    assert len(rules.ties()[0]) < 4 * count
    sides, score = np.full(count, -1, np.int16), np.zeros(0, np.float32)
    assert not link_judged(sides, nothing, nothing, score, 0.5, Judged.of(), rules=rules).any()


def test_a_wrong_field_is_named_with_the_nearest():
    with pytest.raises(InputError, match=r'clustering.never_conflict: "knid" .* Did you mean "kind"'):
        linked(["cat,"], {}, never_conflict=["knid"])


@pytest.mark.parametrize("method", ["pairwise", "klsh"])
def test_rules_and_lean_hold_in_a_run_and_in_a_session(method):
    rows, _ = with_duplicates(people(120))
    table = standardized(PERSON, rows)
    rules = ClusteringSettings(never_conflict=["born"], identifiers=["phone"])
    settings, none = Settings(sources={}, fields={}, model={"method": method}, clustering=rules), Judged.of()
    model, scores, clusters = run_stages(
        table, compare_edges(prune(graph_of(table), settings.pruning), table), none, settings
    )
    session = start_session(table, model, scores, clusters, none, settings)
    left, right = np.triu_indices(len(rows), 1)
    born, phone = table.records.codes[:, 2], table.records.codes[:, 4]
    conflict = (born[left] != born[right]) & (born[left] >= 0) & (born[right] >= 0)
    decided = (phone[left] == phone[right]) & (born[left] == born[right]) & (phone[left] >= 0) & (born[left] >= 0)
    for cluster in clusters.records.cluster, session.cluster:
        together = cluster[left] == cluster[right]
        assert not together[conflict].any()
        assert together[decided].all()
    assert all(min(born[a], born[b]) < 0 or born[a] == born[b] for a, b, *_ in session.questions(10))

    leaning = (ClusteringSettings(lean=lean) for lean in (0.9999, "precision", "balanced", "recall"))
    entities = [len(set(group(scores, model, table, none, lean).records.cluster)) for lean in leaning]
    assert entities == sorted(entities, reverse=True)
    assert entities[0] > entities[-1]
