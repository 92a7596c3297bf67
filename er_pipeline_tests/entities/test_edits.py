"""Next month's file: another name, no id column, and some rows edited."""

import csv
import shutil
from pathlib import Path

import pytest

from er_pipeline import Project
from er_pipeline.entities.ledger import load_ledger, redirects
from er_pipeline.errors import InputError
from er_pipeline_tests.conftest import DATA


def read(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def customers():
    return [{name: cell for name, cell in row.items() if name != "id"} for row in read(DATA / "customers.csv")]


def entity_ids(project, *sources, **options):
    project.refresh(*sources, out="out.csv", **options)
    return [int(row["entity_id"]) for row in read("out.csv")]


@pytest.mark.parametrize("options", [{"ids_only": True}, {"method": "klsh"}])
def test_edited_singletons_keep_their_ids_with_only_the_state_left(workplace, options):
    project, rows = Project(), customers()
    write("january.csv", rows)
    before = entity_ids(project, "crm=january.csv", **options)
    alone = [at for at, row in enumerate(rows) if before.count(before[at]) == 1 and all(row.values())]
    for at in alone[:5]:
        rows[at]["last_name"] += "e"
    for at in alone[5:10]:
        rows[at]["phone"] = f"07700 9009{at % 100:02}"
    relative = alone[10]
    rows[relative] |= {"first_name": "Xanthippe", "birth_date": "02/03/2004", "email": "xan@example.net"}
    write("february.csv", rows[::-1])
    shutil.rmtree(project.folder / "assets")
    (project.folder / "results.duckdb").unlink()

    after = entity_ids(project, "crm=february.csv")[::-1]
    # A new model may also merge entities.
    now = {row["old_entity_id"]: row["entity_id"] for row in redirects(load_ledger(project.folder)).to_pylist()}
    wanted = [now.get(before[at], before[at]) for at in alone[:10]]
    assert [after[at] for at in alone[:10]] == wanted
    if "method" not in options:  # KLSH knows nothing of households
        assert after[relative] > max(before)
    project.export("changes", "changes.csv")
    edited = [row for row in read("changes.csv") if row["old_record_id"] not in ("", row["record_id"])]
    assert {int(row["old_entity_id"]) for row in edited} >= {before[at] for at in alone[:10]}


def test_a_source_that_loses_its_id_column_keeps_its_entity_ids(project):
    before = entity_ids(project)
    write("customers.csv", customers())
    settings = project.folder / "er.toml"
    settings.write_text(settings.read_text("utf-8").replace('id = "id"\n', ""), "utf-8")
    after = entity_ids(project)
    assert sum(old == new for old, new in zip(before, after, strict=True)) >= 0.99 * len(before)


def test_export_changes(project, er):
    project.label(1001, 1002, "same")
    assert er("export", "changes", "--since", 1, "--out", "changes.csv", "--json").json["rows"] == len(customers())
    row = next(row for row in read("changes.csv") if row["record_id"] == "1002")
    assert list(row.values())[3:] == ["2", "1", "moved", "merged", "kept"]
    assert "The last is 2" in er("export", "changes", "--since", 3, "--out", "changes.csv").err
    with pytest.raises(InputError, match="changes"):
        project.export("golden", "golden.csv", since=1)
