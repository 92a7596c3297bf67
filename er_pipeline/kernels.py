"""Compiled kernels, and the instructions that they need beyond Python's."""

from collections.abc import Callable
from functools import partial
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
from er_pipeline.partitions import thread_count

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


@intrinsic  # type: ignore[untyped-decorator]
def eight_bytes(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, the bytes `array[index : index + 8]` as one number, the first of them lowest."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        word = ir.IntType(64)
        return builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), ir.PointerType(word)), typ=word, align=1)

    return numba.uint64(array, numba.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def places_of(_: Any, byte: Any, array: Any, index: Any) -> Any:
    """In a kernel, a number whose bit i says whether `array[index + i]` is `byte`, for all 64 bits."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[1])(context, builder, arguments[1]).data
        vector, zero = ir.VectorType(ir.IntType(8), 64), ir.IntType(32)(0)
        address = builder.bitcast(builder.gep(data, [arguments[2]]), ir.PointerType(vector))
        first = builder.insert_element(ir.Constant(vector, None), arguments[0], zero)
        repeated = builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(zero.type, 64), None))
        equal = builder.icmp_unsigned("==", builder.load(address, typ=vector, align=1), repeated)
        return builder.bitcast(equal, ir.IntType(64))

    return numba.uint64(numba.uint8, array, numba.int64), emit
