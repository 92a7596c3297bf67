"""Running the Dagster job in this process."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dagster as dg

from er_pipeline.entities.guards import GuardError
from er_pipeline.errors import InputError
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
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        except (dg.Failure, dg.DagsterResourceFunctionError) as failure:
            if isinstance(failure.__cause__, InputError | GuardError):
                raise failure.__cause__ from None
            raise
