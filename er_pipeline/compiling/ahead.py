"""A second process that compiles a run's last kernels while the run compiles its first, until the two meet.

Threads would not do, since Numba compiles under one lock. The kernels pass through the cache on disk.
"""

import atexit
import gc
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache

from er_pipeline.progress import log

# In the second process's environment, so that it starts no third.
IS_SECOND = "ER_COMPILING_AHEAD"


@cache
def announce(*, cached: bool) -> None:
    later = "Later runs skip this." if cached else "To do this only once, set NUMBA_CACHE_DIR to a writable folder."
    log.info("Compiling kernels for this machine, which takes some seconds. %s", later, extra={"lasting": True})


@cache
def start_second_process() -> None:
    """It ends when its input closes, which the system sees to however this process ends."""
    if IS_SECOND in os.environ or not sys.executable or getattr(sys, "frozen", False):
        return
    with suppress(OSError):  # the run then compiles everything itself
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {IS_SECOND: "1", "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        threading.Thread(target=process.wait, name="compiling-ahead", daemon=True).start()  # leaves no zombie
        atexit.register(_dismiss, process)


def _dismiss(process: subprocess.Popen[bytes]) -> None:
    # A forked child of this process may hold the pipe open, so closing it is not enough.
    with suppress(subprocess.TimeoutExpired):
        process.communicate(b"\n", timeout=2)
    process.kill()


def _compile_listed() -> None:
    from er_pipeline.compiling.cache import SAVING
    from er_pipeline.compiling.signatures import listed, read_line

    def leave() -> None:
        with SAVING:
            os._exit(0)

    def leave_when_dismissed() -> None:
        os.read(sys.stdin.fileno(), 1)
        leave()

    # A notebook outlives Ctrl-C. In a thread, since this one may be in the middle of saving.
    signal.signal(signal.SIGINT, lambda *_: threading.Thread(target=leave).start())
    threading.Thread(target=leave_when_dismissed, daemon=True).start()
    for line in reversed(listed()):
        with suppress(Exception):  # the run meets a real fault itself, and reports it
            kernel, signature = read_line(line)
            kernel.compile(signature)
    leave()


if __name__ == "__main__":
    gc.disable()
    _compile_listed()
