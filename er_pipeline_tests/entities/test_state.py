"""`format_1/` is a project as format 1 left it, after two runs, a judgement and an edit. Never make it anew."""

import shutil
from pathlib import Path

import pytest

from er_pipeline_tests.entities.test_edits import read, write
from er_pipeline_tests.entities.test_publishing import contents


@pytest.fixture
def moved(workplace):
    """In another place, with its inputs and without assets/."""
    shutil.copytree(Path(__file__).with_name("format_1"), workplace, dirs_exist_ok=True)
    return (workplace / "project").rename(workplace / "er_project")


def ids_in(path):
    return [row["entity_id"] for row in read(path)]


def test_a_project_of_format_1_keeps_its_ids_judgements_and_history(moved, er):
    rows = read("shop.csv")
    rows[-1]["last_name"] += "e"
    write("shop.csv", rows)
    assert er("run", "--out", "out.csv").status == 0
    assert ids_in("out.csv") == ids_in("expected.csv")
    assert len(set(ids_in("out.csv")[:2])) == 1  # strangers, but judged the same

    assert er("export", "changes", "--since", 1, "--out", "changes.csv").status == 0
    changes = read("changes.csv")
    assert {row["old_entity_id"] for row in changes if row["old_entity_status"] == "merged"} == {"2"}
    assert sum(row["record_id"] != row["old_record_id"] for row in changes) == 2


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "Restore state/"),
        (lambda state: (state / "format.json").write_text('{"format": 2}'), "format 2"),
    ],
)
def test_missing_or_newer_state_is_refused_and_nothing_changes(moved, er, damage, message):
    damage(moved / "state")
    before = contents(moved)
    for command in ["run"], ["export", "changes", "--out", "changes.csv"]:
        answer = er(*command)
        assert (answer.status, message in answer.err) == (2, True)
    assert {path: data for path, data in contents(moved).items() if path.name != ".lock"} == before
