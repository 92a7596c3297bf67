"""From clusters to published entities: stable ids, golden records and results."""
