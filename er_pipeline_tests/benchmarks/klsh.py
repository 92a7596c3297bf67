"""Print F1 for the pairwise method and for each option of KLSH: with no labels, and with 100 by `er simulate`."""

from er_pipeline.settings.model import ModelSettings
from er_pipeline.tuning.simulation import simulate
from er_pipeline_tests.benchmarks.datasets import data_sets, parser_for, print_header, print_row
from er_pipeline_tests.benchmarks.prepared import prepare

LABELS = 100
# The options are compared without the Bayesian search, which has a row of its own.
VARIANTS = {
    "pairwise": None,
    "klsh": {},
    "without the search": {"calls": 0},
    "hierarchical": {"calls": 0, "algorithm": "hierarchical"},
    "with phonetic codes": {"calls": 0, "text": ["qgrams", "phonetic"]},
    "ensemble": {"calls": 0, "similarity": "ensemble"},
    "cosine above 0.65": {"calls": 0, "min_cosine": 0.65},
    "k by the classifier": {"calls": 0, "choose_k": "classifier"},
}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=VARIANTS)
    arguments = parser.parse_args()
    sets = {data.name: prepare(data) for data in data_sets(arguments)}
    print_header("", *sets)
    for name in arguments.only:
        model = ModelSettings() if VARIANTS[name] is None else ModelSettings(method="klsh", klsh=VARIANTS[name])
        curves = (
            simulate(*data[:3], data.settings.model_copy(update={"model": model}), LABELS, 0, None, checkpoints=())[
                "curve"
            ]
            for data in sets.values()
        )
        print_row(name, *(f"{curve[0]['f1']:.3f} / {curve[-1]['f1']:.3f}" for curve in curves))


if __name__ == "__main__":
    main()
