"""A labelled data set run up to `pair_features` once, for any number of simulations."""

import tempfile
from typing import NamedTuple

from er_pipeline import Project
from er_pipeline.comparing.tables import PairFeatures
from er_pipeline.formats.records import RawRecords
from er_pipeline.metrics.truth import read_truth
from er_pipeline.settings.file import load_settings
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.storage.assets import asset_path, load_asset

SEEDS = range(5)


class Prepared(NamedTuple):
    """In the order of `simulate`'s arguments."""

    table: Standardized
    features: PairFeatures
    truth: object
    settings: object


def prepare(data):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        project.refresh(*data.files, id="id", one_to_one=len(data.files) > 1, ids_only=True)
        kinds = {"raw_records": RawRecords, "standardized_features": Standardized, "pair_features": PairFeatures}
        raw, table, features = (load_asset(asset_path(project.folder, name), kind) for name, kind in kinds.items())
        return Prepared(table, features, read_truth(data.truth, raw), load_settings(project.folder))
