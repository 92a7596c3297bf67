"""The settings models as plain descriptions, for whatever writes or explains `er.toml`."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAliasType, get_args, get_origin

import tomlkit
from pydantic.fields import FieldInfo

from er_pipeline.settings.section import Section


class Key(NamedTuple):
    name: str
    info: FieldInfo

    @property
    def description(self) -> str:
        return " ".join((self.info.description or "").split())

    @property
    def section(self) -> type[Section] | None:
        """The model of the table that it holds, alone, by name or in a list."""
        parts = _parts(self.info.annotation)
        return next((part for part in parts if isinstance(part, type) and issubclass(part, Section)), None)

    @property
    def by_name(self) -> bool:
        return any(get_origin(part) is dict for part in _parts(self.info.annotation))

    @property
    def is_list(self) -> bool:
        return any(get_origin(part) is tuple for part in _parts(self.info.annotation))

    @property
    def choices(self) -> list[Any]:
        parts = _parts(self.info.annotation)
        return [choice for part in parts if get_origin(part) is Literal for choice in get_args(part)]

    @property
    def default(self) -> Any:
        """None where it is required, or worked out from the data."""
        return None if self.info.is_required() else self.info.get_default(call_default_factory=True)

    @property
    def kind(self) -> str:
        names = {bool: "true or false", int: "whole number", float: "number", str: "text"}
        parts = _parts(self.info.annotation)
        return " or ".join(dict.fromkeys(names[part] for part in parts if isinstance(part, type) and part in names))


def keys_of(model: type[Section]) -> dict[str, Key]:
    return {name: Key(name, info) for name, info in model.model_fields.items()}


def _parts(annotation: Any) -> Iterator[Any]:
    """The annotation and all that is nested in it, through aliases."""
    if isinstance(annotation, TypeAliasType):
        annotation = annotation.__value__
    yield annotation
    # The keys of a table are always text.
    for argument in get_args(annotation)[1 if get_origin(annotation) is dict else 0 :]:
        yield from _parts(argument)


def toml_value(value: Any) -> str:
    """A plain value, a list or a table of them, on one line."""
    if isinstance(value, str):
        # JSON's escapes are all TOML 1.0's too, so older tools can read the file.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{toml_key(key)} = {toml_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return str(tomlkit.item(value).as_string())


def toml_key(*path: str) -> str:
    return ".".join(name if _is_bare(name) else toml_value(name) for name in path)


def _is_bare(name: str) -> bool:
    return name.isascii() and name.replace("_", "a").replace("-", "a").isalnum()
