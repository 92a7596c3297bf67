"""The `optimized_weights` tables: the fitted model."""

from dataclasses import dataclass

import pyarrow as pa

from er_pipeline.arrays import Floats
from er_pipeline.clustering.tables import Judged
from er_pipeline.learning.alias.tables import Committee
from er_pipeline.storage.tables import Table


@dataclass(frozen=True)
class Weights(Table):
    """What each measure adds to a pair's log odds, field by field and then for the whole record."""

    field: pa.Array
    measure: pa.Array
    weight: Floats  # float32
    quick_weight: Floats  # float32, in the quick model, which uses the cheap measures alone
    correction: Floats  # float32, what judgements add to either
    centre: Floats  # float32, the measure's mean among doubtful pairs


@dataclass(frozen=True)
class Levels(Table):
    """Per field and level of agreement."""

    field: pa.Array
    level: pa.Array
    chance: Floats  # float32, its share among random pairs
    kinship: Floats  # float32, the log odds of one person against two people of one household


@dataclass(frozen=True)
class Model:
    weights: Weights
    levels: Levels
    committee: Committee  # empty unless [model.alias] is set; then it scores in place of the weights
    judged: Judged  # what it was taught
    experience_share: float  # of the shipped network's log odds, added to what the weights give
    penalties: tuple[float | None, ...]  # per source with hardly any duplicates, the log odds against one
    kinship_prior: float | None  # None where the records are not people
    slope: float  # what judgements add per unit of the no-label log odds
    distrust: float  # the share of extreme no-label log odds that judgements take away
    doubt: float | None  # the full model scores a pair only if the quick one's log odds are this near 0; None for all
    threshold: float  # the mean probability above which groups merge
    advice: tuple[str, ...]
