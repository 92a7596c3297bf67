"""The options of `er init` and `er run`, and what they make of a project's `[sources]`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from er_pipeline.api.addresses import File as File
from er_pipeline.api.addresses import Given, parse_source
from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.formats.databases.opening import Location, kind_of, locate
from er_pipeline.formats.patterns import files_of
from er_pipeline.formats.reading import is_workbook
from er_pipeline.formats.sources import source_label
from er_pipeline.settings.model import SourceSettings

type Sources = dict[str, SourceSettings]

PARTS = {"table": "a database", "sheet": "a workbook"}  # what an option picks, and from what


class Options(TypedDict, total=False):
    """Each is saved in er.toml. One that is left out, or None, stays as it is there."""

    id: str | Sequence[str] | None
    table: str | Sequence[str] | None
    sheet: str | Sequence[str] | None
    ignore: str | Sequence[str] | None
    one_to_one: bool | None
    reference: str | Sequence[str] | None
    method: str | None
    ids_only: bool | None
    memory_limit: str | None
    accept: str | None


def listed(value: str | Sequence[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def choose_sources(
    files: Sequence[File], options: Options, known: Mapping[str, SourceSettings], folder: Path
) -> Sources:
    """The project's sources once these files and options are applied to those that it has."""
    given = [parse_source(file) for file in files]
    sources, named = _with_files(given, known, folder), {file.name for file in given if file.named or not known}
    sources = _pick_parts("table", listed(options.get("table")), sources, named, folder)
    sources = _pick_parts("sheet", listed(options.get("sheet")), sources, named, folder)
    _refuse_twins(sources, folder)

    def change(name: str, **values: Any) -> None:
        if name not in sources:
            raise InputError(f'There is no source called "{name}". {did_you_mean(name, sources)}')
        sources[name] = sources[name].model_copy(update=values)

    for name, column in _by_source("id", listed(options.get("id")), sources, list(sources)):
        change(name, id=column)
    for name in listed(options.get("reference")):
        change(name, reference=True)
    if (one_to_one := options.get("one_to_one")) is not None:
        for name in sources:
            change(name, duplicate_free=one_to_one)
    if len(sources) == 1 and any(source.duplicate_free or source.reference for source in sources.values()):
        raise InputError(
            "--one-to-one and --reference say that a source has no duplicates, so with one source nothing could "
            "match. Name a second source, or leave the option out."
        )
    return sources


def _by_source(option: str, given: list[str], sources: Sources, fitting: list[str]) -> Iterator[tuple[str, str]]:
    """A value for one source wins over a value for all that it fits, in whichever order they come."""
    own = [text.split(":", 1) for text in given if ":" in text and text.split(":", 1)[0] in sources]
    shared = {text for text in given if text.split(":", 1) not in own}
    if len(shared) > 1:
        what, placeholder = ("column", "COL") if option == "id" else (option, "NAME")
        raise InputError(
            f"--{option} names several {what}s: {', '.join(sorted(shared))}. "
            f"Give each source its own as --{option} SOURCE:{placeholder}. The sources are: {', '.join(sources)}."
        )
    yield from ((name, value) for value in shared for name in fitting if name not in dict(own))
    yield from dict(own).items()


def _pick_parts(part: str, given: list[str], sources: Sources, named: set[str], folder: Path) -> Sources:
    """`sources` with their tables or sheets. A new file is meant before those that the project has."""
    fitting = [name for name, source in sources.items() if _has(part, locate(source.path, folder))]
    if given and not fitting:
        raise InputError(f"--{part} is for {PARTS[part]}, and no source is one. Check the path, or leave it out.")
    picked = dict(sources)
    for name, value in _by_source(part, given, sources, [name for name in fitting if name in named] or fitting):
        before = getattr(sources[name], part)
        if before not in (None, value) and name not in named and f"{name}:{value}" not in given:
            raise InputError(
                f'The source "{name}" is the {part} "{before}". To replace it and keep its entity ids, write '
                f"--{part} {name}:{value}\nFor unrelated data, start another project with --project DIR."
            )
        picked[name] = sources[name].model_copy(update={part: value})
    return picked


def _has(part: str, location: Location) -> bool:
    if part == "sheet":
        return isinstance(location, Path) and is_workbook(location)
    return kind_of(location) is not None


def _refuse_twins(sources: Sources, folder: Path) -> None:
    first: dict[str, str] = {}
    for name, source in sources.items():
        if (twin := first.setdefault(label := source_label(source, folder), name)) != name:
            raise InputError(f'{label} would be both "{twin}" and "{name}". Name it once to find its duplicates.')


def _with_files(files: list[Given], known: Mapping[str, SourceSettings], folder: Path) -> Sources:
    paths = {name: locate(source.path, folder) for name, source in known.items()}
    if known:
        _refuse_other_files(files, paths, folder)
        files = [file for file in files if file.named]
    sources = dict(known)
    one_to_one = bool(known) and all(source.duplicate_free for source in known.values())
    for index, file in enumerate(files):
        name, path, _ = file
        if twin := next((other.path for other in files[:index] if other.name == name), None):
            raise InputError(f'{twin} and {path} would both be the source "{name}". Name each, as in NAME={path}.')
        if paths.get(name) != file.location:
            source = known.get(name, SourceSettings(path="", duplicate_free=one_to_one))
            lost = {part: None for part in PARTS if not _has(part, file.location)}
            sources[name] = source.model_copy(update={"path": file.as_saved(folder), **lost})
    return sources


def _refuse_other_files(files: list[Given], paths: dict[str, Location], folder: Path) -> None:
    """Entity ids belong to the project's data, so only NAME=FILE may change what that is."""
    bare = {file.location: file for file in files if not file.named}
    strangers = [typed for path, typed in bare.items() if path not in paths.values()]
    made_for = f"The project {folder} was made for {', '.join(f'{name}={path}' for name, path in paths.items())}"
    if strangers:
        name, stranger, _ = strangers[0]
        if isinstance(stranger, Path) and not any(file.exists() for file in files_of(stranger.absolute())):
            raise InputError(f"{stranger} does not exist. Check the path.")
        name = name if name in paths else next(iter(paths))
        raise InputError(
            f"{made_for}, not for {stranger}.\n"
            f"To replace a source and keep its entity ids, write NAME=FILE: er run {name}={stranger}\n"
            "A new NAME adds a source. For unrelated data, start another project with --project DIR."
        )
    if files and not any(file.named for file in files) and len(bare) < len(set(paths.values())):
        raise InputError(
            f"{made_for}, and runs on all of them.\n"
            "Name all or none, or write NAME=FILE to replace one. For fewer, start another project with --project DIR."
        )
