"""Running work over partitions on several threads.

A task works on one range of items and writes only that range's results, so the outcome cannot depend on the number
of threads.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import pairwise
from typing import Any

from numpy.typing import NDArray

from er_pipeline.memory import columns_of, concatenated, tasks_within_limit

# NumPy's temporaries of this length stay in the processor's cache, and need no fresh pages.
ROWS = 100_000
# Results that may wait, per thread, for an earlier one that is slow.
WAITING = 8


def thread_count() -> int:
    """The processors that this process may use. Python's own PYTHON_CPU_COUNT overrides it."""
    return os.process_cpu_count() or 1


def in_turn[T, R](work: Callable[[T], R], items: Iterable[T], task_bytes: int = 0) -> Iterator[R]:
    """`work(item)` for each item, in order. `task_bytes` is about the most memory that one call takes."""
    threads, context = tasks_within_limit(thread_count(), task_bytes), copy_context()
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(lambda item: context.copy().run(work, item), items, buffersize=WAITING * threads)
    finally:
        pool.shutdown(cancel_futures=True)


def in_threads[T, R](work: Callable[[T], R], items: Iterable[T], task_bytes: int = 0) -> list[R]:
    return list(in_turn(work, items, task_bytes))


def spans(count: int, size: int = ROWS) -> list[tuple[int, int]]:
    """The start and stop of each run of `size` items out of `count`; one even if there are none."""
    return list(pairwise([*range(0, max(count, 1), size), count]))


def partitions[R](work: Callable[[int, int], R], count: int, size: int = ROWS) -> Iterator[R]:
    """`work(start, stop)` for each of the `spans`, in order."""
    bounds = spans(count, size)
    return iter([work(*bounds[0])]) if len(bounds) == 1 else in_turn(lambda bound: work(*bound), bounds)


def over_partitions[R](work: Callable[[int, int], R], count: int, size: int = ROWS) -> list[R]:
    return list(partitions(work, count, size))


def gathered(work: Callable[[int, int], NDArray[Any]], count: int, size: int = ROWS) -> NDArray[Any]:
    """The partitions' arrays as one."""
    return concatenated(partitions(work, count, size))


def gathered_columns(
    work: Callable[[int, int], Iterable[NDArray[Any]]], count: int, size: int = ROWS
) -> list[NDArray[Any]]:
    """As `gathered`, for work that gives several arrays."""
    return columns_of(partitions(work, count, size))
