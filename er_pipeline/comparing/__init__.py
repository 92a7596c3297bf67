"""How alike two records are."""
