"""Which assets are up to date. Dagster neither skips an unchanged asset nor passes staleness down the graph."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import xxhash

from er_pipeline.orchestration.code_version import code_version
from er_pipeline.orchestration.stages import Making, Pipeline, Stage
from er_pipeline.settings.model import Settings
from er_pipeline.storage.assets import Stamp, asset_path, read_stamps


class Standing(NamedTuple):
    """An asset's stamp as it should be and as it is on disk, and why it must be rebuilt, if it must."""

    wanted: Stamp
    stored: Stamp | None
    stale: str | None


def make_stamp(stage: Stage, settings: Settings, content: str, stamps: Mapping[str, Stamp]) -> Stamp:
    """The stamp of what `stage` makes from inputs with these `stamps`."""
    lineage: dict[str, str] = {}
    for name in filter(stamps.__contains__, stage.inputs):
        lineage |= stamps[name].lineage | {name: stamps[name].fingerprint}
    values = settings.model_dump(mode="json", include=set(stage.sections))
    sections = {section: _hash(value) for section, value in values.items()}
    code = code_version(stage.function)
    fingerprint = _hash([code, sections, content, lineage])
    return Stamp(fingerprint=fingerprint, code=code, settings=sections, content=content, lineage=lineage)


def stored_stamps(folder: Path, names: Iterable[str]) -> dict[str, Stamp]:
    paths = {name: asset_path(folder, name) for name in names}
    return {name: stamp for name, stamp in zip(paths, read_stamps(paths.values()), strict=True) if stamp}


def survey(pipeline: Pipeline, settings: Settings, folder: Path) -> dict[str, Standing]:
    """How each asset that these settings need stands. Reads only."""
    stages = pipeline.active(settings)
    stored = stored_stamps(folder, stages)
    wanted: dict[str, Stamp] = {}
    for name, stage in stages.items():
        wanted[name] = make_stamp(stage, settings, stage.content(settings, folder), wanted)
    return {
        name: Standing(wanted[name], stored.get(name), why_stale(stage, wanted[name], stored.get(name), folder))
        for name, stage in stages.items()
    }


def stale_assets(pipeline: Pipeline, standings: Mapping[str, Standing]) -> dict[str, str]:
    """What `er run` would rebuild, and why."""
    return {name: why for name in pipeline.routine if name in standings and (why := standings[name].stale)}


def why_stale(stage: Stage, wanted: Stamp, stored: Stamp | None, folder: Path) -> str | None:
    if stored is None:
        return "not built yet"
    if stored.fingerprint == wanted.fingerprint:
        intact = stage.intact(Making(folder, wanted.fingerprint, wanted.content))
        return None if intact else "its output is missing or from another run"
    reasons = [f"[{name}] in er.toml" for name, value in wanted.settings.items() if stored.settings.get(name) != value]
    if stored.content != wanted.content:
        reasons.append(stage.outside)
    if stored.code != wanted.code:
        reasons.append("the program")
    reasons += [name for name in stage.inputs if stored.lineage.get(name) != wanted.lineage.get(name)]
    return f"{', '.join(reasons)} changed"


def _hash(value: object) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(value).encode())
