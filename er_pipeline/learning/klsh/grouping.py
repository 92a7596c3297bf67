"""From distances to clusters: bounded components, k-means, a choice of k, and the rules that bind the result."""

from collections.abc import Callable
from math import log
from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.clustering.binding import FIRM, implied, link_judged
from er_pipeline.clustering.choosing_k import CHOOSERS
from er_pipeline.clustering.cuts import UNKNOWN, Curves, Layout, curves_of, seeded_cuts, ward_cuts
from er_pipeline.clustering.linkage import link
from er_pipeline.clustering.rules import Rules
from er_pipeline.clustering.tables import Judged
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.logistic import logit_of, sigmoid

# In reaches: the distance of a pair that cannot be one, or that was never measured.
FAR = 2


class Cutting(NamedTuple):
    layout: Layout
    cuts: Ints
    curves: Curves
    k: Ints

    @property
    def cluster(self) -> Ints:
        return self.layout.clusters(self.cuts, self.k)


def components(model: KlshModel, record_count: int, left: Ints, right: Ints, distance: Floats) -> Layout:
    return Layout.bounded(record_count, left, right, distance, model.reach if model.settings.join == "near" else np.inf)


def known_pairs(layout: Layout, truth: Ints, judged: Judged) -> Ints:
    """Matrices of what the truth says of each pair and, over that, the judgements."""
    if not len(truth) and not len(judged):
        return np.full(layout.corners[-1], UNKNOWN, np.int8)
    left, right = layout.pairs()
    known = np.full(len(left), UNKNOWN, np.int8)
    if len(truth):
        known[:] = np.where(np.minimum(truth[left], truth[right]) < 0, UNKNOWN, truth[left] == truth[right])
    together, apart = implied(judged, layout.record_count, left, right)
    known[together], known[apart] = 1, 0
    return layout.matrices(left, right, known, UNKNOWN)


def cut(model: KlshModel, layout: Layout, distances: Floats, known: Ints) -> Cutting:
    settings = model.settings
    if settings.algorithm == "kmeans++":
        cuts = seeded_cuts(layout, distances, settings.max_k, model.seed)
    else:
        cuts = ward_cuts(layout, distances, settings.max_k, refine=settings.algorithm == "kmeans")
    curves = curves_of(layout, distances, known, cuts, settings.max_k, model.reach)
    if settings.k or not len(layout):
        return Cutting(layout, cuts, curves, np.minimum(layout.members.sizes, min(settings.k or 1, settings.max_k)))
    return Cutting(layout, cuts, curves, CHOOSERS[settings.choose_k](layout, curves, model.reach))


def cut_scored(
    model: KlshModel, left: Ints, right: Ints, logit: Floats, truth: Ints, judged: Judged, count: int
) -> Cutting:
    distance, (together, apart) = model.distance(logit), implied(judged, count, left, right)
    distance[together], distance[apart] = 0, np.maximum(distance[apart], FAR * model.reach)
    layout = components(model, count, left, right, distance)
    distances = layout.matrices(left, right, distance, FAR * model.reach)
    return cut(model, layout, distances, known_pairs(layout, truth, judged))


def group(
    model: KlshModel,
    sides: Ints,
    left: Ints,
    right: Ints,
    logit: Floats,
    truth: Ints,
    judged: Judged,
    cosine_of: Callable[[Ints], Floats],
    rules: Rules,
    threshold: float,
) -> Ints:
    """The lowest record of each record's cluster. `cosine_of` takes positions among the pairs."""
    logit = logit - log(threshold / (1 - threshold))  # the user's lean moves every pair nearer or further alike
    cluster = cut_scored(model, left, right, logit, truth, judged, len(sides)).cluster
    inside = np.flatnonzero(cluster[left] == cluster[right])
    if (least := model.settings.min_cosine) is not None:
        similarity = ((1 + cosine_of(inside)) / 2).astype(np.float32)
        cluster = link(sides, left[inside], right[inside], similarity, (1 + least) / 2)
        inside = np.flatnonzero(cluster[left] == cluster[right])
    # Linkage rebuilds these clusters, closest first, except where a judgement, a rule or a source forbids it.
    score = (FIRM + 0.05 + 0.2 * sigmoid(logit[inside] / 4)).astype(np.float32)
    return link_judged(sides, left[inside], right[inside], score, 0.5, judged, rules=rules)


def contested(sides: Ints, logit: Floats, probability: Floats) -> Floats:
    """Where records compete for a place in a duplicate-free source, a pair that loses is moved apart."""
    return np.minimum(logit, logit_of(probability) + 1) if (sides >= 0).any() else logit
