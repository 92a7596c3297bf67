"""The project's `dagster/` folder. Imports no Dagster, so a run with nothing to do can look here cheaply."""

from pathlib import Path

DAGSTER_YAML = """\
# `er` rewrites this file, so edits are lost.
telemetry:
  enabled: false
nux:
  enabled: false
# One event log for all runs, which `er run` writes to as well. A database per run is slow to create.
event_log_storage:
  module: dagster._core.storage.event_log
  class: ConsolidatedSqliteEventLogStorage
  config:
    base_dir:
      env: DAGSTER_HOME
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
# For the terminal. Every event still reaches the history.
python_logs:
  python_log_level: WARNING
# By default a launched run would wait up to five seconds.
run_queue:
  dequeue_interval_seconds: 1
concurrency:
  runs:
    max_concurrent_runs: 1
"""


def dagster_home(folder: Path) -> Path:
    """Make the folder, with a dagster.yaml that turns telemetry off."""
    home = folder / "dagster"
    home.mkdir(exist_ok=True)
    (home / "dagster.yaml").write_text(DAGSTER_YAML, encoding="utf-8")
    return home


def active_run_file(folder: Path) -> Path:
    """Holds the id of the run that has the lock. Whoever takes the lock and finds it has found a killed run."""
    return folder / ".active_run"
