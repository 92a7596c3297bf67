"""The report's section on the pairs' scores and the entities' sizes."""

import numpy as np

from er_pipeline.arrays import Ints
from er_pipeline.reporting.figures import COLOURS, GREY, Drawing
from er_pipeline.reporting.run import Run
from er_pipeline.reporting.tables import Panel, Section, counted

SCORE_BINS = 25
UNDECIDED = (0.1, 0.9)
SIZE_STEPS = (1, 2, 3, 4, 5, 6, 11, 21, 101, 1001)  # where each bar starts
FLOOR = 0.6  # of a logarithmic axis, so that a count of 1 has a bar


def distribution_section(run: Run) -> Section:
    probability, sizes = run.pairs.probability, run.size[run.size > 0]
    undecided = int(((probability > UNDECIDED[0]) & (probability < UNDECIDED[1])).sum())
    scores = Panel("Scores", "No pair was scored.")
    if len(probability):
        note = f"{undecided:,} of {counted(len(probability), 'pair')} scored between {UNDECIDED[0]} and {UNDECIDED[1]}."
        scores = Panel("Scores", note, _draw_scores(run))
    note = f"The largest entity has {counted(int(sizes.max()), 'record')}."
    lead = "Scores that gather at both ends mean that the model finds few pairs hard, not that it is right about them."
    return Section("Scores and sizes", lead, (scores, Panel("Entity sizes", note, _draw_sizes(sizes))))


def _draw_scores(run: Run) -> str:
    pairs = run.pairs
    step = np.minimum(pairs.probability * SCORE_BINS, SCORE_BINS - 1).astype(np.int8)
    joined = run.cluster[pairs.left] == run.cluster[pairs.right]
    with Drawing(5.4, 3.1) as drawing:
        axes, highest = drawing.figure.subplots(), 1
        for shift, rows, colour, label in (0.28, ~joined, GREY, "kept apart"), (0.72, joined, COLOURS[0], "one entity"):
            counts = np.bincount(step[rows], minlength=SCORE_BINS)
            axes.bar((np.arange(SCORE_BINS) + shift) / SCORE_BINS, counts, 0.44 / SCORE_BINS, color=colour, label=label)
            highest = max(highest, int(counts.max()))
        axes.axvline(run.threshold, color=COLOURS[1], ls="--", lw=1, label=f"threshold, {run.threshold:.2g}")
        axes.set(xlabel="match probability", ylabel="pairs", xlim=(0, 1), ylim=(FLOOR, 2 * highest), yscale="log")
        drawing.count_up(axes)
        drawing.figure.legend(loc="outside upper center", ncols=3)
    return drawing.uri


def _draw_sizes(sizes: Ints) -> str:
    counts = np.bincount(np.searchsorted(SIZE_STEPS, sizes, "right") - 1, minlength=3)
    ends = [*(step - 1 for step in SIZE_STEPS[1:]), None]
    names = [f"{a}" if a == b else f"{a}–{b}" if b else f">{a - 1}" for a, b in zip(SIZE_STEPS, ends, strict=True)]
    with Drawing(5.4, 3.1) as drawing:
        axes = drawing.figure.subplots()
        axes.bar_label(axes.bar(names[: len(counts)], counts, 0.7), [f"{n:,}" for n in counts], size=8, padding=2)
        axes.set(xlabel="records in the entity", ylabel="entities", ylim=(FLOOR, 3 * counts.max()), yscale="log")
        axes.tick_params("x", labelsize=8)
        drawing.count_up(axes)
    return drawing.uri
