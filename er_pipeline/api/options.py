"""The options of `er init` and `er run`, and what they make of a project's `[sources]`."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.formats.sources import source_path
from er_pipeline.settings.model import SourceSettings

type File = str | os.PathLike[str]
type Sources = dict[str, SourceSettings]

# No colon, which parts the source from the rest in SOURCE:ID and SOURCE:COL.
NAMED = re.compile(r"([^=:/\\]+)=(.+)")


class Options(TypedDict, total=False):
    """Each is saved in er.toml. One that is left out, or None, stays as it is there."""

    id: str | Sequence[str] | None
    ignore: str | Sequence[str] | None
    one_to_one: bool | None
    reference: str | Sequence[str] | None
    method: str | None
    ids_only: bool | None
    accept: str | None


class Given(NamedTuple):
    name: str
    path: Path
    named: bool


def listed(value: str | Sequence[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def choose_sources(
    files: Sequence[File], options: Options, known: Mapping[str, SourceSettings], folder: Path
) -> Sources:
    """The project's sources once these files and options are applied to those that it has."""
    sources = _with_files([_parse(file) for file in files], known, folder)

    def change(name: str, **values: Any) -> None:
        if name not in sources:
            raise InputError(f'There is no source called "{name}". {did_you_mean(name, sources)}')
        sources[name] = sources[name].model_copy(update=values)

    # An id for one source wins over an id for all, in whichever order they come.
    ids = listed(options.get("id"))
    own = [text.split(":", 1) for text in ids if ":" in text and text.split(":", 1)[0] in sources]
    shared = {text for text in ids if text.split(":", 1) not in own}
    if len(shared) > 1:
        raise InputError(
            f"--id names several columns: {', '.join(sorted(shared))}. "
            f"Give each source its own as --id SOURCE:COL. The sources are: {', '.join(sources)}."
        )
    for name, column in [*((name, column) for column in shared for name in sources), *own]:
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


def _parse(file: File) -> Given:
    if isinstance(file, str) and (match := NAMED.fullmatch(file)) and not Path(file).exists():
        return Given(match[1], Path(match[2]).expanduser(), named=True)
    return Given(Path(file).stem.replace(":", "_"), Path(file).expanduser(), named=False)


def _with_files(files: list[Given], known: Mapping[str, SourceSettings], folder: Path) -> Sources:
    paths = {name: source_path(source, folder) for name, source in known.items()}
    if known:
        _refuse_other_files(files, paths, folder)
        files = [file for file in files if file.named]
    sources = dict(known)
    one_to_one = bool(known) and all(source.duplicate_free for source in known.values())
    for index, (name, path, _) in enumerate(files):
        if twin := next((other.path for other in files[:index] if other.name == name), None):
            raise InputError(f'{twin} and {path} would both be the source "{name}". Name each, as in NAME={path}.')
        if paths.get(name) != path.resolve():
            paths[name] = path.resolve()
            source = known.get(name, SourceSettings(path="", duplicate_free=one_to_one))
            sources[name] = source.model_copy(update={"path": _as_saved(path, folder)})
    for name, path in paths.items():
        if (first := next(other for other in paths if paths[other] == path)) != name:
            raise InputError(f'{path} would be both "{first}" and "{name}". Name it once to find its duplicates.')
    return sources


def _refuse_other_files(files: list[Given], paths: dict[str, Path], folder: Path) -> None:
    """Entity ids belong to the project's data, so only NAME=FILE may change what that is."""
    bare = {file.path.resolve(): file.path for file in files if not file.named}
    strangers = [typed for path, typed in bare.items() if path not in paths.values()]
    made_for = f"The project {folder} was made for {', '.join(f'{name}={path}' for name, path in paths.items())}"
    if strangers:
        if not strangers[0].exists():
            raise InputError(f"{strangers[0]} does not exist. Check the path.")
        name = strangers[0].stem if strangers[0].stem in paths else next(iter(paths))
        raise InputError(
            f"{made_for}, not for {strangers[0]}.\n"
            f"To replace a source and keep its entity ids, write NAME=FILE: er run {name}={strangers[0]}\n"
            "A new NAME adds a source. For unrelated data, start another project with --project DIR."
        )
    if files and not any(file.named for file in files) and len(bare) < len(paths):
        raise InputError(
            f"{made_for}, and runs on all of them.\n"
            "Name all or none, or write NAME=FILE to replace one. For fewer, start another project with --project DIR."
        )


def _as_saved(path: Path, folder: Path) -> str:
    """Relative where the file is likely to move with the project. A symbolic link stays one, to follow its target."""
    absolute = path.parent.resolve() / path.name if ".." in path.parts else path.absolute()
    if path.is_absolute() and not absolute.is_relative_to(folder.parent):
        return absolute.as_posix()
    return absolute.relative_to(folder, walk_up=True).as_posix()
