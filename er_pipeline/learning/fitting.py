"""Fit the match model without labels: guess the matches, train on the guess, and let clustering correct it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from er_pipeline.arrays import Bools, Floats
from er_pipeline.clustering.tables import DIFFERENT, SAME, Judged
from er_pipeline.comparing.features import CHEAP, INTERCEPT, MEASURES, WHOLE_MEASURES, Comparer
from er_pipeline.comparing.tables import PairFeatures
from er_pipeline.learning import levels, seeding
from er_pipeline.learning.alias.committee import no_committee
from er_pipeline.learning.exclusion import Contests
from er_pipeline.learning.levels import Households
from er_pipeline.learning.logistic import fit_logistic, logit_of, sigmoid
from er_pipeline.learning.sample import Sample, draw_sample
from er_pipeline.learning.scoring import Scorer, quick_logit, weighed
from er_pipeline.learning.tables import Kinship, Model, Weights
from er_pipeline.learning.teaching import learn
from er_pipeline.settings.model import ModelSettings
from er_pipeline.standardizing.tables import Standardized

# The pull of each weight toward 0, per pair trained on.
SHRINKAGE = 1e-4
TRAINING_PAIRS = 40_000
# With fewer first matches than this there is nothing to learn from, and the seed score decides.
FEWEST_MATCHES = 20
LOOSE = 0.3
# Under one half, because a mean over pairs is pulled down by those that have few fields in common.
THRESHOLD, LINKING_THRESHOLD = 0.3, 0.2
SELF_TRAINING_ROUNDS, LINKING_ROUNDS = 1, 3
CLEAR_LEAD = 0.02
# A valley shallower than this means that the table shows no clear boundary.
CLEAR_VALLEY = 0.3
# The full model scores this many pairs, or this share of them if that is more.
FULL_PAIRS, FULL_SHARE = 400_000, 0.15


def fit_model(features: PairFeatures, table: Standardized, judged: Judged, settings: ModelSettings) -> Model:
    comparer, taught = Comparer(table), judged.saying(SAME, DIFFERENT)
    model = fit_without_labels(features, comparer)
    with threadpool_limits(1):
        prior = Scorer(model, comparer).of_pairs(comparer.compare(taught.left, taught.right))[0]
        correction, committee = learn(model, comparer, taught, prior, settings)
    weights = replace(model.weights, correction=correction.weights.ravel())
    return replace(model, weights=weights, committee=committee, judged=taught, slope=correction.slope)


def fit_without_labels(features: PairFeatures, comparer: Comparer) -> Model:
    table = comparer.table
    with threadpool_limits(1):  # BLAS sums differ with the number of threads
        sample = draw_sample(comparer, features.pairs)
        linking = all(table.duplicate_free)
        if not linking:
            sample = sample.grown(seeding.seed_score(sample.features), LOOSE)
        score = seeding.seed_score(sample.features)
        cut, depth = seeding.valley(sample, score)
        contests = Contests.among(sample.sides, *sample.ends)
        alike = score - contests.best_rival(score) > CLEAR_LEAD if linking else sample.matches(score, cut)
        strangers = levels.random_pairs(sample.comparer)
        households = levels.fit_households(sample, alike, strangers)
        same_person = households.same_person(sample.pairs) if households else np.ones(len(score), np.float32)
        matches = sample.matches(alike * same_person, 0.5)

        threshold, advice = LINKING_THRESHOLD if linking else THRESHOLD, []
        if matches.sum() < FEWEST_MATCHES:
            weights, threshold = seeding.seed_weights(sample.features.shape[1:], cut), 0.5
        elif linking:
            weights = train_to_link(sample, contests, matches, same_person)
        else:
            plausible = sample.matches(levels.second_opinion(sample, matches, strangers) * same_person, THRESHOLD)
            weights = train_to_deduplicate(sample, matches, plausible, same_person)
            if depth > CLEAR_VALLEY:
                advice.append("The data shows no clear line between duplicates and look-alikes, so check the merges.")
        probability = sigmoid(weighed(sample.features, weights)) * same_person
        centre = np.tensordot(probability * (1 - probability), sample.features, 1) / (
            (probability * (1 - probability)).sum() + 1e-9
        )
        quick, doubt = distil(sample, weights, same_person, len(features.pairs))
    return Model(
        weight_table(table, weights, quick, centre),
        kinship_table(table, households),
        no_committee(),
        Judged.of(),
        0.0,
        households.prior if households else None,
        doubt,
        threshold,
        tuple(advice),
    )


def train_to_deduplicate(sample: Sample, matches: Bools, plausible: Bools, same_person: Floats) -> Floats:
    """Pairs that only the second opinion matches are left out, so that the model is free to place them."""
    weights = train(sample.features, matches, matches | ~plausible)
    for _ in range(SELF_TRAINING_ROUNDS):
        matches = sample.matches(sigmoid(weighed(sample.features, weights)) * same_person, THRESHOLD)
        weights = train(sample.features, matches, matches | ~plausible, weights)
    return weights


def train_to_link(sample: Sample, contests: Contests, matches: Bools, same_person: Floats) -> Floats:
    """The negatives are the beaten rivals of matches, which are certain where nothing else is."""
    probability, weights = matches.astype(np.float32), None
    sizes = np.sort(np.bincount(sample.comparer.table.records.source))[-2:]
    for _ in range(LINKING_ROUNDS):
        beaten = (probability < 0.02) & (contests.best_rival(matches.astype(np.float32)) > 0)
        weights = train(sample.features, matches, matches | beaten, weights)
        # The model weighs a match against a rival. Against no match at all it is likelier, the more records have one.
        unmatched = np.maximum(1 - matches.sum() / sample.share / sizes, 0.05)
        bonus = -float(np.log(unmatched).sum())
        probability = contests.settle(
            sigmoid(weighed(sample.features, weights).astype(np.float64) + bonus) * same_person
        )
        matches = probability > 0.5
    assert weights is not None
    weights[-1, INTERCEPT] += bonus
    return weights


def train(features: Floats, target: Bools | Floats, usable: Bools, start: Floats | None = None) -> Floats:
    rows = np.flatnonzero(usable)
    rows = rows[:: -(-len(rows) // TRAINING_PAIRS) or 1]
    precision = np.full(features.shape[1:], max(SHRINKAGE * len(rows), 0.05))
    precision[-1, INTERCEPT] = 1e-3
    inputs = features[rows].reshape(len(rows), precision.size)
    fitted, _ = fit_logistic(
        inputs, target[rows].astype(np.float32), precision.ravel(), start=None if start is None else start.ravel()
    )
    return fitted.reshape(precision.shape).astype(np.float32)


def distil(sample: Sample, weights: Floats, same_person: Floats, pair_count: int) -> tuple[Floats, float | None]:
    """A quick model that imitates the full one, and the doubt within which the full one can be afforded."""
    quick = np.zeros_like(weights)
    if pair_count <= FULL_PAIRS:
        return quick, None
    cheap = sample.features[:, :, : len(CHEAP)].copy()
    cheap[:, -1, INTERCEPT + 1 :] = 0
    quick[:, : len(CHEAP)] = train(cheap, sigmoid(weighed(sample.features, weights)), np.ones(len(cheap), np.bool_))
    certainty = np.abs(logit_of(sigmoid(quick_logit(cheap[:, :-1], quick)) * same_person))
    return quick, float(np.quantile(certainty, max(FULL_PAIRS / pair_count, FULL_SHARE)))


def texts(values: list[str]) -> pa.Array:
    return pa.array(values, pa.large_string())


def weight_table(table: Standardized, weights: Floats, quick: Floats, centre: Floats) -> Weights:
    fields = [name for name in (*(field.name for field in table.fields), "(whole record)") for _ in MEASURES]
    return Weights(
        texts(fields),
        texts([*MEASURES * len(table.fields), *WHOLE_MEASURES]),
        weights.ravel(),
        quick.ravel(),
        np.zeros(quick.size, np.float32),
        centre.ravel(),
    )


def kinship_table(table: Standardized, households: Households | None) -> Kinship:
    if households is None:
        return Kinship(texts([]), texts([]), np.zeros(0, np.float32))
    fields = [field.name for field in table.fields for _ in levels.LEVEL_NAMES]
    return Kinship(texts(fields), texts([*levels.LEVEL_NAMES * len(table.fields)]), households.weights.ravel())
