"""A project's folder: its settings, its lock, and bringing its assets up to date."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from er_pipeline.api.configuring import Configuration, apply_options, fit_to_data
from er_pipeline.api.options import File, Options
from er_pipeline.entities.publishing import recover
from er_pipeline.errors import InputError
from er_pipeline.formats.sources import source_path
from er_pipeline.formats.writing import check_destination
from er_pipeline.memory import limited
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.fingerprints import survey
from er_pipeline.orchestration.history import active_run_file
from er_pipeline.orchestration.preloading import preload_dagster
from er_pipeline.settings.file import load_settings, update_settings, write_settings
from er_pipeline.settings.model import Settings
from er_pipeline.storage.lock import project_lock


class Workspace:
    """What every command needs before it can do its own work."""

    def __init__(self, folder: File | None = None) -> None:
        self.folder = Path(folder or os.environ.get("ER_PROJECT") or "er_project").expanduser().resolve()
        if file := next((path for path in (self.folder, *self.folder.parents) if path.is_file()), None):
            raise InputError(f"{file} is a file, and a project is a folder. Name another with --project.")

    @property
    def exists(self) -> bool:
        return (self.folder / "er.toml").exists()

    def _settings(self) -> Settings:
        if not self.exists:
            raise InputError(
                f"There is no project in {self.folder}. Start one with `er run FILE`, or name another with --project."
            )
        return load_settings(self.folder)

    def _inputs(self, settings: Settings | None) -> list[Path]:
        return [source_path(source, self.folder) for source in settings.sources.values()] if settings else []

    @contextmanager
    def _configured(
        self, sources: Sequence[File], options: Options, out: File | None = None, *, to_run: bool = False
    ) -> Iterator[Configuration]:
        """Hold the lock, with er.toml saying what the arguments say. Every check comes before the first write."""
        with ExitStack() as held:
            if self.exists:
                held.enter_context(self._lock())
            known = self._settings() if self.exists or not sources else None
            settings = apply_options(known, sources, options, self.folder)
            if out is not None:
                check_destination(Path(out).expanduser(), self._inputs(settings) + self._inputs(known))
            held.enter_context(limited(settings.engine.memory_bytes, self.folder))
            preload = partial(preload_dagster, self._inputs(settings) if to_run else ())
            configuration = fit_to_data(settings, known, options.get("ignore"), self.folder, preload)
            if known is None:
                held.enter_context(self._lock())
                if self.exists:  # another command has made the project meanwhile
                    configuration = held.enter_context(self._configured(sources, options, out))
                else:
                    write_settings(self.folder, configuration.settings, configuration.notes)
            elif configuration.settings != known:
                update_settings(self.folder, configuration.settings, configuration.notes)
            yield configuration

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with project_lock(self.folder):
            recover(self.folder)
            yield

    @contextmanager
    def up_to_date(
        self,
        sources: Sequence[File] = (),
        options: Options | None = None,
        out: File | None = None,
        until: str | None = None,
    ) -> Iterator[tuple[Settings, list[str]]]:
        """Hold the lock on fresh assets: those of a run, or all up to `until`. Gives the settings and those built."""
        with self._configured(sources, options or {}, out, to_run=True) as (settings, _, ready):
            standings = survey(PIPELINE, settings, self.folder)
            routine = [name for name in PIPELINE.routine if name in standings]
            needed = [*(standings[until].wanted.lineage if until in routine else routine), until] if until else None
            stale = [name for name in needed or routine if standings[name].stale]
            if "golden_records" in stale:
                from er_pipeline.entities.merging.plan import check_rule_names

                check_rule_names(settings.golden)
            # With nothing to build and no killed run to mark as failed, even importing Dagster would be wasted.
            if stale or active_run_file(self.folder).exists():
                from er_pipeline.orchestration.running import run_job

                run_job(self.folder, ready, needed)
            yield settings, stale
