import csv
from pathlib import Path

import numpy as np
import pytest

from er_pipeline.clustering.tables import Clusters, Placements, ScoredPairs
from er_pipeline.entities.golden import merge_records
from er_pipeline.entities.households import households_table
from er_pipeline.entities.links import links_table
from er_pipeline.formats.sources import read_records
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.settings.golden import GoldenSettings
from er_pipeline.settings.model import Settings, SourceSettings
from er_pipeline.standardizing.encoding import standardize

HOMES = """id,group,street,flat,city,postcode
1,a,14 Mill Lane,2,York,YO1 1AA
2,b,"Flat 2, 14 Mill Ln",,Yrok,yo11aa
3,c,14 Mill Lane,3,York,YO1 1AA
4,d,14 Mill Lane,,York,YO1 1AA
5,e,14 Mill Lane,,York,YO1 1AA
6,f,unknown,,York,YO1 1AA
7,g,unknown,,York,YO1 1AA
8,h,3 High St,,,
9,i,3 High St,,,
10,j,3 High St,,Hull,
11,k,3 High Street,,HULL,
12,l,High St,,Hull,
13,m,High St,,Hull,
"""
CLUSTER = np.array([0, 0, 2, 0, 4], np.int32)  # of the records a, b, c, x, y


@pytest.fixture
def two_sources(tmp_path):
    (tmp_path / "mine.csv").write_text("id,name\na,Ann\nb,Ann\nc,Bo\n")
    (tmp_path / "register.csv").write_text("id,name\nx,Anne\ny,Cy\n")
    return read_records({name: SourceSettings(path=f"{name}.csv", id="id") for name in ("mine", "register")}, tmp_path)


def test_links_give_the_match_or_none_and_the_runner_up(two_sources):
    probability = np.array([0.99, 0.8, 0.9, 0.2], np.float32)
    pairs = ScoredPairs(np.array([0, 0, 0, 2]), np.array([1, 3, 4, 4]), probability, probability)

    def links(*references):
        table = links_table(two_sources, CLUSTER + 1, pairs, references)
        return [tuple(row.values()) for row in table.drop_columns(["source", "entity_id", "match_source"]).to_pylist()]

    mine = [("a", "x", 0.8, "y", 0.9), ("b", "x", None, None, None), ("c", None, None, "y", 0.2)]
    assert links("register") == mine
    assert links() == [("x", "a", 0.8, None, None), ("y", None, None, "a", 0.9), *mine]


def test_a_trusted_source_beats_the_majority(two_sources):
    table = standardize(two_sources, {"name": FieldSettings(type="person_name")})
    clusters = Clusters(Placements(CLUSTER, np.ones(5, np.float32)))
    settings = GoldenSettings(default="source_priority", sources=["register"])
    assert merge_records(two_sources, table, clusters, {}, settings).values["name"].to_pylist() == ["Anne", "Bo", "Cy"]


def test_a_household_shares_a_whole_address_and_missing_parts_never_agree(resolved):
    raw, clusters = resolved(HOMES)
    fields = {
        "street": FieldSettings(type="address", role="street"),
        "city": FieldSettings(type="address", role="locality"),
        "postcode": FieldSettings(type="identifier", role="postcode"),
    }
    table = standardize(raw, fields)
    golden = merge_records(raw, table, clusters, fields)
    homes = households_table(raw, table, golden, clusters.records.cluster + 1, Settings(sources={}, fields=fields))
    assert homes["household_id"].to_pylist() == [1, 1, 3, 4, 5, 6, 7, 8, 9, 10, 10, 12, 13]


def test_the_commands(project, er):
    def export(what):
        assert er("export", what, "--out", "out.csv").status == 0
        return list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8").splitlines()))

    toml = project.folder / "er.toml"
    toml.write_text(toml.read_text() + '\n[golden.rules]\nloaded_at = "maximum"\n')
    assert project.refresh()["built"] == ["golden_records", "results"]
    records = {row["record_id"]: row for row in export("clusters")}
    golden = {row["entity_id"]: row for row in export("golden")}
    assert all(row["loaded_at"] <= golden[row["entity_id"]]["loaded_at"] for row in records.values())
    origins = export("origins")
    assert {row["entity_id"] for row in origins} == set(golden)
    for row in origins:
        assert golden[row["entity_id"]][row["column_name"]] == records[row["record_id"]][row["column_name"]]
    assert len({row["household_id"] for row in export("households")}) < len(golden)
    refusal = er("export", "links", "--out", "out.csv")
    assert refusal.status == 2
    assert "is the only one" in refusal.err
