"""What `er tune` checks, reads and writes."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import tomlkit

from er_pipeline.api.options import File
from er_pipeline.api.summaries import Summary
from er_pipeline.arrays import Ints
from er_pipeline.blocking.pruning import connected
from er_pipeline.clustering.tables import SAME
from er_pipeline.entities.labelling import Labeller
from er_pipeline.errors import InputError
from er_pipeline.formats.reading import naming_failures
from er_pipeline.formats.records import RawRecords
from er_pipeline.metrics.truth import read_truth, truth_path
from er_pipeline.settings.file import load_settings, update_settings
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.storage.assets import asset_path, load_asset
from er_pipeline.storage.judgements import last_write
from er_pipeline.storage.lock import project_lock
from er_pipeline.tuning.holding_out import repeated
from er_pipeline.tuning.proposal import propose
from er_pipeline.tuning.trials import MOST_NEIGHBOURS

if TYPE_CHECKING:
    from er_pipeline.api.project import Project

# Half of them are held out, and a recall from fewer than fifteen says next to nothing.
FEWEST_ENTITIES = 30
# Fitting a Gaussian process takes time with the cube of its points.
MOST_CALLS = 500
TUNED = ("blocking", "pruning")


def tune(
    project: Project, truth: File | None, budget: float, calls: int, seed: int, *, automatic: bool, apply: bool
) -> Summary:
    """The project is free for other runs during the search."""
    _check(budget, calls, seed)
    folder, path = project.folder, None if truth is None else Path(truth).expanduser()
    if path:
        with naming_failures(path):
            path.stat()
    with project.up_to_date(until="standardized_features") as (settings, _):
        if not path and settings.model.truth:
            path = truth_path(settings.model.truth, folder)
        raw = load_asset(asset_path(folder, "raw_records"), RawRecords)
        entity = _entities(folder, raw, path)
        table = load_asset(asset_path(folder, "standardized_features"), Standardized)
    proposal = propose(raw, table, entity, settings, budget=budget, calls=calls, seed=seed, automatic=automatic)
    changed = proposal.settings != settings
    if apply and changed:
        _apply(folder, settings, proposal.settings)
    sections = proposal.settings.model_dump(mode="json", exclude_defaults=True, include=set(TUNED))
    return asdict(proposal) | {
        "project": str(folder),
        "truth": path and str(path),
        "budget": budget,
        "records": len(table.records),
        "settings": sections,
        "toml": tomlkit.dumps(sections) if changed else None,
        "applied": apply and changed,
    }


def _check(budget: float, calls: int, seed: int) -> None:
    if not 0 < budget <= MOST_NEIGHBOURS:
        raise InputError(f"--budget is {budget:g}. Give pairs per record, above 0 and up to {MOST_NEIGHBOURS}.")
    if not 1 <= calls <= MOST_CALLS:
        raise InputError(f"--calls is {calls}. Give the number of plans to try, from 1 to {MOST_CALLS}.")
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed is {seed}. Give a whole number from 0 to {2**32 - 1}.")


def _entities(folder: Path, raw: RawRecords, truth: Path | None) -> Ints:
    if truth:
        entity = read_truth(truth, raw)
    else:
        same = Labeller(folder, raw).snapshot(last_write(folder).digest).judged.saying(SAME)
        entity = connected(len(raw.records), same.left, same.right)
    if (known := len(repeated(entity))) < FEWEST_ENTITIES:
        has = f"{truth} has" if truth else 'the "same" judgements make'
        way_out = "Add more to it." if truth else "Name a truth file with --truth, or judge more pairs in `er review`."
        raise InputError(
            f"Tuning needs {FEWEST_ENTITIES} known entities with several records, and {has} {known}.\n{way_out}"
        )
    return entity.astype(np.int32)


def _apply(folder: Path, tuned_from: Settings, proposed: Settings) -> None:
    with project_lock(folder):
        now = load_settings(folder)
        for name in ("sources", "fields", *TUNED):
            if getattr(now, name) != getattr(tuned_from, name):
                raise InputError(f"er.toml, [{name}]: changed during the search, so nothing was written. Tune again.")
        update_settings(folder, now.model_copy(update={name: getattr(proposed, name) for name in TUNED}))
