"""Print how the defaults fare on changed data sets and on generated kinds, and whether `confidence` can be trusted."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from er_pipeline import resolve
from er_pipeline.metrics.accuracy import accuracy
from er_pipeline_tests.benchmarks.datasets import DataSet, data_sets, parser_for, print_header, print_row
from er_pipeline_tests.benchmarks.generated import KINDS, generate, write
from er_pipeline_tests.benchmarks.generated.plan import MODERATE

SURE = 0.95


def resolved(data, change=lambda table: table, **options):
    """The results, with each record's true entity."""
    tables = [change(pd.read_csv(file, dtype=str, keep_default_na=False)) for file in data.files]
    found = resolve(*tables, id="id", ids_only=True, **options).clusters
    return found.assign(true=found["record_id"].map(truth_of(data)))


def truth_of(data):
    truth = pd.read_csv(data.truth, dtype=str)
    return pd.Series(truth["entity"].factorize()[0], truth["id"])


def f1(found):
    return f"{accuracy(found['entity_id'].factorize()[0], found['true'].to_numpy()).f1:.3f}"


def mates(found, *keys):
    return found.groupby(list(keys))["true"].transform("size") - 1


def row_for(data):
    linking, truth = len(data.files) > 1, truth_of(data)
    found = resolved(data, one_to_one=linking)
    merged = mates(found, "entity_id") > 0
    sure, right = (
        merged & (found["confidence"] > SURE),
        2 * mates(found, "entity_id", "true") > mates(found, "entity_id"),
    )
    numbered = resolved(
        data,
        lambda table: table.rename(columns={name: f"c{at}" for at, name in enumerate(table) if name != "id"}),
        one_to_one=linking,
    )
    if linking:
        changed = f1(resolved(data)), ""
    else:
        alone = resolved(data, lambda table: table[~table["id"].map(truth).duplicated()])
        changed = "", f"{np.mean(mates(alone, 'entity_id') > 0):.1%}"
    return f1(found), f1(numbered), *changed, f"{sure.sum() / merged.sum():.0%}", f"{right[sure].mean():.1%}"


def main():
    columns = "F1", "headers `c1`…", "no `--one-to-one`", "no duplicates: merged", f"above {SURE}", "of those, right"
    print_header("set", *columns)
    for data in data_sets(parser_for(__doc__).parse_args()):
        print_row(data.name, *row_for(data))
    for name, kind in KINDS.items():
        with tempfile.TemporaryDirectory() as folder:
            write(generate(name, 0, 3000, **MODERATE | kind.usual), Path(folder))
            print_row(f"generated {name}", *row_for(DataSet(Path(folder))))


if __name__ == "__main__":
    main()
