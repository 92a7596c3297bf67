import math
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from er_pipeline.arrays import Bools, Bytes, Floats, Hashes, Ints, Ragged, starts_of
from er_pipeline.storage.assets import Stamp, load_asset, read_stamps, save_asset
from er_pipeline.storage.tables import Table

STAMP = Stamp(fingerprint="f", code="c", settings={}, content="", lineage={"a": "1"})


@dataclass(frozen=True)
class Everything(Table):
    left: Ints
    draw: Hashes
    score: Floats
    kept: Bools
    codes: Ints
    levels: Bytes
    members: Ragged
    text: pa.Array


@dataclass(frozen=True)
class Fact:
    name: str
    weight: float


@dataclass(frozen=True)
class Value:
    order: Everything
    cells: pa.Table
    facts: tuple[Fact, ...]


def make(rows, width):
    random = np.random.default_rng(0)
    starts = starts_of(random.integers(0, 4, rows))
    table = Everything(
        left=np.arange(2 * rows, dtype=np.int32)[::2],
        draw=random.integers(0, 2**64, rows, np.uint64),
        score=np.where(random.random(rows) < 0.2, np.nan, 0.5).astype(np.float32),
        kept=random.random(rows) < 0.5,
        codes=random.integers(-1, 9, (rows, width), np.int32),
        levels=random.integers(0, 256, (rows, width), np.uint8),
        members=Ragged(starts, random.integers(0, 99, starts[-1], np.int32)),
        text=pa.array([f"é{row}" for row in range(rows)], pa.large_string()),
    )
    cells = pa.table([pa.array(["a\0b", None, ""])] * 4, names=["Name", "name", 'x"; --', "rowid"])
    return Value(table, cells, (Fact("it's", -math.inf),))


@pytest.mark.parametrize(("rows", "width"), [(0, 3), (5, 0), (5, 8), (300_000, 11)])
def test_a_value_comes_back_as_it_was(tmp_path, rows, width):
    value, path = make(rows, width), tmp_path / "it's here" / "a.duckdb"
    save_asset(path, value, STAMP)
    loaded = load_asset(path, Value)

    assert loaded.cells.equals(value.cells)
    assert loaded.facts == value.facts
    assert loaded.order.text.equals(value.order.text)
    names = ["left", "draw", "score", "kept", "codes", "levels"]
    got, wanted = ([*(getattr(v.order, name) for name in names), *v.order.members] for v in (loaded, value))
    for array, original in zip(got, wanted, strict=True):
        np.testing.assert_array_equal(array, original, strict=True)
        assert array.flags.writeable
        assert array.flags.c_contiguous


def test_sql_sees_row_numbers_and_single_bytes(tmp_path):
    value = make(20, 11)
    save_asset(tmp_path / "a.duckdb", value, STAMP)
    with duckdb.connect(tmp_path / "a.duckdb", read_only=True) as connection:
        row = connection.sql('SELECT byte_at(levels, 7), byte_at(levels, 9) FROM "order" WHERE rowid = 13').fetchall()[
            0
        ]
    assert row == tuple(value.order.levels[13, [7, 9]])


def test_missing_and_damaged_files_have_no_stamp(tmp_path):
    (tmp_path / "damaged").write_text("not a database")
    save_asset(tmp_path / "good", make(1, 1), STAMP)
    assert read_stamps(tmp_path / name for name in ["missing", "damaged", "good"]) == [None, None, STAMP]
    assert not (tmp_path / "missing").exists()
