"""Decision trees by information gain. scikit-learn's cannot draw among near-best splits, so they are grown here."""

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.learning.alias.tables import LEAF, SPLIT, Term

# A randomised tree takes any measure whose gain is at least this share of the best one's. At 0.9 the trees
# soon all pick the same measure, agree on every pair and so stop learning.
NEAR_BEST = 0.7
# Gains that differ by less than this differ by rounding.
ROUNDING = 1e-9


def fit_tree(inputs: Floats, same: Bools, rng: np.random.Generator | None) -> list[Term]:
    """Grown until its leaves are pure, since the first tree must split just two judgements."""
    reaching, terms = [np.arange(len(same))], []
    for rows in reaching:
        if split := _split(inputs[rows], same[rows], rng):
            measure, threshold = split
            terms.append(Term(SPLIT, measure, threshold, below=len(reaching)))
            above = inputs[rows, measure] > threshold
            reaching += rows[~above], rows[above]  # the queue of nodes still to grow
        else:
            terms.append(Term(LEAF, value=float(same[rows].mean()), judgements=len(rows)))
    return terms


def _split(inputs: Floats, same: Bools, rng: np.random.Generator | None) -> tuple[int, float] | None:
    count, duplicates = len(same), int(same.sum())
    if duplicates in (0, count):
        return None
    order = np.argsort(inputs, axis=0)
    ranked = np.take_along_axis(inputs, order, axis=0)
    gaps = np.diff(ranked, axis=0)
    if not gaps.any():
        return None
    x_log_x = np.arange(count + 1) * np.log(np.arange(count + 1).clip(1))

    def disorder(size: Ints | int, positives: Ints | int) -> Floats:
        return np.asarray(x_log_x[size] - x_log_x[positives] - x_log_x[size - positives])

    size, positives = np.arange(1, count)[:, None], np.cumsum(same[order], axis=0)[:-1]
    gain = disorder(count, duplicates) - disorder(size, positives) - disorder(count - size, duplicates - positives)
    gain[gaps == 0] = -np.inf
    best, measures = gain.argmax(axis=0), np.arange(inputs.shape[1])
    gain, gaps = gain[best, measures], gaps[best, measures]
    if rng is None:  # of equally good measures, the one that keeps the classes furthest apart
        measure, place = int(np.argmax(gaps * (gain >= gain.max() - ROUNDING))), 0.5
    else:
        measure, place = int(rng.choice(np.flatnonzero(gain >= NEAR_BEST * gain.max() - ROUNDING))), rng.random()
    low, high = ranked[best[measure] : best[measure] + 2, measure]
    return measure, float(min(low + (high - low) * place, np.nextafter(high, low)))
