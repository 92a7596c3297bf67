"""`er match`: new records, looked up in the published run."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from er_pipeline.api.summaries import Summary
from er_pipeline.entities.layout import CONFIDENCE_DECIMALS, before_input
from er_pipeline.entities.results import Results, results_path
from er_pipeline.errors import InputError
from er_pipeline.formats.columns import with_fitting_maps
from er_pipeline.formats.frames import table_of
from er_pipeline.formats.reading import read_table
from er_pipeline.formats.sheets import TEXT
from er_pipeline.formats.writing import write_table
from er_pipeline.lookup.finding import ABSENT
from er_pipeline.lookup.index import RunIndex
from er_pipeline.lookup.intake import evidence_of, table_of_rows
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.fingerprints import make_stamp, stored_stamps
from er_pipeline.progress import log
from er_pipeline.settings.model import Settings
from er_pipeline.storage.assets import asset_path, load_asset

ASSETS = ("raw_records", "standardized_features", "optimized_weights", "clusters")


class Matcher:
    """One published run in memory. Whoever makes it holds the project's lock."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        results, stages = Results(folder), PIPELINE.active(settings)
        self.folder, self.run = folder, results.summary()
        self.edition = _edition(folder)
        _refuse_other_assets(settings, folder, self.run.fingerprint)
        log.info("Loading run %d", self.run.run)
        names = [*ASSETS, *["pruned_components"] * (settings.model.method == "klsh")]
        with ThreadPoolExecutor() as pool:
            loaded = pool.map(lambda name: load_asset(asset_path(folder, name), stages[name].kind), names)
            raw, table, model, clusters, *pruned = loaded
        self.records, self.entity = raw.records, results.entity_ids()[raw.records.row]
        self.sources, self.columns = pa.array([source.name for source in raw.sources], TEXT), raw.cells.column_names
        del raw
        self.maps = [source.columns for source in settings.sources.values()]
        self.fields = [field.name for field in table.fields]
        self.index = RunIndex(table, model, clusters.records.cluster, settings, pruned[0].edges if pruned else None)

    @property
    def is_current(self) -> bool:
        return self.edition == _edition(self.folder)

    def match(self, records: Any) -> Any:
        if isinstance(records, Mapping):
            return self._answers(table_of_rows([records]), "The record")[0].to_pylist()[0]
        if isinstance(records, list | tuple):
            return self._answers(table_of_rows(records), "The list")[0].to_pylist() if records else []
        import pandas as pd

        is_file = isinstance(records, str | os.PathLike)
        given = read_table(Path(records).expanduser()) if is_file else table_of(records)
        answers = self._answers(given, os.fspath(records) if is_file else "The table")[0]
        frame = answers.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
        return frame.set_axis(records.index) if isinstance(records, pd.DataFrame) else frame

    def write(self, given: pa.Table, file: Path, out: Path) -> Summary:
        answers, lacking = self._answers(given, str(file))
        write_table(before_input(dict(zip(answers.column_names, answers.columns, strict=True)), given), out)
        matched = len(answers) - answers["entity_id"].null_count
        return {"run": self.run.run, "records": len(answers), "matched": matched, "missing_columns": lacking}

    def _answers(self, given: pa.Table, where: str) -> tuple[pa.Table, list[str]]:
        cells, lacking = evidence_of(with_fitting_maps(given, self.maps), self.fields, self.columns, where)
        record, confidence = self.index.place(cells)
        none = record == ABSENT
        answers = {
            "entity_id": pa.array(self.entity[record], pa.int64(), mask=none),
            "confidence": confidence.astype(np.float64).round(CONFIDENCE_DECIMALS),
            "matched_source": self.sources.take(pa.array(self.records.source[record], mask=none)),
            "matched_record_id": self.records.record_id.take(pa.array(record, mask=none)),
        }
        return pa.table(answers), lacking


def _edition(folder: Path) -> tuple[int, ...]:
    """Publishing replaces the file, so this changes with each run."""
    try:
        status = results_path(folder).stat()
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size


def _refuse_other_assets(settings: Settings, folder: Path, published: str) -> None:
    """The input and the judgements may have moved on. The assets, er.toml and the program must be the run's."""
    stages = PIPELINE.active(settings)
    stamps = stored_stamps(folder, stages)
    last = stamps.get("results")
    if last is None or last.fingerprint != published or "clusters" not in stamps:
        fault = "assets/ no longer holds it"
    else:
        names = [*stamps["clusters"].lineage, "clusters"]
        if any(name not in stamps or stamps[name].fingerprint != last.lineage.get(name) for name in names):
            fault = "assets/ no longer holds it"
        elif any(
            make_stamp(stages[n], settings, stamps[n].content, stamps).fingerprint != last.lineage[n] for n in names
        ):
            fault = "er.toml or the program has changed since"
        else:
            return
    raise InputError(f"New records are looked up in the last run of {folder}, but {fault}. Run `er run` first.")
