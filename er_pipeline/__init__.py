"""Entity resolution as a Dagster pipeline on DuckDB."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from er_pipeline.errors import InputError

if TYPE_CHECKING:
    from er_pipeline.api.deployment import definitions
    from er_pipeline.api.frames import resolve
    from er_pipeline.api.project import Project

__all__ = ["InputError", "Project", "definitions", "resolve"]

# Imported on first use, so that `er --help` answers at once.
_HOMES = {"Project": "project", "definitions": "deployment", "resolve": "frames"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"er_pipeline.api.{_HOMES[name]}"), name)
