"""Running the Dagster job in this process."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dagster as dg

from er_pipeline.entities.guards import GuardError
from er_pipeline.errors import InputError, causes
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.definitions import JOB, REPORT_JOB, build_definitions
from er_pipeline.orchestration.instance import open_instance

# Events still reach the run's history. Errors reach the caller as exceptions.
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run_job(folder: Path, ready: dict[str, Any], only: Sequence[str] | None = None) -> None:
    """Bring the routine assets up to date, or `only` these, and record the run in the project's history."""
    name = JOB if set(only or ()) <= set(PIPELINE.routine) else REPORT_JOB
    job = build_definitions(folder, alone=True, ready=ready).resolve_job_def(name)
    selection = [dg.AssetKey(name) for name in only] if only else None
    with open_instance(folder) as instance:
        try:
            job.execute_in_process(QUIET, instance=instance, asset_selection=selection)
        except (Exception, dg.DagsterExecutionInterruptedError) as error:
            if any(map(_is_interrupt, causes(error))):
                raise KeyboardInterrupt from None
            wrapped = isinstance(error, dg.Failure | dg.DagsterResourceFunctionError)
            if wrapped and isinstance(error.__cause__, InputError | GuardError):
                raise error.__cause__ from None
            raise


def _is_interrupt(error: BaseException) -> bool:
    # DuckDB raises a plain RuntimeError for Ctrl-C during a query.
    in_query = isinstance(error, RuntimeError) and str(error) == "Query interrupted"
    return in_query or isinstance(error, dg.DagsterExecutionInterruptedError)
