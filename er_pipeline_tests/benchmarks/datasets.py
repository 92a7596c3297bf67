"""Labelled data sets in a folder, and timing whole processes on them."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ER = str(Path(sys.executable).with_name("er"))


@dataclass(frozen=True)
class DataSet:
    """A folder with truth.csv, and either records.csv or left.csv and right.csv to link one to one."""

    folder: Path

    @property
    def name(self):
        return self.folder.name

    @property
    def truth(self):
        return self.folder / "truth.csv"

    @property
    def files(self):
        return [path for name in ("records", "left", "right") if (path := self.folder / f"{name}.csv").exists()]

    def run_command(self, project, *options):
        linking = ["--one-to-one"] if len(self.files) > 1 else []
        return [ER, "run", *self.files, "--id", "id", *linking, "--project", project, *options]


def parser_for(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder with one subfolder per data set")
    parser.add_argument("sets", nargs="*", help="by default, all of them")
    return parser


def data_sets(arguments):
    names = arguments.sets or sorted(path.name for path in arguments.data.iterdir() if (path / "truth.csv").exists())
    return [DataSet(arguments.data / name) for name in names]


def measure(command):
    """Run a command to its end. Gives its wall seconds and its peak memory in GB."""
    with tempfile.TemporaryFile("w+") as said:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=said, stderr=said)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        if status:
            said.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{said.read()}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def print_header(*names):
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
