"""Print the accuracy table: every data set, with no labels and no settings."""

import tempfile

from er_pipeline import Project
from er_pipeline_tests.benchmarks.datasets import data_sets, measure, parser_for, print_header, print_row


def main():
    arguments = parser_for(__doc__).parse_args()
    print_header("set", "precision", "recall", "F1", "B-cubed F1")
    for data in data_sets(arguments):
        with tempfile.TemporaryDirectory() as project:
            measure(data.run_command(project, "--ids-only"))
            figures = Project(project).evaluate(data.truth)
        print_row(data.name, *(f"{figures[name]:.4f}" for name in ("precision", "recall", "f1", "b3_f1")))


if __name__ == "__main__":
    main()
