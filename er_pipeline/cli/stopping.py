"""Ctrl-C ends a command promptly, even inside a compiled kernel or a library that puts the signal off."""

import os
import signal
import socket
import threading
import time

INTERRUPTED = 130
# For an orderly stop, which marks the run in its history. After that it ends as in a crash, which loses nothing.
GRACE_SECONDS = 1.0


def stop_promptly() -> None:
    """Python runs a handler only between two steps of the main thread, but tells this socket at once."""
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.fileno(), warn_on_full_buffer=False)
    threading.Thread(target=_watch, args=(heard, told), name="ctrl-c", daemon=True).start()


def _watch(heard: socket.socket, told: socket.socket) -> None:
    with heard, told:
        while signal.SIGINT not in heard.recv(64):
            pass
        time.sleep(GRACE_SECONDS)
        try:
            os.write(2, b"Stopped.\n")
        finally:
            os._exit(INTERRUPTED)
