"""What `er status` says, in the Dagster UI: a check on each asset, which warns while it is stale and gives the reason.

Dagster's own "unsynced" mark knows nothing of er.toml or the input, and is not passed down the graph.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import dagster as dg

from er_pipeline.errors import InputError
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.checks import latest_target
from er_pipeline.orchestration.fingerprints import stale_assets, survey
from er_pipeline.orchestration.history import active_run_file
from er_pipeline.settings.file import load_settings
from er_pipeline.storage.lock import lock_if_free

CHECK, SENSOR = "up_to_date", "show_what_is_stale"
FRESH = "Up to date."
INTERVAL_SECONDS = 10
WARN = dg.AssetCheckSeverity.WARN


def staleness_check(folder: Path, prefix: Sequence[str]) -> dg.AssetsDefinition:
    about = "Nothing that it was made from has changed: the input, er.toml, the judgements or the program."
    specs = [dg.AssetCheckSpec(CHECK, asset=key, description=about) for key in _keys(prefix)]

    @dg.multi_asset_check(name="_".join([*prefix, "er_status"]), specs=specs, can_subset=True)
    def check(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        for key, text in _verdicts(folder, prefix).items():
            if dg.AssetCheckKey(key, CHECK) in context.selected_asset_check_keys:
                yield dg.AssetCheckResult(
                    asset_key=key, check_name=CHECK, passed=text == FRESH, severity=WARN, description=text
                )

    return check


def staleness_sensor(folder: Path, prefix: Sequence[str]) -> dg.SensorDefinition:
    @dg.sensor(
        name="_".join([*prefix, SENSOR]),
        minimum_interval_seconds=INTERVAL_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description=f"Keeps each asset's check `{CHECK}` current. Starts no run.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        if active_run_file(folder).exists():
            with lock_if_free(folder) as free:
                if not free:
                    return dg.SensorResult(skip_reason="A run is active.")
        return dg.SensorResult(asset_events=list(_news(context.instance, _verdicts(folder, prefix))))

    return sensor


def _keys(prefix: Sequence[str]) -> list[dg.AssetKey]:
    return [dg.AssetKey([*prefix, name]) for name in PIPELINE.routine]


def _verdicts(folder: Path, prefix: Sequence[str]) -> dict[dg.AssetKey, str]:
    try:
        stale = stale_assets(PIPELINE, survey(PIPELINE, load_settings(folder), folder))
    except InputError as error:
        return dict.fromkeys(_keys(prefix), str(error))
    return {key: f"Stale: {why}." if (why := stale.get(key.path[-1])) else FRESH for key in _keys(prefix)}


def _news(instance: dg.DagsterInstance, verdicts: dict[dg.AssetKey, str]) -> Iterator[dg.AssetCheckEvaluation]:
    """Those that the UI does not show yet."""
    for key, text in verdicts.items():
        record = instance.get_latest_asset_check_evaluation_record(dg.AssetCheckKey(key, CHECK))
        shown, target = record.evaluation if record else None, latest_target(instance, key)
        # One that a run has only planned is no evaluation, and stays so if that run fails.
        known = (
            (shown.description, shown.target_materialization_data)
            if isinstance(shown, dg.AssetCheckEvaluation)
            else None
        )
        if known != (text, target):
            yield dg.AssetCheckEvaluation(
                key, CHECK, text == FRESH, target_materialization_data=target, severity=WARN, description=text
            )
