"""What each field is worth to the pairwise model. A network has no weights to read, so the model is tried out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.clustering.tables import ScoredPairs
from er_pipeline.comparing.features import Comparer
from er_pipeline.comparing.statistics import Statistics
from er_pipeline.comparing.variants import Variants
from er_pipeline.learning.scoring import Scorer, taught_logit
from er_pipeline.learning.tables import Model
from er_pipeline.reporting.figures import COLOURS, Drawing
from er_pipeline.reporting.run import Run
from er_pipeline.reporting.tables import Panel, Section, clipped, counted
from er_pipeline.standardizing.tables import MISSING, Encoded, Standardized

TRIED_PAIRS = 300
LABEL_LETTERS = 32


@dataclass(frozen=True)
class Edited(Comparer):
    """Compares made-up records by what is known of the real table."""

    real: Comparer

    @cached_property
    def statistics(self) -> Statistics:
        known = self.real.statistics
        return replace(known, terms=known.terms._replace(codes=self.table.records.codes))

    @cached_property
    def variants(self) -> Variants:
        return self.real.variants


def field_effects(model: Model, table: Standardized, pairs: ScoredPairs) -> Floats:
    """[fields, 2]: the mean change in log odds from a missing value to an equal one, and to an unrelated one.

    It is measured on the pairs nearest to even odds, since elsewhere the score is saturated and nothing hangs on it.
    NaN stands for a case that the field's values do not allow.
    """
    tried = np.argpartition(np.abs(pairs.prior), min(TRIED_PAIRS, len(pairs)) - 1)[:TRIED_PAIRS]
    left, right, count = pairs.left[tried], pairs.right[tried], len(tried)
    rows, real, random = np.concatenate([left, right, right, right]), Comparer(table), np.random.default_rng(0)
    effects = np.full((len(table.fields), 2), np.nan)
    for column, field in enumerate(table.fields):
        if field.start == field.stop:
            continue
        holders = table.values.records[field.start : field.stop]
        spare, other = field.start + random.choice(len(holders), (2, count), p=holders / holders.sum())
        codes = table.records.codes[rows]
        own, partner = codes[:count, column], codes[count : 2 * count, column]
        own = np.where(own != MISSING, own, np.where(partner != MISSING, partner, spare))
        other = np.where(other == own, field.start + (own - field.start + 1) % len(holders), other)
        codes[:, column] = np.concatenate([own, np.full(count, MISSING), own, other])
        missing, equal, unrelated = edited_logits(model, real, rows, codes, count).reshape(3, count)
        effects[column] = (equal - missing).mean(), (unrelated - missing).mean() if len(holders) > 1 else np.nan
    return effects


def edited_logits(model: Model, real: Comparer, rows: Ints, codes: Ints, count: int) -> Floats:
    """The records `rows` with these `codes`: the first `count` against each further `count`."""
    records = real.table.records
    edited = replace(real.table, records=Encoded(codes, records.source[rows], records.draw[rows]))
    numbers = np.arange(len(rows), dtype=np.int32)
    features, prior = Scorer(model, Edited(edited, real)).examine(numbers[count:] % count, numbers[count:])
    return taught_logit(model, features, prior)[0]


def effects_section(run: Run, model: Model) -> Section:
    if not len(run.pairs):
        return Section("Field weights", "No pair was scored, so no field had a say.")
    effects = field_effects(model, run.table, run.pairs)
    order = np.argsort(np.nansum(np.abs(effects), axis=1), kind="stable")
    with Drawing(11, 1 + 0.4 * len(order)) as drawing:
        axes, places = drawing.figure.subplots(), np.arange(len(order))
        for values, shift, colour, label in (
            (effects[order, 0], 0.19, COLOURS[0], "the values are equal"),
            (effects[order, 1], -0.19, COLOURS[1], "the values are unrelated"),
        ):
            bars = axes.barh(places + shift, np.nan_to_num(values), 0.38, color=colour, label=label)
            axes.bar_label(bars, ["" if np.isnan(value) else f"{value:+z.1f}" for value in values], size=8, padding=3)
        axes.set_yticks(places, [clipped(run.table.fields[at].name, LABEL_LETTERS) for at in order])
        axes.axvline(0, color="black", lw=0.8)
        axes.set(xlabel="change in log odds, against a missing value", xmargin=0.08)
        axes.grid(visible=False, axis="y")
        drawing.figure.legend(loc="outside upper center", ncols=2)
    note = (
        f"The fitted model scored the {counted(min(TRIED_PAIRS, len(run.pairs)), 'closest call')} again, with one "
        "field at a time made missing, equal or unrelated. These are the means; a rare value counts for more."
    )
    lead = "What a field adds to the score or takes from it. A change of 2.3 multiplies the odds of a match by ten."
    return Section("Field weights", lead, (Panel("Agreement and disagreement", note, drawing.uri, wide=True),))
