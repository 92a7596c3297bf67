"""A real cluster of worker processes gives, bit for bit, the tables of the local run."""

import os
import signal
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from er_pipeline import Project
from er_pipeline.distributed.cluster import Cluster
from er_pipeline.distributed.dealing import Ends
from er_pipeline.settings.engine import EngineSettings
from er_pipeline.settings.file import load_settings, update_settings
from er_pipeline.settings.model import Settings
from er_pipeline.storage.assets import asset_path, read_fact
from er_pipeline_tests.distributed.local_cluster import NAMES, local_cluster, tables


@pytest.fixture(scope="module")
def dask():
    with local_cluster() as cluster:
        yield cluster


def change(project, section, **values):
    settings = load_settings(project.folder).model_dump()
    settings[section] |= values
    update_settings(project.folder, Settings.model_validate(settings))


def use(project, dask):
    change(project, "engine", scheduler=dask.scheduler_address, partition_records=200)


def assert_same(project, expected):
    assert [name for name, table in tables(project).items() if not table.equals(expected[name])] == []
    assert not (project.folder / "partitions").exists()


def test_the_local_tables_come_out_although_a_worker_is_killed(project, dask, monkeypatch, workplace):
    expected, table, steps = tables(project), Cluster.table, iter(range(1000))
    accuracy, fuse = project.evaluate("customers_truth.csv"), workplace / "fuse"
    fuse.touch()

    def table_with_a_death(self, work, count):
        def dying(number):
            result = work(number)
            if number == count - 1 and fuse.exists():
                fuse.unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return table(self, dying if next(steps) == 2 else work, count)

    monkeypatch.setattr(Cluster, "table", table_with_a_death)
    use(project, dask)
    assert set(NAMES) <= set(project.refresh()["built"])
    assert not fuse.exists()
    assert_same(project, expected)
    assert project.evaluate("customers_truth.csv") == accuracy
    assert project.explain("1118", "1270")
    assert project.export("pairs", "pairs.csv")["rows"]


def test_judgements_and_rules_hold_as_they_do_locally(project, dask):
    use(project, dask)
    project.refresh()
    for judgement in ("1118", "1270", "different"), ("1486", "1167", "same"), ("1167", "1321", "same"):
        project.label(*judgement)
    change(project, "clustering", identifiers=["email"], never_conflict=["birth_date"])
    assert "pair_features" not in project.refresh()["built"]  # so its partitions came from the asset's file
    found = tables(project)
    change(project, "engine", scheduler=None)
    project.refresh()
    assert_same(project, found)


@pytest.mark.parametrize("one_to_one", [True, False])
def test_rivals_compete_across_partitions(workplace, dask, monkeypatch, one_to_one):
    monkeypatch.setattr("er_pipeline.learning.sample.SAMPLE_PAIRS", 3000)
    rows = pd.read_csv("customers.csv", dtype=str)
    truth = pd.read_csv("customers_truth.csv", dtype=str)
    copy = rows["id"].map(truth.groupby(truth.columns[-1]).cumcount().set_axis(truth.iloc[:, -2]))
    for number in 0, 1:
        rows[copy == number].to_csv(f"list{number}.csv", index=False)
    project = Project()
    project.refresh("list0.csv", "list1.csv", id="id", one_to_one=one_to_one, ids_only=True)
    assert one_to_one or any(read_fact(asset_path(project.folder, "optimized_weights"), "penalties"))
    expected = tables(project)
    use(project, dask)
    project.refresh()
    assert_same(project, expected)


def test_a_range_of_rows_may_span_partitions(dask, tmp_path):
    cluster = Cluster(EngineSettings(scheduler=dask.scheduler_address), tmp_path)
    parts = cluster.keep(Ends(rows, rows) for rows in np.split(np.arange(10), [0, 3, 3, 7]))
    for start in range(12):
        for stop in range(start, 13):
            assert parts.rows(start, stop).left.tolist() == list(range(10))[start:stop]
    cluster.close()


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('# method = "pairwise"', 'method = "klsh"', 'cannot run model.method = "klsh"'),
        ("# truth = ...", 'truth = "../customers_truth.csv"', "cannot run model.truth"),
        ("tcp://", "http://", "no address of a scheduler"),
    ],
)
def test_what_a_cluster_cannot_do_is_refused_before_any_work(project, dask, er, old, new, complaint):
    use(project, dask)
    file = project.folder / "er.toml"
    file.write_text(file.read_text().replace(old, new))
    answer = er("run")
    assert answer.status == 2
    assert complaint in answer.err


def test_a_scheduler_that_does_not_answer_loses_nothing(project, er):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        change(project, "engine", scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}", wait_seconds=0.2)
        answer = er("run")
    assert answer.status == 2
    assert "cannot be reached" in answer.err
    change(project, "engine", scheduler=None)
    assert project.status()["up_to_date"]


def test_the_local_run_does_not_import_dask():
    code = "import sys, er_pipeline.orchestration.workbench, er_pipeline.api.project; sys.exit('dask' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
