"""The plot of a learning curve."""

from pathlib import Path
from typing import Any

from er_pipeline.reporting.figures import figure_at

# A column of the curve, its name and how it is drawn.
LINES = (
    ("f1", "F1", "o-"),
    ("f1_unjudged", "F1 without the judged pairs", "s--"),
    ("precision", "precision", "^:"),
    ("recall", "recall", "v:"),
)


def plot_curve(result: dict[str, Any], path: Path) -> None:
    """`result` is what `simulate` gives."""
    curve = result["curve"]
    slips = f", {result['wrong']:.0%} of answers wrong" if result["wrong"] else ""
    with figure_at(path, 6.4, 3.8) as figure:
        axes = figure.subplots()
        # Checkpoints grow by factors and start at 0, so neither a linear nor a logarithmic axis would show them all.
        places = range(len(curve))
        for column, name, line in LINES:
            axes.plot(places, [point[column] for point in curve], line, label=name, zorder=2 + (column == "f1"))
        axes.set_xticks(places, [f"{point['labels']:,}" for point in curve])
        axes.set(xlabel="labels", title=f"Strategy {result['strategy']}, seed {result['seed']}{slips}")
        figure.legend(loc="outside lower center", ncols=len(LINES))
