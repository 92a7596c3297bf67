"""The Bayesian search for weights, on the components that hold labelled pairs."""

import warnings
from dataclasses import replace

import numpy as np

from er_pipeline.arrays import Floats, Hashes, Ints, Ragged, scramble
from er_pipeline.clustering.choosing_k import f_beta
from er_pipeline.clustering.cuts import Layout
from er_pipeline.clustering.tables import Judged
from er_pipeline.learning.klsh.grouping import cut, known_pairs
from er_pipeline.learning.klsh.space import Space
from er_pipeline.learning.klsh.tables import KlshModel, Trials
from er_pipeline.learning.klsh.weights import with_weights

# Trials within this share of the best objective are averaged.
NEARLY_BEST = 0.99
# Around a logistic fit, each weight may shrink or grow by this share.
LEEWAY = 0.25
# A trial clusters components with at most this many cells in all, so that it takes milliseconds.
SEARCH_CELLS = 40_000
FIRST_RANDOM_CALLS = 10


def search_weights(model: KlshModel, space: Space, layout: Layout, judged: Judged) -> KlshModel:
    truth, settings, start = model.truth.entity, model.settings, model.weights.weight
    layout = _labelled(layout, known_pairs(layout, truth, judged), space.comparer.table.records.draw)
    if not len(layout):
        return model
    known, (left, right) = known_pairs(layout, truth, judged), layout.pairs()
    terms, firsts = space.terms(left, right), layout.members.starts[:-1]
    uniform = settings.start == "uniform"

    def weights_at(point: Floats) -> Floats:
        """Scaled so that a random pair stays as far apart, which keeps the reach meaningful."""
        weights: Floats = point * start
        return weights * float(np.sqrt((space.usual @ start**2) / (space.usual @ weights**2 + 1e-12)))

    def loss(point: list[float]) -> float:
        distance = space.distance(terms, weights_at(np.array(point)), model.mixture)
        _, _, curves, k = cut(model, layout, layout.matrices(left, right, distance, 0), known)
        counts = curves.right[firsts + k - 1], curves.wrong[firsts + k - 1], curves.right[firsts]
        # A component has too few judgements for a figure of its own.
        right_pairs, wrong_pairs, true_pairs = (c if len(truth) else c.sum(keepdims=True) for c in counts)
        return -float(f_beta(right_pairs, wrong_pairs, true_pairs, settings.beta).mean())

    bounds = (0.0, 1.0) if uniform else (1 - LEEWAY, 1 + LEEWAY)
    points, objective = _minimise(loss, [bounds] * len(start), settings.calls, model.seed)
    mean = points[objective >= NEARLY_BEST * objective.max()].mean(axis=0)
    # Good trials on either side of a bad region can average to something worse than the start.
    chosen = mean if -loss(mean.tolist()) >= objective[0] else points[objective.argmax()]
    return replace(with_weights(model, weights_at(chosen)), trials=Trials(objective, points * start))


def _minimise(loss: object, bounds: list[tuple[float, float]], calls: int, seed: int) -> tuple[Floats, Floats]:
    from skopt import gp_minimize
    from skopt.utils import cook_estimator

    # Restarts of either inner optimiser cost ten times the time, and find no better weights.
    process = cook_estimator("GP", bounds, noise="gaussian", random_state=seed, n_restarts_optimizer=0)
    with warnings.catch_warnings(action="ignore"):  # on a plateau it says that it has tried a point before
        result = gp_minimize(
            loss,
            bounds,
            base_estimator=process,
            n_calls=calls,
            x0=[1.0] * len(bounds),
            n_initial_points=min(FIRST_RANDOM_CALLS, calls - 1),
            acq_func="EI",
            acq_optimizer="sampling",
            n_points=1000,
            random_state=seed,
            model_queue_size=1,
        )
    return np.array(result.x_iters), -np.array(result.func_vals)


def _labelled(layout: Layout, known: Ints, draw: Hashes) -> Layout:
    """A bounded draw of the components in which some pair is known."""
    if not len(layout):
        return layout
    sizes = layout.members.sizes
    useful = np.flatnonzero(np.add.reduceat(known >= 0, layout.corners[:-1], dtype=np.int64) > sizes)
    useful = useful[np.argsort(scramble(draw[layout.members.items[layout.members.starts[useful]]]))]
    members: Ragged = layout.members.take(np.sort(useful[np.cumsum(sizes[useful] ** 2) <= SEARCH_CELLS]))
    return Layout(members, layout.record_count)
