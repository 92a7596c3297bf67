"""Savings that suit a process of our own, and that a library must not impose on its caller's."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# The libraries create about half this many lasting objects as they load, and each collection would walk them all.
COLLECT_AFTER_OBJECTS = 1_000_000


@contextmanager
def quick_process() -> Iterator[None]:
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    # The stages hold BLAS to one thread, and its others would spin while they wait for work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _hide_pandas_from_arrow()
    try:
        yield
    finally:
        gc.freeze()  # spares the last collection, at exit


def _hide_pandas_from_arrow() -> None:
    """Arrow imports pandas, in 0.2 s, to ask whether a list is a Series. It looks once, and remembers the answer."""
    import pyarrow as pa

    finder = _NoPandas()
    sys.meta_path.insert(0, finder)
    pa.array([])
    sys.meta_path.remove(finder)


class _NoPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)
