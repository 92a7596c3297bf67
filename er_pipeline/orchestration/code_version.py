"""A stage's code version: a hash of its function and of every part of this package that the function can reach."""

import inspect
import re
from functools import cache
from pathlib import Path

import xxhash

from er_pipeline.orchestration.stages import Function

PACKAGE = Path(__file__).parents[1]
# Whole sub-packages count, so that their word lists and other data files do too.
PART = re.compile(rb"\ber_pipeline(?:\.| import )(\w+)")


@cache
def code_version(function: Function, package: Path = PACKAGE) -> str:
    source = inspect.getsource(function).encode()
    modules = [getattr(function.__globals__.get(name), "__module__", "") for name in function.__code__.co_names]
    waiting = {b"storage", *PART.findall(source), *PART.findall(" ".join(modules).encode())}
    digests: dict[bytes, bytes] = {}
    while waiting:
        part = waiting.pop()
        digests[part], imported = _read_part(package / part.decode())
        waiting |= imported - digests.keys()
    return xxhash.xxh3_64_hexdigest(source + b"".join(digests[part] for part in sorted(digests)))


@cache
def _read_part(path: Path) -> tuple[bytes, frozenset[bytes]]:
    """The hash of a sub-package or module, and the parts that it names."""
    files = [path.with_suffix(".py"), *sorted(path.rglob("*"))]
    text = b"".join(file.read_bytes() for file in files if file.is_file() and "__pycache__" not in file.parts)
    return xxhash.xxh3_64_digest(text), frozenset(PART.findall(text))
