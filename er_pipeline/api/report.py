"""`er report` on a project whose `quality_report` is up to date."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from er_pipeline.errors import InputError
from er_pipeline.formats.writing import check_destination, replacing
from er_pipeline.metrics.truth import truth_path
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.reporting.accuracy import accuracy_section
from er_pipeline.reporting.page import render
from er_pipeline.reporting.run import Run
from er_pipeline.reporting.tables import QualityReport
from er_pipeline.settings.model import Settings
from er_pipeline.storage.assets import asset_path, load_asset

PAGES = (".html", ".htm")


def check_page(path: Path, inputs: list[Path]) -> None:
    if path.suffix.lower() not in PAGES:
        raise InputError(f"{path}: the report is a web page. Name a file that ends in .html, such as report.html.")
    check_destination(path, inputs, also=PAGES)


def write_report(settings: Settings, folder: Path, path: Path, truth: Path | None) -> None:
    report = load_asset(asset_path(folder, "quality_report"), QualityReport)
    if truth:
        fitted_on = truth_path(settings.model.truth, folder) if settings.model.truth else None
        report = replace(report, accuracy=accuracy_section(_load_run(settings, folder), truth, fitted_on))
    with replacing(path) as temporary:
        temporary.write_text(render(report), "utf-8", "replace")


def _load_run(settings: Settings, folder: Path) -> Run:
    stages = PIPELINE.active(settings)

    def load(name: str) -> Any:
        return load_asset(asset_path(folder, name), stages[name].kind)

    return Run(
        folder,
        load("raw_records"),
        load("standardized_features"),
        load("pair_scores").pairs,
        load("clusters").records,
        load("labels").judged,
        settings.clustering.threshold(load("optimized_weights").threshold),
        settings.output.ids_only,
        load("blocks"),
        load("cooccurrence_graph"),
        load("pruned_components"),
        settings.clustering,
    )
