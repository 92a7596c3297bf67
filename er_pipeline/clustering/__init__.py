"""From pair scores to groups of records."""
