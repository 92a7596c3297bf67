"""A labelled data set taken up to `pair_features` once, for any number of simulations."""

import tempfile
from typing import NamedTuple

from er_pipeline import Project
from er_pipeline.arrays import Ints
from er_pipeline.blocking.graph import build_graph
from er_pipeline.blocking.pruning import prune
from er_pipeline.blocking.tree import build_blocks
from er_pipeline.comparing.edges import compare_edges
from er_pipeline.comparing.tables import PairFeatures
from er_pipeline.formats.sources import read_records
from er_pipeline.metrics.truth import read_truth
from er_pipeline.settings.file import load_settings
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.encoding import standardize
from er_pipeline.standardizing.tables import Standardized

SEEDS = range(5)


class Prepared(NamedTuple):
    """In the order of `simulate`'s arguments."""

    table: Standardized
    features: PairFeatures
    truth: Ints
    settings: Settings


def prepare(data, one_to_one=True, pruning=None):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        project.init(*data.files, id="id", one_to_one=one_to_one and len(data.files) > 1)
        settings = load_settings(project.folder)
        raw = read_records(settings.sources, project.folder)
    table = standardize(raw, settings.fields)
    components = prune(build_graph(build_blocks(table, settings.blocking)), pruning or settings.pruning)
    return Prepared(table, compare_edges(components, table), read_truth(data.truth, raw), settings)
