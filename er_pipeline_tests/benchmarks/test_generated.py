import os
import subprocess
import sys
from collections import Counter

import pytest

from er_pipeline.formats.reading import read_table
from er_pipeline_tests.benchmarks.generated import KINDS, generate, write


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_the_product_reads_a_written_table_and_the_truth_covers_it(kind, seed, tmp_path):
    generated = generate(kind, seed, 200)
    write(generated, tmp_path)
    names = ["records"] if len(generated.sources) == 1 else ["left", "right"]
    ids = []
    for name, source in zip(names, generated.sources, strict=True):
        table = read_table(tmp_path / f"{name}.csv")
        assert table.column_names == source.header
        assert source.duplicate_free == (len(set(source.entities)) == table.num_rows)
        ids += table["id"].to_pylist()
    assert len(set(ids)) == 200
    assert read_table(tmp_path / "truth.csv")["id"].to_pylist() == ids


@pytest.mark.parametrize("kind", KINDS)
def test_no_two_entities_share_a_row(kind):
    [source] = generate(kind, 0, 600, sources=1, duplicates=0, lookalikes=0.5, missing=0.35, locale="en_US").sources
    assert source.duplicate_free
    assert len({tuple(row[1:]) for row in source.rows}) == 600


def test_pins_set_duplication_and_overlap():
    [source] = generate("people", 1, 400, sources=1, duplicates=0.1, sizes="pairs").sources
    assert Counter(Counter(source.entities).values()) == {1: 360, 2: 20}
    left, right = generate("firms", 1, 400, sources=2, duplicate_free=(True, True), left_share=0.5, overlap=0.2).sources
    assert len(set(left.entities) & set(right.entities)) == 40


def test_crowds_have_hundreds_of_rows():
    [source] = generate("crowds", 0, 1000, sources=1, duplicates=0.1).sources
    assert max(Counter(source.entities).values()) >= 100


def test_a_seed_gives_the_same_table_in_another_process():
    call = "generate('people', 0, 50, locale='it_IT')"
    code = f"from er_pipeline_tests.benchmarks.generated import generate; print(ascii({call}))"
    said = subprocess.check_output([sys.executable, "-c", code], text=True, env=os.environ | {"PYTHONHASHSEED": "1"})
    assert said.strip() == ascii(generate("people", 0, 50, locale="it_IT"))
