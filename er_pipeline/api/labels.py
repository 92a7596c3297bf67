"""`er label`, and the judgements as `er status` and `er export` show them. Nothing here waits for a run."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from er_pipeline.entities.label_files import import_labels, label_pair
from er_pipeline.entities.labelling import Labeller
from er_pipeline.entities.tables import LabelCounts
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sources import content_hash, read_records
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.fingerprints import make_stamp, stored_stamps
from er_pipeline.settings.model import Settings
from er_pipeline.storage.assets import asset_path, load_asset, read_fact
from er_pipeline.storage.judgements import NO_DIGEST, last_write


def open_labeller(settings: Settings, folder: Path) -> Labeller:
    """On the input as it is now: `raw_records` if that is fresh, else the sources themselves."""
    stage, content = PIPELINE.active(settings)["raw_records"], content_hash(settings.sources, folder)
    stored = stored_stamps(folder, [stage.name]).get(stage.name)
    if stored and stored.fingerprint == make_stamp(stage, settings, content, {}).fingerprint:
        return Labeller(folder, load_asset(asset_path(folder, stage.name), RawRecords))
    return Labeller(folder, read_records(settings.sources, folder))


def record_labels(settings: Settings, folder: Path, given: tuple[str, str, str] | Path, who: str) -> dict[str, Any]:
    labeller = open_labeller(settings, folder)
    changes, rows = (
        import_labels(labeller, given, who) if isinstance(given, Path) else (label_pair(labeller, *given, who), 1)
    )
    withdrawn = sum(change.verdict == "withdraw" for change in changes)
    return {
        "project": str(folder),
        "recorded": len(changes) - withdrawn,
        "withdrawn": withdrawn,
        "unchanged": rows - len(changes),
        "labels": asdict(labeller.counts()),
    }


def count_labels(settings: Settings, folder: Path, *, fresh: bool) -> dict[str, int]:
    """If the `labels` asset is `fresh`, it has the answer."""
    if fresh:
        return dict(read_fact(asset_path(folder, "labels"), "counts"))
    return asdict(LabelCounts() if last_write(folder).digest == NO_DIGEST else open_labeller(settings, folder).counts())
