"""One writer per project, whether it is the command line, the Python API or a run in the Dagster UI."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from er_pipeline.progress import log


@contextmanager
def project_lock(folder: Path) -> Iterator[None]:
    """Hold the project, waiting for whoever has it. A thread may nest this; the system frees it if the process dies."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.resolve() / ".lock", is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.warning("Another run is using %s. Waiting for it to finish.", folder)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
