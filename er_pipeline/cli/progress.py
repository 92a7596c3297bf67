"""Progress on stderr, for work that turns out to be long."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import override

from er_pipeline.progress import log

# Work that ends sooner than this says nothing, so a quick error stands alone.
PATIENCE_SECONDS = 2.0


class _Progress(logging.Handler):
    """Prints warnings at once. Until it is woken, it only remembers the latest step, and what is `lasting`."""

    awake = False
    held: tuple[logging.LogRecord, ...] = ()

    @override
    def emit(self, record: logging.LogRecord) -> None:
        if self.awake or record.levelno >= logging.WARNING:
            print(record.getMessage(), file=sys.stderr, flush=True)
        else:
            self.held = (*(earlier for earlier in self.held if hasattr(earlier, "lasting")), record)

    def wake(self) -> None:
        assert self.lock
        with self.lock:
            self.awake = True
            for record in self.held:
                self.emit(record)


@contextmanager
def showing_progress() -> Iterator[None]:
    handler, level = _Progress(), log.level
    timer = threading.Timer(PATIENCE_SECONDS, handler.wake)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        log.removeHandler(handler)
        log.setLevel(level)
