"""Reading, writing and updating a project's `er.toml`."""

import os
import shutil
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from er_pipeline.errors import InputError
from er_pipeline.settings.databases import without_passwords
from er_pipeline.settings.editing import edit
from er_pipeline.settings.model import FORMAT, Settings
from er_pipeline.settings.problems import explain_syntax, explain_values
from er_pipeline.settings.template import render

FILE_NAME = "er.toml"


def load_settings(folder: Path) -> Settings:
    path = folder / FILE_NAME
    return _parse(_read(path), path)


def write_settings(folder: Path, settings: Settings, notes: Mapping[str, str]) -> None:
    """Write the first, commented `er.toml`. `notes` has a comment for each field."""
    folder.mkdir(parents=True, exist_ok=True)
    _replace(folder / FILE_NAME, render(settings, notes))


def update_settings(folder: Path, settings: Settings, notes: Mapping[str, str] | None = None) -> None:
    """Write only what differs, keeping the user's comments and layout. `notes` are for fields that are new."""
    path = folder / FILE_NAME
    text = _read(path)
    current = _parse(text, path)
    if current == settings:
        return
    edited = edit(text, current, settings, notes or {})
    if _parse(edited, path) != settings:
        raise InputError(f"{path} is laid out in a way that cannot be updated safely. Make the change there by hand.")
    _replace(path, edited)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Start a project with `er run FILE` or `er init FILE`.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8, as TOML must be. Save it again with the encoding UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _parse(text: str, path: Path) -> Settings:
    try:
        document: dict[str, Any] = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(without_passwords(explain_syntax(error, text, str(path)))) from None
    # Before validation, since a newer file's other keys would only be reported as unknown.
    if isinstance(version := document.get("format"), int) and version > FORMAT:
        raise InputError(f"{path} has format = {version}, and this release reads up to {FORMAT}. Upgrade er-pipeline.")
    try:
        return Settings.model_validate(document)
    except ValidationError as error:
        raise InputError(without_passwords(explain_values(error, text, str(path)))) from None


def _replace(path: Path, text: str) -> None:
    """A crash leaves the old file or the new one. A link to the file, and its permissions, stay."""
    path = path.resolve()
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
