"""The reference page of `er.toml`: `python -m er_pipeline.settings.reference > docs/settings.md`."""

from collections.abc import Iterator

from er_pipeline.settings.model import Settings
from er_pipeline.settings.schema import Key, keys_of, toml_value
from er_pipeline.settings.section import Section

COMMAND = "python -m er_pipeline.settings.reference > docs/settings.md"
_INTRODUCTION = f"""\
<!-- Generated from the models in er_pipeline/settings. Change those, then run: {COMMAND} -->

# Settings

`er init` or the first `er run` writes `er.toml` in the project folder. After that the file is yours: an option on the
command line changes only its own setting, and your comments stay. A wrong key or value is reported with its line and
the nearest valid one. [Fields](fields.md) explains the types and roles.
"""


def reference() -> str:
    return "\n".join([_INTRODUCTION, *_section(Settings, "", set())])


def _section(model: type[Section], path: str, outer: set[type[Section]]) -> Iterator[str]:
    keys = keys_of(model).values()
    # A table that holds its own kind, as a nested rule does, is described once.
    outer = outer | {model}
    yield from ("| key | value | default | meaning |", "|---|---|---|---|")
    for key in keys:
        if key.section is None or key.section in outer:
            meaning = key.description.replace("|", r"\|")
            yield f"| `{key.name}` | {_value(key)} | {_default(key)} | {meaning} |"
    yield ""
    for key in keys:
        if key.section is not None and key.section not in outer:
            inner = f"{path}{key.name}{'.NAME' * key.by_name}"
            yield from (f"## `[[{inner}]]`" if key.is_list else f"## `[{inner}]`", "", key.description, "")
            yield from _section(key.section, f"{inner}.", outer)


def _value(key: Key) -> str:
    if key.section:
        return "list of such tables" if key.is_list else "such a table"
    value = ", ".join(f"`{toml_value(choice)}`" for choice in key.choices) or key.kind
    if key.choices and key.kind:
        value += f" or a {key.kind}"
    if key.by_name:
        return f"table of lists of {value}" if key.is_list else f"table of {value}"
    return f"list of {value}" if key.is_list else value


def _default(key: Key) -> str:
    if key.info.is_required():
        return "required"
    return "" if key.default in (None, (), {}) else f"`{toml_value(key.default)}`"


if __name__ == "__main__":
    print(reference(), end="")
