"""Ctrl-C ends a command promptly and quietly, whatever the library that is at work makes of the signal."""

import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED, STOPPED = 130, "Stopped."
# For an orderly stop, which marks the run in its history. After that it ends as in a crash, which loses nothing.
GRACE_SECONDS = 1.0


@contextmanager
def stopping_promptly() -> Iterator[None]:
    """Python runs a handler only between two steps of the main thread, but tells this socket at once."""
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.fileno(), warn_on_full_buffer=False)
    threading.Thread(target=_watch, args=(heard, told), name="ctrl-c", daemon=True).start()
    try:
        yield
    except BaseException:
        # Compiled code may put an error of its own in the interrupt's place, such as an ImportError.
        if not (select.select([heard], [], [], 0)[0] and signal.SIGINT in heard.recv(64, socket.MSG_PEEK)):
            raise
        print(STOPPED, file=sys.stderr)
        sys.exit(INTERRUPTED)


def _watch(heard: socket.socket, told: socket.socket) -> None:
    with heard, told:
        while signal.SIGINT not in heard.recv(1, socket.MSG_PEEK):  # which stays there for the main thread to see
            heard.recv(1)
        time.sleep(GRACE_SECONDS)
        try:
            os.write(2, f"{STOPPED}\n".encode())
        finally:
            os._exit(INTERRUPTED)
