"""What the commands report. A summary is plain JSON values, and is what `--json` prints."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from er_pipeline.api.labels import count_labels
from er_pipeline.entities.ledger import committed_runs
from er_pipeline.entities.results import results_path
from er_pipeline.errors import InputError
from er_pipeline.formats.sources import source_label
from er_pipeline.learning.alias.rules import as_rules
from er_pipeline.learning.tables import Model
from er_pipeline.orchestration.assets import PIPELINE, Receipt
from er_pipeline.orchestration.fingerprints import survey
from er_pipeline.settings.model import Settings
from er_pipeline.storage.assets import asset_path, load_asset, read_fact

if TYPE_CHECKING:
    from pandas import DataFrame

type Summary = dict[str, Any]


@dataclass(frozen=True)
class Resolution:
    """One run's results. Later runs do not change it."""

    summary: Summary
    _clusters: pa.Table = field(repr=False)
    _golden: pa.Table | None = field(repr=False)

    @cached_property
    def clusters(self) -> DataFrame:
        """One row per record, in input order: entity_id, confidence, source, record_id, then its cells as text."""
        frame: DataFrame = self._clusters.to_pandas()
        return frame

    @cached_property
    def golden(self) -> DataFrame:
        """One merged row per entity."""
        if self._golden is None:
            raise InputError("This run has no golden records. Run with ids_only=False to get them.")
        frame: DataFrame = self._golden.to_pandas()
        return frame


def describe_settings(settings: Settings, folder: Path) -> Summary:
    used = {name: field.type for name, field in settings.fields.items() if field.type != "ignore"}
    return {
        "project": str(folder),
        "sources": {name: source_label(source, folder) for name, source in settings.sources.items()},
        "ids": {name: source.id for name, source in settings.sources.items()},
        "used": used,
        "mapped": {
            name: {target: list(parts) for target, parts in source.columns.items()}
            for name, source in settings.sources.items()
            if source.columns
        },
        "ignored": _unused(settings.fields, settings),
        "never_conflict": list(settings.clustering.never_conflict),
    }


def _unused(columns: Iterable[str], settings: Settings) -> list[str]:
    """Those that are no evidence, no id, and go into no other column."""
    sources = settings.sources.values()
    serving = {source.id.casefold() for source in sources if source.id}
    serving |= {part.casefold() for source in sources for parts in source.columns.values() for part in parts}
    used = {name for name, field in settings.fields.items() if field.type != "ignore"}
    return [name for name in dict.fromkeys(columns) if name not in used and name.casefold() not in serving]


def input_columns(folder: Path) -> list[str]:
    """As `raw_records` has them."""
    sources = read_fact(asset_path(folder, "raw_records"), "sources")
    return list(dict.fromkeys(name for source in sources for name in source["columns"]))


def describe_run(settings: Settings, folder: Path, built: list[str]) -> Summary:
    """Of a project that is up to date."""
    receipt = load_asset(asset_path(folder, "results"), Receipt)
    columns = input_columns(folder)
    summary = describe_settings(settings, folder)
    advising = ["standardized_features", "optimized_weights", *["golden_records"] * (not settings.output.ids_only)]
    merges = groupby(receipt.sample_merges.to_pylist(), lambda row: row["entity_id"])
    return summary | {
        "ignored": _unused(columns, settings),
        **asdict(receipt.run),
        "built": built,
        "database": settings.database and settings.database.model_dump(),
        "skipped": [name for name in PIPELINE.active(settings) if name in PIPELINE.routine and name not in built],
        "sample_merges": [list(rows) for _, rows in merges],
        "labels": count_labels(settings, folder, fresh=True),
        "rules": _rules(folder) if settings.model.has_trees else None,
        "advice": [note for name in advising for note in read_fact(asset_path(folder, name), "advice")],
    }


def _rules(folder: Path) -> str:
    model = load_asset(asset_path(folder, "optimized_weights"), Model)
    names = zip(model.weights.field.to_pylist(), model.weights.measure.to_pylist(), strict=True)
    return as_rules(model.committee, [f"{field}: {measure}" for field, measure in names])


def describe_status(settings: Settings, folder: Path) -> Summary:
    standings = survey(PIPELINE, settings, folder)
    # From the ledger, since a notebook that has opened the results for writing shuts out their readers.
    published = next(reversed(committed_runs(folder)), None) if results_path(folder).exists() else None
    assets = {name: {"state": "off", "reason": None, "rows": None} for name in PIPELINE.names} | {
        name: {
            "state": "fresh" if not stale else "stale" if name in PIPELINE.routine else "on request",
            "reason": stale,
            "rows": next(iter(stored.rows.values()), None) if stored else None,
        }
        for name, (_, stored, stale) in standings.items()
    }
    return describe_settings(settings, folder) | {
        "up_to_date": all(asset["state"] != "stale" for asset in assets.values()),
        "assets": assets,
        "labels": count_labels(settings, folder, fresh=not standings["labels"].stale),
        **{key: getattr(published, key, None) for key in ("run", "published_at", "records", "entities")},
    }
