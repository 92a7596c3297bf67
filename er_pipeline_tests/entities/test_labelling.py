import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import combinations
from threading import Barrier

import networkx as nx
import numpy as np
import pytest

from er_pipeline import InputError
from er_pipeline.clustering.tables import DIFFERENT, SAME, UNSURE, Judged
from er_pipeline.entities.guards import GuardError
from er_pipeline.entities.label_files import import_labels, label_pair, labels_table
from er_pipeline.entities.labelling import Contradiction, Labeller
from er_pipeline.entities.publishing import publish
from er_pipeline.entities.tables import LabelCounts, Labels
from er_pipeline.formats.sources import read_records
from er_pipeline.formats.writing import write_table
from er_pipeline.settings.model import SourceSettings
from er_pipeline.storage.judgements import last_write, store_path


@pytest.fixture
def labeller(tmp_path):
    """On sources that have these ids."""

    def labeller(clean=(), project="project", **sources):
        for name, ids in sources.items():
            (tmp_path / f"{name}.csv").write_text("id,name\n" + "".join(f"{id},Ann\n" for id in ids))
        settings = {name: SourceSettings(path=f"{name}.csv", id="id", reference=name in clean) for name in sources}
        (tmp_path / project).mkdir(exist_ok=True)
        return Labeller(tmp_path / project, read_records(settings, tmp_path))

    return labeller


def listed(judged):
    return list(zip(judged.left.tolist(), judged.right.tolist(), judged.verdict.tolist(), strict=True))


def test_the_log_keeps_what_was_replaced_with_who_and_when(labeller):
    mine = labeller(a=range(4))
    mine.record([(1, 0, "same"), (2, 3, "unsure")], "ann")
    mine.record([(0, 1, "different")], "bo")
    assert listed(labeller(a=range(4)).judged()) == [(2, 3, UNSURE), (0, 1, DIFFERENT)]
    with closing(sqlite3.connect(store_path(mine.folder))) as store:
        log = store.execute("SELECT who, datetime(given_at) IS NOT NULL FROM judgements JOIN writes USING (version)")
        assert log.fetchall() == [("ann", 1), ("ann", 1), ("bo", 1)]
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            store.execute("DELETE FROM judgements")


def test_a_refusal_has_the_chain_and_stores_nothing(labeller):
    mine = labeller(a=range(6))
    mine.record([(0, 1, "same"), (1, 2, "different"), (2, 3, "same")], "ann")
    with pytest.raises(Contradiction, match=r"1 2 different  \(ann, \d{4}-") as refusal:
        mine.record([(4, 5, "same"), (0, 3, "same")], "bo")
    assert refusal.value.chain == [(0, 1, "same"), (1, 2, "different"), (2, 3, "same")]
    assert (mine.version(), len(mine.judged())) == (1, 3)
    mine.record([(0, 3, "same"), (1, 2, "withdraw")], "bo")
    assert mine.counts() == LabelCounts(same=3)


def test_exactly_the_inconsistent_writes_are_refused(labeller):
    mine, rng, held, refused = labeller(clean="a", a=range(3), b=range(5)), np.random.default_rng(0), {}, 0
    pairs = list(combinations(range(8), 2))
    for _ in range(300):
        verdicts = rng.choice(["same", "different", "unsure", "withdraw"], 2).tolist()
        batch = {pairs[rng.integers(len(pairs))]: verdict for verdict in verdicts}
        graph = nx.empty_graph(8)
        graph.add_edges_from(pair for pair, verdict in (held | batch).items() if verdict == "same")
        apart = [pair for pair, verdict in (held | batch).items() if verdict == "different" or max(pair) < 3]
        if any(nx.has_path(graph, *pair) for pair in [*apart, (0, 1), (0, 2), (1, 2)]):
            refused += 1
            with pytest.raises(Contradiction):
                mine.record([(*pair, verdict) for pair, verdict in batch.items()], "ann")
        else:
            mine.record([(*pair, verdict) for pair, verdict in batch.items()], "ann")
            held |= batch
    assert 30 < refused < 270
    assert {pair: mine.verdict_on(*pair) for pair in held} == held


def test_of_writers_that_race_into_a_contradiction_one_is_refused(labeller):
    writers, start = [labeller(a=range(30)) for _ in range(3)], Barrier(3)

    def write(writer, left, right, verdict):
        refusals = 0
        for first in range(0, 30, 3):
            start.wait()
            try:
                writer.record([(first + left, first + right, verdict)], "ann")
            except Contradiction:
                refusals += 1
        return refusals

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(write, writers, (0, 1, 0), (1, 2, 2), ("same", "same", "different"))) == 10
    assert len(writers[0].judged()) == 20


