import datetime
import re

import pandas as pd
import pyarrow as pa
import pytest

from er_pipeline import Project
from er_pipeline.errors import InputError
from er_pipeline_tests.benchmarks.matching import agreement

ZOE = {"first_name": "Zoe", "last_name": "Rahman", "birth_date": datetime.date(1954, 4, 25), "phone": 1614960667}
NESTED = """
[[blocking.rules]]
rule = "soundex"
fields = ["last_name", "first_name"]
then = [{ rule = "adaptive_quantile_binning", fields = ["birth_date"] }, { rule = "exact", fields = ["city"] }]
"""


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def add_settings(project, text):
    path = project.folder / "er.toml"
    path.write_text(re.sub(r"(?m)^\[clustering\].*$", "", path.read_text()) + text)


@pytest.mark.parametrize(
    ("method", "settings"), [("pairwise", ""), ("klsh", ""), ("pairwise", NESTED)], ids=["pairwise", "klsh", "nested"]
)
def test_held_back_records_get_the_entities_of_a_full_run(workplace, method, settings):
    records, project = read("customers.csv"), Project()
    held = records[::10]
    project.init("customers.csv", id="id", method=method, ids_only=True)
    add_settings(project, settings)
    full = project.run().clusters
    records.drop(held.index).to_csv("customers.csv", index=False)
    project.refresh()
    answers = project.match(held)
    assert answers.index.equals(held.index)
    assert 10 < answers["entity_id"].count() < len(held)
    assert agreement(answers, held["id"], full) > 0.93
    alone = pd.DataFrame([project.match(row) for row in held.to_dict("records")])
    assert alone["confidence"].tolist() == pytest.approx(answers["confidence"].tolist(), abs=2e-4)


def test_the_command_writes_answers_and_changes_nothing(project, er):
    entity = project.run().clusters.set_index("record_id")["entity_id"]
    pd.DataFrame([ZOE | {"Note": "a"}, {"first_name": "Xqz", "Note": "b"}]).to_csv("new.csv", index=False)

    def files():
        return {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}

    before, said = files(), er("match", "new.csv", "--out", "out.csv")
    assert "Matched 1 of 2 records" in said.err
    assert "street" in said.err
    assert read("out.csv")[["entity_id", "Note"]].to_numpy().tolist() == [[str(entity["1001"]), "a"], ["", "b"]]
    assert files() == before
    assert er("match", "new.csv", "--out", "new.csv").status == 2


def test_an_email_alone_finds_its_entity_but_not_against_another_name(project):
    clusters = project.run().clusters
    known = clusters[clusters["email"].str.contains(r"\d@", na=False)].drop_duplicates("email", keep=False)[:40]
    assert project.match(known[["email"]])["entity_id"].tolist() == known["entity_id"].tolist()
    assert project.match(known[["email"]].assign(first_name="Xqz", last_name="Wvk"))["entity_id"].isna().all()


def test_odd_records_get_an_answer_or_a_clear_error(project):
    assert project.match([]) == []
    assert project.match(pd.DataFrame({"city": []})).empty
    assert project.match({"first_name": None, "email": "n/a"})["entity_id"] is None
    assert [bool(a["entity_id"]) for a in project.match([ZOE, {"phone": "none"}, {}])] == [True, False, False]
    for records, message in ({}, "none of the columns"), ({"city": "", "Last Name": "x"}, "Rename"), ([1], "dict"):
        with pytest.raises(InputError, match=message):
            project.match(records)


def test_a_lone_record_is_cleaned_as_its_column_was(workplace):
    from er_pipeline.formats.sources import read_records
    from er_pipeline.lookup.arrivals import Vocabulary
    from er_pipeline.settings.fields import FieldSettings
    from er_pipeline.settings.model import SourceSettings
    from er_pipeline.standardizing.encoding import standardize

    phones = [f"0113496{number:04}" for number in range(150)] + ["02079460123"] * 50
    pd.DataFrame({"date": "12/25/2001", "number": "3,5", "phone": phones}).to_csv("us.csv", index=False)
    fields = {name: FieldSettings(type=name) for name in ("date", "number", "phone")}
    table = standardize(read_records({"us": SourceSettings(path="us.csv")}, workplace), fields)

    def cleaned(*cells):
        columns = [pa.array([cell], pa.large_string()) for cell in cells]
        return Vocabulary(table, fields).read(pa.table(columns, list(fields))).table.values.text.to_pylist()

    assert cleaned("03/04/2001", "1,250", "441134960999") == ["20010304", "1p25", "1134960999"]
    assert cleaned("", "", "020 7946 0123") == []


def test_a_newer_run_and_its_rules_are_noticed(project):
    stranger = {"first_name": "Bartholomew", "last_name": "Xu", "email": "ffairclough51@example.org"}
    twin = ZOE | {"postcode": "M6 7UX"}
    assert project.match(twin)["entity_id"]
    add_settings(project, '\n[clustering]\nidentifiers = ["email"]\nnever_conflict = ["postcode"]\n')
    with pytest.raises(InputError, match="er run"):
        Project().match(ZOE)
    entity = Project().run().clusters.set_index("record_id")["entity_id"]
    answers = project.match([stranger, twin, ZOE])
    assert [answer["entity_id"] for answer in answers] == [entity["1002"], None, entity["1001"]]
    assert answers[0]["confidence"] == 1


def test_records_of_a_reference_source_compete(workplace):
    records = read("customers.csv")
    pd.concat([records[:200], records[:1].assign(id="twin")]).to_csv("clean.csv", index=False)
    records[200:].to_csv("rest.csv", index=False)
    project = Project()
    project.refresh("clean.csv", "rest.csv", id="id", reference="clean", ids_only=True)
    torn, clear = project.match(records[:2].to_dict("records"))
    assert torn["confidence"] < 0.9 < clear["confidence"]
    assert clear["entity_id"]
