import os

import numpy as np
import pyarrow as pa
import pytest

from er_pipeline import Project, memory
from er_pipeline.arrays import Ragged, joined_texts
from er_pipeline.partitions import gathered


@pytest.fixture
def tight(monkeypatch):
    """Under any limit, all arrays but the smallest spill, and their pages are handed back all the time."""
    monkeypatch.setattr(memory, "LARGE_SHARE", 1e-7)
    monkeypatch.setattr(memory, "FULL_SHARE", 0)
    maps, real = [], memory.mmap.mmap

    def counted(*arguments, **options):
        maps.append(os.fstat(arguments[0]).st_size)
        return real(*arguments, **options)

    monkeypatch.setattr(memory.mmap, "mmap", counted)
    return maps


def test_a_run_that_spills_gives_the_same_results(project, er, tight, workplace):
    usual = project.run()
    spilling = ("--id", "id", "--memory-limit", "1GB", "--project", "spilling")
    assert er("run", "customers.csv", *spilling).status == 0
    assert len(tight) > 30
    assert 'memory_limit = "1GB"' in (workplace / "spilling" / "er.toml").read_text()
    spilt = Project("spilling").run()
    assert spilt.clusters.equals(usual.clusters)
    assert spilt.golden.equals(usual.golden)
    assert {path.name for path in (workplace / "spilling").iterdir()} == {p.name for p in project.folder.iterdir()}


def test_stored_assets_are_loaded_in_pieces_and_spill_too(project, er, tight, monkeypatch):
    usual = project.run()
    monkeypatch.setattr("er_pipeline.storage.transfer.ROW_GROUP", 25)
    for name in "cooccurrence_graph", "pair_scores", "golden_records", "results":
        (project.folder / "assets" / f"{name}.duckdb").unlink()
    again = project.run(memory_limit="1 GB")
    assert len(tight) > 10
    assert again.clusters.equals(usual.clusters)
    assert project.export("pairs", "pairs.csv")["rows"]


def test_what_has_been_spilled_is_equal_and_keeps_what_is_written_to_it(tight, tmp_path):
    texts = pa.array([None, "", "zoë" * 200, None, "x"], pa.large_string())
    with memory.limited(10**9, tmp_path / "not" / "there"):
        lists = memory.spilled(Ragged(np.arange(500), np.ones((499, 3), np.int8)))
        assert memory.spilled(lists).items is lists.items
        assert memory.spilled(texts[1:]) == texts[1:]
        assert joined_texts([texts[2:], texts, texts[:0]]) == pa.concat_arrays([texts[2:], texts])
        assert gathered(np.arange, 1000, 7).tolist() == list(range(1000))
    lists.items[7] = 5
    memory.release_unused()
    assert (lists.items.sum(), lists.starts[-1]) == (498 * 3 + 15, 499)
    assert len(tight) >= 5
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("allowed", "gigabytes"), [("max", 8), (2**63 - 4096, 8), (4 * 10**9, 2), (10**9, 1)])
def test_the_default_limit_is_half_of_what_a_container_allows(allowed, gigabytes, tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text(f"{allowed}\n")
    monkeypatch.setattr(memory, "CONTAINER_LIMITS", (tmp_path / "absent", tmp_path / "memory.max"))
    machine = memory.psutil.virtual_memory()._replace(total=16 * 10**9)
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: machine)
    with memory.limited(None, tmp_path):
        assert memory.limit_bytes() == gigabytes * 10**9


@pytest.mark.parametrize(("size", "complaint"), [("lots", "no amount of memory"), ("2", "too little")])
def test_a_bad_limit_is_refused_before_any_work(er, workplace, size, complaint):
    answer = er("run", "customers.csv", "--memory-limit", size)
    assert answer.status == 2
    assert complaint in answer.err
    assert not (workplace / "er_project").exists()
