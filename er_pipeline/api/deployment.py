"""The pipeline inside a Dagster deployment."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from er_pipeline.api.project import Project
from er_pipeline.orchestration.definitions import Definitions, build_definitions

EXAMPLE = Path(__file__).parents[2] / "data" / "customers.csv"


def definitions(
    folder: str | os.PathLike[str], *, key_prefix: str | Sequence[str] = (), deps: Iterable[Any] = ()
) -> Definitions:
    """The assets of the project in `folder`, to merge into your own `Definitions`.

    `key_prefix` goes before each asset's name. `deps` are your assets that write the project's sources.
    """
    return build_definitions(Project(folder).folder, key_prefix=key_prefix, deps=deps)


def example() -> Definitions:
    """What `dagster dev` opens in a clone: the example, as a project that git ignores, unless ER_PROJECT names one."""
    project = Project(os.environ.get("ER_PROJECT") or EXAMPLE.with_name("er_project"))
    if not project.exists:
        project.init(EXAMPLE, id="id")
    return build_definitions(project.folder, alone=True)
