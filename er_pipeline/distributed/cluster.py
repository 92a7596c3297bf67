"""The connection to a scheduler, and running one task per partition. Only file names and counts travel through it."""

import shutil
import weakref
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import xxhash
from distributed import Client, KilledWorker

from er_pipeline.arrays import starts_of
from er_pipeline.distributed import files
from er_pipeline.distributed.parts import Parts
from er_pipeline.errors import InputError
from er_pipeline.settings.engine import EngineSettings
from er_pipeline.storage.tables import Table

FOLDER = "partitions"
PACKAGE = Path(__file__).parents[1]


class Cluster:
    """Its user holds the project's lock, so whatever is in `partitions/` was left by a run that was killed."""

    def __init__(self, settings: EngineSettings, project: Path) -> None:
        self.partition_records, self.folder = settings.partition_records, project.absolute() / FOLDER
        place, seconds = f'er.toml, engine.scheduler: "{settings.scheduler}"', settings.wait_seconds
        try:
            self.client: Any = Client(settings.scheduler, timeout=seconds, set_as_default=False)
        except (OSError, RuntimeError, TypeError) as error:  # the last two where TLS has no certificates
            raise InputError(
                f"{place} cannot be reached: {error}\nStart it with `dask scheduler`, or remove the key to run here."
            ) from None
        try:
            self.client.wait_for_workers(1, timeout=seconds)
        except TimeoutError:
            self.client.close()
            raise InputError(f"{place} has no workers. Start some with `dask worker {settings.scheduler}`.") from None
        shutil.rmtree(self.folder, ignore_errors=True)

    def close(self) -> None:
        self.client.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def each[R](self, work: Callable[[int], R], count: int) -> list[R]:
        """`work(number)` for each number below `count`. The arrays that it closes over reach the workers as a file."""
        job = self._new_folder() / "job"
        files.write(job, work)
        futures = self.client.map(_run, range(count), job=job, version=_version(), pure=False)
        try:
            return list(self.client.gather(futures))
        except KilledWorker:
            raise InputError(
                "One partition has ended several workers in turn, most likely for lack of memory.\n"
                f"Give them more, or lower engine.partition_records in er.toml from {self.partition_records}."
            ) from None
        finally:
            shutil.rmtree(job.parent, ignore_errors=True)

    def table[T: Table](self, work: Callable[[int], T], count: int) -> Parts[T]:
        """The table whose partitions `work` gives."""
        folder = self._new_folder()
        return _owning(folder, self.each(lambda number: _store(folder, number, work(number)), count))

    def map[T: Table, U: Table](self, work: Callable[[T], U], parts: Parts[T]) -> Parts[U]:
        return self.table(lambda number: work(parts.part(number)), parts.count)

    def keep[T: Table](self, pieces: Iterable[T]) -> Parts[T]:
        """The table whose partitions this process reads one by one."""
        folder = self._new_folder()
        return _owning(folder, [_store(folder, number, piece) for number, piece in enumerate(pieces)])

    def share[V](self, value: V) -> Callable[[], V]:
        """A way for the tasks of several steps to load `value`, which is written only once."""
        path = self._new_folder() / "value"
        files.write(path, value)
        return lambda: files.read(path)

    def _new_folder(self) -> Path:
        (folder := self.folder / uuid4().hex).mkdir(parents=True)
        return folder


def _store(folder: Path, number: int, table: Table) -> int:
    files.write(folder / str(number), table)
    return len(table)


def _owning(folder: Path, sizes: list[int]) -> Parts[Any]:
    """The files go when this process has no more use for the table."""
    parts: Parts[Any] = Parts(folder, starts_of(np.array(sizes)))
    weakref.finalize(parts, shutil.rmtree, folder, ignore_errors=True)
    return parts


def _run(number: int, job: Path, version: str) -> Any:
    """Checked in every task, since a worker may join at any time."""
    if version != _version():
        raise InputError("A worker runs another version of er-pipeline. Install this one there, and restart it.")
    if not job.exists():
        raise InputError(f"A worker cannot see {job.parents[2]}. Mount the project folder at that path on every one.")
    return files.read(job)(number)


@cache
def _version() -> str:
    sources = sorted(path for path in PACKAGE.rglob("*") if path.suffix in {".py", ".json"})
    return xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in sources))
