"""Fellegi-Sunter reasoning on levels of agreement: how much likelier is each among matches than by chance?"""

from dataclasses import dataclass

import numpy as np

from er_pipeline.arrays import Bools, Bytes, Floats
from er_pipeline.comparing.features import GRAM_CONTAINMENT, RARE_EQUAL, Comparer
from er_pipeline.comparing.statistics import drawn
from er_pipeline.comparing.tables import FULL, ComparedPairs
from er_pipeline.learning.logistic import sigmoid
from er_pipeline.learning.sample import Sample

LEVEL_CUTS = (0.25, 0.4, 0.55, 0.7, 0.85, 0.999)
LEVEL_NAMES = ("under 0.25", "0.25-0.4", "0.4-0.55", "0.55-0.7", "0.7-0.85", "0.85-1", "equal", "missing")
EQUAL, ABSENT = 6, 7
# An initial or a cut-off value agrees about this well.
PREFIX_SIMILARITY = 0.71
RANDOM_PAIRS = 6_000
# Levels among true matches, before a table shows its own.
USUAL_MATCH = np.array([0.1, 0.05, 0.03, 0.03, 0.06, 0.13, 0.6])
# The share of a field's values that are taken to be replaced outright, however clean the first matches look.
REPLACED = 0.25
HOUSEHOLD_STEPS = 20
# Emails are made of names, so those of namesakes and relatives are alike. Unequal ones say at most this, in log odds.
LIKE_EMAIL = 1.0
# Up to this share of housemates have one email address, or one birth date. Unless EM allows for them, it takes them for
# one person, and concludes that given names say little.
SHARED_EMAIL, TWINS = 0.3, 0.1
PERSONAL = ("given_name", "birth_date", "gender", "personal_id")
# Where housemates are this common, some are twins, or a father and son of one name. So unrelated values, which have
# the levels under UNRELATED, cancel this share of what the strongest other personal field could say.
MANY_HOUSEMATES, UNRELATED = 0.05, 3
KIN: dict[str | None, float] = {"given_name": 0.7, "birth_date": 0.7, "gender": 1}

_LEVEL_OF_BYTE = np.searchsorted(LEVEL_CUTS, (np.arange(FULL + 1) - 1) / (FULL - 1), side="right").astype(np.uint8)
_LEVEL_OF_BYTE[0] = ABSENT
_PREFIX_LEVEL = np.uint8(np.searchsorted(LEVEL_CUTS, PREFIX_SIMILARITY))


def cheap_levels(edit: Bytes, prefix: Bytes) -> Bytes:
    levels: Bytes = np.maximum(_LEVEL_OF_BYTE.take(edit), (prefix == FULL) * _PREFIX_LEVEL)
    return levels


def full_levels(pairs: ComparedPairs, features: Floats) -> Bytes:
    """As `cheap_levels`, but a value that contains the other nearly agrees with it."""
    contained = (1 + features[:, :-1, GRAM_CONTAINMENT] * (FULL - 3)).astype(np.uint8)
    return cheap_levels(np.maximum(pairs.edit, contained * (pairs.edit > 0)), pairs.prefix)


def shares(levels: Bytes, weight: Floats | None = None, prior: Floats | float = 0.5) -> Floats:
    """[fields, levels]: each level's share among the pairs where the field is present."""
    counts = np.array([np.bincount(column, weight, ABSENT + 1)[:ABSENT] for column in levels.T]) + prior
    result: Floats = counts / counts.sum(axis=1, keepdims=True)
    return result


def log_ratio(match: Floats, chance: Floats) -> Floats:
    """[fields, levels and ABSENT]"""
    return np.pad(np.log(match / chance), ((0, 0), (0, 1))).astype(np.float32)


def evidence(weights: Floats, levels: Bytes) -> Floats:
    """[pairs, fields]"""
    return weights.take(levels + np.arange(0, weights.size, weights.shape[1]))


