"""Time tables of awkward shapes, each at one size and at ten times that."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from er_pipeline import Project
from er_pipeline_tests.benchmarks.datasets import ER, measure, print_header, print_row

LETTERS = np.frombuffer(b"abcdefghijklmnoprstuvwyz", np.uint8)


def words(rng, rows, length=7, distinct=None):
    made = pa.array(rng.choice(LETTERS, (distinct or rows, length)).view(f"S{length}").ravel()).cast(pa.string())
    return made.take(rng.integers(distinct, size=rows)) if distinct else made


def joined(*parts):
    return pc.binary_join_element_wise(*parts, " ")


def nearly_unique(rng, rows):
    return {
        "name": joined(words(rng, rows), words(rng, rows)),
        "street": joined(pa.array(rng.integers(1, 999, rows)).cast(pa.string()), words(rng, rows), "road"),
        "city": words(rng, rows),
        "phone": pa.array(rng.integers(2 * 10**9, 9 * 10**9, rows)).cast(pa.string()),
    }


def identical(rng, rows):
    return {name: column.take(np.zeros(rows, int)) for name, column in nearly_unique(rng, 1).items()}


def half_share_a_value(rng, rows):
    columns = nearly_unique(rng, rows)
    return columns | {"street": pc.if_else(rng.random(rows) < 0.5, "1 mill road", columns["street"])}


def one_large_entity(rng, rows):
    copies = np.arange(rows) < 10_000
    columns = {name: pc.if_else(copies, column[0], column) for name, column in nearly_unique(rng, rows).items()}
    return {
        name: pc.if_else(
            copies & (rng.random(rows) < 0.3), pc.binary_join_element_wise(column, words(rng, rows, 2), ""), column
        )
        for name, column in columns.items()
    }


def wide(count):
    def table(rng, rows):
        more = {f"c{at}": words(rng, rows // 20, 6, 5 + at**2) for at in range(count - 4)}
        return {
            name: pa.concat_arrays([column, column]) for name, column in (nearly_unique(rng, rows // 20) | more).items()
        }

    return table


def long_texts(rng, rows):
    text = joined(*(words(rng, rows // 20, 6, 20_000) for _ in range(120)))
    return {"title": pa.concat_arrays([words(rng, rows // 20, 12)] * 2), "description": pa.concat_arrays([text] * 2)}


def huge_cell(rng, rows):
    notes = words(rng, rows // 10).to_pylist()
    notes[0] = " ".join(words(rng, 125_000).to_pylist())
    return nearly_unique(rng, rows // 10) | {"notes": pa.array(notes)}


SHAPES = {
    "identical rows": identical,
    "one value in half the rows": half_share_a_value,
    "an entity of 10,000": one_large_entity,
    "nearly unique": nearly_unique,
    "50 columns": wide(50),
    "300 columns": wide(300),
    "long texts": long_texts,
    "a 1 MB cell": huge_cell,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", choices=SHAPES)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000], help="the last four have a tenth")
    arguments = parser.parse_args()
    print_header("shape", "rows", "seconds", "GB", "entities", "largest")
    for shape in arguments.shapes or SHAPES:
        for rows in arguments.rows:
            with tempfile.TemporaryDirectory() as folder:
                table, path = pa.table(SHAPES[shape](np.random.default_rng(0), rows)), Path(folder, "table.csv")
                csv.write_csv(table, path)
                seconds, memory = measure([ER, "run", path, "--project", Path(folder, "project")])
                run = Project(Path(folder, "project")).refresh()
            print_row(
                shape,
                f"{len(table):,}",
                f"{seconds:.1f}",
                f"{memory:.2f}",
                f"{run['entities']:,}",
                f"{run['largest_entity']:,}",
            )


if __name__ == "__main__":
    main()
