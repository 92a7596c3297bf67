"""What is wrong with an `er.toml`, in its author's terms."""

import tomllib
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from er_pipeline.errors import did_you_mean
from er_pipeline.settings.model import Settings
from er_pipeline.settings.schema import Key, keys_of, toml_key, toml_value
from er_pipeline.settings.section import Section

type Location = tuple[int | str, ...]

_MAX_SHOWN = 5
_EXPECTED = {
    "string_type": "should be text in quotes",
    "tuple_type": "should be a list in square brackets",
    "model_type": "should be a table of settings",
    "dict_type": "should be a table of settings",
    "too_short": "should not be empty",
    "bool_type": "should be true or false",
    "bool_parsing": "should be true or false",
}


def explain_syntax(error: tomllib.TOMLDecodeError, text: str, file: str) -> str:
    line = text.split("\n")[error.lineno - 1].strip()
    if any(quote in line for quote in "“”‘’„"):
        advice = 'Use straight quotes (").'
    elif "\\" in line:
        advice = "Write a path with forward slashes, or in single quotes."
    elif "overwrite" in error.msg or "twice" in error.msg or "Duplicate" in error.msg:
        advice = "This is set twice. Remove one of the two."
    else:
        advice = 'A setting is written name = value, with text in quotes: path = "customers.csv".'
    return f"{file}, line {error.lineno}: this is not valid TOML ({error.msg}).\n    {line}\n{advice}"


def explain_values(error: ValidationError, text: str, file: str) -> str:
    problems: list[Mapping[str, Any]] = list(error.errors())
    # A misspelt key is also reported as missing, and a list with a wrong item as too short.
    misspelt = {problem["loc"][:-1] for problem in problems if problem["type"] == "extra_forbidden"}
    parents = {problem["loc"][:-1] for problem in problems}
    problems = [
        problem
        for problem in problems
        if not (problem["type"] == "missing" and problem["loc"][:-1] in misspelt)
        and not (problem["type"] == "too_short" and any(p[: len(problem["loc"])] == problem["loc"] for p in parents))
    ]
    lines = []
    for problem in problems[:_MAX_SHOWN]:
        location = problem["loc"]
        line = _line_of(location[:-1] if problem["type"] == "missing" else location, text)
        lines.append(f"{file}{f', line {line}' if line else ''}: {_sentence(problem)}")
    if len(problems) > _MAX_SHOWN:
        lines.append(f"There are {len(problems) - _MAX_SHOWN} more problems.")
    return "\n".join(lines)


def _sentence(problem: Mapping[str, Any]) -> str:
    location, kind = problem["loc"], problem["type"]
    place = _place(location)
    model, key = _look_up(location)
    if kind == "extra_forbidden":
        return f"{place} is not a setting. {_home_of(location[-1]) or did_you_mean(location[-1], model.model_fields)}"
    if kind == "missing":
        choices = f" Choose from: {', '.join(map(str, key.choices))}." if key and key.choices else ""
        return f"{place} is missing. {key.description if key else ''}{choices}"
    if kind == "value_error":
        return f"{place}: {problem['ctx']['error']}" if place else str(problem["ctx"]["error"])
    wrong = f"{place} = {toml_value(problem['input'])}"
    if kind == "literal_error" and key:
        return f"{wrong} is not known. {did_you_mean(str(problem['input']), map(str, key.choices))}"
    if kind == "model_type" and (required := [k for k in keys_of(model).values() if k.info.is_required()]):
        return f"{wrong} {_EXPECTED[kind]}, such as {{ {', '.join(f'{k.name} = ...' for k in required)} }}."
    if kind == "model_type" and key and not (key.is_list or key.by_name):
        return f"{wrong} {_EXPECTED[kind]}. Write the heading [{place}], and its settings under it."
    return f"{wrong} {_EXPECTED.get(kind) or problem['msg'].removeprefix('Input ')}."


def _place(location: Location) -> str:
    """Such as blocking.rules[2].rule; lists count from 1."""
    return "".join(f"[{step + 1}]" if isinstance(step, int) else f".{toml_key(step)}" for step in location)[1:]


def _look_up(location: Location) -> tuple[type[Section], Key | None]:
    """The innermost model that a location reaches, and the last known key on the way."""
    model: type[Section] = Settings
    key = None
    steps = iter(location)
    for step in steps:
        if found := keys_of(model).get(str(step)):
            key = found
            model = found.section or model
            if found.by_name:
                next(steps, None)
    return model, key


def _home_of(name: str) -> str | None:
    """A setting that is spelt rightly may stand under the wrong heading."""
    tables: list[tuple[str, type[Section]]] = [("", Settings)]
    for path, model in tables:
        if path and (key := keys_of(model).get(name)):
            is_table = key.section and not key.is_list
            return f"Its heading is [{path}{name}]." if is_table else f"It belongs under [{path[:-1]}]."
        tables += [
            (f"{path}{key.name}{'.NAME' * key.by_name}.", key.section)
            for key in keys_of(model).values()
            if key.section and not key.is_list
        ]
    return None


def _line_of(location: Location, text: str) -> int | None:
    """tomllib keeps no positions, so find the shortest beginning of the file that holds the location."""
    lines = text.split("\n")
    complete = 0
    for count in range(1, len(lines) + 1) if location else ():
        try:
            node: Any = tomllib.loads("\n".join(lines[:count]) + "\n")
        except tomllib.TOMLDecodeError:
            continue
        try:
            for step in location:
                node = node[step]
        except LookupError, TypeError:
            complete = count
        else:
            return complete + 1
    return None
