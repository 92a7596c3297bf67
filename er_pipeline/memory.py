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
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import is_dataclass
from math import prod
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import numpy as np
import psutil
import pyarrow as pa
from numpy.typing import NDArray

# An array is large from this share of the limit on. A stage has a few dozen arrays as long as the table.
LARGE_SHARE = 1 / 100
# The share of the limit that the tasks under way may take between them.
WORKING_SHARE = 1 / 3
# From this share of the limit on, the files' pages are handed back.
FULL_SHARE, WATCH_SECONDS = 0.85, 0.02


class Limit(NamedTuple):
    size: int  # in bytes
    folder: Path

    def is_large(self, size: int) -> bool:
        return size > self.size * LARGE_SHARE


_LIMIT: ContextVar[Limit | None] = ContextVar("memory_limit", default=None)
_MAPS: weakref.WeakValueDictionary[int, mmap.mmap] = weakref.WeakValueDictionary()  # by address


def _maps() -> list[mmap.mmap]:
    return [pages for reference in _MAPS.valuerefs() if (pages := reference()) is not None]


def _is_on_disk(address: int) -> bool:
    return any(0 <= address - pa.py_buffer(pages).address < len(pages) for pages in _maps())


@contextmanager
def limited(size: int | None, folder: Path) -> Iterator[None]:
    """Within the block, spill to the disk that `folder` is on. What has been spilled stays valid afterwards."""
    if size is None or _LIMIT.get():
        yield
        return
    limit, done = Limit(size, next(filter(Path.exists, (folder, *folder.parents)))), threading.Event()
    watcher = threading.Thread(target=_watch, args=(limit, done), name="memory-watcher", daemon=True)
    watcher.start()
    try:
        with _LIMIT.set(limit):
            yield
    finally:
        done.set()
        watcher.join()


def _watch(limit: Limit, done: threading.Event) -> None:
    """A page that is handed back stays in the system's cache for as long as that has room."""
    process = psutil.Process()
    while not done.wait(WATCH_SECONDS):
        if process.memory_info().rss > limit.size * FULL_SHARE:
            for pages in _maps():
                pages.madvise(mmap.MADV_DONTNEED)
            release_unused()


def release_unused() -> None:
    """Arrow and the C library each keep what was freed, and neither can use the other's."""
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
        if self.limit and (self.file or self.limit.is_large(self.rows * part.itemsize * prod(self.row_shape))):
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
        case np.ndarray() if limit.is_large(value.nbytes) and not _is_on_disk(value.ctypes.data):
            moved = concatenated([value])
            moved.flags.writeable = value.flags.writeable  # numba compiles for either kind apart
            return moved
        case pa.Buffer() if limit.is_large(value.size) and not _is_on_disk(value.address):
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
            twin = copy.copy(value)
            vars(twin).update({name: _spilled(part, limit) for name, part in vars(value).items()})
            return twin
        case _:
            return value
