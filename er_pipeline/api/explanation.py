"""`er explain` on a project that is up to date."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa

from er_pipeline.api.summaries import Summary
from er_pipeline.errors import InputError
from er_pipeline.formats.lookup import AMBIGUOUS, UNKNOWN, find_references
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import TEXT
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.settings.model import Settings
from er_pipeline.storage.assets import asset_path, load_asset

ASSETS = ("raw_records", "standardized_features", "pair_scores", "clusters", "labels", "optimized_weights")


def explain(settings: Settings, folder: Path, references: list[str]) -> Summary:
    stages, names = PIPELINE.active(settings), [*ASSETS, *["blocks"] * (len(references) > 1)]
    with ThreadPoolExecutor() as pool:
        loading = [pool.submit(load_asset, asset_path(folder, name), stages[name].kind) for name in names]
        # Here, so that the compiler is imported while DuckDB reads.
        from er_pipeline.blocking.plan import sides_of
        from er_pipeline.clustering.rules import Rules
        from er_pipeline.reporting.explaining.case import Case
        from er_pipeline.reporting.explaining.pair import explain_pair
        from er_pipeline.reporting.explaining.record import explain_record

        raw, table, scores, clusters, labels, model, *blocks = (asset.result() for asset in loading)
    records, threshold = _find(raw, references), settings.clustering.threshold(model.threshold)
    outcome = folder, raw, table, scores.pairs, clusters.records, labels.judged, threshold, settings.output.ids_only
    case = Case(*outcome, Rules.of(table, settings.clustering), sides_of(table))
    return explain_pair(case, model, blocks[0], *records) if blocks else explain_record(case, *records)


def _find(raw: RawRecords, references: list[str]) -> list[int]:
    # An argument that is not UTF-8 is no record's id, and Arrow would refuse it.
    typed = [reference.strip().encode(errors="replace").decode() for reference in references]
    records: list[int] = find_references(raw, pa.array(typed, TEXT)).tolist()
    sources = ", ".join(source.name for source in raw.sources)
    for reference, record in zip(typed, records, strict=True):
        if record == AMBIGUOUS:
            raise InputError(f"Several sources have a record {reference!r}. Write SOURCE:ID, with one of: {sources}.")
        if record == UNKNOWN:
            raise InputError(
                f"There is no record {reference!r} in {sources}. "
                "Name one as ID or SOURCE:ID, by the record_id that `er export clusters` gives."
            )
    if len(set(records)) < len(records):
        raise InputError(f"{typed[0]!r} is on both sides. Name two records, or one alone to see its entity.")
    return records
