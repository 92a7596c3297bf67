"""What `er simulate` reads and writes."""

from pathlib import Path
from typing import Any

from er_pipeline.arrays import Ints
from er_pipeline.comparing.tables import PairFeatures
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.writing import write_table
from er_pipeline.metrics.truth import read_truth
from er_pipeline.reporting.curves import plot_curve
from er_pipeline.reporting.figures import FORMATS
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.storage.assets import asset_path, load_asset
from er_pipeline.tuning.simulation import curve_table

PLOTS = tuple(FORMATS)


def load_comparisons(folder: Path, truth_file: Path) -> tuple[Standardized, PairFeatures, Ints]:
    """All that a simulation takes from the project. No judgement has touched these assets."""
    truth = read_truth(truth_file, load_asset(asset_path(folder, "raw_records"), RawRecords))
    table = load_asset(asset_path(folder, "standardized_features"), Standardized)
    return table, load_asset(asset_path(folder, "pair_features"), PairFeatures), truth


def write_curve(result: dict[str, Any], path: Path) -> None:
    if path.suffix.lower() in PLOTS:
        plot_curve(result, path)
    else:
        write_table(curve_table(result), path)
