"""The stages that work on pairs, run on a Dask cluster over partition files. It only divides the local run's work."""
