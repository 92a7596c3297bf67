"""A few of the moments that `benchmarks/crashes.py` draws at random, and a full disk."""

import resource
import signal
import time
from pathlib import Path

import pytest

from er_pipeline import definitions
from er_pipeline.orchestration.definitions import JOB
from er_pipeline.orchestration.instance import open_instance
from er_pipeline.orchestration.sensor import decide
from er_pipeline_tests.benchmarks.crashes import Scene

NEXT_DAY = 86_400


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("crashes"), first=False)


def as_the_daemon_would(project):
    with open_instance(project.folder) as instance:
        request = decide(project.folder, instance, (), None, time.time() + NEXT_DAY)
        job = definitions(project.folder).resolve_job_def(JOB)
        assert job.execute_in_process(instance=instance, asset_selection=request.asset_selection).success
        assert all(run.is_finished for run in instance.get_runs())


@pytest.mark.parametrize(("phase", "share"), [("work", 0.4), ("publishing", 0.15)])
def test_kill_9_loses_nothing(scene, phase, share):
    scene.check(scene.stop(signal.SIGKILL, phase, share)[0])


def test_the_sensor_makes_up_for_a_killed_run(scene):
    project, status, _ = scene.stop(signal.SIGKILL, "publishing", 0)
    assert status == -signal.SIGKILL
    scene.check(project, as_the_daemon_would)


def test_ctrl_c_stops_within_two_seconds(scene):
    project, status, seconds = scene.stop(signal.SIGINT, "work", 0.1)
    assert (status, seconds < 2) == (130, True)
    scene.check(project)


@pytest.mark.parametrize("room", [0, 700_000])
def test_a_full_disk_is_a_message_and_loses_nothing(scene, room):
    project = scene.copy()
    with scene.launch(project, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))) as process:
        said = process.communicate()[1]
    assert process.returncode == 1
    assert "Traceback" not in said, said
    scene.check(project)


def test_a_run_that_ends_while_its_history_is_being_created_leaves_none(er, monkeypatch):
    from dagster._core.storage.event_log.schema import SqlEventLogStorageMetadata

    def half_of_it(engine):
        SqlEventLogStorageMetadata.tables["event_logs"].create(engine)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(SqlEventLogStorageMetadata, "create_all", half_of_it)
        assert er("run", "customers.csv").status == 130
    assert not Path("er_project/dagster/event_log.db").exists()
    assert er("run").status == 0
