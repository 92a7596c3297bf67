"""Compare the ways to choose k on components of 3 to 20 records, or fit the classifier to generated tables."""

import json
import tempfile
from pathlib import Path

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier

from er_pipeline.clustering import choosing_k
from er_pipeline.clustering.cuts import Layout
from er_pipeline.clustering.tables import Judged
from er_pipeline.learning.klsh.grouping import FAR, components, cut, known_pairs
from er_pipeline.learning.klsh.stages import fit_klsh, score_klsh
from er_pipeline.settings.blocking import PruningSettings
from er_pipeline.settings.model import ModelSettings
from er_pipeline_tests.benchmarks.datasets import DataSet, data_sets, parser_for, print_header, print_row
from er_pipeline_tests.benchmarks.generated import KINDS, generate, write
from er_pipeline_tests.benchmarks.prepared import prepare

SIZES, MOST_COMPONENTS, TRAINING_SEEDS = range(3, 21), 2000, range(1, 7)
# Pruned to this many, the graph falls into small components that owe nothing to the distance under test.
NEIGHBOURS = 2


def judged_cuts(data, join):
    """The components, their curves, the reach, and the F1 of each cut."""
    table, features, truth, _ = prepare(data, pruning=PruningSettings(neighbours=NEIGHBOURS) if join == "all" else None)
    model = fit_klsh(features, table, Judged.of(), ModelSettings(klsh={"join": join}))
    pairs = score_klsh(model, features, table).pairs
    edges = pairs.left, pairs.right, model.distance(pairs.prior)
    members = components(model, len(truth), *edges).members
    layout = Layout(members.take(np.flatnonzero(np.isin(members.sizes, SIZES))[:MOST_COMPONENTS]), len(truth))
    curves = cut(
        model, layout, layout.matrices(*edges, FAR * model.reach), known_pairs(layout, truth, Judged.of())
    ).curves
    f1 = choosing_k.f_beta(curves.right, curves.wrong, curves.right[layout.members.starts[layout.owner]])
    return layout, curves, model.reach, f1


def fit():
    inputs, best = [], []
    for kind in KINDS:
        for seed in TRAINING_SEEDS:
            with tempfile.TemporaryDirectory() as folder:
                write(generate(kind, seed, 1500), Path(folder))
                layout, curves, reach, f1 = judged_cuts(DataSet(Path(folder)), "all" if seed % 2 else "near")
            if len(layout):
                inputs.append(choosing_k.cut_description(layout, curves, reach))
                best.append(layout.place + 1 == choosing_k.highest(layout, f1)[layout.owner])
    boosted = GradientBoostingClassifier(n_estimators=60, random_state=0).fit(*map(np.concatenate, (inputs, best)))
    trees = [
        [
            tree.feature.clip(0),
            tree.threshold.round(4),
            tree.children_left,
            tree.children_right,
            tree.value.ravel().round(3),
        ]
        for tree in (member.tree_ for member in boosted.estimators_[:, 0])
    ]
    choosing_k.TREES_FILE.write_text(json.dumps(trees, default=np.ndarray.tolist, separators=(",", ":")) + "\n")


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--fit", action="store_true", help="rebuild the classifier first")
    parser.add_argument("--join", choices=["all", "near"], default="all", help="as in [model.klsh]")
    arguments, rows = parser.parse_args(), []
    if arguments.fit:
        fit()
    choosers = choosing_k.CHOOSERS | {"k = 1": lambda *_: 1}
    print_header("set", "components", *choosers)
    for data in data_sets(arguments):
        layout, curves, reach, f1 = judged_cuts(data, arguments.join)
        rows.append([f1[layout.members.starts[:-1] + k(layout, curves, reach) - 1].mean() for k in choosers.values()])
        print_row(data.name, len(layout), *(f"{figure:.3f}" for figure in rows[-1]))
    print_row("mean", "", *(f"{figure:.3f}" for figure in np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
