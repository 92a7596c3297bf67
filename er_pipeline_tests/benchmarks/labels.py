"""Print the table of F1 by number of labels: the mean of five seeds of `er simulate`, and the worst in brackets."""

from statistics import mean

from er_pipeline.clustering.tables import Judged
from er_pipeline.learning.methods import run_stages
from er_pipeline.tuning.simulation import simulate
from er_pipeline_tests.benchmarks.datasets import data_sets, parser_for, print_header, print_row
from er_pipeline_tests.benchmarks.prepared import SEEDS, prepare

CHECKPOINTS = 20, 50, 100
WRONG = 0.1


def cell(runs, labels, column="f1"):
    """A run that ran out of questions keeps its last figure."""
    figures = [[point[column] for point in run["curve"] if point["labels"] <= labels][-1] for run in runs]
    return f"{mean(figures):.4f} ({min(figures):.4f})" if labels else f"{mean(figures):.4f}"


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--strategy", default="default", help="as for er simulate")
    arguments, most = parser.parse_args(), CHECKPOINTS[-1]
    print_header(
        "set", "no labels", *CHECKPOINTS, f"{most}, without the judged pairs", f"{most}, {WRONG:.0%} of them wrong"
    )
    for data in data_sets(arguments):
        prepared = prepare(data)
        start = run_stages(prepared.table, prepared.features, Judged.of(), prepared.settings)
        right = [
            simulate(*prepared, most, seed, arguments.strategy, checkpoints=CHECKPOINTS, start=start) for seed in SEEDS
        ]
        slipping = [
            simulate(*prepared, most, seed, arguments.strategy, WRONG, checkpoints=(), start=start) for seed in SEEDS
        ]
        by_labels = (cell(right, labels) for labels in (0, *CHECKPOINTS))
        print_row(data.name, *by_labels, cell(right, most, "f1_unjudged"), cell(slipping, most))


if __name__ == "__main__":
    main()
