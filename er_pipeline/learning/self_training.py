"""Learn a table's own weights without labels: train on a guess at its matches, and let clustering correct the guess."""

from dataclasses import dataclass, replace

import numpy as np

from er_pipeline.arrays import Bools, Floats
from er_pipeline.comparing.features import (
    CODES_CLASH,
    FIELD_AGREEMENT,
    GRAM_CONTAINMENT,
    GRAM_VECTOR,
    INTERCEPT,
    WORD_VECTOR,
)
from er_pipeline.comparing.tables import ComparedPairs
from er_pipeline.learning import levels
from er_pipeline.learning.belief import Belief, one_person, weighed
from er_pipeline.learning.description import KINDS
from er_pipeline.learning.exclusion import Contests
from er_pipeline.learning.experience import SUREST, Experience
from er_pipeline.learning.logistic import fit_logistic, sigmoid
from er_pipeline.learning.sample import Sample
from er_pipeline.learning.sources import source_penalties
from er_pipeline.standardizing.tables import Standardized

# The pull of each weight toward 0, per pair trained on.
SHRINKAGE = 1e-4
# With fewer first matches than this there is nothing to learn from, and experience decides alone.
FEWEST_MATCHES = 20
# Groups are guessed at even odds, but large ones lower, because their pairs often have few fields in common.
GUESS, STRICT_GUESS = 0.3, 0.5
ROUNDS, LINKING_ROUNDS = 4, 6
# Self-training alone drifts toward merging look-alikes; experience alone does not know this table's habits.
EXPERIENCE_SHARE, LINKING_EXPERIENCE_SHARE = 0.3, 0.2
# Experience comes from tables in which about this share of the records have a duplicate, or more.
USUAL_DUPLICATES = 0.15
# A word or code that the other record lacks marks a variant from this strength on.
VARIANT = 0.3
# Log odds, from the personal fields alone, that show one person who has moved.
SAME_PERSON = 6
# Between these mean entity sizes, chains of matches come to show how far experience misjudges the table.
CHAIN_SIZES = (4, 10)
MAX_SHIFT = 3
# In linking, a first match beats all its rivals by this much likeness, and experience does not rule it out.
CLEAR_LEAD, RULED_OUT = 0.02, -3
# Pairs this alike in any respect may be members of one household.
HOUSEHOLD_LIKENESS = 0.45


def likeness(features: Floats) -> Floats:
    """A plain similarity of whole records, from 0 to 1."""
    whole = features[:, -1]
    return (2 * whole[:, GRAM_VECTOR] + whole[:, WORD_VECTOR] + whole[:, FIELD_AGREEMENT]) / 4


def only_linking(table: Standardized, penalties: tuple[float | None, ...]) -> bool:
    return all(declared or penalty for declared, penalty in zip(table.duplicate_free, penalties, strict=True))


def learn_table(sample: Sample, experience: Experience, experienced: Floats, strangers: ComparedPairs) -> Belief:
    """`experienced` is what experience makes of the sample's pairs."""
    table, like, rarity = sample.comparer.table, likeness(sample.features), 0.0
    penalties, source = source_penalties(sample, like, experienced), table.records.source[sample.records]
    if linking := only_linking(table, penalties):
        across = np.flatnonzero(source[sample.ends[0]] != source[sample.ends[1]])
        sample, like, experienced = sample.take(across), like[across], experienced[across]
        contests = Contests.among(source, *sample.ends)
        alike = (like - contests.best_rival(like) > CLEAR_LEAD) & (experienced > RULED_OUT)
    else:
        rarity = rarity_of_duplicates(sample, experienced)
        alike = sample.matches(sigmoid(experienced + rarity), 0.4)
    households = levels.fit_households(sample, alike | (like > HOUSEHOLD_LIKENESS), strangers)
    trainer = Trainer(sample, experience, experienced, households)
    matches = sample.matches(trainer.probability(np.where(alike, 40, -40).astype(np.float32)), 0.5)
    if matches.sum() < FEWEST_MATCHES:
        belief = trainer.blend(np.zeros(sample.features.shape[1:], np.float32), 1, rarity)[0]
    else:
        belief = trainer.to_link(matches, contests) if linking else trainer.to_deduplicate(matches, rarity)
    return replace(belief, penalties=penalties)


def rarity_of_duplicates(sample: Sample, experienced: Floats) -> float:
    """The log odds against a match in a table that has far fewer than usual, found by expectation maximisation."""
    best, rarity = np.full(len(sample.records), -np.inf, np.float32), 0.0
    for end in sample.ends:
        np.maximum.at(best, end, experienced)
    for _ in range(20):
        share = (sigmoid(best + rarity).sum() + 1) / (len(best) + 1)
        rarity = float(np.clip(np.log(share / USUAL_DUPLICATES), -MAX_SHIFT, 0))
    return rarity


