"""What the assets of one run share: the settings, the values still needed, and the thread that writes the files."""

from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from er_pipeline.errors import InputError
from er_pipeline.memory import limited, release_unused, spilled
from er_pipeline.orchestration.code_version import code_version
from er_pipeline.orchestration.fingerprints import make_stamp, stored_stamps, survey, why_stale
from er_pipeline.orchestration.previews import preview
from er_pipeline.orchestration.stages import Making, Pipeline, Stage
from er_pipeline.progress import log
from er_pipeline.settings.model import Settings
from er_pipeline.storage.assets import Stamp, asset_path, load_asset, save_asset, tables_of
from er_pipeline.storage.tables import Pieces


class Outcome(NamedTuple):
    stamp: Stamp | None  # None if the asset is off
    reason: str | None  # why it was built; None if it was not


class Workbench:
    """Its user holds the project's lock. `ready` has values, by fingerprint, that need not be computed again."""

    def __init__(self, pipeline: Pipeline, settings: Settings, folder: Path, ready: dict[str, Any]) -> None:
        self.pipeline, self.settings, self.folder, self.ready = pipeline, settings, folder, ready
        self.stages = pipeline.active(settings)
        self.stamps = stored_stamps(folder, self.stages)
        self.values: dict[str, Any] = {}
        self.done: set[str] = set()
        self.writer = ThreadPoolExecutor(1, "asset-writer")
        self.writes: list[Future[None]] = []
        self.cluster: Any = None

    def materialize(self, name: str, selected: Collection[str]) -> Outcome:
        """Bring one asset up to date, out of the `selected` ones that this process will be asked for."""
        with limited(self.settings.engine.memory_bytes, self.folder):
            outcome = self._update(self.stages[name]) if name in self.stages else Outcome(None, None)
            self.done.add(name)
            waiting = set(selected) - self.done
            needed = {read for other in waiting & self.stages.keys() for read in self.stages[other].inputs}
            self.values = {kept: value for kept, value in self.values.items() if kept in needed}
            release_unused()
            # The last asset waits for the files, so that a run cannot succeed without them.
            for write in self.writes:
                if write.done() or not waiting:
                    write.result()
        return outcome

    def close(self) -> None:
        self.writer.shutdown()
        self.values.clear()
        if self.cluster:
            self.cluster.close()

    def _update(self, stage: Stage) -> Outcome:
        stamp = make_stamp(stage, self.settings, stage.content(self.settings, self.folder), self.stamps)
        self._refuse_unfit_inputs(stage, stamp)
        reason = why_stale(stage, stamp, self.stamps.get(stage.name), self.folder)
        if reason:
            value = spilled(self.ready.pop(stamp.fingerprint, None) or self._compute(stage, stamp))
            tables = tables_of(value)
            rows = getattr(value, "rows", None) or {name: len(table) for name, table in tables.items()}
            shown = preview(next(iter(tables.values()))) if tables else ""
            stamp = stamp.model_copy(update={"rows": rows, "preview": shown, "pages": getattr(value, "pages", {})})
            self.values[stage.name], self.stamps[stage.name] = value, stamp
            path = asset_path(self.folder, stage.name)
            self.writes.append(self.writer.submit(copy_context().run, save_asset, path, value, stamp))
        return Outcome(self.stamps[stage.name], reason)

    def _compute(self, stage: Stage, stamp: Stamp) -> Any:
        steps = self.stages.keys() & self.pipeline.routine
        log.info("%s%s", "" if stage.on_request else f"[{len(self.done & steps) + 1}/{len(steps)}] ", stage.doing)
        if stage.on_cluster and not self.cluster:
            self._connect()
        arguments = {name: getattr(self.settings, name) for name in stage.sections}
        arguments |= {name: self._value(name, stage) for name in stage.inputs}
        if "making" in stage.parameters:
            arguments["making"] = Making(
                self.folder, stamp.fingerprint, stamp.content, partial(self._earlier, stage, stamp), self.cluster
            )
        return stage.function(**arguments)

    def _earlier(self, stage: Stage, stamp: Stamp) -> Any:
        stored, taught = self.stamps.get(stage.name), dict.fromkeys(["labels", "optimized_weights"], "")
        if stored and stored.code == stamp.code and stored.lineage | taught == stamp.lineage | taught:
            return self._load(stage.name, stage)
        return None

    def _value(self, name: str, reader: Stage) -> Any:
        if name in self.stages and name not in self.values:
            self.values[name] = self._load(name, reader)
        value = self.values.get(name)
        if value and not reader.on_cluster and any(isinstance(table, Pieces) for table in tables_of(value).values()):
            for write in self.writes:
                write.result()
            return self._load(name, reader)
        return value

    def _load(self, name: str, reader: Stage) -> Any:
        keep = self.cluster.keep if reader.on_cluster else None
        return load_asset(asset_path(self.folder, name), self.stages[name].kind, keep)

    def _connect(self) -> None:
        if not find_spec("distributed"):
            raise InputError(
                "er.toml, engine.scheduler: Dask is not installed. Install er-pipeline[dask], or remove the key."
            )
        from er_pipeline.distributed.cluster import Cluster

        self.cluster = Cluster(self.settings.engine, self.folder)

    def _refuse_unfit_inputs(self, stage: Stage, stamp: Stamp) -> None:
        """Inputs may lag behind er.toml and the sources, but must all stem from the same tables."""
        for name in filter(self.stages.__contains__, stage.inputs):
            held = self.stamps.get(name)
            if held is None:
                fault = f"{name} has not been built"
            elif held.code != code_version(self.stages[name].function):
                fault = f"{name} was built by another version of the program or another method"
            elif not (held.lineage | {name: held.fingerprint}).items() <= stamp.lineage.items():
                fault = "its inputs are from different runs"
            else:
                continue
            raise InputError(f"{stage.name} cannot be built: {fault}. Materialise {self._stale_above(stage)} first.")

    def _stale_above(self, stage: Stage) -> str:
        wanted = {name: standing.wanted for name, standing in survey(self.pipeline, self.settings, self.folder).items()}
        held = {name: stamp.fingerprint for name, stamp in self.stamps.items()}
        above = wanted[stage.name].lineage
        return ", ".join(name for name in wanted if name in above and held.get(name) != above[name])
