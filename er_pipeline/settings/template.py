"""The text of a project's first `er.toml`."""

import textwrap
from collections.abc import Iterator, Mapping

from er_pipeline.settings.model import Settings
from er_pipeline.settings.schema import Key, keys_of, toml_key, toml_value
from er_pipeline.settings.section import Section

_INTRODUCTION = (
    "The settings of this project. Edit them and run `er run` again; only what they affect is redone. "
    "A setting that is commented out shows its default, or ... where it has none."
)
_WIDTH = 118
# Columns are aligned up to these widths, so that one long name does not push all lines apart.
_NAME_WIDTH, _VALUE_WIDTH = 24, 50


def render(settings: Settings, notes: Mapping[str, str]) -> str:
    lines = [*_comment(_INTRODUCTION), "", *_table(settings, (), notes)]
    return "\n".join(lines) + "\n"


def one_line(note: str) -> str:
    """A note quotes the user's cells, and a line break or a control character would end its comment."""
    return "".join(character if character.isprintable() else " " for character in note)


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)


def _table(section: Section, path: tuple[str, ...], notes: Mapping[str, str], *, explain: bool = True) -> Iterator[str]:
    """A table's own values, then the tables within it, as TOML requires."""
    keys = keys_of(type(section)).values()
    chosen = section.model_dump(mode="json", exclude_defaults=True)
    if isinstance(section, Settings):
        chosen["format"] = section.format
    for key in keys:
        if key.section is None and (explain or key.name in chosen):
            yield from _comment(key.description) if explain else ()
            yield f"{key.name} = {toml_value(chosen[key.name])}" if key.name in chosen else _suggestion(key)
    for key in keys:
        if key.section is not None and (explain or key.name in chosen):
            yield from _tables(key, key.section, getattr(section, key.name), (*path, key.name), notes, explain)


def _tables(
    key: Key, model: type[Section], value: object, path: tuple[str, ...], notes: Mapping[str, str], explain: bool
) -> Iterator[str]:
    about = _comment(key.description) if explain else []
    match value:
        case Section():
            yield from ("", f"[{toml_key(*path)}]" + f"  # {key.description}" * explain)
            yield from _table(value, path, notes, explain=explain)
        case dict() if path == ("fields",):
            yield from ("", f"[{toml_key(*path)}]  # {key.description}")
            yield from _legend(model)
            yield from _entries(value, notes)
        case dict() if value:
            for position, (name, entry) in enumerate(value.items()):
                first = explain and position == 0
                yield from ("", f"[{toml_key(*path, name)}]" + f"  # {key.description}" * first)
                yield from _table(entry, (*path, name), notes, explain=first)
        case dict():
            yield from ("", f"[{toml_key(*path)}]", *about)
        case tuple() if value:
            for entry in value:
                yield from ("", f"[[{toml_key(*path)}]]")
                yield from _table(entry, path, notes, explain=False)
        case None if not key.is_list:
            # Not as lines to uncomment: without the heading they would land in the table above.
            yield from ("", *about, f"# [{toml_key(*path)}]", *_legend(model))
        case _:
            yield from about
            yield f"# [[{toml_key(*path)}]]"
            yield from (_suggestion(inner) for inner in keys_of(model).values() if inner.info.is_required())


def _suggestion(key: Key) -> str:
    if key.default is not None:
        return f"# {key.name} = {toml_value(key.default)}"
    return f"# {key.name} = {'[...]' if key.is_list else '...'}"


def _legend(model: type[Section]) -> Iterator[str]:
    keys = keys_of(model).values()
    listed = [key for key in keys if len(key.choices) > 2]
    for key in listed:
        yield from _comment(f"{key.name}: {', '.join(key.choices)}")
    yield from _comment(f"Also: {', '.join(key.name for key in keys if key not in listed)}. See docs/settings.md.")


def _entries(entries: Mapping[str, Section], notes: Mapping[str, str]) -> Iterator[str]:
    names = [toml_key(name) for name in entries]
    values = [toml_value(entry.model_dump(mode="json", exclude_defaults=True)) for entry in entries.values()]
    name_width = max((len(name) for name in names if len(name) <= _NAME_WIDTH), default=0)
    value_width = max((len(value) for value in values if len(value) <= _VALUE_WIDTH), default=0)
    for entry, name, value in zip(entries, names, values, strict=True):
        note = f"  # {one_line(notes[entry])}" if notes.get(entry) else ""
        yield f"{name:{name_width}} = {value:{value_width}}{note}".rstrip()
