"""Keeping within `memory_limit`: large arrays go to files, of which only the pages in use are in memory.

Such an array is an ordinary one to the kernels, so a run that spills does the same sums as one that does not.
"""

import copy
import ctypes
import mmap
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import is_dataclass
from math import prod
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import numpy as np
import psutil
import pyarrow as pa
from numpy.typing import NDArray

# Of the machine's or the container's memory, where the user has set no limit.
USUAL_SHARE = 1 / 2
# Where a container sees its own limit, under cgroup v2 and v1. psutil reports the host's memory.
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
SMALLEST_BYTES = 1_000_000_000
# An array is large from this share of the limit on. A stage has a few dozen arrays as long as the table.
LARGE_SHARE = 1 / 100
IDLE_BYTES = 4_000_000
# The share of the limit that the tasks under way may take between them.
WORKING_SHARE = 1 / 3
# From this share of the limit on, the files' pages are handed back.
FULL_SHARE, WATCH_SECONDS = 0.8, 0.01
FASTEST_GROWTH = 20e9  # bytes a second


class Limit(NamedTuple):
    size: int  # in bytes
    folder: Path
    large: float  # the bytes from which an array goes to disk


_LIMIT: ContextVar[Limit | None] = ContextVar("memory_limit", default=None)
_MAPS: weakref.WeakValueDictionary[int, mmap.mmap] = weakref.WeakValueDictionary()  # by address


def _maps() -> list[mmap.mmap]:
    return [pages for reference in _MAPS.valuerefs() if (pages := reference()) is not None]


def _is_on_disk(address: int) -> bool:
    return any(0 <= address - pa.py_buffer(pages).address < len(pages) for pages in _maps())


def _usual_limit() -> int:
    sizes = [psutil.virtual_memory().total]
    for file in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            sizes.append(int(file.read_text()))
    return max(int(min(sizes) * USUAL_SHARE), SMALLEST_BYTES)


@contextmanager
def limited(size: int | None, folder: Path) -> Iterator[None]:
    """Within the block, spill to the disk that `folder` is on. What has been spilled stays valid afterwards."""
    if _LIMIT.get():
        yield
        return
    size = size or _usual_limit()
    limit = Limit(size, next(filter(Path.exists, (folder, *folder.parents))), size * LARGE_SHARE)
    done = threading.Event()
    watcher = threading.Thread(target=_watch, args=(limit, done), name="memory-watcher", daemon=True)
    watcher.start()
    try:
        with _LIMIT.set(limit):
            yield
    finally:
        done.set()
        watcher.join()


@contextmanager
def mostly_idle() -> Iterator[None]:
    """For arrays that few stages read, and that so go to disk at a smaller size."""
    limit = _LIMIT.get()
    with _LIMIT.set(limit and limit._replace(large=min(limit.large, IDLE_BYTES))):
        yield


def _watch(limit: Limit, done: threading.Event) -> None:
    process, room = psutil.Process(), 0.0
    while not done.wait(max(room / FASTEST_GROWTH, WATCH_SECONDS)):
        if (room := limit.size * FULL_SHARE - process.memory_info().rss) < 0:
            release_unused()


def release_unused() -> None:
    """Hand back the files' pages, which the system caches while it has room, and what the allocators have kept."""
    for pages in _maps():
        pages.madvise(mmap.MADV_DONTNEED)
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc's
        trim(0)


def limit_bytes() -> int | None:
    return limit.size if (limit := _LIMIT.get()) else None


def tasks_within_limit(wanted: int, task_bytes: int) -> int:
    """How many tasks of this size may run at once."""
    limit = _LIMIT.get()
    return min(wanted, max(int(limit.size * WORKING_SHARE / task_bytes), 1)) if limit and task_bytes else wanted


class Pile:
    """An array that is built from its parts in turn. They are all of one type, and there is at least one."""

    def __init__(self) -> None:
        self.limit, self.rows = _LIMIT.get(), 0
        self.parts: list[NDArray[Any]] = []
        self.dtype: np.dtype[Any]
        self.row_shape: tuple[int, ...]
        self.file: IO[bytes] | None = None

    def add(self, part: NDArray[Any]) -> None:
        self.parts.append(part)
        assert not self.rows or (self.dtype, self.row_shape) == (part.dtype, part.shape[1:])
        self.rows, self.dtype, self.row_shape = self.rows + len(part), part.dtype, part.shape[1:]
        if self.limit and (self.file or self.rows * part.itemsize * prod(self.row_shape) > self.limit.large):
            if not self.file:
                # It has no name, so not even a killed run leaves it behind.
                self.file = tempfile.TemporaryFile(dir=self.limit.folder)  # noqa: SIM115
                weakref.finalize(self, self.file.close)
            self.file.writelines(np.ascontiguousarray(held).reshape(-1).view(np.uint8).data for held in self.parts)
            self.parts.clear()

    def whole(self) -> NDArray[Any]:
        """All that has been added so far."""
        if self.file:
            self.file.flush()
            pages = mmap.mmap(self.file.fileno(), 0, trackfd=False)
            _MAPS[pa.py_buffer(pages).address] = pages
            return np.frombuffer(pages, self.dtype).reshape(self.rows, *self.row_shape)
        if len(self.parts) > 1:
            self.parts = [np.concatenate(self.parts)]
        return self.parts[0]


def concatenated(parts: Iterable[NDArray[Any]]) -> NDArray[Any]:
    return columns_of((part,) for part in parts)[0]


def columns_of(parts: Iterable[Iterable[NDArray[Any]]]) -> list[NDArray[Any]]:
    """Each part has a piece of every column."""
    piles: list[Pile] = []
    for part in parts:
        for at, piece in enumerate(part):
            if at == len(piles):
                piles.append(Pile())
            piles[at].add(piece)
    return [pile.whole() for pile in piles]


def spilled[V](value: V) -> V:
    """An equal value with its large arrays on disk, if there is a limit. It looks inside tuples and dataclasses."""
    return cast("V", _spilled(value, limit)) if (limit := _LIMIT.get()) else value


def _spilled(value: Any, limit: Limit) -> Any:
    match value:
        case np.ndarray() if value.nbytes > limit.large and not _is_on_disk(value.ctypes.data):
            moved = concatenated([value])
            moved.flags.writeable = value.flags.writeable  # numba compiles for either kind apart
            return moved
        case pa.Buffer() if value.size > limit.large and not _is_on_disk(value.address):
            return pa.py_buffer(concatenated([np.frombuffer(value, np.uint8)]))
        case pa.LargeStringArray():
            buffers = [_spilled(buffer, limit) for buffer in value.buffers()]
            return pa.Array.from_buffers(value.type, len(value), buffers, value.null_count, value.offset)
        case pa.ChunkedArray():
            return pa.chunked_array([_spilled(chunk, limit) for chunk in value.chunks], value.type)
        case pa.Table() if value.num_columns:
            return pa.Table.from_arrays([_spilled(column, limit) for column in value.columns], schema=value.schema)
        case tuple():
            return getattr(value, "_make", tuple)(_spilled(part, limit) for part in value)
        case _ if is_dataclass(value) and not isinstance(value, type):
            parts = {name: _spilled(part, limit) for name, part in vars(value).items()}
            if all(part is getattr(value, name) for name, part in parts.items()):
                return value
            twin = copy.copy(value)
            vars(twin).update(parts)
            return twin
        case _:
            return value
