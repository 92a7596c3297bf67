"""Compiled kernels, and running them over partitions on several threads.

A kernel works on one range of items and writes only that range's results, so the outcome cannot depend on the
number of threads.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

import numba
from filelock import FileLock
from llvmlite import ir
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, register_jitable

from er_pipeline.compiling.ahead import announce, start_second_process
from er_pipeline.compiling.cache import KernelCache
from er_pipeline.compiling.signatures import line_for, listed

# How many steps before their use scattered cells are prefetched.
AHEAD = 8

_KERNELS: set[Any] = set()


def kernel[F: Callable[..., object]](function: F) -> F:
    """Compile `function` on first use, cache it on disk, and let it run without the interpreter lock.

    Numba renews a cached kernel when its own file changes, not when a kernel that it calls does. So a kernel
    calls only kernels of the same file.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    _KERNELS.add(compiled)
    try:
        compiled._cache = KernelCache(function)
    except RuntimeError:  # no folder can be written, so every process compiles
        return cast("F", compiled)
    compiled.compile = partial(_compile_in_turn, compiled.compile, Path(compiled.stats.cache_path), function)
    return cast("F", compiled)


def _compile_in_turn(load_or_compile: Callable[[Any], Any], cache: Path, function: Any, signature: Any) -> Any:
    """One process at a time, so that the second finds the first's work in the cache.

    Numba does not lock its cache: two processes that save a kernel for different types can take the same file.
    Its own lock comes first, as it does when one kernel calls another.
    """
    path = cache / f"{function.__module__}.{function.__name__}.lock"
    with global_compiler_lock, FileLock(path, is_singleton=True):
        return load_or_compile(signature)


class _FirstRun(event.Listener):  # type: ignore[misc]
    """Hears of each compilation, which means that the cache lacked it."""

    def on_start(self, compilation: Any) -> None:
        compiled, signature = compilation.data["dispatcher"], compilation.data["args"]
        if compiled not in _KERNELS:
            return
        cached = isinstance(compiled._cache, KernelCache)
        announce(cached=cached)
        if cached and thread_count() > 1 and line_for(compiled.py_func, signature) in listed():
            start_second_process()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _FirstRun())


def subroutine[F: Callable[..., object]](function: F) -> F:
    """A function that only kernels call, which spares compiling a way in from Python."""
    return cast("F", register_jitable(error_model="numpy", no_cfunc_wrapper=True)(function))


def inlined[F: Callable[..., object]](function: F) -> F:
    """A piece of a kernel that is pasted into its callers, which spares counting references to its arrays."""
    return cast("F", numba.njit(inline="always", error_model="numpy")(function))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(vector, index)` starts loading that cell, so that waits for memory overlap."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        pointer, word = ir.PointerType(ir.IntType(8)), ir.IntType(32)
        call = builder.module.declare_intrinsic(
            "llvm.prefetch", [pointer], ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        )
        for_reading, keep_close, as_data = word(0), word(3), word(1)
        builder.call(
            call, [builder.bitcast(builder.gep(data, [arguments[1]]), pointer), for_reading, keep_close, as_data]
        )

    return numba.void(array, numba.int64), emit


def thread_count() -> int:
    """The processors that this process may use. Python's own PYTHON_CPU_COUNT overrides it."""
    return os.process_cpu_count() or 1


def in_threads[T, R](work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`work(item)` for each item, in order."""
    pool = ThreadPoolExecutor(thread_count())
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


def over_partitions[R](work: Callable[[int, int], R], count: int, size: int) -> list[R]:
    """`work(start, stop)` for each run of `size` items out of `count`, in order; once even if there are none."""
    bounds = list(pairwise([*range(0, max(count, 1), size), count]))
    return [work(*bounds[0])] if len(bounds) == 1 else in_threads(lambda bound: work(*bound), bounds)
