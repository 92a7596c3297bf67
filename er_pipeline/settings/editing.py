"""Changing the text of an `er.toml` as little as possible."""

from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from er_pipeline.settings.model import Settings
from er_pipeline.settings.schema import toml_value
from er_pipeline.settings.template import one_line


def edit(text: str, old: Settings, new: Settings, notes: Mapping[str, str]) -> str:
    """`text`, which holds the `old` settings, changed to hold the `new` ones."""
    document = tomlkit.parse(text)
    before, after = (settings.model_dump(mode="json", exclude_defaults=True) for settings in (old, new))
    # A heading put among dotted keys would capture those below it.
    dotted = any(key.is_dotted() for key, _ in document.body if key)
    _apply(document, before, after, (), notes, dotted)
    return tomlkit.dumps(document)


def _apply(
    table: Any,
    old: Mapping[str, Any],
    new: Mapping[str, Any],
    path: tuple[str, ...],
    notes: Mapping[str, str],
    dotted: bool,
) -> None:
    """`old` and `new` leave defaults out, so a default that the user spelt out stays."""
    for name in {**old, **new}:
        before, after = old.get(name), new.get(name)
        if before == after:
            continue
        if name in table and isinstance(table[name], Mapping) and (after is not None or not path):
            _apply(table[name], before or {}, after or {}, (*path, name), notes, dotted)
        elif after is None:
            del table[name]
        elif dotted or path == ("fields",) or isinstance(table, InlineTable) or not _holds_tables(after):
            item = tomlkit.value(toml_value(after))
            if path == ("fields",) and notes.get(name) and not isinstance(table, InlineTable):
                item.comment(one_line(notes[name]))
            table[name] = item
        else:
            table[name] = after


def _holds_tables(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(item, dict) for item in value))
