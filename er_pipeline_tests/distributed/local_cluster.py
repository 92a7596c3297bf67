"""Two worker processes on the loopback address, and the tables that they must get right."""

from distributed import LocalCluster

from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.cluster_assets import ON_CLUSTER
from er_pipeline.settings.file import load_settings
from er_pipeline.storage.assets import asset_path, load_asset, tables_of
from er_pipeline.storage.columns import to_arrow

NAMES = [function.__name__ for function in ON_CLUSTER]


def local_cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    return LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options)


def tables(project):
    stages = PIPELINE.active(load_settings(project.folder))
    values = {name: load_asset(asset_path(project.folder, name), stages[name].kind) for name in NAMES}
    return {(name, part): to_arrow(table) for name in NAMES for part, table in tables_of(values[name]).items()}
