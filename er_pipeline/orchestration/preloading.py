"""Importing Dagster while a large input is read, which mostly runs without the interpreter lock."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from er_pipeline.formats.patterns import files_of

# With less to read, the two threads would only take turns.
LARGE_BYTES = 4 << 20


def preload_dagster(inputs: Iterable[Path]) -> None:
    if sum(file.stat().st_size for path in inputs for file in files_of(path) if file.exists()) >= LARGE_BYTES:
        threading.Thread(target=_load, name="preloading").start()


def _load() -> None:
    with suppress(Exception):  # the run's own import meets it again, and reports it
        import_module("er_pipeline.orchestration.instance")
