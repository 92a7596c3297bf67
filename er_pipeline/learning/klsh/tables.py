"""The `optimized_weights` tables under KLSH."""

from dataclasses import dataclass

import pyarrow as pa

from er_pipeline.arrays import Floats, Ints
from er_pipeline.clustering.tables import Judged
from er_pipeline.settings.klsh import KlshSettings
from er_pipeline.storage.tables import Table


@dataclass(frozen=True)
class FeatureWeights(Table):
    """A weight multiplies its feature's columns, so its square is the feature's part in the squared distance."""

    feature: pa.Array
    field: pa.Array
    weight: Floats


@dataclass(frozen=True)
class Trials(Table):
    """The Bayesian search, call by call."""

    objective: Floats
    weights: Floats  # [calls, features]


@dataclass(frozen=True)
class Truth(Table):
    """One row per record, or none without `model.truth`."""

    entity: Ints  # negative where the file is silent


@dataclass(frozen=True)
class KlshModel:
    weights: FeatureWeights
    trials: Trials
    truth: Truth
    judged: Judged
    settings: KlshSettings
    seed: int
    mixture: tuple[float, float, float]  # of the Euclidean, the cosine and the dot-product distance
    reach: float  # the distance at which a pair is as likely a match as not
    sharpness: float  # log odds per unit of distance
    threshold: float = 0.5  # the probability at that distance
    advice: tuple[str, ...] = ()

    def logit(self, distance: Floats) -> Floats:
        return self.sharpness * (self.reach - distance)

    def distance(self, logit: Floats) -> Floats:
        distance: Floats = (self.reach - logit.astype(float) / self.sharpness).clip(0)
        return distance
