"""The schedule, and the sensor for changed inputs and settings."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dagster as dg
import pytest

from er_pipeline import InputError, definitions
from er_pipeline.formats import sources
from er_pipeline.orchestration.definitions import JOB
from er_pipeline.orchestration.schedule import SCHEDULE, WAIT_TAG
from er_pipeline.orchestration.sensor import decide_on_changes
from er_pipeline.settings.file import load_settings
from er_pipeline_tests.examples import USUAL


@pytest.fixture
def tick(project, instance):
    """The assets that the sensor would run so many seconds from now, or why it would not."""

    def tick(later=61):
        answer = decide_on_changes(project.folder, instance, (), None, time.time() + later)
        if isinstance(answer, dg.SkipReason):
            return answer.skip_message
        instance.report_run_failed(instance.add_run(dg.DagsterRun(JOB, tags=answer.tags)))
        return [key.path[-1] for key in answer.asset_selection]

    return tick


def test_the_sensor_does_no_work_when_nothing_is_new(project, tick):
    Path("customers.csv").touch()
    with (project.folder / "er.toml").open("a") as file:
        file.write("# a comment\n")
    assert tick() == "Nothing is new."
    shutil.rmtree(project.folder / "assets")
    assert tick() == "Nothing is new."


def test_a_changed_input_is_taken_once_it_is_still_and_not_tried_for_ever(tick, keep_rows):
    keep_rows(600)
    assert "still for 60 s" in tick(later=0)
    assert [tick() for _ in range(3)] == [USUAL] * 3
    assert "Gave up" in tick()
    keep_rows(601)
    assert tick() == USUAL


def test_a_changed_setting_runs_what_is_below_it(project, tick, edit):
    edit("review", queue_size=5)
    assert tick() == ["label_queue"]
    project.label(1001, 1002, "same")
    assert "new judgements" in tick()
    edit("schedule", on_change=False)
    assert "on_change is false" in tick()


def test_the_schedule_skips_when_nothing_is_new_and_waits_for_a_writer(project, instance, edit, keep_rows):
    assert not definitions(project.folder).schedules
    edit("schedule", cron="30 2 * * mon-fri", timezone="Europe/Berlin", still_seconds=1.5)
    defs = definitions(project.folder)
    schedule = defs.resolve_schedule_def(SCHEDULE)
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 2 * * mon-fri", "Europe/Berlin")
    context = dg.build_schedule_context(instance, repository_def=defs.get_repository_def())
    assert schedule.evaluate_tick(context).skip_message == "Nothing is new."

    def write_slowly():
        for rows in range(520, 601, 10):
            time.sleep(0.2)
            keep_rows(rows)

    keep_rows(510)
    (request,) = schedule.evaluate_tick(context).run_requests
    assert WAIT_TAG in request.tags
    with ThreadPoolExecutor(1) as writer:
        writer.submit(write_slowly)
        defs.resolve_job_def(JOB).execute_in_process(instance=instance, tags=request.tags)
    assert project.status()["records"] == 600


def test_an_input_that_changes_under_the_reader_is_not_taken(project, monkeypatch):
    read = sources.read_sheet
    monkeypatch.setattr(sources, "read_sheet", lambda path, sheet: os.utime(path, (1, 1)) or read(path, sheet))
    with pytest.raises(InputError, match="changed while it was being read"):
        sources.read_still_records(load_settings(project.folder).sources, project.folder)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('cron = "nightly"', "five fields"),
        ('cron = "30 24 * * *"', '"24" is no hour'),
        ('timezone = "Europe/Berln"', 'Did you mean "Europe/Berlin"'),
    ],
)
def test_a_wrong_schedule_is_explained_and_breaks_no_deployment(project, line, message):
    path = project.folder / "er.toml"
    path.write_text(path.read_text().replace("# on_change = true", line))
    with pytest.raises(InputError, match=message):
        project.status()
    assert not definitions(project.folder).schedules
