"""Learning from judgements, which the pipeline and a labelling session do alike."""

from dataclasses import replace

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints, scramble
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.binding import implied
from er_pipeline.clustering.growing import among, pair_keys
from er_pipeline.clustering.tables import DIFFERENT, SAME, Judged
from er_pipeline.comparing.features import MEASURES
from er_pipeline.learning.alias.committee import fit_committee, no_committee
from er_pipeline.learning.correction import Correction, Lessons, fit_correction
from er_pipeline.learning.exclusion import Contests
from er_pipeline.learning.logistic import sigmoid
from er_pipeline.learning.scoring import Scorer
from er_pipeline.learning.tables import Model
from er_pipeline.settings.model import ModelSettings

# All judgements bind, but more than this many teach nothing new.
MAX_LESSONS = 20_000
CLOSE_MATCH = 2.0


def near(left: Ints, right: Ints, judged: Judged, sides: Ints) -> Bools:
    """The pairs that bear on these judgements: those of their records and, where places are contested, the next."""
    reached = np.zeros(len(sides), np.bool_)
    reached[judged.left] = reached[judged.right] = True
    touching: Bools = reached[left] | reached[right]
    if (sides >= 0).any():
        reached[left[touching]] = reached[right[touching]] = True
        touching = reached[left] | reached[right]
    return touching


def lessons_from(judged: Judged, truth: Ints | None, left: Ints, right: Ints) -> Judged:
    """The judgements, then what a truth file says of these pairs, each in an order that their own does not affect."""

    def shuffled(pairs: Judged, most: int) -> Judged:
        return pairs.take(np.argsort(scramble(pair_keys(pairs.left, pairs.right)))[:most])

    lessons = shuffled(judged.saying(SAME, DIFFERENT), MAX_LESSONS)
    if truth is None:
        return lessons
    told = Judged(left, right, (truth[left] == truth[right]).astype(np.int8))
    open_ = ~among(pair_keys(left, right), np.sort(pair_keys(lessons.left, lessons.right)))
    told = shuffled(told.take(np.flatnonzero(open_ & (np.minimum(truth[left], truth[right]) >= 0))), MAX_LESSONS)
    return Judged(*map(np.concatenate, zip(vars(lessons).values(), vars(told).values(), strict=True)))


def teach(
    scorer: Scorer, judged: Judged, left: Ints, right: Ints, prior: Floats, settings: ModelSettings
) -> tuple[Model, Correction]:
    """The other arguments are the pairs `near` the judgements, and their log odds without labels."""
    model, comparer, judged = scorer.model, scorer.comparer, judged.saying(SAME, DIFFERENT)
    taught = lessons_from(judged, None, left, right)
    others = ~among(pair_keys(left, right), np.sort(pair_keys(taught.left, taught.right)))
    features, own = scorer.examine(taught.left, taught.right)
    left, right = np.concatenate([taught.left, left[others]]), np.concatenate([taught.right, right[others]])
    prior, sides, count = np.concatenate([own, prior[others]]), sides_of(comparer.table), len(taught)

    records, ends = np.unique([left, right], return_inverse=True)
    crowd = np.bincount(ends[:, prior > CLOSE_MATCH].ravel(), minlength=len(records))[ends[:, :count]] - (
        own > CLOSE_MATCH
    )
    # Taking a record out of a large entity is one decision, however many judgements it is stored as.
    weight = 1 / np.bincount(ends[:, :count].ravel())[ends[:, :count]].max(axis=0, initial=1)
    room: Floats = np.ones(count)
    rival = np.arange(count)
    if (sides >= 0).any():
        probability, (together, apart) = sigmoid(prior.astype(np.float64)), implied(judged, len(sides), left, right)
        probability[together], probability[apart] = 1, 0
        contests = Contests.among(sides[records], *ends)
        rooms = contests.room(probability)
        room, rival = rooms[:count], contests.rival(np.where(apart, -np.inf, prior + np.log(rooms)))[:count]

    same, centre = taught.verdict == SAME, model.weights.centre.reshape(-1, len(MEASURES))
    committee = no_committee()
    if settings.alias:
        committee = fit_committee(features.reshape(count, centre.size), same, settings.alias, settings.seed)
        weight *= 0
    rival_features = comparer.full(comparer.compare(left[rival], right[rival]))
    lessons = Lessons(
        same, weight, features, own, np.log1p(crowd.min(axis=0, initial=2**31)), room, rival_features, prior[rival]
    )
    correction = fit_correction(lessons, centre)
    weights = replace(model.weights, correction=correction.weights.ravel())
    return replace(
        model, weights=weights, committee=committee, judged=judged, slope=correction.slope, distrust=correction.distrust
    ), correction
