"""The declared stages as Dagster assets."""

import inspect
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import dagster as dg

from er_pipeline.entities.guards import GuardError
from er_pipeline.entities.limits import RefusedChange
from er_pipeline.entities.publishing import recover
from er_pipeline.errors import InputError
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.checks import check_specs, failed_checks, passed_checks
from er_pipeline.orchestration.code_version import code_version
from er_pipeline.orchestration.orphans import as_active_run
from er_pipeline.orchestration.schedule import schedules, wait_for_still_input
from er_pipeline.orchestration.sensor import sensors
from er_pipeline.orchestration.stages import Stage
from er_pipeline.orchestration.staleness import staleness_check, staleness_sensor
from er_pipeline.orchestration.workbench import Outcome, Workbench
from er_pipeline.settings.file import load_settings
from er_pipeline.storage.assets import asset_path
from er_pipeline.storage.lock import project_lock

type Definitions = dg.Definitions

JOB = "resolve_entities"
REPORT_JOB = "resolve_and_report"


def build_definitions(
    folder: Path,
    *,
    key_prefix: str | Sequence[str] = (),
    deps: Iterable[Any] = (),
    alone: bool = False,
    ready: dict[str, Any] | None = None,
) -> dg.Definitions:
    """The assets of the project in `folder`, jobs that run them in one process, and what starts those.

    Definitions that stand `alone` also make that the default executor, which is not ours to choose for a host's.
    `ready` is given by a command, which runs one job at once and needs nothing that only the UI or the daemon uses.
    """
    prefix = [key_prefix] if isinstance(key_prefix, str) else list(key_prefix)
    resource = "_".join([*prefix, "er_workbench"])

    @dg.resource(description="The project's lock, and the tables that pass between assets in memory.")
    def workbench(context: dg.InitResourceContext) -> Iterator[Workbench]:
        assert context.instance
        assert context.run
        wait_for_still_input(folder, context)
        with project_lock(folder), as_active_run(folder, context.instance, context.run.run_id):
            recover(folder)
            with closing(Workbench(PIPELINE, load_settings(folder), folder, {} if ready is None else ready)) as bench:
                yield bench

    assets = [_asset([s for s in PIPELINE.stages if s.name == name], prefix, deps, resource) for name in PIPELINE.names]
    job = dg.define_asset_job(
        "_".join([*prefix, JOB]),
        dg.AssetSelection.assets(*(asset for asset in assets if asset.key.path[-1] in PIPELINE.routine)),
        description="What `er run` does: bring the results up to date.",
        executor_def=dg.in_process_executor,
    )
    reporting = dg.define_asset_job(
        "_".join([*prefix, REPORT_JOB]),
        dg.AssetSelection.assets(*assets),
        description="What `er report` does: bring the results and the quality report up to date.",
        executor_def=dg.in_process_executor,
    )
    executor = dg.in_process_executor if alone else None
    core = dg.Definitions(assets, jobs=[job, reporting], resources={resource: workbench}, executor=executor)
    if ready is not None:
        return core
    watching = dg.Definitions(
        asset_checks=[staleness_check(folder, prefix)],
        sensors=[*sensors(folder, job, prefix, alone=alone), staleness_sensor(folder, prefix)],
        schedules=schedules(folder, job, prefix),
    )
    return dg.Definitions.merge(core, watching)


def _asset(variants: list[Stage], prefix: list[str], outside: Iterable[Any], resource: str) -> dg.AssetsDefinition:
    name = variants[0].name
    key = dg.AssetKey([*prefix, name])
    inputs = dict.fromkeys(read for stage in variants for read in stage.inputs)

    @dg.asset(
        key=key,
        check_specs=check_specs(key),
        deps=[dg.AssetKey([*prefix, read]) for read in inputs] or list(outside),
        description=inspect.getdoc(variants[0].function),
        code_version="-".join(code_version(stage.function) for stage in variants),
        group_name="entity_resolution",
        kinds={"duckdb"},
        required_resource_keys={resource},
    )
    def asset(context: dg.AssetExecutionContext) -> Any:
        bench: Workbench = getattr(context.resources, resource)
        selected = [name]
        if "in_process" in context.job_def.executor_def.name:
            selected = [
                key.path[-1] for key in context.job_def.asset_layer.selected_asset_keys if key.path[:-1] == prefix
            ]
        try:
            outcome = bench.materialize(name, set(selected) & set(PIPELINE.names))
        except (InputError, GuardError) as error:
            if isinstance(error, GuardError | RefusedChange):
                yield from failed_checks(key, error, context.instance)
            raise dg.Failure(str(error), allow_retries=False) from error
        yield _report(outcome, asset_path(bench.folder, name), passed_checks(key))

    return asset


def _report(outcome: Outcome, path: Path, checks: list[dg.AssetCheckResult]) -> dg.MaterializeResult[Any]:
    stamp = outcome.stamp
    if stamp is None:
        # An asset that reported nothing would make Dagster skip its dependants.
        return dg.MaterializeResult(metadata={"work": "none: off in er.toml"}, data_version=dg.DataVersion("off"))
    metadata: dict[str, Any] = {
        "work": f"built (was stale: {outcome.reason})" if outcome.reason else "none: unchanged",
        "dagster/row_count": next(iter(stamp.rows.values()), 0),
        **{f"rows in {table}": count for table, count in stamp.rows.items()},
        "preview": dg.MetadataValue.md(stamp.preview),
        **{title: dg.MetadataValue.md(page) for title, page in stamp.pages.items()},
        "path": dg.MetadataValue.path(path),
    }
    return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(stamp.fingerprint), check_results=checks)
