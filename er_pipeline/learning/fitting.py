"""The `optimized_weights` stage of the pairwise method."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.tables import Judged
from er_pipeline.comparing.features import CHEAP, INTERCEPT, MEASURES, WHOLE_MEASURES, Comparer
from er_pipeline.comparing.tables import PairFeatures
from er_pipeline.learning import levels
from er_pipeline.learning.alias.committee import no_committee
from er_pipeline.learning.belief import Belief, one_person, quick_logit
from er_pipeline.learning.experience import Experience
from er_pipeline.learning.logistic import sigmoid
from er_pipeline.learning.sample import Candidates, Sample, draw_sample
from er_pipeline.learning.scoring import Scorer
from er_pipeline.learning.self_training import GUESS, learn_table, likeness, only_linking, train
from er_pipeline.learning.tables import Levels, Model, Weights
from er_pipeline.learning.teaching import lessons_from, near, teach
from er_pipeline.settings.model import ModelSettings
from er_pipeline.standardizing.tables import Standardized

THRESHOLD, LINKING_THRESHOLD = 0.5, 0.3
# The full model scores all pairs of a table with this many. Beyond, it takes those nearest to even odds, until the
# quick model's errors on the rest come to this share of the matches, or it has the share that so many pairs allow.
FULL_PAIRS, QUICK_ERRORS, AFFORDABLE = 100_000, 0.01, {400_000: 1, 800_000: 0.4, 2_500_000: 0.05}
# A run advises labelling when the expected errors are more than this share of the matches.
MURKY = 0.15


def fit_model(
    features: PairFeatures,
    table: Standardized,
    judged: Judged,
    settings: ModelSettings,
    truth: Ints | None = None,
    earlier: Model | None = None,
) -> Model:
    """A `truth` teaches like judgements, but binds nothing. An `earlier` model of these pairs spares the rest."""
    comparer, pairs = Comparer(table), features.pairs
    with threadpool_limits(1):  # BLAS sums differ with the number of threads
        scorer = Scorer(untaught(earlier) if earlier else fit_without_labels(pairs, comparer), comparer)
        if not len(lessons := lessons_from(judged, truth, pairs.left, pairs.right)):
            return scorer.model
        pairs = pairs.take(np.flatnonzero(near(pairs.left, pairs.right, lessons, sides_of(table))))
        model, _ = teach(scorer, lessons, pairs.left, pairs.right, scorer.prior(pairs), settings)
    return replace(model, judged=judged)


def untaught(model: Model) -> Model:
    weights = replace(model.weights, correction=np.zeros_like(model.weights.correction))
    return replace(model, weights=weights, committee=no_committee(), judged=Judged.of(), slope=0, distrust=0)


def training_sample(pairs: Candidates, comparer: Comparer) -> Sample:
    sample = draw_sample(comparer, pairs)
    return sample if all(comparer.table.duplicate_free) else sample.grown(likeness(sample.features), GUESS)


def fit_without_labels(pairs: Candidates, comparer: Comparer) -> Model:
    sample, strangers = training_sample(pairs, comparer), levels.random_pairs(comparer)
    experience = Experience(comparer, levels.chance_levels(comparer, strangers))
    experienced = experience.logit(sample.pairs, sample.features)
    belief = learn_table(sample, experience, experienced, strangers)

    alike = belief.blended(sample.pairs, sample.features, experienced)
    probability = sigmoid(one_person(belief.households, sample.pairs, alike))
    doubt = probability * (1 - probability)
    centre = np.tensordot(doubt, sample.features, 1) / (doubt.sum() + np.float32(1e-9))
    quick, margin = distil(sample, belief, alike, len(pairs))
    linking = only_linking(comparer.table, belief.penalties)
    murky = not linking and doubt.sum() > MURKY * probability.sum() + 1
    return Model(
        weights=weight_table(comparer.table, belief.weights, quick, centre),
        levels=level_table(comparer.table, belief),
        committee=no_committee(),
        judged=Judged.of(),
        experience_share=belief.experience_share,
        penalties=belief.penalties,
        kinship_prior=belief.households.prior if belief.households else None,
        slope=0,
        distrust=0,
        doubt=margin,
        threshold=LINKING_THRESHOLD if linking else THRESHOLD,
        advice=("The data shows no clear line between duplicates and look-alikes, so labels will help.",) * bool(murky),
    )


def distil(sample: Sample, belief: Belief, alike: Floats, pair_count: int) -> tuple[Floats, float | None]:
    """A quick model that imitates the full one, and the doubt within which the full one can be afforded."""
    quick = np.zeros_like(belief.weights)
    if pair_count <= FULL_PAIRS:
        return quick, None
    cheap = sample.features[:, :, : len(CHEAP)].copy()
    cheap[:, -1, INTERCEPT + 1 :] = 0
    quick[:, : len(CHEAP)] = train(cheap, sigmoid(alike), np.ones(len(cheap), np.bool_))
    rough = one_person(belief.households, sample.pairs, quick_logit(cheap[:, :-1], quick))
    order, full = np.argsort(np.abs(rough), stable=True), sigmoid(one_person(belief.households, sample.pairs, alike))
    errors = np.cumsum(np.abs(sigmoid(rough) - full)[order])
    enough = np.searchsorted(errors, errors[-1] - QUICK_ERRORS * full.sum())
    affordable = np.interp(pair_count, list(AFFORDABLE), list(AFFORDABLE.values())) * len(order)
    return quick, float(abs(rough[order[int(min(enough, affordable, len(order) - 1))]]))


def texts(values: list[str]) -> pa.Array:
    return pa.array(values, pa.large_string())


def weight_table(table: Standardized, weights: Floats, quick: Floats, centre: Floats) -> Weights:
    fields = [name for name in (*(field.name for field in table.fields), "(whole record)") for _ in MEASURES]
    measures = [*MEASURES * len(table.fields), *WHOLE_MEASURES]
    return Weights(
        texts(fields), texts(measures), weights.ravel(), quick.ravel(), np.zeros(quick.size, np.float32), centre.ravel()
    )


def level_table(table: Standardized, belief: Belief) -> Levels:
    fields = [field.name for field in table.fields for _ in levels.LEVEL_NAMES]
    chance = np.pad(belief.experience.chance, ((0, 0), (0, 1)))
    kinship = belief.households.weights if belief.households else np.zeros_like(chance)
    return Levels(texts(fields), texts([*levels.LEVEL_NAMES * len(table.fields)]), chance.ravel(), kinship.ravel())
