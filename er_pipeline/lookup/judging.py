"""A run's model, applied to pairs of a new record and one of the project's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.tables import Edges
from er_pipeline.comparing.features import Comparer
from er_pipeline.comparing.statistics import Statistics, statistics_like
from er_pipeline.learning.belief import Belief
from er_pipeline.learning.experience import Experience
from er_pipeline.learning.klsh.space import Space, encoder_of, numbers_of, scaling_groups, space_of
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.scoring import Scorer
from er_pipeline.learning.tables import Model
from er_pipeline.lookup.arrivals import Arrivals, side_by_side
from er_pipeline.standardizing.tables import Standardized

# Takes the arrivals and, per pair, the arrival and the project's record. Gives the log odds.
type Judge = Callable[[Arrivals, Ints, Ints], Floats]


class Yardstick:
    """What the project's table says an agreement is worth."""

    def __init__(self, table: Standardized) -> None:
        self.comparer = Comparer(table)
        self.scales: dict[int, tuple[Floats, Floats]] = {}
        for column, field in enumerate(table.fields):
            number = table.values.number[field.start : field.stop]
            order = np.argsort(number)[: np.count_nonzero(~np.isnan(number))]
            if len(order):
                self.scales[column] = (
                    number[order],
                    self.comparer.statistics.position[field.start + order].astype(float),
                )

    def comparer_of(self, arrivals: Arrivals, records: Ints) -> Comparer:
        """Its table has the arrivals, and then `records`."""
        return SmallComparer(side_by_side(self.comparer.table, arrivals, records), self)


@dataclass(frozen=True)
class SmallComparer(Comparer):
    yardstick: Yardstick

    @cached_property
    def statistics(self) -> Statistics:
        position = np.zeros(len(self.table.values), np.float32)
        for column, scale in self.yardstick.scales.items():
            values = slice(self.table.fields[column].start, self.table.fields[column].stop)
            position[values] = np.interp(self.table.values.number[values], *scale)
        return statistics_like(self.yardstick.comparer.statistics, self.table, position)


@dataclass(frozen=True)
class SmallExperience(Experience):
    real: Experience

    @cached_property
    def first_layer(self) -> Floats:
        return self.real.first_layer


@dataclass(frozen=True)
class SmallScorer(Scorer):
    real: Belief

    @cached_property
    def belief(self) -> Belief:
        known = self.real.experience
        return replace(self.real, experience=SmallExperience(self.comparer, known.chance, known))


def pairwise_judge(table: Standardized, model: Model) -> Judge:
    yardstick = Yardstick(table)
    belief = Belief.of(model, yardstick.comparer)

    def judge(arrivals: Arrivals, arrival: Ints, record: Ints) -> Floats:
        records, row = np.unique(record, return_inverse=True)
        comparer = yardstick.comparer_of(arrivals, records)
        _ = comparer.statistics  # once, before the threads each want it
        return SmallScorer(model, comparer, belief).of_pairs(comparer.compare(len(arrivals.codes) + row, arrival))

    return judge


def klsh_judge(table: Standardized, model: KlshModel, edges: Edges) -> Judge:
    yardstick, weights = Yardstick(table), model.weights.weight
    features = space_of(yardstick.comparer, model.settings, edges.left, edges.right).features
    group = scaling_groups(model.settings, len(table.records), edges.left, edges.right)
    encoders = [encoder_of(field, numbers_of(table, column), group) for column, field in enumerate(table.fields)]

    def judge(arrivals: Arrivals, arrival: Ints, record: Ints) -> Floats:
        # Each pair has a row for either record, since its numbers are scaled within the old record's group.
        comparer = yardstick.comparer_of(arrivals._replace(codes=arrivals.codes[arrival]), record)
        right, groups = np.arange(len(record)), np.tile(group[record], 2)
        encoded = [encode(numbers_of(comparer.table, column), groups) for column, encode in enumerate(encoders)]
        columns = np.array([column for named in encoded for column in named.values()]).reshape(-1, len(groups)).T
        space, left = Space(comparer, features, columns), right + len(record)
        logit = model.logit(space.distance_of(left, right, weights, model.mixture))
        if (least := model.settings.min_cosine) is not None:
            near = np.flatnonzero(logit > -10)
            logit[near[space.terms(left[near], right[near]).cosine(weights) < least]] = -10
        return logit

    return judge
