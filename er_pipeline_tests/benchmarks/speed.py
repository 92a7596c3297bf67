"""Print the speed table: from CSV to output in a new project, whole processes, taking turns with a peer."""

import shlex
import tempfile
from pathlib import Path
from statistics import median

from er_pipeline_tests.benchmarks.datasets import data_sets, measure, parser_for, print_header, print_row


def one_turn(data, peer):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out.csv")
        ids_only = data.run_command(Path(scratch, "ids"), "--ids-only", "--out", out)
        commands = [ids_only, ids_only, data.run_command(Path(scratch, "all"), "--out", out)]
        return [measure(command) for command in [*commands, *([[*peer, data.folder, out]] if peer else [])]]


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--peer", type=shlex.split, help="a command that takes a data set's folder and an output file")
    parser.add_argument("--turns", type=int, default=3, help="each figure is the median of this many")
    arguments = parser.parse_args()
    print_header(
        "set",
        "ids only",
        "again, unchanged",
        "all columns and golden records",
        *["peer", "ids only / peer"] * bool(arguments.peer),
    )
    for data in data_sets(arguments):
        turns = [one_turn(data, arguments.peer) for _ in range(arguments.turns)]
        medians = [[median(values) for values in zip(*runs, strict=True)] for runs in zip(*turns, strict=True)]
        ratio = [f"{medians[0][0] / medians[-1][0]:.2f}"] if arguments.peer else []
        print_row(data.name, *(f"{seconds:.1f} s, {memory:.2f} GB" for seconds, memory in medians), *ratio)


if __name__ == "__main__":
    main()
