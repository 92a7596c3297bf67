import numpy as np
import pytest

from er_pipeline.clustering.tables import Clusters, Placements
from er_pipeline.formats.sources import read_records
from er_pipeline.settings.model import SourceSettings


@pytest.fixture
def resolved(tmp_path):
    """The records of a CSV text, clustered by its `group` column."""

    def resolved(text):
        (tmp_path / "people.csv").write_text(text, encoding="utf-8")
        raw = read_records({"people": SourceSettings(path="people.csv", id="id")}, tmp_path)
        groups = raw.cells["group"].take(raw.records.row).to_pylist()
        cluster = np.array([groups.index(group) for group in groups], np.int32)
        return raw, Clusters(Placements(cluster, np.full(len(groups), 0.9, np.float32)))

    return resolved
