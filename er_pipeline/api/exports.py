"""The tables that `er export` writes. A new one is a function here and a line in the command's help."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa

from er_pipeline.api.labels import open_labeller
from er_pipeline.arrays import Ints
from er_pipeline.clustering.tables import Clusters, PairScores
from er_pipeline.entities.changes import changes_table
from er_pipeline.entities.label_files import labels_table
from er_pipeline.entities.layout import CONFIDENCE_DECIMALS, origins_table
from er_pipeline.entities.links import links_table
from er_pipeline.entities.results import Results
from er_pipeline.entities.tables import Golden
from er_pipeline.formats.lookup import source_names
from er_pipeline.formats.records import RawRecords
from er_pipeline.settings.file import load_settings
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.storage.assets import asset_path, load_asset


def _pairs(folder: Path) -> pa.Table:
    """Every scored pair, the likeliest match first."""
    raw = load_asset(asset_path(folder, "raw_records"), RawRecords)
    pairs = load_asset(asset_path(folder, "pair_scores"), PairScores).pairs
    cluster = load_asset(asset_path(folder, "clusters"), Clusters).records.cluster
    order = np.argsort(-pairs.probability, kind="stable")
    left, right = pairs.left[order], pairs.right[order]
    columns = {}
    for side, records in ("left", left), ("right", right):
        columns[f"{side}_source"] = source_names(raw, raw.records.source[records])
        columns[f"{side}_id"] = raw.records.record_id.take(records)
    probability = pairs.probability[order].astype(np.float64).round(CONFIDENCE_DECIMALS)
    return pa.table(columns | {"probability": probability, "same_entity": cluster[left] == cluster[right]})


def _placed(folder: Path) -> tuple[RawRecords, Ints]:
    """The records, and each one's entity id."""
    raw = load_asset(asset_path(folder, "raw_records"), RawRecords)
    return raw, Results(folder).entity_ids()[raw.records.row]


def _golden(folder: Path) -> Golden:
    Results(folder).require_golden()
    return load_asset(asset_path(folder, "golden_records"), Golden)


def _links(folder: Path) -> pa.Table:
    references = [name for name, source in load_settings(folder).sources.items() if source.reference]
    return links_table(*_placed(folder), load_asset(asset_path(folder, "pair_scores"), PairScores).pairs, references)


def _households(folder: Path) -> pa.Table:
    from er_pipeline.entities.households import households_table

    golden, (raw, entity) = _golden(folder), _placed(folder)
    standardized = load_asset(asset_path(folder, "standardized_features"), Standardized)
    return households_table(raw, standardized, golden, entity, load_settings(folder))


EXPORTS: dict[str, Callable[..., pa.Table]] = {
    "clusters": lambda folder: Results(folder).clusters(),
    "golden": lambda folder: Results(folder).golden(),
    "origins": lambda folder: origins_table(*_placed(folder), _golden(folder)),
    "conflicts": lambda folder: origins_table(*_placed(folder), _golden(folder), conflicts_only=True),
    "links": _links,
    "households": _households,
    "pairs": _pairs,
    "changes": changes_table,
    "labels": lambda folder: labels_table(open_labeller(load_settings(folder), folder)),
}
