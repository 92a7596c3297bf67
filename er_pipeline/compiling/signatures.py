"""The kernels of a default run with their argument types, in the order of first use.

The list only says what is worth compiling ahead. A wrong line costs time, and cannot change a result.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from numba import types

LIST = Path(__file__).with_name("signatures.jsonl")
PREFIX = __name__.partition(".")[0] + "."


@cache
def listed() -> list[str]:
    return LIST.read_text(encoding="utf-8").splitlines()


def line_for(function: Any, signature: Iterable[Any]) -> str:
    return json.dumps([_name(function), *map(_spell, signature)])


def read_line(line: str) -> tuple[Any, tuple[Any, ...]]:
    """The kernel and its signature."""
    name, *arguments = json.loads(line)
    return resolve_name(PREFIX + name), tuple(map(_read, arguments))


def _name(thing: Any) -> str:
    return f"{thing.__module__.removeprefix(PREFIX)}:{thing.__name__}"


def _spell(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return [_name(kind.instance_class), *map(_spell, kind)]
    if isinstance(kind, types.Array):
        return f"{kind.dtype} {kind.ndim} {kind.layout}{'' if kind.mutable else ' readonly'}"
    return str(kind)


def _read(spelled: Any) -> Any:
    if isinstance(spelled, list):
        name, *members = spelled
        return types.BaseTuple.from_types([*map(_read, members)], resolve_name(PREFIX + name))
    name, *shape = spelled.split()
    scalar = types.boolean if name == "bool" else getattr(types, name)
    return types.Array(scalar, int(shape[0]), shape[1], readonly="readonly" in shape) if shape else scalar
