import dagster as dg
import pytest

from er_pipeline import InputError, definitions
from er_pipeline.orchestration.history import active_run_file
from er_pipeline.orchestration.instance import open_instance
from er_pipeline.orchestration.running import run_job
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.file import load_settings, update_settings
from er_pipeline_tests.examples import USUAL

GRAPH = {
    "raw_records": "",
    "standardized_features": "raw_records",
    "blocks": "standardized_features",
    "cooccurrence_graph": "blocks",
    "pruned_components": "cooccurrence_graph",
    "pair_features": "pruned_components standardized_features",
    "labels": "raw_records",
    "optimized_weights": "labels pair_features raw_records standardized_features",
    "pair_scores": "optimized_weights pair_features standardized_features",
    "clusters": "labels optimized_weights pair_scores standardized_features",
    "label_queue": "clusters labels optimized_weights pair_scores raw_records standardized_features",
    "golden_records": "clusters raw_records standardized_features",
    "results": "clusters golden_records labels optimized_weights raw_records",
    "database_tables": "results",
    "quality_report": "blocks clusters cooccurrence_graph labels optimized_weights pair_scores pruned_components "
    "raw_records results standardized_features",
}


def latest(project, names=USUAL):
    with open_instance(project.folder) as instance:
        events = instance.get_latest_materialization_events([dg.AssetKey(name) for name in names])
    return {key.path[-1]: event.asset_materialization for key, event in events.items()}


def test_the_asset_graph(tmp_path):
    specs = definitions(tmp_path).resolve_all_asset_specs()
    assert {spec.key.path[-1]: " ".join(sorted(d.asset_key.path[-1] for d in spec.deps)) for spec in specs} == GRAPH
    assert all(spec.description for spec in specs)


def test_skipped_assets_still_report_their_version_rows_and_preview(project):
    before = latest(project)
    settings = load_settings(project.folder)
    update_settings(project.folder, settings.model_copy(update={"clustering": ClusteringSettings(lean=0.9)}))
    assert project.status()["assets"]["clusters"]["reason"] == "[clustering] in er.toml changed"
    rebuilt = project.refresh()["built"]

    assert rebuilt == ["clusters", "label_queue", "golden_records", "results"]
    for name, event in latest(project).items():
        assert event.metadata["work"].value.startswith("built" if name in rebuilt else "none")
        assert (event.tags["dagster/data_version"] != before[name].tags["dagster/data_version"]) == (name in rebuilt)
        assert (event.metadata["dagster/row_count"].value > 0) == (name != "labels")
        assert (event.metadata["preview"].value.count("\n") > 1) == (name != "labels")


def test_a_host_deployment_feeds_the_assets(workplace):
    @dg.asset
    def export():
        pass

    from er_pipeline import Project

    project = Project()
    project.init("customers.csv", id="id")
    merged = dg.Definitions.merge(
        dg.Definitions([export]), definitions(project.folder, key_prefix="crm", deps=[export])
    )
    assert merged.resolve_asset_graph().get(dg.AssetKey(["crm", "raw_records"])).parent_keys == {export.key}
    job = merged.resolve_implicit_global_asset_job_def()
    with pytest.raises(dg.Failure, match="Materialise raw_records, standardized_features first"):
        job.execute_in_process(asset_selection=[dg.AssetKey(["crm", "blocks"])])
    assert job.execute_in_process().success
    assert project.status()["up_to_date"]


def test_a_killed_run_is_marked_failed_by_the_next(project):
    with open_instance(project.folder) as instance:
        killed = instance.add_run(dg.DagsterRun("resolve_entities", status=dg.DagsterRunStatus.STARTED))
    active_run_file(project.folder).write_text(killed.run_id)
    project.refresh()
    with open_instance(project.folder) as instance:
        assert instance.get_run_by_id(killed.run_id).status == dg.DagsterRunStatus.FAILURE
    assert not active_run_file(project.folder).exists()


@pytest.mark.parametrize("missing", ["customers.csv", "er_project/er.toml"])
def test_bad_input_inside_dagster_comes_out_as_it_was_raised(project, workplace, capfd, missing):
    (workplace / missing).unlink()
    with pytest.raises(InputError, match="does not exist"):
        run_job(project.folder, {})
    assert capfd.readouterr() == ("", "")
