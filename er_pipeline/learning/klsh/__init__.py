"""The publication's method: weighted vectors, and k-means within components."""
