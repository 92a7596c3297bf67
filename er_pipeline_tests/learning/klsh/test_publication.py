"""The figures that the publication prints, through the real assets."""

import shutil
from dataclasses import replace
from pathlib import Path
from statistics import mean

import pytest
import tomlkit

from er_pipeline import Project
from er_pipeline.blocking.tables import Components, Graph
from er_pipeline.metrics.accuracy import accuracy_by_component
from er_pipeline.metrics.truth import read_truth
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.file import load_settings
from er_pipeline.storage.assets import asset_path, load_asset
from er_pipeline_tests.conftest import DATA

ALL_ROWS = Path(__file__).parents[4] / "shared" / "data" / "pianos"
# F1 for k = 1, 2, ... in each of the three components.
UNIFORM = (
    (0.524590, 0.461538, 0.75, 0.857143, 0.72, 0.608696, 0.4, 0.222222, 0.117647, 0),
    (0.8, 0.5, 0.375, 0.461538, 0.181818, 0),
    (1, 0.75, 0.461538, 0.181818, 0),
)
WEIGHTED = (
    (0.524590, 0.461538, 0.75, 0.857143, 0.72, 0.476190, 0.4, 0.222222, 0.117647, 0),
    (0.8, 1, 0.571429, 0.333333, 0.181818, 0),
    (1, 0.75, 0.461538, 0.181818, 0),
)


@pytest.fixture
def example(workplace):
    return Project(
        shutil.copytree(DATA / "pianos", workplace / "pianos", ignore=shutil.ignore_patterns("*.duckdb", "state"))
    )


@pytest.fixture
def pianos(example):
    if not ALL_ROWS.exists():
        pytest.skip("the publication's 21 rows are not in ../shared/data/pianos")
    for name in "records.csv", "truth.csv":
        shutil.copyfile(ALL_ROWS / name, example.folder / name)
    return example


def change(project, **klsh):
    path = project.folder / "er.toml"
    document = tomlkit.parse(path.read_text()).unwrap()
    document["model"]["klsh"] |= klsh
    path.write_text(tomlkit.dumps(document))


def figures(er, project, key="f1"):
    command = "evaluate", "--project", project.folder, "--truth", project.folder / "truth.csv", "--by-component"
    return [component[key] for component in er(*command, "--json").json["components"]]


@pytest.mark.parametrize(("settings", "tables"), [({"weights": {}, "calls": 0}, UNIFORM), ({}, WEIGHTED)])
def test_the_six_tables(er, pianos, settings, tables):
    def printed(k):
        return pytest.approx([table[min(k, len(table)) - 1] for table in tables], abs=5e-7)

    change(pianos, k=2, **settings)
    assert figures(er, pianos) == printed(2)

    # With given weights, k is read by the last stage alone, so the other rows need no run of their own.
    stages = PIPELINE.active(load_settings(pianos.folder))
    held = {
        name: load_asset(asset_path(pianos.folder, name), stages[name].kind)
        for name in stages.keys() & PIPELINE.routine
    }
    inputs, model = {name: held[name] for name in stages["clusters"].inputs}, held["optimized_weights"]
    truth = read_truth(pianos.folder / "truth.csv", held["raw_records"])
    for k in range(1, 11):
        inputs["optimized_weights"] = replace(model, settings=model.settings.model_copy(update={"k": k}))
        cluster = stages["clusters"].function(**inputs, clustering=ClusteringSettings()).records.cluster
        parts = accuracy_by_component(cluster, truth, held["pruned_components"].records.component)
        assert [part.f1 for part in parts.values()] == printed(k)


def test_the_means_when_the_truth_picks_k(er, pianos):
    means = [mean(figures(er, pianos, key)) for key in ("f1", "precision", "recall")]
    assert means == pytest.approx([0.952381, 1, 0.916667], abs=5e-7)
    assert len(load_asset(asset_path(pianos.folder, "cooccurrence_graph"), Graph).edges) == 130
    assert len(load_asset(asset_path(pianos.folder, "pruned_components"), Components).edges) == 69
    assert pianos.status()["labels"]["same"] == 0


@pytest.mark.parametrize(("choose_k", "expected"), [("knee", 0.833), ("silhouette", 0.737)])
def test_the_means_when_a_curve_picks_k(er, pianos, choose_k, expected):
    change(pianos, choose_k=choose_k)
    assert mean(figures(er, pianos)) == pytest.approx(expected, abs=5e-4)


def test_the_search_improves_on_uniform_weights_in_the_example(er, example):
    change(example, weights={}, calls=0)
    uniform = figures(er, example)
    change(example, calls=30)
    assert figures(er, example)[1] == 1 > uniform[1]
