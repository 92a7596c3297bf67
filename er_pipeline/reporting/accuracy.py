"""The report's section on accuracy. It rests on a truth file alone, never on judgements."""

from functools import partial
from pathlib import Path

from er_pipeline.blocking.graph import share_a_block
from er_pipeline.clustering.rules import Rules
from er_pipeline.metrics.accuracy import accuracy
from er_pipeline.metrics.losses import FATES, lost_pairs
from er_pipeline.metrics.truth import read_truth
from er_pipeline.reporting.run import Run
from er_pipeline.reporting.tables import Cell, Panel, Section, counted, number

TITLE = "Accuracy"


def unmeasured(judgements: int) -> Section:
    lead = "Not measured, since there is no truth to measure against. Give one with er report --truth FILE."
    if judgements:
        lead += (
            f" No figure is drawn from the {counted(judgements, 'judgement')}: judged pairs are no random sample, "
            "and the results are made to obey them."
        )
    return Section(TITLE, lead)


def accuracy_section(run: Run, file: Path, fitted_on: Path | None) -> Section:
    """Against the truth in `file`. `fitted_on` is the truth that the model has seen, if any."""
    truth, pairs, records, judgements = read_truth(file, run.raw), run.pairs, len(run.cluster), len(run.judged)
    figures, blocked = accuracy(run.cluster, truth), partial(share_a_block, run.blocks)
    ruled = Rules.of(run.table, run.clustering).forbidding(run.cluster)
    losses = lost_pairs(run.cluster, truth, pairs.left, pairs.right, pairs.probability, blocked, run.threshold, ruled)
    warnings = []
    if fitted_on:
        taught = truth if fitted_on == file else read_truth(fitted_on, run.raw)
        if seen := int(((truth >= 0) & (taught >= 0)).sum()):
            which = "this truth" if seen == figures.records else f"the truth of {seen:,} of these records"
            warnings.append(
                f"The model was fitted on {which}, so expect lower figures on records that it has not seen."
            )
    if figures.records < records:
        warnings.append(
            f"The truth covers {figures.records:,} of {records:,} records, and the figures are for those alone. "
            "Unless they are a random sample of entities, this is not the accuracy overall."
        )
    if judgements:
        warnings.append(f"The results obey {counted(judgements, 'judgement')}, and judged pairs count in the figures.")
    false = figures.found_pairs - figures.correct_pairs
    scores = Panel(
        "Precision and recall",
        f"Of {counted(figures.found_pairs, 'pair')} within entities, {false:,} {'is' if false == 1 else 'are'} false. "
        "Pairwise figures count pairs, and so stress large entities. B-cubed figures count each record once.",
        header=("", "precision", "recall", "F1"),
        rows=tuple(
            (Cell(name, "name"), *(number(value, ".4f") for value in values))
            for name, *values in (
                ("pairwise", figures.precision, figures.recall, figures.f1),
                ("B-cubed", figures.b3_precision, figures.b3_recall, figures.b3_f1),
            )
        ),
    )
    fates = Panel(
        "What became of the true pairs",
        "Blocking and pruning are told apart on a sample." if losses.estimated else "",
        header=("fate", "pairs"),
        rows=tuple(
            (Cell(fate), number(getattr(losses, key), bar=getattr(losses, key) / max(figures.true_pairs, 1)))
            for key, fate in FATES.items()
        ),
    )
    holding = f"{counted(figures.true_pairs, 'true pair')} in {counted(figures.records, 'record')}"
    lead = f"Against {file.name}, which has {holding}."
    return Section(TITLE, lead, (scores, fates), tuple(warnings))
