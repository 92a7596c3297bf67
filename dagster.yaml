# For `dagster dev` in a clone. `er ui` writes its own, in the project's dagster/ folder.
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 1
