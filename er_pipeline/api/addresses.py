"""A source as it is typed: a file, a pattern or a database URL, with or without a name."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from er_pipeline.errors import InputError
from er_pipeline.formats.databases.opening import Location
from er_pipeline.formats.patterns import WILDCARD, is_pattern
from er_pipeline.settings.databases import check_address, file_of, is_server

type File = str | os.PathLike[str]

# No colon, which parts the source from the rest in SOURCE:ID and SOURCE:COL.
NAMED = re.compile(r"([^=:/\\]+)=(.+)")


class Given(NamedTuple):
    name: str
    path: Location
    named: bool

    @property
    def location(self) -> Location:
        return self.path if isinstance(self.path, str) else self.path.resolve()

    def as_saved(self, folder: Path) -> str:
        """Relative where the file is likely to move with the project. A symbolic link stays one."""
        if isinstance(path := self.path, str):
            return path
        absolute = path.parent.resolve() / path.name if ".." in path.parts else path.absolute()
        if path.is_absolute() and not absolute.is_relative_to(folder.parent):
            return absolute.as_posix()
        return absolute.relative_to(folder, walk_up=True).as_posix()


def parse_source(file: File) -> Given:
    text, name = os.fspath(file), None
    if isinstance(file, str) and (match := NAMED.fullmatch(file)) and not Path(file).exists():
        name, text = match.groups()
    try:
        check_address(text)
    except ValueError as error:
        raise InputError(str(error)) from None
    path = text if is_server(text) else Path(file_of(text)).expanduser()
    return Given(name or _default_name(path).replace(":", "_"), path, named=name is not None)


def _default_name(path: Location) -> str:
    if isinstance(path, str):
        return path.partition("://")[2].partition("?")[0].partition("/")[2] or "database"
    stem = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
    if not is_pattern(path.absolute()):
        return stem
    words = (WILDCARD.sub("", part).strip("-_. ") for part in (stem, *reversed(path.parent.parts)))
    return next((word for word in words if word.strip("/")), "files")
