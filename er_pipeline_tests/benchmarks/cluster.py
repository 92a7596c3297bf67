"""CPU seconds per stage, locally and on a cluster of two worker processes, and whether the tables are the same.

python -m er_pipeline_tests.benchmarks.cluster FILE... [--one-to-one] [--partition-records N]
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from er_pipeline import Project
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.workbench import Workbench
from er_pipeline.settings.engine import EngineSettings
from er_pipeline.settings.file import load_settings
from er_pipeline_tests.distributed.local_cluster import NAMES, local_cluster, tables


def costs(project, engine, workers=()):
    """Per asset, the CPU seconds of this process and of the workers, with the writing of its file."""
    settings, spent = load_settings(project.folder).model_copy(update={"engine": engine}), {}

    def clocks():
        return time.process_time(), sum(sum(worker.cpu_times()[:2]) for worker in workers)

    with closing(Workbench(PIPELINE, settings, project.folder, {})) as bench:
        names = [name for name in PIPELINE.routine if name in bench.stages]
        for name in names:
            before = clocks()
            built = bench.materialize(name, names).reason
            for write in bench.writes:
                write.result()
            if built:
                spent[name] = [after - earlier for after, earlier in zip(clocks(), before, strict=True)]
    return spent


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("files", nargs="+")
    parser.add_argument("--one-to-one", action="store_true")
    parser.add_argument("--partition-records", type=int, default=EngineSettings().partition_records)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, local_cluster() as dask:
        project = Project(Path(folder) / "project")
        project.init(*arguments.files, one_to_one=arguments.one_to_one, ids_only=True)
        local, expected = costs(project, EngineSettings()), tables(project)
        engine = EngineSettings(scheduler=dask.scheduler_address, partition_records=arguments.partition_records)
        remote = costs(project, engine, [psutil.Process(nanny.pid) for nanny in dask.workers.values()])
        print("| asset | local | coordinator | workers | file, MB |")
        for name, (seconds, _) in local.items():
            here, there = remote[name] if name in NAMES else (seconds, 0)
            size = (project.folder / "assets" / f"{name}.duckdb").stat().st_size / 1e6
            print(f"| `{name}` | {seconds:.1f} | {here:.1f} | {there:.1f} | {size:.0f} |")
        for name, table in tables(project).items():
            print(*name, len(table), "same" if table.equals(expected[name]) else "DIFFERENT")


if __name__ == "__main__":
    main()
