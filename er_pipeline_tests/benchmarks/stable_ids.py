"""Print the share of records that keep their entity id when a table changes, with and without ids of its own."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from er_pipeline import Project
from er_pipeline.entities.results import Results
from er_pipeline_tests.benchmarks.datasets import data_sets, parser_for, print_header, print_row

SHARE = 0.01


def edited(rows, rng):
    """In each row one filled cell gets a slip of the pen, or is replaced by another row's."""
    rows, others = rows.copy(), rows.sample(frac=1, random_state=rng)
    for (at, row), (_, other) in zip(rows.iterrows(), others.iterrows(), strict=True):
        name = rng.choice([name for name, cell in row.items() if cell and name != "id"])
        place = rng.integers(len(row[name]))
        rows.loc[at, name] = other[name] if rng.random() < 0.5 else row[name][:place] + row[name][place + 1 :]
    return rows


def entity_ids(folder, name, rows, with_ids):
    (rows if with_ids else rows.drop(columns="id")).to_csv(folder / name, index=False)
    project = Project(folder / "er_project")
    project.refresh(f"records={folder / name}", id="id" if with_ids else None, ids_only=True)
    return pd.Series(Results(project.folder).entity_ids(), rows.index)


def main():
    print_header("set", "ids", "change", "untouched records", "edited records", "edited singletons")
    for data in data_sets(parser_for(__doc__).parse_args()):
        rng = np.random.default_rng(0)
        everything = pd.read_csv(data.files[0], dtype=str, keep_default_na=False)
        rows = everything.sample(frac=1 - SHARE, random_state=rng).sort_index()
        some = rows.sample(frac=SHARE, random_state=rng)
        changes = {
            "1% added": everything,
            "1% removed": rows.drop(some.index),
            "re-sorted": rows.sample(frac=1, random_state=rng),
            "1% edited": pd.concat([rows.drop(some.index), edited(some, rng)]),
        }
        for with_ids in False, True:
            with tempfile.TemporaryDirectory() as scratch:
                (start := Path(scratch, "start")).mkdir()
                before = entity_ids(start, "january.csv", rows, with_ids)
                shutil.rmtree(start / "er_project" / "assets")
                for name, changed in changes.items():
                    after = entity_ids(shutil.copytree(start, Path(scratch, name)), "february.csv", changed, with_ids)
                    common = before.index.intersection(after.index)
                    kept, groups = before[common] == after[common], [common]
                    if name == "1% edited":
                        alone = before.index[~before.duplicated(keep=False)]
                        groups = [common.difference(some.index), some.index, some.index.intersection(alone)]
                    shares = [f"{kept[group].mean():.3%}" for group in groups]
                    print_row(data.name, "--id" if with_ids else "none", name, *shares, *[""] * (3 - len(shares)))


if __name__ == "__main__":
    main()
