"""Time every command, the Python API, the review page and a run in the Dagster UI, on generated lists of firms."""

import argparse
import json
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
from dagster import DagsterRunStatus
from dagster_graphql import DagsterGraphQLClient

from er_pipeline.orchestration.definitions import JOB
from er_pipeline_tests.benchmarks.datasets import ER, measure, print_header, print_row
from er_pipeline_tests.benchmarks.generated import generate
from er_pipeline_tests.benchmarks.generated.plan import MODERATE
from er_pipeline_tests.benchmarks.shapes import joined, words

# Rows, and whether they are widened to 50 columns, one of which is a text of 120 words.
INPUTS = {"small": (2_000, False), "large": (400_000, False), "wide": (40_000, True)}
COMMANDS = (
    "init records.csv --id id",
    "run --out out.csv",
    "run",
    "status",
    "evaluate --truth truth.csv",
    "explain 1 2",
    "export golden --out out.csv",
    "export pairs --out out.parquet",
    "export changes --out out.csv",
    "match new.csv --out out.csv",
    "report --out report.html",
    "simulate --truth truth.csv --labels 20",
    "tune --truth truth.csv",
    "label 1 2 different",
    "run --json",
)
NAMES = {"run": "`er run`, with nothing changed", "run --json": "`er run` after that label"}
RESOLVE = "import er_pipeline, pandas; er_pipeline.resolve(pandas.read_csv('records.csv', dtype=str), id='id').golden"


def write_input(rows, wide):
    source = generate("firms", 1, rows, **MODERATE).sources[0]
    table, entity, rng = pd.DataFrame(source.rows, columns=source.header), source.entities, np.random.default_rng(0)
    if wide:
        more = {f"c{at}": words(rng, rows, 6, 5 + at**2) for at in range(49 - table.shape[1])}
        more["notes"] = joined(*(words(rng, rows, 6, 20_000) for _ in range(120)))
        kept = {name: column.take(entity).to_pandas().mask(rng.random(rows) < 0.3) for name, column in more.items()}
        table = table.join(pd.DataFrame(kept))
    table.to_csv("records.csv", index=False)
    table.sample(1000, random_state=0).to_csv("new.csv", index=False)
    pd.DataFrame({"id": table["id"], "entity": entity}).to_csv("truth.csv", index=False)


@contextmanager
def serving(command):
    with subprocess.Popen(
        [ER, command, "--port", "0", "--json"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.send_signal(signal.SIGTERM)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def review():
    def ask(path, **request):
        with urlopen(Request(f"{url}/api/{path}", **request)) as reply:
            return json.load(reply)

    def answer():
        nonlocal state
        action = {"action": "answer", "verdict": "different", **state["question"]["pair"]}
        ask("act", data=json.dumps(action).encode(), headers={"Er-Sitting": state["sitting"], "Origin": url})
        state = ask("state")

    start = time.perf_counter()
    with serving("review") as url:
        state = ask("state")
        yield "`er review`, to the first question", time.perf_counter() - start
        yield "each next question", median(seconds(answer) for _ in range(9))
        yield "a page of entities", seconds(lambda: ask("entities?rows=8"))
        yield "the first search", seconds(lambda: ask("entities?rows=8&query=bakery"))


def run_in_ui():
    shutil.rmtree("er_project/assets")
    settings = Path("er_project/er.toml")
    settings.write_text(settings.read_text().replace("# on_change = true", "on_change = false"))
    with serving("ui") as url:
        client = DagsterGraphQLClient("127.0.0.1", urlsplit(url).port)
        start, run = time.perf_counter(), client.submit_job_execution(JOB)
        while (status := client.get_run_status(run)) != DagsterRunStatus.SUCCESS:
            assert status != DagsterRunStatus.FAILURE
            time.sleep(0.5)
        yield "a whole run in the Dagster UI", time.perf_counter() - start


def copy_input(folder):
    for name in "records.csv", "truth.csv":
        shutil.copy(folder / name, name)
    pd.read_csv("records.csv", dtype=str, nrows=1000).to_csv("new.csv", index=False)


def timings(make_input):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        make_input()
        for command in COMMANDS:
            name = NAMES.get(command, f"`er {command.split(' --')[0]}`")
            yield name, measure([ER, *command.split()])[0]
        yield "`resolve` on a DataFrame", measure([sys.executable, "-c", RESOLVE])[0]
        yield from run_in_ui()
        yield from review()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", help=f"{', '.join(INPUTS)}, or the folder of a set with ids 1 and 2")
    inputs = parser.parse_args().inputs or INPUTS
    makers = [
        partial(write_input, *INPUTS[name]) if name in INPUTS else partial(copy_input, Path(name).absolute())
        for name in inputs
    ]
    columns = [dict(timings(make_input)) for make_input in makers]
    print_header("seconds", *inputs)
    for name in columns[0]:
        print_row(name, *(f"{column[name]:.1f}" for column in columns))


if __name__ == "__main__":
    main()
