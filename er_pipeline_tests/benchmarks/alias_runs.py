"""Learning curves on one data set, active and random, each made once however many experiments show it.

F1 is read from the labelling session, which holds all of a small table, and so the no-label model is fitted only once.
"""

from collections import defaultdict

import numpy as np

from er_pipeline.clustering.tables import SAME, Judged
from er_pipeline.learning.methods import start_session
from er_pipeline.metrics.accuracy import accuracy
from er_pipeline.tuning.simulation import answering, run_stages, simulation_settings
from er_pipeline_tests.benchmarks.prepared import SEEDS, prepare

CHECKPOINTS = 5, 10, 20, 30, 50, 70, 100
# Random labelling goes on through these until it has caught up.
MORE_LABELS = 200, 500, 1000, 2000, 5000, 10_000
CANDIDATES, ALL_PAIRS, SAME_SHARE = "candidates", "all pairs", "same share"


class Runs:
    """A curve maps a number of labels to each seed's F1."""

    def __init__(self, data):
        self.name = data.name
        self.table, features, self.truth, self.settings = prepare(data)
        self.start = run_stages(self.table, features, Judged.of(), self.settings)
        _, scores, clusters = self.start
        self.without_labels = accuracy(clusters.records.cluster, self.truth).f1
        self.candidates = self._answered(scores.pairs.left, scores.pairs.right)
        self.curves, self.asked = {}, {}

    def curve(self, strategy, pool=None):
        """With a `pool`, the learner is given random pairs from it in place of those that it would ask about."""
        if (strategy, pool) not in self.curves:
            self.curves[strategy, pool] = self._random(strategy, pool) if pool else self._active(strategy)
        return self.curves[strategy, pool]

    def labels_to_catch_up(self, strategy, pool):
        """The first count of random labels whose mean F1 is that of the whole active run, or None."""
        goal = np.mean(self.curve(strategy)[CHECKPOINTS[-1]])
        curve = self.curve(strategy, pool)
        return next((count for count, f1 in curve.items() if count >= CHECKPOINTS[-1] and np.mean(f1) >= goal), None)

    def duplicate_share(self, strategy):
        self.curve(strategy)
        return np.mean([self.asked[strategy, seed].verdict == SAME for seed in SEEDS])

    def _session(self, strategy, seed):
        settings = simulation_settings(self.settings, CHECKPOINTS[-1], seed, strategy)
        return start_session(self.table, *self.start, Judged.of(), settings), settings

    def _active(self, strategy):
        curve = defaultdict(list)
        for seed in SEEDS:
            session, settings = self._session(strategy, seed)
            for judged in answering(session, self.truth, settings, set(CHECKPOINTS)):
                curve[len(judged)].append(accuracy(session.cluster, self.truth).f1)
                self.asked[strategy, seed] = judged
        return curve

    def _random(self, strategy, pool):
        goal, curve = np.mean(self.curve(strategy)[CHECKPOINTS[-1]]), defaultdict(list)
        sessions = [self._session(strategy, seed)[0] for seed in SEEDS]
        for count in CHECKPOINTS + MORE_LABELS * (pool != SAME_SHARE):
            for seed, session in zip(SEEDS, sessions, strict=True):
                session.update(self._drawn(pool, count, self.asked[strategy, seed], np.random.default_rng(seed)))
                curve[count].append(accuracy(session.cluster, self.truth).f1)
            if count >= CHECKPOINTS[-1] and np.mean(curve[count]) >= goal:
                break
        return curve

    def _drawn(self, pool, count, active, rng):
        """Each count extends the last one's pairs. As in ALIAS, a duplicate and a non-duplicate come first."""
        pairs = rng.permutation(self.candidates)
        same, different = pairs[pairs[:, 2] == SAME], pairs[pairs[:, 2] != SAME]
        if pool == SAME_SHARE:
            duplicates = int(np.clip((active.verdict[:count] == SAME).sum(), 1, count - 1))
            return Judged.of([*same[:duplicates], *different[: count - duplicates]])
        if pool == ALL_PAIRS:  # twice as many as needed, for those that come again or that the truth leaves out
            pairs = self._answered(*np.sort(rng.integers(len(self.truth), size=(2 * MORE_LABELS[-1], 2))).T)
        pairs = np.concatenate([same[:1], different[:1], pairs])
        firsts = np.unique(pairs[:, 0].astype(np.int64) * len(self.truth) + pairs[:, 1], return_index=True)[1]
        return Judged.of(pairs[np.sort(firsts)[:count]])

    def _answered(self, left, right):
        """Rows of left, right and verdict, for the pairs that the truth covers."""
        one, other = self.truth[left], self.truth[right]
        return np.column_stack([left, right, one == other])[(one >= 0) & (other >= 0) & (left != right)]
