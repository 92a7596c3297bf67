"""The guards of `results` as asset checks. They run inside its step, so no selection can publish without them."""

from collections.abc import Iterator

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as Target,
)

from er_pipeline.entities.guards import CHECKS, GuardError
from er_pipeline.entities.limits import RefusedChange

GUARDED = "results"


def check_specs(key: dg.AssetKey) -> list[dg.AssetCheckSpec]:
    checks = CHECKS if key.path[-1] == GUARDED else {}
    return [dg.AssetCheckSpec(name, asset=key, description=about, blocking=True) for name, about in checks.items()]


def passed_checks(key: dg.AssetKey) -> list[dg.AssetCheckResult]:
    """Whatever is published has passed, in this run or in the one that published it."""
    return [dg.AssetCheckResult(check_name=spec.name, passed=True) for spec in check_specs(key)]


def failed_checks(
    key: dg.AssetKey, error: GuardError | RefusedChange, instance: dg.DagsterInstance
) -> Iterator[dg.AssetCheckEvaluation]:
    """Events and not results: Dagster would end the step at a failed result, with its own message for ours."""
    if isinstance(error, GuardError):
        outcomes = {error.check: False}
    else:
        outcomes = {name: name not in error.failures for name in CHECKS}
    target = latest_target(instance, key)
    for name, passed in outcomes.items():
        yield dg.AssetCheckEvaluation(
            key, name, passed, target_materialization_data=target, description=None if passed else str(error)
        )


def latest_target(instance: dg.DagsterInstance, key: dg.AssetKey) -> Target | None:
    """The UI shows only an evaluation that names the asset's latest materialisation."""
    for last in instance.fetch_materializations(key, limit=1).records:
        return Target(storage_id=last.storage_id, run_id=last.run_id, timestamp=last.timestamp)
    return None
