"""Stop real runs of the small example at random moments, and check what is left and what the next run makes of it."""

import argparse
import random
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from er_pipeline import Project
from er_pipeline.entities.ledger import committed_runs
from er_pipeline.entities.results import Results, results_path
from er_pipeline.storage.judgements import last_write
from er_pipeline_tests.benchmarks.datasets import ER, print_header, print_row

CUSTOMERS = Path(__file__).parents[2] / "data" / "customers.csv"
# A phase lasts from the moment that its file appears until the process ends. Before "work" there are only imports.
PHASES = {"work": "dagster/dagster.yaml", "publishing": "results.duckdb.tmp"}


def published(project):
    return Results(project.folder).clusters() if results_path(project.folder).exists() else None


class Scene:
    """A project with a run ahead of it: its first, or one after new rows, removed rows and judgements."""

    def __init__(self, folder, *, first):
        self.folder, self.start = folder, folder / "start"
        self.start.mkdir(parents=True)
        header, *rows = CUSTOMERS.read_bytes().splitlines(keepends=True)
        source, project = self.start / "customers.csv", Project(self.start / "er_project")
        source.write_bytes(b"".join([header, *rows[:-40]]))
        (project.init if first else project.refresh)(source, id="id")
        source.write_bytes(b"".join([header, *rows[:10], *rows[30:]]))
        project.label(1001, 1002, "same")
        project.label(1003, 1004, "different")
        self.before, self.judgements = published(project), last_write(project.folder)
        self.runs = len(committed_runs(project.folder))

        undisturbed, began = self.copy(), {}
        with self.launch(undisturbed) as process:
            for phase in PHASES:
                self.wait_for(phase, undisturbed, process)
                began[phase] = time.monotonic()
            said = process.communicate()[1]
        assert process.returncode == 0, said
        self.seconds = {phase: time.monotonic() - moment for phase, moment in began.items()}
        self.after = published(undisturbed)

    def copy(self):
        shutil.rmtree(self.folder / "copy", ignore_errors=True)
        project = Project(shutil.copytree(self.start, self.folder / "copy") / "er_project")
        (project.folder / PHASES["work"]).unlink(missing_ok=True)
        return project

    def launch(self, project, prepare=lambda: None):
        def child():
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores it
            prepare()

        command = [ER, "run", "--project", project.folder]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=child)

    def wait_for(self, phase, project, process):
        while process.poll() is None and not (project.folder / PHASES[phase]).exists():
            time.sleep(0.002)

    def stop(self, number, phase, share):
        """Send a signal when this share of a phase has passed. Gives the project, and how long its run took to end."""
        project = self.copy()
        with self.launch(project) as process:
            self.wait_for(phase, project, process)
            time.sleep(share * self.seconds[phase])
            process.send_signal(number)
            sent = time.monotonic()
            process.communicate()
        return project, process.returncode, time.monotonic() - sent

    def check(self, project, recover=Project.refresh):
        """Says how far the stopped run had come."""
        left, committed = published(project), len(committed_runs(project.folder)) > self.runs
        assert left == self.before or (committed and left == self.after)
        assert last_write(project.folder) == self.judgements
        recover(project)
        assert published(project) == self.after
        assert len(committed_runs(project.folder)) == self.runs + 1
        assert project.status()["up_to_date"]
        return "renamed" if left == self.after else "committed" if committed else "not committed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=50, help="how many runs to stop; one that ends first is no try")
    parser.add_argument("--signal", choices=["KILL", "INT"], default="KILL", help="INT is Ctrl-C")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, outcomes, slowest = random.Random(arguments.seed), Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        scenes = {name: Scene(Path(scratch, name), first=name == "first") for name in ("first", "later")}
        print_header("run", "phase", "share", "seconds to end", "left")
        while outcomes.total() < arguments.times:
            name, phase = rng.choice(["first", "later", "later"]), rng.choice(list(PHASES))
            share = rng.random() ** 2  # the end of either phase is only the process's exit
            project, status, seconds = scenes[name].stop(signal.Signals["SIG" + arguments.signal], phase, share)
            if status:
                outcome = scenes[name].check(project)
                outcomes[outcome] += 1
                slowest = max(slowest, seconds)
                print_row(name, phase, f"{share:.2f}", f"{seconds:.2f}", outcome)
    print(f"\nAll {outcomes.total()} recovered: {dict(outcomes)}. The slowest ended after {slowest:.2f} s.")


if __name__ == "__main__":
    main()
