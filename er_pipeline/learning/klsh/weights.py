"""Weights before any label, and their logistic fit to labels."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bools, Floats
from er_pipeline.clustering.tables import Judged
from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.learning.klsh.space import WHOLE, Space, Terms
from er_pipeline.learning.klsh.tables import FeatureWeights, KlshModel, Trials, Truth
from er_pipeline.learning.logistic import fit_logistic
from er_pipeline.settings.klsh import KlshSettings

# As a share of a random pair's distance: where matches end, and how quickly, in log odds.
REACH, SHARPNESS = 0.5, 20
# In linking, rivals keep false pairs apart, so the reach can be longer.
LINKING_REACH = 0.7
# How far labels may move a feature's part in the log odds, and the intercept.
WEIGHT_SPREAD, INTERCEPT_SPREAD = 2.0, 3.0
EVEN_MIXTURE = (1 / 3, 1 / 3, 1 / 3)


def first_model(space: Space, settings: KlshSettings, seed: int, truth: Truth) -> KlshModel:
    table, names = space.comparer.table, [feature.name for feature in space.features]
    share = np.array([feature.share for feature in space.features])
    weights = np.sqrt(share / (share.sum() or 1) / np.maximum(space.usual, 1e-9))
    if settings.start == "uniform":
        weights[:] = 1
    for name, weight in settings.weights.items():
        if name not in names:
            raise InputError(
                f'er.toml, [model.klsh]: weights has "{name}", which is no feature. {did_you_mean(name, names)}'
            )
        weights[names.index(name)] = weight
    scale = float(space.usual @ weights**2) or 1
    fields = [WHOLE if feature.field < 0 else table.fields[feature.field].name for feature in space.features]
    return KlshModel(
        weights=FeatureWeights(pa.array(names, pa.large_string()), pa.array(fields, pa.large_string()), weights),
        trials=Trials(np.zeros(0), np.zeros((0, len(weights)))),
        truth=truth,
        judged=Judged.of(),
        settings=settings,
        seed=seed,
        mixture=EVEN_MIXTURE if settings.similarity == "ensemble" else (1, 0, 0),
        reach=settings.threshold or scale * (LINKING_REACH if all(table.duplicate_free) else REACH),
        sharpness=SHARPNESS / scale,
    )


def with_weights(model: KlshModel, weights: Floats) -> KlshModel:
    return replace(model, weights=replace(model.weights, weight=weights))


def taught(model: KlshModel, space: Space, terms: Terms, same: Bools) -> KlshModel:
    """`model` is the first one, which the fit takes as its prior."""
    settings, weights, reach = model.settings, model.weights.weight, model.reach
    if not len(same):
        return model
    if settings.start == "fitted" and not settings.weights:
        usual = np.maximum(space.usual, 1e-9)
        parts, reach = _refit(model, terms.squared / usual, weights**2 * usual, reach, same)
        model = with_weights(model, weights := np.sqrt(parts / usual))
    if settings.similarity == "ensemble":
        scale = float(space.usual @ weights**2) or 1
        distances = space.three_distances(terms, weights) / scale
        parts, reach = _refit(model, distances, np.array([0.8, 0.1, 0.1]) * scale, reach, same)
        euclidean, cosine, dot = (parts / scale).tolist()
        model = replace(model, mixture=(euclidean, cosine, dot))
    return replace(model, reach=settings.threshold or reach)


def _refit(model: KlshModel, distances: Floats, parts: Floats, reach: float, same: Bools) -> tuple[Floats, float]:
    """The non-negative multiples of these distances, and the reach, that best explain the labels."""
    centre, free = distances.mean(axis=0), np.ones(len(parts), np.bool_)
    while True:
        inputs = np.column_stack([(centre - distances)[:, free], np.ones(len(same))])
        precision = np.append(np.full(free.sum(), WEIGHT_SPREAD), INTERCEPT_SPREAD) ** -2
        offset = model.sharpness * (reach - distances @ (parts * free) - centre @ (parts * ~free))
        change = fit_logistic(inputs, same.astype(float), precision, offset=offset)[0] / model.sharpness
        fitted = parts * free
        fitted[free] += change[:-1]
        if (fitted >= 0).all():
            return fitted, max(float(reach + change[-1] + centre @ (fitted - parts)), reach / 100)
        free &= fitted > 0
