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
        width = np.int64(sides.max() + 1)
        ends = ((left, right), (right, left))
        return cls(*(np.where(sides[other] >= 0, 1 + record * width + sides[other], 0) for record, other in ends))

    def best_rival(self, score: Floats) -> Floats:
        """The best score, from 0, that another pair has in either of a pair's contests."""
        contest, scores = np.concatenate([self.at_left, self.at_right]), np.tile(score, 2)
        best, second = np.zeros((2, contest.max(initial=0) + 1), score.dtype)
        np.maximum.at(best, contest, scores)
        alone_on_top = scores == best[contest]
        alone_on_top &= np.bincount(contest[alone_on_top], minlength=len(best))[contest] == 1
        np.maximum.at(second, contest[~alone_on_top], scores[~alone_on_top])
        rival: Floats = (
            (np.where(alone_on_top, second[contest], best[contest]) * (contest > 0)).reshape(2, -1).max(axis=0)
        )
        return rival

    def settle(self, probability: Floats) -> Floats:
        """Each pair's probability given its rivals', by belief propagation for matchings."""
        live = np.flatnonzero((probability > NEGLIGIBLE) & ((self.at_left > 0) | (self.at_right > 0)))
        odds = np.exp(logit_of(probability[live].astype(np.float64), 1e-13))
        contest = np.concatenate([self.at_left[live], self.at_right[live]])
        bound, contest = (contest > 0).reshape(2, -1), np.unique(contest, return_inverse=True)[1]
        # room[end] is the chance that the contest at that end is not won by another pair.
        room = np.ones((2, len(live)))
        for _ in range(SWEEPS):
            for end in range(2):
                claims = odds * room[::-1]
                others = np.bincount(contest, claims.ravel())[contest.reshape(2, -1)[end]] - claims[end]
                room[end] = 1 / (1 + np.maximum(others, 0) * bound[end])
        settled = probability.astype(np.float32)
        odds *= room[0] * room[1]
        settled[live] = odds / (1 + odds)
        return settled
