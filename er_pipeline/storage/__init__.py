"""How tables are declared and kept in DuckDB files."""
