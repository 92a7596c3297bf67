"""The sensor that retrains on new judgements, wherever they were given."""

import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import dagster as dg

from er_pipeline.entities.publishing import published_run
from er_pipeline.errors import InputError
from er_pipeline.formats.sources import source_path
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.fingerprints import survey
from er_pipeline.orchestration.orphans import KILLED, fail_killed_run
from er_pipeline.settings.file import FILE_NAME, load_settings
from er_pipeline.settings.model import Settings
from er_pipeline.storage.judgements import NO_DIGEST, Write, last_write
from er_pipeline.storage.lock import lock_if_free

SENSOR = "retrain_on_judgements"
INTERVAL_SECONDS = 5  # the daemon's shortest
GOAL_TAG = "er/goal"  # what a run sets out to publish; the runs that share one are the attempts at it
# A launched run takes the lock within seconds. One that has not after this long was killed on the way.
LAUNCH_SECONDS = 300
WAITING = (dg.DagsterRunStatus.QUEUED,)
LAUNCHED = (dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING)


def retraining_sensor(folder: Path, job: Any, prefix: Sequence[str], *, alone: bool) -> dg.SensorDefinition:
    @dg.sensor(
        name="_".join([*prefix, SENSOR]),
        job=job,
        minimum_interval_seconds=INTERVAL_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Starts one run from `labels` down once new judgements have been followed by a quiet spell.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        try:
            return decide(folder, context.instance, prefix, None if alone else job.name, time.time())
        except InputError as error:
            return dg.SkipReason(str(error))

    return sensor


def decide(
    folder: Path, instance: dg.DagsterInstance, prefix: Sequence[str], job_name: str | None, now: float
) -> dg.RunRequest | dg.SkipReason:
    """Keeps no cursor, so a restart forgets nothing. Without `job_name`, all of the instance's runs are ours."""
    write, published = last_write(folder), published_run(folder)
    if write.digest == (published.judgements if published else NO_DIGEST):
        return dg.SkipReason("There are no new judgements.")
    settings = load_settings(folder)
    quiet = settings.review.quiet_seconds
    # The distance either way, so that a file dated next year holds nothing up.
    if any(abs(now - moment) < quiet for moment in _last_changes(folder, settings, write)):
        return dg.SkipReason(f"Waiting until the judgements, the input and er.toml have been still for {quiet:g} s.")
    if _is_running(folder, instance, job_name, now):
        return dg.SkipReason("A run is active.")

    standings = survey(PIPELINE, settings, folder)
    # A mended input or er.toml makes another goal, as does any further judgement, and so earns new attempts.
    goal = "-".join([*prefix, str(write.version), standings["results"].wanted.fingerprint])
    attempts = instance.get_run_records(dg.RunsFilter(tags={GOAL_TAG: goal}))
    if len(attempts) > settings.review.retries:
        return dg.SkipReason(f"Gave up after {len(attempts)} runs. Mend the fault in their logs, then `er run`.")
    if attempts and now - (attempts[0].end_time or attempts[0].update_timestamp.timestamp()) < quiet:
        return dg.SkipReason(f"The last attempt failed. The next comes {quiet:g} s after it.")
    # Normally `labels` and all below it. If the input or er.toml has changed too, whatever else that made stale.
    stale = [dg.AssetKey([*prefix, name]) for name in PIPELINE.routine if name in standings and standings[name].stale]
    # A failed run uses up its key.
    return dg.RunRequest(run_key=f"{goal}-{len(attempts) + 1}", asset_selection=stale, tags={GOAL_TAG: goal})


def _last_changes(folder: Path, settings: Settings, write: Write) -> list[float]:
    files = [folder / FILE_NAME, *(source_path(source, folder) for source in settings.sources.values())]
    given = [datetime.fromisoformat(write.given_at).timestamp()] if write.given_at else []
    return given + [file.stat().st_mtime for file in files if file.exists()]


def _is_running(folder: Path, instance: dg.DagsterInstance, job_name: str | None, now: float) -> bool:
    """The lock knows of runs from the command line, and Dagster of those that have yet to take it."""
    with lock_if_free(folder) as free:
        if not free:
            return True
        # While Dagster takes a killed run for a live one, it starts no other.
        fail_killed_run(folder, instance)
        for record in instance.get_run_records(dg.RunsFilter(job_name=job_name, statuses=[*WAITING, *LAUNCHED])):
            if record.dagster_run.status in WAITING or now - record.update_timestamp.timestamp() < LAUNCH_SECONDS:
                return True
            instance.report_run_failed(record.dagster_run, KILLED)
    return False