@dataclass(frozen=True)
class Trainer:
    sample: Sample
    experience: Experience
    experienced: Floats
    households: levels.Households | None

    def probability(self, alike: Floats) -> Floats:
        return sigmoid(one_person(self.households, self.sample.pairs, alike).astype(np.float64))

    def blend(self, own: Floats, share: float, shift: float, bonus: float = 0) -> tuple[Belief, Floats]:
        weights = (1 - share) * own
        weights[-1, INTERCEPT] += share * shift + bonus
        alike = weighed(self.sample.features, weights) + share * self.experienced
        return Belief(self.experience, self.households, weights, share), self.probability(alike)

    def shift(self, matches: Bools, usable: Bools) -> float:
        """The constant that best reconciles experience with these matches."""
        ones = np.ones((usable.sum(), 1), np.float32)
        fitted, _ = fit_logistic(ones, matches[usable].astype(np.float32), np.ones(1), offset=self.experienced[usable])
        return float(np.clip(fitted[0], -MAX_SHIFT, MAX_SHIFT))

    def movers(self) -> Bools:
        """One person at two addresses. A first guess misses them, and so would every model that is trained on it."""
        fields, pairs = self.sample.comparer.table.fields, self.sample.pairs
        streets = [at for at, field in enumerate(fields) if KINDS["street"](field)]
        if not self.households or not streets:
            return np.zeros(len(pairs), np.bool_)
        moved: Bools = (self.sample.features[:, streets, GRAM_CONTAINMENT] < 0.5).all(axis=1)
        return moved & (self.households.same_person(pairs) > SAME_PERSON)

    def to_deduplicate(self, matches: Bools, rarity: float) -> Belief:
        """Pairs that only the second opinion matches are left out, so that the model is free to place them.

        Variants that experience doubts stay among the negatives, unless long chains of matches can vouch for them.
        """
        sample, own = self.sample, None
        opinion = self.probability(levels.second_opinion(sample, matches, self.experience.chance))
        plausible = sample.matches(opinion, GUESS)
        movers, variant = plausible & self.movers(), sample.features[:, :-1, CODES_CLASH:].max(axis=(1, 2)) > VARIANT
        for _ in range(ROUNDS):
            mates = np.bincount(np.concatenate([end[matches] for end in sample.ends]))
            chains = float(np.interp(1 + mates.sum() / max(int(np.count_nonzero(mates)), 1), CHAIN_SIZES, (0, 1)))
            matches = matches | movers
            usable = matches | ~plausible | (variant & (self.experienced < -SUREST * chains))
            own = train(sample.features, matches, usable, own)
            shift = chains * self.shift(matches, usable) if chains else rarity
            belief, probability = self.blend(own, EXPERIENCE_SHARE, shift)
            matches = sample.matches(probability, STRICT_GUESS + chains * (GUESS - STRICT_GUESS))
        return belief

    def to_link(self, matches: Bools, contests: Contests) -> Belief:
        """The negatives are the beaten rivals of matches, which are certain where nothing else is."""
        sample, probability, own = self.sample, matches.astype(np.float32), None
        sizes = np.sort(np.bincount(sample.comparer.table.records.source))[-2:]
        for _ in range(LINKING_ROUNDS):
            usable = matches | ((probability < 0.02) & (contests.best_rival(matches.astype(np.float32)) > 0))
            own = train(sample.features, matches, usable, own)
            # That weighs a match against a rival. Against no match at all it is likelier, the more records have one.
            unmatched = np.maximum(1 - matches.sum() / sample.share / sizes, 0.05)
            belief, alone = self.blend(
                own, LINKING_EXPERIENCE_SHARE, self.shift(matches, usable), -float(np.log(unmatched).sum())
            )
            probability = contests.settle(alone)
            matches = probability > 0.5
        return belief


def train(features: Floats, target: Bools | Floats, usable: Bools, start: Floats | None = None) -> Floats:
    """Weights shaped like one pair's features."""
    rows = np.flatnonzero(usable)
    precision = np.full(features.shape[1:], max(SHRINKAGE * len(rows), 0.05))
    precision[-1, INTERCEPT] = 1e-3
    inputs = features[rows].reshape(len(rows), precision.size)
    fitted, _ = fit_logistic(
        inputs, target[rows].astype(np.float32), precision.ravel(), start=None if start is None else start.ravel()
    )
    return fitted.reshape(precision.shape).astype(np.float32)
