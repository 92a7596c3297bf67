"""One writer per project, whether it is the command line, the Python API or a run in the Dagster UI."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from er_pipeline.progress import log


@contextmanager
def project_lock(folder: Path) -> Iterator[None]:
    """Hold the project, waiting for whoever has it. A thread may nest this; the system frees it if the process dies."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = _lock_of(folder)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.warning("Another run is using %s. Waiting for it to finish.", folder)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def lock_if_free(folder: Path) -> Iterator[bool]:
    """Hold the project if nobody else does, and say whether that was so."""
    with ExitStack() as held:
        try:
            held.enter_context(_lock_of(folder).acquire(blocking=False))
            free = True
        except Timeout:
            free = False
        yield free


def _lock_of(folder: Path) -> BaseFileLock:
    return FileLock(folder.resolve() / ".lock", is_singleton=True)
