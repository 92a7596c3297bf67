import random

import numpy as np
import pytest

from er_pipeline import Project
from er_pipeline.blocking.pruning import prune
from er_pipeline.clustering.tables import DIFFERENT, SAME, Judged
from er_pipeline.comparing.edges import compare_edges
from er_pipeline.errors import InputError
from er_pipeline.learning.klsh.views import component_views
from er_pipeline.learning.methods import run_stages
from er_pipeline.settings.model import Settings
from er_pipeline_tests.examples import PERSON, f1, graph_of, people, retyped, standardized, with_duplicates


def run(table, judgements=(), truth=None, method="klsh", **klsh):
    settings = Settings(sources={}, fields={}, model={"method": method, "klsh": {"calls": 0} | klsh})
    features = compare_edges(prune(graph_of(table), settings.pruning), table)
    model, scores, clusters = run_stages(table, features, Judged.of(judgements), settings, truth)
    return model, scores, clusters.records.cluster


@pytest.fixture(scope="module")
def listed():
    rows, entity = with_duplicates(people(70), copies=(1, 2, 4))
    return standardized(PERSON, rows), entity


@pytest.mark.parametrize(
    "option",
    [
        {},
        {"algorithm": "hierarchical"},
        {"algorithm": "kmeans++"},
        {"text": ["qgrams", "phonetic"]},
        {"similarity": "ensemble"},
        {"choose_k": "best_f1"},
        {"calls": 12},
    ],
    ids=str,
)
def test_each_option_resolves_people_once_it_has_labels(listed, option):
    table, entity = listed
    assert f1(run(table, truth=entity, **option)[2], entity) > 0.93


@pytest.mark.parametrize("method", ["klsh", "pairwise"])
def test_a_truth_teaches_but_only_judgements_bind(listed, method):
    table, entity = listed
    one, twin = np.flatnonzero(entity == np.bincount(entity).argmax())[:2]
    stranger = np.flatnonzero(entity != entity[one])[-1]
    truth = np.where(np.arange(len(entity)) == stranger, entity[one], entity)
    cluster = run(table, truth=truth, method=method)[2]
    assert cluster[one] == cluster[twin] != cluster[stranger]
    cluster = run(table, [(one, stranger, SAME), (one, twin, DIFFERENT)], method=method)[2]
    assert cluster[stranger] == cluster[one] != cluster[twin]


def test_the_classifier_chooses_k_far_better_than_none(listed):
    table, entity = listed
    assert (
        f1(run(table, choose_k="classifier", join="all")[2], entity) > f1(run(table, k=1, join="all")[2], entity) + 0.5
    )


def test_the_cosine_overlay_only_splits(listed):
    plain, filtered = (run(listed[0], min_cosine=least)[2] for least in (None, 0.9))
    assert len(set(filtered)) > len(set(plain))
    assert np.array_equal(plain[filtered], plain)


def test_the_objective_leans_as_told(listed):
    table, entity = listed
    best = [
        run(table, truth=entity, start="uniform", k=1, calls=2, beta=beta)[0].trials.objective[0] for beta in (0.3, 3)
    ]
    assert best[0] < best[1]  # with k = 1, recall is perfect and precision is not


def test_linking_takes_one_record_from_each_source():
    rng, rows = random.Random(0), people(80)
    cluster = run(standardized(PERSON, rows, [retyped(rng, row) for row in rows], duplicate_free=[0, 1]))[2]
    assert np.bincount(cluster).max() == 2
    assert f1(cluster, np.tile(np.arange(len(rows)), 2)) > 0.95


def test_a_table_with_nothing_alike_stays_apart():
    table = standardized({"name": "text"}, [["alpha"], ["kilo"], ["zulu"]])
    model, scores, cluster = run(table, choose_k="knee")
    assert cluster.tolist() == [0, 1, 2]
    assert component_views(table, model, scores, Judged.of(), 3) == []


def test_a_view_shows_the_clusters_of_the_run(listed):
    model, scores, cluster = run(listed[0])
    for view in component_views(listed[0], model, scores, Judged.of(), 3):
        assert f1(view.cluster, cluster[view.records]) == 1
        assert np.diag(view.cosine) == pytest.approx(1, abs=1e-4)


def test_a_misspelt_feature_is_named(listed):
    with pytest.raises(InputError, match=r'"born_coss".*born_cos'):
        run(listed[0], weights={"born_coss": 1})


def test_every_command_works_under_klsh(er):
    assert er("run", "customers.csv", "--id", "id", "--method", "klsh").status == 0
    assert er("evaluate", "--truth", "customers_truth.csv", "--json").json["f1"] > 0.7
    assert er("label", "1118", "1486", "same").status == 0
    with (Project().folder / "er.toml").open("a") as file:
        file.write("[model.klsh]\ncalls = 0\n")
    entity = Project().run().clusters.set_index("record_id")["entity_id"]
    assert entity["1118"] == entity["1486"]
    curve = er("simulate", "--truth", "customers_truth.csv", "--labels", "30", "--json").json["curve"]
    assert curve[-1]["f1"] > curve[0]["f1"]
