"""Numba's cache on disk, with a last place to keep it and a cheaper way to load from it."""

import os
import stat
import tempfile
import threading
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.core.runtime import rtsys

# Numba writes a kernel's index before its code. A process that ended in between would leave older code under it.
SAVING = threading.Lock()


class _InTemporaryFolder(caching.UserWideCacheLocator):  # type: ignore[misc]
    """For a read-only installation whose user has no home to write to, as in many containers."""

    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)
        self._subfolder: str = self.get_suitable_cache_subpath(file)

    def get_cache_path(self) -> str:
        return os.fspath(_private_folder() / self._subfolder)


def _private_folder() -> Path:
    """The cache holds code, so a folder that someone else has made or can write to will not do."""
    folder = Path(tempfile.gettempdir(), f"er-pipeline-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    return folder


class _Places(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _InTemporaryFolder)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """Raises RuntimeError where no folder can be written."""

    _impl_class = _Places

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own first imports all that a compilation could need, SciPy included. Loading needs only its runtime.
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with SAVING:
            super().save_overload(signature, compiled)
