import numpy as np
import pytest

from er_pipeline import Project
from er_pipeline.errors import InputError
from er_pipeline_tests.review.conftest import Desk


def test_undo_restores_the_verdict_from_before_level_by_level(desk):
    desk.other.record([(0, 1, "unsure")], "ann")
    assert "replaces 1 earlier judgement" in desk.act("answer", left=0, right=1, verdict="same")["saved"]
    desk.act("answer", left=1, right=0, verdict="different")
    desk.undo()
    assert desk.stored() == ["same"]
    desk.undo()
    assert desk.stored() == ["unsure"]
    assert desk.routes.state()["undo"] is None


def test_undo_leaves_what_someone_else_has_judged_since(desk):
    desk.act("answer", left=0, right=1, verdict="same")
    desk.other.record([(0, 1, "different")], "ann")
    assert "stays" in desk.undo()["saved"]
    assert desk.stored() == ["different"]


def test_the_question_stays_until_another_writer_implies_its_answer(desk):
    left, right = desk.asked()
    third = min({0, 1, 2} - {left, right})
    desk.other.record([(left, third, "same")], "ann")
    assert desk.asked() == (left, right)
    desk.other.record([(right, third, "different")], "ann")
    assert desk.asked() != (left, right)


def test_an_entity_that_has_changed_since_it_was_shown_is_not_judged(desk):
    one, other = desk.entity_of(0), desk.entity_of(1)
    desk.other.record([(0, 2, "same")], "ann")
    with pytest.raises(InputError, match="has changed"):
        desk.act("merge", one=one["seen"], other=other["seen"])
    assert desk.stored() == ["same"]


def test_pages_hold_every_entity_once_least_certain_first(desk):
    pages = range(desk.entities()["pages"])
    entities = [entity for page in pages for entity in desk.entities(page=page)["entities"]]
    assert sorted(entity["seen"]["record"] for entity in entities) == np.unique(desk.session.cluster).tolist()
    lowest = [entity["members"][0]["confidence"] for entity in entities]
    assert lowest == sorted(lowest)


def test_search_finds_words_in_any_column_whatever_their_case_and_accents(desk):
    def found(query):
        return [[member["name"] for member in entity["members"]] for entity in desk.entities(query=query)["entities"]]

    assert found("windmill ZOE  rahman")[0][0] in found("1001")[0]
    assert found("rahman zoë windmill") == found("windmill ZOE  rahman")
    assert found("1001")[0][0] == "1001"
    assert found("Rah.an") == found("[(") == []


def test_taking_out_and_merging_hold_for_large_entities_also_in_the_next_run(workplace):
    firms = ["Acme Tools,12 Mill Lane,sales@acme.example"] * 120 + ["Birch Bakery,7 High St,hi@birch.example"] * 40
    firms += [f"Firm {number * 7919},{number} Road {number * 31},{number}@f{number}.example" for number in range(200)]
    lines = ["id,company,address,email", *(f"{number},{firm}" for number, firm in enumerate(firms))]
    (workplace / "firms.csv").write_text("\n".join(lines))
    Project().refresh("firms.csv", id="id")
    desk = Desk(Project())
    assert [desk.entity_of(record)["size"] for record in (0, 120)] == [120, 40]

    desk.act("take-out", record=5, entity=desk.entity_of(5)["seen"])
    assert [desk.entity_of(record)["size"] for record in (0, 5)] == [119, 1]
    desk.undo()
    desk.act("merge", one=desk.entity_of(0)["seen"], other=desk.entity_of(120)["seen"])
    desk.act("take-out", record=5, entity=desk.entity_of(5)["seen"])
    assert [desk.entity_of(record)["size"] for record in (0, 5)] == [159, 1]
    entity = desk.project.run().clusters["entity_id"]
    assert [(entity == entity[record]).sum() for record in (0, 5)] == [159, 1]

    desk.undo()
    desk.undo()
    assert [desk.entity_of(record)["size"] for record in (0, 120)] == [120, 40]
    assert desk.stored() == []
