"""The `optimized_weights` tables: the fitted model."""

from dataclasses import dataclass

import pyarrow as pa

from er_pipeline.arrays import Floats
from er_pipeline.storage.tables import Table


@dataclass(frozen=True)
class Weights(Table):
    """What each measure adds to a pair's log odds, field by field and then for the whole record."""

    field: pa.Array
    measure: pa.Array
    weight: Floats  # float32
    quick_weight: Floats  # float32, in the quick model, which uses the cheap measures alone


@dataclass(frozen=True)
class Kinship(Table):
    """Per field and level of agreement, the log odds of one person against two people of one household."""

    field: pa.Array
    level: pa.Array
    weight: Floats  # float32


@dataclass(frozen=True)
class Model:
    weights: Weights
    kinship: Kinship
    kinship_prior: float | None  # None where the records are not people
    doubt: float | None  # the full model scores a pair only if the quick one's log odds are this near 0; None for all
    threshold: float  # the mean probability above which groups merge
    advice: tuple[str, ...]
