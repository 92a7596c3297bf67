"""A record has at most one match in a duplicate-free source, so its candidates there compete."""

from dataclasses import dataclass

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.learning.logistic import logit_of

SWEEPS = 30
# Odds below this neither win nor hold a rival back.
NEGLIGIBLE = 1e-4


@dataclass(frozen=True)
class Contests:
    """The contest that a pair takes part in at either end: a record and a duplicate-free source. 0 is none."""

    at_left: Ints
    at_right: Ints

    @classmethod
    def among(cls, sides: Ints, left: Ints, right: Ints) -> Contests:
        width = np.int64(sides.max(initial=0) + 1)
        ends = ((left, right), (right, left))
        return cls(*(np.where(sides[other] >= 0, 1 + record * width + sides[other], 0) for record, other in ends))

    def rival(self, score: Floats) -> Ints:
        """The other pair with the best score in either of a pair's contests, or -1."""
        contest, pair = np.concatenate([self.at_left, self.at_right]), np.tile(np.arange(len(score)), 2)
        scores, winners = np.append(score, -np.inf), np.full((2, contest.max(initial=0) + 1), -1)
        running = contest > 0
        for winner in winners:
            best = np.full(len(winner), -np.inf)
            np.maximum.at(best, contest[running], scores[pair[running]])
            top = running & (scores[pair] == best[contest])
            np.maximum.at(winner, contest[top], pair[top])
            running &= winner[contest] != pair
        one, other = np.where(winners[0, contest] == pair, winners[1, contest], winners[0, contest]).reshape(2, -1)
        rival: Ints = np.where(scores[one] >= scores[other], one, other)
        return rival

    def best_rival(self, score: Floats) -> Floats:
        """That pair's score, or 0."""
        return np.append(score, 0)[self.rival(score)]

    def room(self, probability: Floats) -> Floats:
        """What each pair's rivals leave of its odds, by belief propagation for matchings."""
        odds = np.exp(logit_of(probability.astype(np.float64), 1e-13))
        live = np.flatnonzero((probability > NEGLIGIBLE) & ((self.at_left > 0) | (self.at_right > 0)))
        names, contest = np.unique([self.at_left[live], self.at_right[live]], return_inverse=True)
        # room[end] is the chance that the contest at that end is not won by another pair.
        room, bound, odds = np.ones((2, len(live))), names[contest] > 0, odds[live]
        for _ in range(SWEEPS):
            for end in range(2):
                claims = odds * room[::-1]
                totals = np.bincount(contest.ravel(), claims.ravel(), len(names))
                room[end] = 1 / (1 + np.maximum(totals[contest[end]] - claims[end], 0) * bound[end])
        claimed = np.zeros(max(self.at_left.max(initial=0), self.at_right.max(initial=0)) + 1)
        claimed[names] = totals * (names > 0)
        left_over: Floats = 1 / ((1 + claimed[self.at_left]) * (1 + claimed[self.at_right]))
        left_over[live] = room[0] * room[1]
        return left_over

    def settle(self, probability: Floats) -> Floats:
        """Each pair's probability given its rivals'."""
        odds = np.exp(logit_of(probability.astype(np.float64), 1e-13)) * self.room(probability)
        return (odds / (1 + odds)).astype(np.float32)
