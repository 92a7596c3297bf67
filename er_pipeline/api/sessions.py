"""The labelling loop, started from a project's assets."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from er_pipeline.clustering.tables import Clusters, PairScores
from er_pipeline.entities.tables import Labels
from er_pipeline.formats.records import RawRecords
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.storage.assets import asset_path, load_asset

if TYPE_CHECKING:
    from er_pipeline.api.project import Project
    from er_pipeline.learning.session import Session


def open_session(project: Project) -> tuple[RawRecords, Session, Settings]:
    """Bring the project up to date and load it. The project is free for other runs again when this returns."""
    with project.up_to_date() as (settings, _), ThreadPoolExecutor() as pool:

        def load[V](name: str, kind: type[V]) -> Future[V]:
            return pool.submit(load_asset, asset_path(project.folder, name), kind)

        table, scores = load("standardized_features", Standardized), load("pair_scores", PairScores)
        kind = PIPELINE.active(settings)["optimized_weights"].kind
        model, clusters, labels = load("optimized_weights", kind), load("clusters", Clusters), load("labels", Labels)
        # Here, so that the compiler is imported while DuckDB reads.
        from er_pipeline.learning.methods import start_session

        parts = table.result(), model.result(), scores.result(), clusters.result(), labels.result().judged
        # The session does without the input's cells and keeps one core busy, so they load on another meanwhile.
        raw = load("raw_records", RawRecords)
        session = start_session(*parts, settings)
        return raw.result(), session, settings