def test_chains_hold_through_a_record_that_has_left(labeller):
    labeller(a="vwxyz").record([(0, 2, "same"), (2, 1, "same"), (2, 3, "different"), (2, 4, "unsure")], "ann")
    later = labeller(a="vwyz")
    assert listed(later.judged()) == [(0, 1, SAME), (0, 2, DIFFERENT)]
    assert later.counts() == LabelCounts(same=2, different=1, unsure=1, absent=4)
    with pytest.raises(Contradiction):
        label_pair(later, "v", "w", "different", "bo")
    label_pair(later, "x", "w", "withdraw", "bo")
    assert listed(later.judged()) == [(0, 2, DIFFERENT)]


def test_a_departed_record_of_a_register_does_not_block_its_successor(labeller):
    label_pair(labeller(clean="a", a=["old"], b="x"), "old", "x", "same", "ann")
    label_pair(labeller(clean="a", a=["new"], b="x"), "new", "x", "same", "ann")
    both = labeller(clean="a", a=["old", "new"], b="x")
    with pytest.raises(InputError, match='put a:new and a:old together, though the source "a" is duplicate-free'):
        both.snapshot(last_write(both.folder).digest)


def test_a_snapshot_ignores_later_writes_and_the_order_of_earlier_ones(labeller):
    given = [(2, 3, "same"), (0, 1, "different")]
    one, other = labeller(a=range(4)), labeller(a=range(4), project="other")
    one.record(given, "ann")
    other.record(given[::-1], "bo")
    digest = last_write(one.folder).digest
    assert last_write(other.folder).digest == digest
    one.record([(0, 2, "same")], "ann")
    assert listed(labeller(a=range(4)).snapshot(digest).judged) == [(0, 1, DIFFERENT), (2, 3, SAME)]


@pytest.mark.parametrize("name", ["labels.csv", "labels.parquet"])
def test_an_export_reads_back_into_another_project(labeller, tmp_path, name):
    labeller(a=["007", "=x", "gone"], b=["007"]).record([(0, 3, "same"), (1, 3, "different"), (0, 2, "same")], "ann")
    mine, other = (labeller(a=["007", "=x"], b=["007"], project=project) for project in ("project", "other"))
    write_table(labels_table(mine), tmp_path / name)
    assert import_labels(mine, tmp_path / name, "bo") == ([], 3)
    import_labels(other, tmp_path / name, "bo")
    assert labels_table(other).drop_columns("given_at") == labels_table(mine).drop_columns("given_at")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,3,sme", 'line 4: "sme" is not a verdict. Did you mean "same"'),
        ("2,33,same", 'line 4: No record has the id "33"'),
        ("2,9,same", "line 4: Several sources .* Write a:9 or b:9"),
        ("2,a:2,same", 'line 4: "a:2" is on both sides'),
        ("2,1,different", 'line 4: .* but on line 2 "same"'),
        ("1,3,different", 'line 4: "a:1 a:3 different" contradicts:\n  a:1 a:2 same .*\n  a:2 a:3 same'),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(labeller, tmp_path, row, message):
    mine = labeller(a="1239", b="9")
    (tmp_path / "in.csv").write_text(f"left_id,right_id,verdict\n1,2,same\n2,3,same\n{row}\n")
    with pytest.raises(InputError, match=message):
        import_labels(mine, tmp_path / "in.csv", "ann")
    assert mine.version() == 0


def test_a_file_as_a_spreadsheet_saves_it(labeller, tmp_path):
    mine = labeller(a="0123")
    (tmp_path / "in.csv").write_text("Left_ID;Right_ID;Verdict\r\n0; 1;Same \r\n1;2;\r\n1;0;SAME\r\n", "utf-8-sig")
    import_labels(mine, tmp_path / "in.csv", "ann")
    assert listed(mine.judged()) == [(0, 1, SAME)]


def test_a_damaged_or_newer_store_is_refused_untouched(labeller):
    mine = labeller(a="01")
    mine.record([(0, 1, "same")], "ann")
    path = store_path(mine.folder)
    path.write_text("not a database" * 100)
    with pytest.raises(InputError, match="damaged"):
        mine.record([(0, 1, "different")], "ann")
    path.with_name("format.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="format 99"):
        mine.judged()
    assert path.read_text() == "not a database" * 100


@pytest.mark.parametrize("judgement", [(0, 1, DIFFERENT), (1, 2, SAME)])
def test_clusters_that_ignore_a_judgement_are_not_published(resolved, tmp_path, judgement):
    raw, clusters = resolved("id,group\n1,a\n2,a\n3,b\n")
    with pytest.raises(GuardError, match="records judged"):
        publish(tmp_path, raw, clusters, None, "", Labels(Judged.of([judgement]), LabelCounts(), ""))
    assert not (tmp_path / "results.duckdb").exists()
