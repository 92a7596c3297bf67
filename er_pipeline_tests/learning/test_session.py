import random

import numpy as np
import pytest

from er_pipeline.blocking.pruning import prune
from er_pipeline.clustering.binding import implied
from er_pipeline.clustering.tables import DIFFERENT, SAME, Judged
from er_pipeline.comparing.edges import compare_edges
from er_pipeline.learning import pool
from er_pipeline.learning.methods import run_stages, start_session
from er_pipeline.settings.model import Settings
from er_pipeline_tests.examples import PERSON, f1, graph_of, people, standardized, with_duplicates

SETTINGS = Settings(sources={}, fields={})


@pytest.fixture(scope="module")
def misleading():
    """People, some of whom are another entity when their kind differs. Nothing but answers can show that."""
    rows, entity = with_duplicates(people(300), copies=(1, 2, 3))
    rng = random.Random(0)
    second = np.array([rng.random() < 0.3 for _ in rows])
    rows = [[*row, "business" if other else "private"] for row, other in zip(rows, second, strict=True)]
    table = standardized(PERSON | {"kind": "category"}, rows)
    return table, compare_edges(prune(graph_of(table), SETTINGS.pruning), table), entity * 2 + second


def answered(table, features, truth, count, pool_pairs=pool.POOL_PAIRS):
    session, given, reasons = (
        start_session(table, *run_stages(table, features, Judged.of(), SETTINGS), Judged.of(), SETTINGS, pool_pairs),
        [],
        set(),
    )
    for _ in range(count):
        left, right, _, reason = session.questions(1)[0]
        assert not np.any(implied(Judged.of(given), len(truth), np.array([left]), np.array([right])))
        given.append((left, right, SAME if truth[left] == truth[right] else DIFFERENT))
        reasons.add(reason)
        session.update(Judged.of(given))
    return session, given, reasons


@pytest.mark.parametrize("pool_pairs", [pool.POOL_PAIRS, 9000])
def test_answers_correct_a_confidently_wrong_model(misleading, pool_pairs):
    table, features, truth = misleading
    _, given, reasons = answered(*misleading, 50, pool_pairs)
    before, after = (run_stages(table, features, Judged.of(part), SETTINGS)[2].records.cluster for part in ([], given))
    assert f1(before, truth) < 0.8
    assert f1(after, truth) > 0.9
    assert {"to test a confident merge", "to test a confident miss"} <= reasons


def test_a_run_gives_what_the_session_showed_whatever_the_order_of_answers(misleading):
    table, features, _ = misleading
    session, given, _ = answered(*misleading, 15)
    forward, backward = (
        run_stages(table, features, Judged.of(part), SETTINGS)[2].records for part in (given, given[::-1])
    )
    assert np.array_equal(forward.cluster, backward.cluster)
    assert f1(forward.cluster, session.cluster) > 0.99


@pytest.mark.parametrize("right_answers", [0, 30])
def test_a_few_absurd_answers_move_only_their_own_records(right_answers):
    rows, entity = with_duplicates(people(150))
    table = standardized(PERSON, rows)
    features = compare_edges(prune(graph_of(table), SETTINGS.pruning), table)
    given = answered(table, features, entity, right_answers)[1]
    fresh = np.setdiff1d(entity, [entity[record] for pair in given for record in pair[:2]])
    groups = [members for number in fresh if len(members := np.flatnonzero(entity == number)) > 1]
    given += [(groups[0][0], groups[1][0], SAME), (groups[2][0], groups[3][0], SAME), (*groups[4][:2], DIFFERENT)]
    assert f1(run_stages(table, features, Judged.of(given), SETTINGS)[2].records.cluster, entity) > 0.94


def test_an_entity_larger_than_the_pool_is_left_out_of_it():
    table, none = standardized(PERSON, people(1) * 400), Judged.of()
    features = compare_edges(prune(graph_of(table), SETTINGS.pruning), table)
    session = start_session(table, *run_stages(table, features, none, SETTINGS), none, SETTINGS, 100)
    assert (len(session.pool.rows), session.questions(5)) == (0, [])
    session.update(Judged.of([(0, 1, DIFFERENT)]))
    assert session.cluster[0] != session.cluster[1]
