import re

import dagster as dg

from er_pipeline.entities.guards import CHECKS, NO_SHRINKING


def shown(instance):
    keys = {name: dg.AssetCheckKey(dg.AssetKey("results"), name) for name in CHECKS}
    return {name: instance.get_latest_asset_check_evaluation_record(key).evaluation for name, key in keys.items()}


def test_a_shrunken_input_keeps_the_results_until_it_is_accepted(project, instance, er, keep_rows):
    assert all(check.passed for check in shown(instance).values())
    results = (project.folder / "results.duckdb").read_bytes()
    keep_rows(300)
    refused = er("run")
    assert refused.status == 2
    assert '"customers" has shrunk from 616 records to 300' in refused.err
    assert (project.folder / "results.duckdb").read_bytes() == results
    failed = {name: check.description for name, check in shown(instance).items() if not check.passed}
    assert failed == {NO_SHRINKING: refused.err.strip()}

    code = re.search(r"--accept (\w+)", refused.err)[1]
    summary = er("run", "--accept", code, "--json").json
    assert (summary["records"], summary["built"]) == (300, ["results"])
    assert all(check.passed for check in shown(instance).values())
    steps = {step.step_key for step in instance.get_run_step_stats(instance.get_runs(limit=1)[0].run_id)}
    assert steps >= {*summary["skipped"], "results"}
    keep_rows(100)
    assert er("run").status == 2
