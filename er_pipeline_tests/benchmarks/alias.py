"""Repeat ALIAS's experiments, and rewrite the plots and tables of docs/alias.md."""

import re
import sys
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from er_pipeline.reporting.figures import figure_at
from er_pipeline_tests.benchmarks.alias_runs import ALL_PAIRS, CANDIDATES, CHECKPOINTS, MORE_LABELS, SAME_SHARE, Runs
from er_pipeline_tests.benchmarks.datasets import data_sets, parser_for

DOCS = Path(__file__).parents[2] / "docs"
SETS = ["cora", "childcare", "restaurants"]
FEW, MANY = 20, CHECKPOINTS[-1]


def against_random(strategy):
    return {
        "active": (strategy,),
        "random candidates": (strategy, CANDIDATES),
        "random, same share": (strategy, SAME_SHARE),
        "random from all pairs": (strategy, ALL_PAIRS),
    }


# For each experiment, the name of each line and the arguments of its curve.
EXPERIMENTS = {
    "classifiers": {name: (name,) for name in ("tree", "naive_bayes", "svm", "default")},
    "committees": {"parameters": ("tree",), "data": ("tree:data",), "attributes": ("tree:attributes",)},
    "size": {"2 trees": ("tree:size=2",), "5 trees": ("tree",), "15 trees": ("tree:size=15",)},
    "sampling": {"none": ("tree:sampling=none",), "partial, k = 5": ("tree",), "full": ("tree:full",)},
    "random-tree": against_random("tree"),
    "random-default": against_random("default"),
}


def markdown(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def f1_table(lines, sets):
    """Mean and standard error over the seeds, with each column's best in bold."""
    header, columns = [""], [list(lines)]
    for runs in sets:
        for count in FEW, MANY:
            figures = [runs.curve(*line)[count] for line in lines.values()]
            best = max(round(np.mean(f1), 3) for f1 in figures)
            header.append(f"{runs.name}, {count}")
            columns.append([cell(f1, round(np.mean(f1), 3) == best) for f1 in figures])
    return markdown(header, zip(*columns, strict=True))


def cell(f1, is_best):
    bold = "**" * bool(is_best)
    return f"{bold}{np.mean(f1):.3f}{bold} ±{np.std(f1, ddof=1) / np.sqrt(len(f1)):.3f}"


def plot(path, lines, sets):
    with figure_at(path, 3 * len(sets), 2.8) as figure:
        for axes, runs in zip(figure.subplots(1, len(sets), squeeze=False)[0], sets, strict=True):
            curves = {name: runs.curve(*line) for name, line in lines.items()}
            for name, curve in curves.items():
                axes.plot(list(curve), [np.mean(f1) for f1 in curve.values()], "o-", label=name, markersize=2.5)
            axes.axhline(runs.without_labels, color="grey", linestyle=":", label="no labels")
            most = max(max(curve) for curve in curves.values())
            ticks = [5, 10, 20, 50, 100] if most == MANY else [10**power for power in range(1, len(str(most)))]
            axes.set(title=runs.name, xlabel="labels", xscale="log")
            axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
            axes.minorticks_off()
        figure.axes[0].set_ylabel("F1")
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(lines) + 1)


def by_set(sets, rows):
    return markdown(["", *(runs.name for runs in sets)], [[name, *map(row, sets)] for name, row in rows.items()])


def data_table(sets):
    rows = {
        "records": lambda runs: f"{len(runs.truth):,}",
        "candidate pairs": lambda runs: f"{len(runs.candidates):,}",
        "duplicates among them": lambda runs: f"{runs.candidates[:, 2].mean():.1%}",
        "duplicates among the trees' questions": lambda runs: f"{runs.duplicate_share('tree'):.0%}",
        "F1 with no labels": lambda runs: f"{runs.without_labels:.3f}",
    }
    return by_set(sets, rows)


def catching_up_table(sets):
    def row(strategy, pool):
        def labels(runs):
            count = runs.labels_to_catch_up(strategy, pool)
            return f"{count:,} ({count // MANY}×)" if count else f"over {MORE_LABELS[-1]:,}"

        return labels

    pools = {CANDIDATES: "random candidates", ALL_PAIRS: "random from all pairs"}
    return by_set(sets, {f"{name}, {pools[pool]}": row(name, pool) for name in ("tree", "default") for pool in pools})


def publish(sets, docs):
    blocks = {}
    for name, lines in EXPERIMENTS.items():
        print(name, file=sys.stderr, flush=True)
        image = f"images/alias-{name}.png"
        plot(docs / image, lines, sets)
        blocks[name] = f"![F1 by number of labels: {'; '.join(lines)}]({image})\n\n{f1_table(lines, sets)}"
    blocks |= {"data": data_table(sets), "catching-up": catching_up_table(sets)}
    page = docs / "alias.md"
    text = re.sub(
        r"(<!-- begin (\S+) -->).*?(<!-- end -->)",
        lambda found: f"{found[1]}\n{blocks[found[2]]}\n{found[3]}",
        page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, encoding="utf-8")
    print(*blocks.values(), sep="\n\n")


def main():
    arguments = parser_for(__doc__).parse_args()
    arguments.sets = arguments.sets or SETS
    with threadpool_limits(1):  # the matrices are small, and more threads would only spin
        publish([Runs(data) for data in data_sets(arguments)], DOCS)


if __name__ == "__main__":
    main()
