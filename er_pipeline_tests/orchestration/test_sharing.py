"""A project among other processes: a second run, a notebook, and the steps of a host's executor."""

import os
import subprocess
import sys
from pathlib import Path

import dagster as dg
import pytest

from er_pipeline import definitions
from er_pipeline.storage.lock import project_lock

NOTEBOOK = """
import duckdb
held = [duckdb.connect(f"er_project/{name}.duckdb", read_only=%s) for name in ("results", "assets/raw_records")]
while True:
    print(held[0].sql("SELECT count(*) FROM records").fetchall()[0][0], flush=True)
    input()
"""


def test_a_second_run_waits_and_says_so(project):
    with project_lock(project.folder):
        second = subprocess.Popen([sys.executable, "-m", "er_pipeline", "run"], stderr=subprocess.PIPE, text=True)
        assert "Waiting for it to finish" in second.stderr.readline()
        assert project.status()["up_to_date"]
        assert second.poll() is None
    assert "616 records" in second.communicate()[1]
    assert second.returncode == os.EX_OK


@pytest.mark.parametrize("read_only", [True, False])
def test_a_notebook_blocks_nothing(project, keep_rows, read_only):
    command = [sys.executable, "-c", NOTEBOOK % read_only]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as notebook:
        try:
            assert notebook.stdout.readline() == "616\n"
            assert project.status()["records"] == 616
            keep_rows(600)
            assert project.refresh()["records"] == 600
            print(file=notebook.stdin, flush=True)
            assert notebook.stdout.readline() == "616\n"
        finally:
            notebook.kill()


def host_job():
    @dg.asset
    def export():
        path = Path("customers.csv")
        path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:601]))

    ours = definitions("er_project", key_prefix="crm", deps=[export])
    # A process per step takes seconds, so only as far as two steps that start together.
    last = dg.AssetSelection.assets(["crm", "labels"], ["crm", "standardized_features"])
    job = dg.define_asset_job("nightly", last.upstream().without_checks())
    return dg.Definitions.merge(dg.Definitions([export], jobs=[job]), ours).resolve_job_def("nightly")


def test_a_host_feeds_the_assets_under_its_default_executor(project, tmp_path):
    (tmp_path / "host").mkdir()
    with (
        dg.instance_for_test(temp_dir=str(tmp_path / "host")) as instance,
        dg.execute_job(dg.reconstructable(host_job), instance, raise_on_error=True) as result,
    ):
        assert len({event.pid for event in result.all_events if event.is_step_success}) == 4
    summary = project.refresh()
    assert (summary["records"], summary["skipped"]) == (600, ["raw_records", "standardized_features", "labels"])