def random_pairs(comparer: Comparer) -> ComparedPairs:
    records = drawn(comparer.table, RANDOM_PAIRS)
    records = records[np.argsort(comparer.table.records.draw[records], stable=True)]
    steps = np.arange(1, min(RANDOM_PAIRS // len(records) + 2, len(records)))
    return comparer.compare(
        np.tile(records, len(steps)), records[(np.arange(len(records)) + steps[:, None]).ravel() % len(records)]
    )


@dataclass(frozen=True)
class Households:
    """Tells one person from two who share a surname, an address and a phone."""

    weights: Floats  # [fields, levels and ABSENT], 0 but for the personal fields
    prior: float

    def same_person(self, pairs: ComparedPairs) -> Floats:
        """In log odds."""
        logit = np.zeros(len(pairs), np.float32)
        for at in np.flatnonzero(self.weights.any(axis=1)):
            logit += self.weights[at].take(cheap_levels(pairs.edit[:, at], pairs.prefix[:, at]))
        return logit + np.float32(self.prior)


def fit_households(sample: Sample, alike: Bools, strangers: ComparedPairs) -> Households | None:
    """EM over the pairs that look alike: on personal fields, a housemate agrees hardly better than a stranger."""
    fields = sample.comparer.table.fields
    if not any(field.role in {"given_name", "birth_date"} for field in fields):
        return None
    emails = np.array([field.type == "email" for field in fields])
    personal = emails | [field.role in PERSONAL for field in fields]
    chance = shares(cheap_levels(strangers.edit, strangers.prefix))
    levels = cheap_levels(sample.pairs.edit[alike], sample.pairs.prefix[alike]) | (~personal * np.uint8(ABSENT))
    shared = SHARED_EMAIL * emails + TWINS * np.array([field.role == "birth_date" for field in fields])
    match, housemates = np.tile(USUAL_MATCH, (len(fields), 1)), 0.5
    for _ in range(HOUSEHOLD_STEPS):
        weights, prior = log_ratio(match, chance) * personal[:, None], float(np.log((1 - housemates) / housemates))
        weights[emails, :EQUAL] = np.minimum(weights[emails, :EQUAL], LIKE_EMAIL)
        wary = weights.copy()
        wary[:, EQUAL] -= np.log1p(shared / chance[:, EQUAL])
        same = sigmoid(evidence(wary, levels).sum(axis=1) + prior)
        housemates = min(float((1 - same).sum() + 0.1) / (len(same) + 1), 0.95)
        if personal.sum() > 1:  # one field alone cannot show which of its disagreements are slips
            match = shares(levels, same, USUAL_MATCH * (10 + 0.1 * len(same)))
    if housemates > MANY_HOUSEMATES:
        strongest = weights.max(axis=1)
        for at, field in enumerate(fields):
            weights[at, :UNRELATED] -= KIN.get(field.role, 0) * np.delete(strongest, at).max(initial=0)
    return Households(weights, prior)


def chance_levels(comparer: Comparer, strangers: ComparedPairs) -> Floats:
    """[fields, levels]: the share of each level among random pairs."""
    return shares(full_levels(strangers, comparer.full(strangers))).astype(np.float32)


def field_evidence(levels: Bytes, features: Floats, match: Floats, chance: Floats, population: int) -> Floats:
    """[pairs, fields]: each field's log likelihood ratio. An equal value counts by its own frequency."""
    match = np.broadcast_to(match, chance.shape).astype(np.float32)
    by_frequency = np.log(match[:, EQUAL]) + features[:, :-1, RARE_EQUAL] * np.float32(np.log(population))
    return np.where(levels == EQUAL, by_frequency, evidence(log_ratio(match, chance), levels))


def second_opinion(sample: Sample, matches: Bools, chance: Floats) -> Floats:
    """Each pair's log odds, from the levels counted among `matches`."""
    statistics, levels = sample.comparer.statistics, full_levels(sample.pairs, sample.features)
    match = (1 - REPLACED) * shares(levels[matches]) + REPLACED * chance
    by_field = field_evidence(levels, sample.features, match, chance, statistics.population)
    logit: Floats = by_field @ statistics.redundancy + np.log(
        matches.sum() / sample.share / (statistics.population**2 / 2)
    )
    return logit
