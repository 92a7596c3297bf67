import shutil
from pathlib import Path

import duckdb
import pytest

from er_pipeline.clustering.tables import Clusters, Placements
from er_pipeline.entities.guards import GuardError
from er_pipeline.entities.ledger import changes_since, load_ledger
from er_pipeline.entities.publishing import publish, published_fingerprint, recover
from er_pipeline.entities.results import Results
from er_pipeline.errors import InputError


@pytest.fixture
def project(tmp_path):
    return tmp_path / "the user's project"


@pytest.fixture
def run(resolved, project):
    """Publish entities written as "ab c", a letter for each record, and return each record's entity id."""

    def run(entities):
        rows = (f"{record},{group}\n" for group in entities.split() for record in group)
        publish(project, *resolved("id,group\n" + "".join(rows)), None, entities)
        return published_ids(project)

    return run


def published_ids(project):
    return {row["record_id"]: row["entity_id"] for row in Results(project).clusters().to_pylist()}


def query(project, sql):
    with duckdb.connect(project / "results.duckdb", read_only=True) as connection:
        return connection.sql(sql).fetchall()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_first_ids_follow_the_record_ids_and_not_the_rows(run, project):
    assert list(run("d ca b").items()) == [("d", 3), ("c", 1), ("a", 1), ("b", 2)]
    assert query(project, "FROM entities") == [(1, 2), (2, 1), (3, 1)]
    assert query(project, "FROM changes") == []
    with pytest.raises(InputError, match="ids only"):
        Results(project).golden()


def test_merged_ids_redirect_through_chains(run, project):
    run("a b c")
    assert run("a bc") == {"a": 1, "b": 2, "c": 2}
    assert run("abc") == {"a": 1, "b": 1, "c": 1}
    assert query(project, "FROM redirects") == [(2, 1, 3), (3, 1, 2)]


def test_the_largest_part_keeps_the_id_and_no_id_is_used_again(run, project):
    run("abc d e")
    assert run("a bc d") == {"a": 4, "b": 1, "c": 1, "d": 2}
    summary = Results(project).summary()
    assert (summary.run, summary.new_entities, summary.split_entities, summary.gone_entities) == (2, 1, 1, 1)
    assert run("bc d f") == {"b": 1, "c": 1, "d": 2, "f": 5}
    assert query(project, "SELECT record_id, old_entity_id, entity_id FROM changes") == [("a", 4, None), ("f", None, 5)]


def test_the_ledger_knows_the_changes_since_any_run(run, project):
    history = [run(entities) for entities in ("ab c d", "a bc", "abc e", "ab d e", "ab cd")]
    now = history[-1]
    for number, then in enumerate(history, 1):
        wanted = [(id, then.get(id), now.get(id)) for id in sorted(then | now) if then.get(id) != now.get(id)]
        changes = changes_since(load_ledger(project), number).drop_columns("source")
        assert [tuple(row.values()) for row in changes.to_pylist()] == wanted


@pytest.mark.parametrize(("renaming", "survivor"), [("ledger.duckdb", "a b"), ("results.duckdb", "ab c")])
def test_a_crash_at_either_rename_leaves_one_whole_run(run, project, monkeypatch, renaming, survivor):
    before, replace = run("a b"), Path.replace

    def crash(source, target):
        if target.name == renaming:
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", crash)
        with pytest.raises(KeyboardInterrupt):
            run("ab c")
    assert published_ids(project) == before
    recover(project)
    assert published_fingerprint(project) == survivor
    assert run("ab c") == {"a": 1, "b": 1, "c": 3}


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("rubbish")])
def test_lost_results_are_published_again_with_the_same_ids(run, project, damage):
    run("b")
    before = run("a b")
    damage(project / "results.duckdb")
    assert published_fingerprint(project) is None
    assert run("a b") == before


@pytest.mark.parametrize("restore_older", [False, True])
def test_results_without_their_state_are_refused(run, project, tmp_path, restore_older):
    run("a")
    shutil.copytree(project / "state", tmp_path / "backup")
    run("a b")
    shutil.rmtree(project / "state")
    if restore_older:
        shutil.copytree(tmp_path / "backup", project / "state")
    before = contents(project)
    with pytest.raises(InputError, match="Restore state/"):
        run("a c")
    assert contents(project) == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("format.json", '{"format": 2}', "has format 2"),
        ("format.json", "", "damaged"),
        ("ledger.duckdb", "x", "backup"),
    ],
)
def test_newer_or_damaged_state_is_refused_and_untouched(run, project, name, text, message):
    run("a")
    (project / "state" / name).write_text(text)
    before = contents(project)
    with pytest.raises(InputError, match=message):
        run("a b")
    assert contents(project) == before


def test_a_run_that_lost_a_record_is_not_published(run, resolved, project):
    before = run("a b")
    raw, clusters = resolved("id,group\na,x\nb,x\n")
    short = Clusters(Placements(clusters.records.cluster[:1], clusters.records.confidence[:1]))
    with pytest.raises(GuardError, match="every record is in one cluster"):
        publish(project, raw, short, None, "short")
    assert published_ids(project) == before
