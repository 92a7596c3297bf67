"""After an edit, exactly the assets below it are stale and are rebuilt."""

import dagster as dg
import pytest

from er_pipeline import definitions
from er_pipeline.settings.model import Settings
from er_pipeline_tests.examples import USUAL
from er_pipeline_tests.orchestration.test_definitions import latest

ALL = USUAL


def on_from(name):
    return [other for other in ALL[ALL.index(name) :] if other != "labels"]


# For each section an edit, and the assets that it must rebuild.
CASES = {
    "sources": ({"customers": {"path": "../customers.csv"}}, ALL),
    "fields": ({"email": {"type": "ignore"}}, on_from("standardized_features")),
    "blocking": ({"max_neighbours": 12}, on_from("blocks")),
    "pruning": ({"neighbours": 8}, on_from("pruned_components")),
    "model": ({"seed": 1}, on_from("optimized_weights")),
    "clustering": ({"lean": "precision"}, on_from("clusters")),
    "review": ({"queue_size": 5}, ["label_queue"]),
    "golden": ({"default": "longest"}, ["golden_records", "results"]),
    "output": ({"ids_only": True}, ["results"]),
    "database": ({"url": "sqlite:///out.db", "table": "people"}, ["database_tables"]),
    "checks": ({"max_shrink": 0.1}, ["results"]),
    "engine": ({"partition_records": 1000}, []),
    "schedule": ({"cron": "30 2 * * *"}, []),
}


@pytest.mark.parametrize("section", [name for name in Settings.model_fields if name != "format"])
def test_an_edit_to_a_section_rebuilds_what_is_below_it(project, edit, section):
    assert section in CASES, f"[{section}] needs a case"
    values, expected = CASES[section]
    files = {name: project.folder / "assets" / f"{name}.duckdb" for name in [*ALL, *expected]}
    before = {name: file.exists() and file.stat().st_mtime_ns for name, file in files.items()}
    edit(section, **values)

    stale = {name: asset["reason"] for name, asset in project.status()["assets"].items() if asset["state"] == "stale"}
    assert list(stale) == expected
    assert not expected or (f"[{section}] in er.toml" if before[expected[0]] else "not built") in stale[expected[0]]
    assert project.refresh()["built"] == expected
    assert [name for name, file in files.items() if file.stat().st_mtime_ns != before[name]] == expected
    if expected:
        events = latest(project, files)
        assert [name for name in files if events[name].metadata["work"].value.startswith("built")] == expected
    assert project.status()["up_to_date"]


def test_the_ui_is_told_what_er_status_says(project, instance, edit, keep_rows):
    defs = definitions(project.folder)

    def news():
        context = dg.build_sensor_context(instance, definitions=defs)
        events = defs.resolve_sensor_def("show_what_is_stale").evaluate_tick(context).asset_events
        for event in events:
            instance.report_runless_asset_event(event)
        return {event.asset_key.path[-1]: None if event.passed else event.description for event in events}

    assert news() == dict.fromkeys([*ALL, "database_tables"])
    assert news() == {}
    edit("pruning", neighbours=8)
    assets = project.status()["assets"]
    assert news() == {name: f"Stale: {assets[name]['reason']}." for name in on_from("pruned_components")}
    keep_rows(600)
    assert news()["raw_records"] == "Stale: the input changed."
    project.refresh()
    assert news() == dict.fromkeys([*ALL, "database_tables"])


def test_a_selection_never_mixes_runs(project, instance, keep_rows):
    job = definitions(project.folder).resolve_implicit_global_asset_job_def()

    def materialize(*names):
        return job.execute_in_process(instance=instance, asset_selection=[dg.AssetKey(name) for name in names])

    keep_rows(600)
    (check,) = materialize("golden_records").get_asset_check_evaluations()
    assert (check.check_name, check.passed) == ("up_to_date", False)
    with pytest.raises(dg.Failure, match=r"different runs\. Materialise standardized_features, blocks"):
        materialize("raw_records", "results")
    assert project.status()["records"] == 616
    assert all(check.passed for check in materialize(*ALL[1:]).get_asset_check_evaluations())
    assert project.status()["records"] == 600
