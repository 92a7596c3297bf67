"""Changing the text of an `er.toml` as little as possible."""

from collections.abc import Iterator, Mapping
from typing import Any

import tomlkit
from tomlkit.items import AoT, Array, Comment, InlineTable, Item, Null, Table, Trivia, Whitespace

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
            continue
        comments = list(_comments(table.item(name))) if name in table and hasattr(table, "item") else []
        if after is None:
            del table[name]
        elif dotted or path == ("fields",) or isinstance(table, InlineTable) or not _holds_tables(after):
            item = tomlkit.value(toml_value(after))
            if path == ("fields",) and notes.get(name) and not isinstance(table, InlineTable):
                item.comment(one_line(notes[name]))
            table[name] = item
        else:
            table[name] = after
        if path in (("blocking",), ("pruning",)) and not dotted:
            _keep(comments, table, name)


def _comments(item: Any) -> Iterator[str]:
    """Those on and within an item. An array of tables also holds the ones above the next heading."""
    if isinstance(item, AoT):
        for entry in item.body:
            yield from _comments(entry)
    elif isinstance(item, Item) and not isinstance(item, Whitespace | Null):
        if item.trivia.comment:
            yield item.trivia.comment
        if isinstance(item, Table):
            for _, inner in item.value.body:
                yield from _comments(inner)
        elif isinstance(item, Array):
            yield from (group.comment.trivia.comment for group in item._value if group.comment)


def _keep(comments: list[str], table: Any, name: str) -> None:
    """Comments that went with a replaced or deleted item stay, below whatever took its place."""
    if not isinstance(table, Table):
        return
    item = table.item(name) if name in table else None
    surviving = [] if item is None else list(_comments(item))
    for comment in comments:
        if comment not in surviving:
            (item.body[-1] if isinstance(item, AoT) else table).add(Comment(Trivia(comment=comment)))


def _holds_tables(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(item, dict) for item in value))
