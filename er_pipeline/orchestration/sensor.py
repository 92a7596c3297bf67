"""The sensors that start runs: on new judgements, wherever they were given, and on a changed input or setting."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import dagster as dg

from er_pipeline.entities.publishing import published_run
from er_pipeline.entities.tables import Published
from er_pipeline.errors import InputError
from er_pipeline.formats.sources import last_change
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.fingerprints import Standing, stale_assets, survey
from er_pipeline.orchestration.orphans import KILLED, fail_killed_run
from er_pipeline.orchestration.schedule import WAIT_TAG
from er_pipeline.settings.file import FILE_NAME, load_settings
from er_pipeline.settings.model import Settings
from er_pipeline.storage.judgements import NO_DIGEST, Write, last_write
from er_pipeline.storage.lock import lock_if_free

SENSOR = "retrain_on_judgements"
INTERVAL_SECONDS = 5  # the daemon's shortest
CHANGE_SENSOR = "refresh_on_changes"
CHANGE_SECONDS = 30  # each look hashes the input
GOAL_TAG = "er/goal"  # what a run sets out to publish; the runs that share one are the attempts at it
# A launched run takes the lock within seconds. One that has not after this long was killed on the way.
LAUNCH_SECONDS = 300
WAITING = (dg.DagsterRunStatus.QUEUED,)
LAUNCHED = (dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING)


type Decision = dg.RunRequest | dg.SkipReason
type Decide = Callable[[Path, dg.DagsterInstance, Sequence[str], str | None, float], Decision]


def sensors(folder: Path, job: Any, prefix: Sequence[str], *, alone: bool) -> list[dg.SensorDefinition]:
    def define(name: str, seconds: int, deciding: Decide, description: str) -> dg.SensorDefinition:
        @dg.sensor(
            name="_".join([*prefix, name]),
            job=job,
            minimum_interval_seconds=seconds,
            default_status=dg.DefaultSensorStatus.RUNNING,
            description=description,
        )
        def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
            try:
                return deciding(folder, context.instance, prefix, None if alone else job.name, time.time())
            except InputError as error:
                return dg.SkipReason(str(error))

        return sensor

    return [
        define(SENSOR, INTERVAL_SECONDS, decide, "Retrains once new judgements have been followed by a quiet spell."),
        define(CHANGE_SENSOR, CHANGE_SECONDS, decide_on_changes, "Runs once a changed input or setting is still."),
    ]


def decide(
    folder: Path, instance: dg.DagsterInstance, prefix: Sequence[str], job_name: str | None, now: float
) -> Decision:
    """Keeps no cursor, so a restart forgets nothing. Without `job_name`, all of the instance's runs are ours."""
    write = last_write(folder)
    if not _is_new(write, published_run(folder)):
        return dg.SkipReason("There are no new judgements.")
    settings = load_settings(folder)
    quiet = settings.review.quiet_seconds
    given = [datetime.fromisoformat(write.given_at).timestamp()] if write.given_at else []
    if _is_recent([*given, *_last_changes(folder, settings)], now, quiet):
        return dg.SkipReason(f"Waiting until the judgements, the input and er.toml have been still for {quiet:g} s.")
    if _is_running(folder, instance, job_name, now):
        return dg.SkipReason("A run is active.")
    return _attempt(instance, prefix, survey(PIPELINE, settings, folder), write.version, settings, quiet, now)


def decide_on_changes(
    folder: Path, instance: dg.DagsterInstance, prefix: Sequence[str], job_name: str | None, now: float
) -> Decision:
    """Like `decide`, for the input and er.toml. Their content counts: a file that is written again alike is not new."""
    settings, published = load_settings(folder), published_run(folder)
    if not settings.schedule.on_change:
        return dg.SkipReason("on_change is false under [schedule] in er.toml.")
    if _is_new(last_write(folder), published):
        return dg.SkipReason(f"There are new judgements. The run that {SENSOR} starts takes in every change.")
    still, changes = settings.schedule.still_seconds, _last_changes(folder, settings)
    if _is_recent(changes, now, still):
        return dg.SkipReason(f"Waiting until the input and er.toml have been still for {still:g} s.")
    standings = survey(PIPELINE, settings, folder)
    outdated = any(standings[name].stored for name in stale_assets(PIPELINE, standings))
    # That assets/ has been deleted is no news.
    if not outdated and published and published.fingerprint == standings["results"].wanted.fingerprint:
        return dg.SkipReason("Nothing is new.")
    if _is_running(folder, instance, job_name, now):
        return dg.SkipReason("A run is active.")
    # With the time, so that going back to an earlier input or setting does not count as another try at it.
    return _attempt(instance, prefix, standings, max(changes), settings, still, now)


def _attempt(
    instance: dg.DagsterInstance,
    prefix: Sequence[str],
    standings: dict[str, Standing],
    occasion: float,
    settings: Settings,
    pause: float,
    now: float,
) -> Decision:
    """A run of whatever is stale, unless that has failed too often or too lately."""
    # A mended input or er.toml makes another goal, as does any further judgement, and so earns new attempts.
    goal = "-".join([*prefix, str(occasion), standings["results"].wanted.fingerprint])
    attempts = instance.get_run_records(dg.RunsFilter(tags={GOAL_TAG: goal}))
    if len(attempts) > settings.review.retries:
        return dg.SkipReason(f"Gave up after {len(attempts)} runs. Mend the fault in their logs, then `er run`.")
    if attempts and now - (attempts[0].end_time or attempts[0].update_timestamp.timestamp()) < pause:
        return dg.SkipReason(f"The last attempt failed. The next comes {pause:g} s after it.")
    stale = [dg.AssetKey([*prefix, name]) for name in stale_assets(PIPELINE, standings)]
    # Only a run that reads the input can be caught out by a writer that starts before it does.
    tags = {GOAL_TAG: goal} | ({WAIT_TAG: "true"} if standings["raw_records"].stale else {})
    # A failed run uses up its key.
    return dg.RunRequest(run_key=f"{goal}-{len(attempts) + 1}", asset_selection=stale, tags=tags)


def _is_new(write: Write, published: Published | None) -> bool:
    return write.digest != (published.judgements if published else NO_DIGEST)


def _last_changes(folder: Path, settings: Settings) -> list[float]:
    return [(folder / FILE_NAME).stat().st_mtime, last_change(settings.sources, folder)]


def _is_recent(moments: list[float], now: float, seconds: float) -> bool:
    # The distance either way, so that a file dated next year holds nothing up.
    return any(abs(now - moment) < seconds for moment in moments)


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
