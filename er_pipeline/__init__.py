"""Entity resolution as a Dagster pipeline on DuckDB."""
