import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from er_pipeline import InputError, Project, resolve
from er_pipeline.settings.file import load_settings


@pytest.fixture
def frame(workplace):
    return pd.read_csv("customers.csv", dtype=str, keep_default_na=False)


def groups(clusters, by="record_id"):
    return {frozenset(ids) for _, ids in clusters.groupby("entity_id")[by]}


def test_a_shuffled_frame_resolves_like_its_file_and_leaves_nothing_behind(frame, project, workplace):
    expected, before = project.run(), set(workplace.iterdir())
    shuffled = frame.sample(frac=1, random_state=0)
    result = resolve(shuffled, id="id")
    assert list(result.clusters["record_id"]) == list(shuffled["id"])
    assert groups(result.clusters) == groups(expected.clusters)
    assert len(result.golden) == result.summary["entities"]
    assert set(workplace.iterdir()) == before


def test_frames_are_linked_one_to_one(frame):
    result = resolve({"shop": frame, "crm": frame.rename(columns={"id": "key"})}, id=["crm:key", "id"], one_to_one=True)
    assert result.summary["ids"] == {"shop": "id", "crm": "key"}
    assert result.clusters.groupby("entity_id").size().max() == 2
    assert not result.clusters.duplicated(["entity_id", "source"]).any()


def test_next_months_file_keeps_the_entity_ids(frame, project):
    before = project.run()
    frame[::-1].to_csv("february.csv", index=False)
    after = project.run("customers=february.csv")
    assert load_settings(project.folder).sources["customers"].path == "../february.csv"
    assert list(after.clusters["entity_id"]) == list(before.clusters["entity_id"])[::-1]


def test_without_an_id_a_record_is_known_by_its_evidence(frame):
    first = resolve(frame.assign(note="a"), project="kept", ignore=["id", "note"])
    second = resolve(frame.assign(note="b"), project="kept", ignore=["id", "note"])
    assert set(second.clusters["note"]) == {"b"}
    assert set(second.clusters["record_id"]) == set(first.clusters["record_id"])


def test_an_added_source_gets_types_for_its_new_columns_only(frame, project):
    before = load_settings(project.folder).fields
    frame.assign(work_email=[f"user{row // 2}@firm.example" for row in range(len(frame))]).to_csv(
        "crm.csv", index=False
    )
    project.init("crm=crm.csv", id="id", reference="crm")
    settings = load_settings(project.folder)
    assert settings.sources["crm"].reference
    assert settings.fields.pop("work_email").type == "email"
    assert settings.fields == before
    with pytest.raises(InputError, match="runs on all of them"):
        project.run("crm.csv")


def test_two_first_runs_at_once_make_one_run(workplace):
    with ThreadPoolExecutor(2) as pool:
        summaries = list(pool.map(lambda _: Project().refresh("customers.csv", id="id"), range(2)))
    assert sorted(bool(summary["built"]) for summary in summaries) == [False, True]


def test_losing_the_assets_is_no_new_run(project):
    shutil.rmtree(project.folder / "assets")
    summary = project.refresh()
    assert (summary["skipped"], summary["run"]) == ([], 1)


def test_lost_results_are_published_again(project):
    Path("er_project/results.duckdb").unlink()
    assert project.refresh()["built"] == ["results"]


def test_a_misspelt_option_is_refused(project):
    with pytest.raises(TypeError, match='Did you mean "one_to_one"'):
        project.run(one_to_on=True)
