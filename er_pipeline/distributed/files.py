"""Values on shared storage, for the length of one run. A reader maps their arrays, and loads only what it touches."""

import mmap
import pickle
from pathlib import Path
from typing import Any
from uuid import uuid4

import cloudpickle

ALIGNMENT, FOOTER_BYTES = 64, 8


def write(path: Path, value: object) -> None:
    """By rename, so that a task may be killed, or run twice at once. The arrays come first, then the rest."""
    arrays: list[pickle.PickleBuffer] = []
    rest, spans = cloudpickle.dumps(value, protocol=5, buffer_callback=arrays.append), []
    temporary = path.with_name(f"{uuid4().hex}.tmp")
    with temporary.open("wb") as file:
        for array in arrays:
            file.write(bytes(-file.tell() % ALIGNMENT))
            spans.append((file.tell(), file.write(array.raw())))
        file.write(file.write(pickle.dumps((rest, spans))).to_bytes(FOOTER_BYTES))
    temporary.replace(path)


def read(path: Path) -> Any:
    with path.open("rb") as file:
        # Copy-on-write, because numba would compile every kernel again for read-only arrays.
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    rest, spans = pickle.loads(data[-FOOTER_BYTES - int.from_bytes(data[-FOOTER_BYTES:]) : -FOOTER_BYTES])
    return pickle.loads(rest, buffers=[data[start : start + size] for start, size in spans])
