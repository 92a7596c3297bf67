import numpy as np
import pandas as pd
import pytest

from er_pipeline.settings.blocking import BlockingSettings, PruningSettings
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.file import load_settings, update_settings


def configure(project, **clustering):
    settings = load_settings(project.folder)
    update_settings(project.folder, settings.model_copy(update={"clustering": ClusteringSettings(**clustering)}))


def field(summary, name):
    return next(field for field in summary["fields"] if field["field"] == name)


def test_a_pair_shows_its_values_their_effects_and_its_blocks(project, er):
    pair = er("explain", 1003, 1469, "--json").json
    assert (pair["same_entity"], pair["why"]) == (True, {"reason": "score"})
    assert pair["model_probability"] == pytest.approx(pair["probability"], abs=1e-4)
    born = field(pair, "birth_date")
    assert (born["values"], born["agreement"]) == (["15/03/1986", "1986-03-15"], "equal")
    assert any("vaughan" in key["key"] for block in pair["blocks"] for key in block["keys"])
    assert "1003 and 1469 are the same entity" in er("explain", 1003, 1469).out

    strangers = project.explain(1001, 1002)
    assert born["effect"] > 0 > field(strangers, "birth_date")["effect"]


def test_the_stage_that_lost_a_pair_is_named(project):
    outsider = project.explain(1003)["outsiders"][-1]
    assert project.explain(outsider["nearest"], outsider["record"])["why"] == {"reason": "scored_low"}
    blocking = BlockingSettings(rules=[{"rule": "exact", "fields": ["last_name"]}], keep_automatic=False)
    changes = {"blocking": blocking, "pruning": PruningSettings(min_weight=2)}
    update_settings(project.folder, load_settings(project.folder).model_copy(update=changes))
    pruned, unblocked = project.explain(1003, 1469), project.explain(1003, 1098)
    assert (pruned["why"], pruned["probability"]) == ({"reason": "pruned"}, None)
    assert (unblocked["why"], unblocked["blocks"]) == ({"reason": "no_shared_block"}, [])


def test_links_span_the_entity_weakest_first(project, er):
    entity = er("explain", 1002, "--json").json
    ends = {name for link in entity["links"] for name in link["records"]}
    assert len(ends) == entity["entity_size"] == len(entity["links"]) + 1 > 2
    scores = [link["probability"] for link in entity["links"]]
    assert scores == sorted(scores)
    assert entity["outsiders"]
    assert all(outsider["entity_id"] != entity["entity_id"] for outsider in entity["outsiders"])


def test_judgements_and_rules_are_named(project, er, edit):
    project.label(1001, 1002, "same")
    configure(project, never_conflict=["street"], identifiers=["last_name"])
    assert project.explain(1001, 1002)["why"]["reason"] == "judgement"
    assert "Kept apart by clustering.never_conflict on street: 1003 and 1469" in er("explain", 1003, 1469).out
    fates = project.evaluate("customers_truth.csv")["true_pairs_by_fate"]
    assert fates["ruled_apart"] > fates["split_in_clustering"]
    assert project.explain(1001)["links"][-1]["by"] == "judgement"

    project.label(1003, 1469, "different")
    edit("checks", max_merged_entities=616)  # whole cities are meant to merge
    configure(project, identifiers=["city"])
    assert project.explain(1003, 1469)["why"] == {"reason": "judgement", "records": ["1003", "1469"]}
    neighbour = pd.read_csv("customers.csv").query("city == 'Manchester'").id.iloc[-1]
    assert "They have the same city" in er("explain", 1001, neighbour).out

    configure(project, identifiers=["emial"])
    refused = er("run")
    assert refused.status == 2
    assert 'Did you mean "email"?' in refused.err


def test_rivals_klsh_and_control_characters(workplace, er):
    left = pd.read_csv("customers.csv", dtype=str).head(60)
    left.loc[2, "street"] += "\x1b[2J\nrear"
    twin = left.iloc[[2]].assign(id="twin", phone="0116 496 0191")
    left.to_csv("a.csv", index=False)
    pd.concat([left, twin]).to_csv("b.csv", index=False)
    assert er("run", "a.csv", "b.csv", "--id", "id", "--one-to-one", "--method", "klsh").status == 0

    pair = er("explain", "a:1003", "twin", "--json").json
    assert (pair["why"]["reason"], pair["why"]["records"]) == ("rival", ["a:1003", "b:1003"])
    distances = [field["distance"] for field in pair["fields"]]
    assert sum(distances) + pair["whole_record_distance"] == pytest.approx(pair["distance"])
    assert pair["fields"][np.argmax(distances)]["field"] == "phone"
    assert er("explain", "b:1003", "twin", "--json").json["why"] == {"reason": "duplicate_free", "source": "b"}
    for records in ["a:1003", "twin"], ["twin"]:
        text = er("explain", *records).out
        assert "[2J" in text
        assert text.replace("\n", "").isprintable()

    for records, message in (["1003"], "Write SOURCE:ID"), (["x"], "no record 'x'"), (["twin", "b:twin"], "both sides"):
        refused = er("explain", *records)
        assert (refused.status, message in refused.err) == (2, True)


def test_ids_only_shows_no_value(project, er):
    assert er("run", "--ids-only").status == 0
    for arguments in [1003], [1003, 1469], [1003, "--json"], [1003, 1469, "--json"]:
        text = er("explain", *arguments).out
        assert "1469" in text
        assert "vaughan" not in text.lower()
