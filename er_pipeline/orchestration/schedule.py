"""The schedule that `[schedule]` in er.toml asks for."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dagster as dg

from er_pipeline.errors import InputError
from er_pipeline.formats.sources import last_change
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.fingerprints import stale_assets, survey
from er_pipeline.progress import log
from er_pipeline.settings.file import FILE_NAME, load_settings

SCHEDULE = "refresh_on_schedule"
WAIT_TAG = "er/wait_for_input"  # on runs that nobody started, so nobody knows the input to be complete


def schedules(folder: Path, job: Any, prefix: Sequence[str]) -> list[dg.ScheduleDefinition]:
    """One or none. A fault in er.toml must not keep a host's other definitions from loading."""

    def tick() -> dg.RunRequest | dg.SkipReason:
        try:
            if not stale_assets(PIPELINE, survey(PIPELINE, load_settings(folder), folder)):
                return dg.SkipReason("Nothing is new.")
        except InputError:
            pass  # The run meets it too. A failed run raises the deployment's alerts, and a skipped tick would not.
        return dg.RunRequest(tags={WAIT_TAG: "true"})

    try:
        wanted = load_settings(folder).schedule if (folder / FILE_NAME).exists() else None
        if not wanted or not wanted.cron:
            return []
        schedule = dg.ScheduleDefinition(
            name="_".join([*prefix, SCHEDULE]),
            job=job,
            cron_schedule=wanted.cron,
            execution_timezone=wanted.timezone,
            execution_fn=lambda context: tick(),
            default_status=dg.DefaultScheduleStatus.RUNNING,
            description="Brings the results up to date, unless nothing is new.",
        )
    except (InputError, dg.DagsterInvalidDefinitionError) as error:
        log.warning("%s\nThere is no schedule until that is mended and the definitions are reloaded.", error)
        return []
    return [schedule]


def wait_for_still_input(folder: Path, context: dg.InitResourceContext) -> None:
    """Waiting, where skipping would cost a night."""
    if not context.run or WAIT_TAG not in context.run.tags:
        return
    settings = load_settings(folder)
    still = settings.schedule.still_seconds
    while (age := abs(time.time() - last_change(settings.sources, folder))) < still:
        if context.log:
            context.log.warning(f"Waiting until the input has been still for {still:g} s.")
        time.sleep(still - age)
