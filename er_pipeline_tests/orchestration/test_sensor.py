import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dagster as dg
import pytest

from er_pipeline import definitions
from er_pipeline.clustering.tables import Clusters
from er_pipeline.orchestration.definitions import JOB
from er_pipeline.orchestration.history import active_run_file
from er_pipeline.orchestration.sensor import GOAL_TAG, LAUNCH_SECONDS, decide
from er_pipeline.settings.file import load_settings, update_settings
from er_pipeline.settings.review import ReviewSettings
from er_pipeline.storage.assets import asset_path, load_asset
from er_pipeline.storage.lock import project_lock
from er_pipeline_tests.cli.test_labels import FROM_LABELS
from er_pipeline_tests.examples import USUAL

PATIENCE_SECONDS = 240  # for the daemon to start, and its run to compile the kernels


@pytest.fixture
def tick(project, instance):
    """The run that the sensor would ask for so many seconds from now, or why it would not."""
    for path in "customers.csv", "er_project/er.toml":
        os.utime(path, (0, 0))

    def tick(later=61):
        answer = decide(project.folder, instance, (), None, time.time() + later)
        return answer.skip_message if isinstance(answer, dg.SkipReason) else answer

    return tick


def selected(request):
    return [key.path[-1] for key in request.asset_selection]


def set_quiet(project, seconds):
    review = ReviewSettings(quiet_seconds=seconds)
    update_settings(project.folder, load_settings(project.folder).model_copy(update={"review": review}))


def test_a_burst_makes_one_run_once_it_is_over(project, tick):
    assert "no new judgements" in tick()
    for other in 1002, 1003, 1004:
        project.label(1001, other, "different")
        assert "still for 60 s" in tick(later=0)
    assert selected(tick()) == FROM_LABELS
    project.refresh()
    assert "no new judgements" in tick()


def test_a_slip_and_its_undo_make_no_run(project, tick):
    project.label(1001, 1002, "same")
    project.label(1001, 1002, "withdraw")
    assert "no new judgements" in tick()


def test_failures_are_retried_twice_and_again_after_any_change(project, instance, tick):
    project.label(1001, 1002, "same")
    keys = set()
    for _ in range(3):
        request = tick()
        keys.add(request.run_key)
        instance.report_run_failed(instance.add_run(dg.DagsterRun(JOB, tags=request.tags)))
    assert len(keys) == 3
    assert "Gave up after 3 runs" in tick()
    project.label(1001, 1003, "same")
    assert tick().run_key not in keys


def test_a_retry_waits(project, instance, tick, monkeypatch):
    project.label(1001, 1002, "same")
    run = instance.add_run(dg.DagsterRun(JOB, tags=tick().tags))
    ended = time.time() + 61
    with monkeypatch.context() as later:
        later.setattr(time, "time", lambda: ended)
        instance.report_run_failed(run)
    assert "last attempt failed" in tick()
    assert tick(later=122).run_key.endswith("-2")


def test_nothing_starts_while_a_run_is_active(project, instance, tick):
    project.label(1001, 1002, "same")
    with ThreadPoolExecutor(1) as daemon, project_lock(project.folder):
        assert daemon.submit(tick).result() == "A run is active."
    instance.add_run(dg.DagsterRun(JOB, status=dg.DagsterRunStatus.STARTING))
    assert tick() == "A run is active."
    assert selected(tick(later=LAUNCH_SECONDS + 1)) == FROM_LABELS


def test_a_killed_run_holds_nothing_up(project, instance, tick):
    project.label(1001, 1002, "same")
    killed = instance.add_run(dg.DagsterRun(JOB, status=dg.DagsterRunStatus.STARTED))
    active_run_file(project.folder).write_text(killed.run_id)
    assert selected(tick()) == FROM_LABELS
    assert instance.get_run_by_id(killed.run_id).status == dg.DagsterRunStatus.FAILURE


def test_a_changed_input_is_read_too_once_it_is_still(project, tick):
    project.label(1001, 1002, "same")
    source = Path("customers.csv")
    source.write_bytes(b"".join(source.read_bytes().splitlines(keepends=True)[:-1]))
    os.utime(source, (0, time.time() + 61))
    assert "still for 60 s" in tick()
    assert selected(tick(later=122)) == USUAL


def test_in_a_deployment_it_uses_the_prefix_and_reports_bad_input(project, instance):
    defs = definitions(project.folder, key_prefix="crm")
    sensor = defs.resolve_sensor_def("crm_retrain_on_judgements")
    set_quiet(project, 0)
    project.label(1001, 1002, "same")
    (request,) = sensor.evaluate_tick(dg.build_sensor_context(instance, definitions=defs)).run_requests
    assert request.asset_selection == [dg.AssetKey(["crm", name]) for name in FROM_LABELS]
    Path("customers.csv").unlink()
    assert "does not exist" in sensor.evaluate_tick(dg.build_sensor_context(instance, definitions=defs)).skip_message


def test_the_daemon_retrains_on_a_label_with_nobody_launching_anything(project, instance):
    def first_two_are_one():
        cluster = load_asset(asset_path(project.folder, "clusters"), Clusters).records.cluster
        return cluster[0] == cluster[1]

    def its_runs():
        return [run for run in instance.get_runs() if GOAL_TAG in run.tags]

    set_quiet(project, 1)
    assert not first_two_are_one()
    command = [sys.executable, "-m", "er_pipeline", "ui", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert json.loads(server.stdout.readline())["url"]
            project.label(1001, 1002, "same")
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not any(run.is_finished for run in its_runs()) and time.monotonic() < deadline:
                time.sleep(0.5)
        finally:
            server.send_signal(signal.SIGTERM)

    (run,) = its_runs()
    assert run.is_success
    assert {key.path[-1] for key in run.asset_selection} == set(FROM_LABELS)
    assert first_two_are_one()
    assert project.status()["up_to_date"]
