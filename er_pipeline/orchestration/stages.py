"""How an asset is declared. This file knows nothing of Dagster, so `er status` need not wait for its import."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

from er_pipeline.settings.model import Settings

type Function = Callable[..., Any]


def has_scheduler(settings: Settings) -> bool:
    return settings.engine.scheduler is not None


class Making(NamedTuple):
    """For a stage that reads or writes outside `assets/`, which asks for it with a parameter named `making`."""

    folder: Path
    fingerprint: str
    content: str  # the part of the fingerprint that the stage's `content` gave
    earlier: Callable[[], Any] = lambda: (
        None
    )  # loads its last value, if only judgements and the model have changed since
    cluster: Any = None  # for a stage `on_cluster`, the `Cluster`


@dataclass(frozen=True)
class Stage:
    """One way to make an asset. Its function's parameters name the assets and the sections of er.toml that it reads."""

    name: str
    function: Function
    doing: str
    when: Callable[[Settings], bool]
    content: Callable[[Settings, Path], str]
    outside: str
    intact: Callable[[Making], bool]
    on_request: bool
    on_cluster: bool = False

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)

    @property
    def sections(self) -> list[str]:
        return [name for name in self.parameters if name in Settings.model_fields]

    @property
    def inputs(self) -> list[str]:
        return [name for name in self.parameters if name not in Settings.model_fields and name != "making"]

    @property
    def kind(self) -> Any:
        """The dataclass that it returns."""
        return get_type_hints(self.function)["return"]


@dataclass
class Pipeline:
    """Stages, each declared after those that it reads."""

    stages: list[Stage] = field(default_factory=list)

    def asset[F: Function](
        self,
        doing: str,
        *,
        name: str | None = None,
        when: Callable[[Settings], bool] = lambda settings: True,
        content: Callable[[Settings, Path], str] = lambda settings, folder: "",
        outside: str = "the input",
        intact: Callable[[Making], bool] = lambda making: True,
        on_request: bool = False,
    ) -> Callable[[F], F]:
        """Declare a function as an asset, with its docstring as the description and `doing` as the progress line.

        Several functions may share a `name`, each with a `when` that says under which settings it is the one.
        If none applies, the asset is off and its dependants get None. `content` hashes what the function reads
        from outside the pipeline, `outside` names that, and `intact` says whether what it wrote there is still in
        place. A value with a `rows` attribute reports those counts instead of its tables' lengths, and one with
        `pages` shows that Markdown in the UI. An asset `on_request` is no part of `er run`, nor of being up to date.
        """

        def declare(function: F) -> F:
            named = name or function.__name__
            self.stages.append(Stage(named, function, doing, when, content, outside, intact, on_request))
            return function

        return declare

    def on_cluster(self, functions: Iterable[Function]) -> None:
        """Where er.toml names a scheduler, each of these makes the asset of its name, from and to partitions."""
        for function in functions:
            usual = next(stage for stage in self.stages if stage.name == function.__name__)
            self.stages.append(replace(usual, function=function, when=has_scheduler, on_cluster=True))

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(stage.name for stage in self.stages))

    @property
    def routine(self) -> list[str]:
        """The assets of `er run`."""
        return list(dict.fromkeys(stage.name for stage in self.stages if not stage.on_request))

    def active(self, settings: Settings) -> dict[str, Stage]:
        """The stage that makes each asset under these settings: of those that apply, the last declared."""
        return {stage.name: stage for stage in self.stages if stage.when(settings)}
