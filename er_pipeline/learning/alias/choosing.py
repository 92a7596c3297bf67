"""Which pairs ALIAS asks about next."""

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.learning.alias.committee import entropy
from er_pipeline.settings.alias import AliasSettings

# The weight of a pair that nobody doubts, so that it is drawn only when no other is left.
LEAST_WEIGHT = 1e-30


def choose(
    uncertainty: Floats | None,
    prior_probability: Floats,
    allowed: Bools,
    same_so_far: Bools,
    count: int,
    settings: AliasSettings,
    rng: np.random.Generator,
) -> Ints:
    """The positions of up to `count` allowed pairs, in the order in which to ask.

    `uncertainty` is None while there is no committee; the no-label model's `prior_probability` then stands in.
    `same_so_far` has the same-or-different answers given so far.
    """
    candidates = np.flatnonzero(allowed)
    count = min(count, len(candidates))
    if count <= 0:
        return candidates[:0]
    if uncertainty is not None:
        return candidates[_sample(uncertainty[candidates], count, settings, rng)]
    prior = prior_probability[candidates]
    if settings.start == "none" or 0 < same_so_far.sum() < len(same_so_far):
        return candidates[_sample(entropy(prior), count, settings, rng)]
    likeliest, unlikeliest = _highest(prior, count, rng), _highest(-prior, count, rng)
    if len(same_so_far):
        return candidates[unlikeliest if same_so_far.any() else likeliest]
    in_turn = np.stack([likeliest, unlikeliest], axis=1).ravel()
    return candidates[list(dict.fromkeys(in_turn.tolist()))[:count]]


def _sample(uncertainty: Floats, count: int, settings: AliasSettings, rng: np.random.Generator) -> Ints:
    """Rounds of n from the k·n most uncertain pairs that are left."""
    if settings.sampling == "full":
        return _weighted_draw(uncertainty, count, rng)
    pool = settings.n * (settings.k if settings.sampling == "partial" else 1)
    left, chosen = _highest(uncertainty, count + pool, rng), list[int]()
    while len(chosen) < count:
        drawn = _weighted_draw(uncertainty[left[:pool]], settings.n, rng)
        chosen += left[drawn].tolist()
        left = np.delete(left, drawn)
    return np.array(chosen[:count])


def _weighted_draw(weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Without replacement: the first to finish, when each takes an exponential time at the rate of its weight."""
    return _highest(-rng.exponential(size=len(weights)) / np.maximum(weights, LEAST_WEIGHT), count, rng)


def _highest(values: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Highest first. Ties go by lot: a few votes have few entropies, and the table's first rows would get them all."""
    count = min(count, len(values))
    least = np.partition(values, -count)[-count]
    above, tied = np.flatnonzero(values > least), np.flatnonzero(values == least)
    top = np.concatenate([rng.permutation(above), rng.choice(tied, count - len(above), replace=False)])
    return np.asarray(top[np.argsort(-values[top], kind="stable")])
