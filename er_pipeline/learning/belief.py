"""What is believed of a pair without labels: shipped experience, this table's own weights, and its households."""

from dataclasses import dataclass

import numpy as np

from er_pipeline.arrays import Floats
from er_pipeline.comparing.features import CHEAP, INTERCEPT, MEASURES, Comparer
from er_pipeline.comparing.tables import FULL, ComparedPairs
from er_pipeline.learning.experience import Experience
from er_pipeline.learning.levels import ABSENT, LEVEL_NAMES, Households
from er_pipeline.learning.tables import Model

# Rows that are equal in this share of the fields, three at least, and differ in none, have at least these log odds.
# Rarity cannot vouch for them in a table that holds little else.
COPY_SHARE, COPY = 0.75, 3.0


def weighed(features: Floats, weights: Floats) -> Floats:
    """Each pair's log odds. Unlike a BLAS product, a pair's sum does not depend on which others are in the batch."""
    logit: Floats = np.einsum("pm,m->p", features.reshape(len(features), weights.size), weights.ravel())
    return logit


def quick_logit(cheap: Floats, weights: Floats) -> Floats:
    logit: Floats = weighed(cheap, weights[:-1, : len(CHEAP)]) + weights[-1, INTERCEPT]
    return logit


def both(one: Floats, other: Floats) -> Floats:
    """The log odds of two independent events together."""
    logit: Floats = one + other - np.log1p(np.exp(np.minimum(one, 40)) + np.exp(np.minimum(other, 40)))
    return np.minimum(logit, 40)


@dataclass(frozen=True)
class Belief:
    experience: Experience
    households: Households | None
    weights: Floats  # shaped like one pair's features
    experience_share: float
    penalties: tuple[float | None, ...] = ()  # sources.source_penalties

    @classmethod
    def of(cls, model: Model, comparer: Comparer) -> Belief:
        chance, kinship = (
            column.reshape(-1, len(LEVEL_NAMES)) for column in (model.levels.chance, model.levels.kinship)
        )
        households = None if model.kinship_prior is None else Households(kinship, model.kinship_prior)
        weights = model.weights.weight.reshape(-1, len(MEASURES))
        return cls(
            Experience(comparer, chance[:, :ABSENT]), households, weights, model.experience_share, model.penalties
        )

    def alike(self, pairs: ComparedPairs, features: Floats) -> Floats:
        """The log odds before households are told apart."""
        return self.blended(pairs, features, self.experience.logit(pairs, features))

    def blended(self, pairs: ComparedPairs, features: Floats, experienced: Floats) -> Floats:
        """Weights learnt across sources say nothing of the pairs within one, so experience judges those."""
        logit = weighed(features, self.weights) + self.experience_share * experienced
        penalty = self.penalty(pairs)
        return np.where(np.isnan(penalty), logit, experienced - penalty)

    def penalty(self, pairs: ComparedPairs) -> Floats:
        """NaN but for the pairs within a source that has hardly any duplicates."""
        if not any(self.penalties):
            return np.full(len(pairs), np.nan, np.float32)
        one, other = (self.experience.comparer.table.records.source[end] for end in (pairs.left, pairs.right))
        return np.where(one == other, np.array(self.penalties, np.float32)[one], np.nan)


def one_person(households: Households | None, pairs: ComparedPairs, alike: Floats) -> Floats:
    """The log odds that a pair is alike and not two members of a household."""
    logit = both(alike, households.same_person(pairs)) if households else alike
    width = pairs.edit.shape[1]
    likely = np.flatnonzero(
        (logit < COPY) & (np.einsum("pf->p", pairs.edit, dtype=np.int32) >= FULL * max(3, COPY_SHARE * width))
    )
    copies = likely[np.isin(pairs.edit[likely], (0, FULL)).all(axis=1)]
    logit = logit.copy()
    logit[copies] = COPY
    return logit
