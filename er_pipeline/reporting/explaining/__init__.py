"""`er explain`: why two records are or are not one entity, and what holds an entity together."""
