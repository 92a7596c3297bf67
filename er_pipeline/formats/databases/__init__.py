"""Tables in DuckDB, SQLite and PostgreSQL, as sources and as a place for the results."""
