"""Hold records back, look them up in a run of the others, and compare with a run of all. Also times the look-up."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from er_pipeline import Project
from er_pipeline_tests.benchmarks.datasets import data_sets, parser_for, print_header, print_row

TIMED_RECORDS, BATCH = 300, 100_000


def agreement(answers, held_ids, full):
    """The share of answers that name a record of the same entity in the `full` run, or none where it has no old one."""
    entity = full.set_index("record_id")["entity_id"]
    own = entity[held_ids].to_numpy()
    named = entity.reindex(answers["matched_record_id"]).to_numpy()
    return np.where(answers["entity_id"].isna(), ~np.isin(own, entity.drop(held_ids)), named == own).mean()


def timed(work, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    return time.perf_counter() - wall, time.process_time() - cpu


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--share", type=float, default=0.01, help="of the records, to hold back")
    parser.add_argument("--method", default="pairwise")
    arguments = parser.parse_args()
    print_header("set", "held back", "agreement", "loading", "one record: median, 95%", f"{BATCH:,} records")
    for data in data_sets(arguments):
        records = pd.read_csv(data.folder / "records.csv", dtype=str, keep_default_na=False)
        held = records.sample(frac=arguments.share, random_state=0)
        options = {"id": "id", "ids_only": True, "method": arguments.method}
        with tempfile.TemporaryDirectory() as scratch:
            records.drop(held.index).to_parquet(kept := Path(scratch, "kept.parquet"), index=False)
            project, rows = Project(Path(scratch, "kept")), held[:TIMED_RECORDS].to_dict("records")
            project.refresh(kept, **options)
            full = Project(Path(scratch, "full")).run(data.folder / "records.csv", **options).clusters
            loading = timed(project.match, rows[0])
            share = agreement(project.match(held), held["id"], full)
            (median, cpu), (slow, _) = 1000 * np.percentile([timed(project.match, row) for row in rows], [50, 95], 0)
            batch = timed(project.match, records.sample(BATCH, replace=len(records) < BATCH, random_state=0))
        loading, batch = (f"{wall:.1f} s ({used:.1f} s CPU)" for wall, used in (loading, batch))
        one = f"{median:.1f} ms ({cpu:.1f} ms CPU), {slow:.1f} ms"
        print_row(data.name, f"{len(held):,}", f"{share:.2%}", loading, one, batch)


if __name__ == "__main__":
    main()
