"""Learning from judgements, which the pipeline and a labelling session do alike."""

from dataclasses import replace

import numpy as np

from er_pipeline.arrays import Floats
from er_pipeline.clustering.tables import SAME, Judged
from er_pipeline.comparing.features import MEASURES, Comparer
from er_pipeline.learning.alias.committee import fit_committee, no_committee
from er_pipeline.learning.correction import Correction, fit_correction
from er_pipeline.learning.tables import Model
from er_pipeline.settings.model import ModelSettings


def teach(
    model: Model, prior: Floats, comparer: Comparer, taught: Judged, settings: ModelSettings
) -> tuple[Model, Correction]:
    """`taught` has no unsure verdict, and `prior` is its pairs' log odds without labels. Their order is immaterial."""
    order = np.lexsort((taught.right, taught.left))
    taught, prior = Judged(taught.left[order], taught.right[order], taught.verdict[order]), prior[order]
    features, same = comparer.full(comparer.compare(taught.left, taught.right)), taught.verdict == SAME
    centre, committee = model.weights.centre.reshape(-1, len(MEASURES)), no_committee()
    # Taking a record out of a large entity is one decision, however many judgements it is stored as.
    _, record, uses = np.unique([taught.left, taught.right], return_inverse=True, return_counts=True)
    weight = 1 / uses[record].max(axis=0, initial=1)
    if settings.alias:
        committee = fit_committee(features.reshape(len(features), centre.size), same, settings.alias, settings.seed)
        weight *= 0
    correction = fit_correction(features, prior, same, weight, centre)
    weights = replace(model.weights, correction=correction.weights.ravel())
    return replace(model, weights=weights, committee=committee, judged=taught, slope=correction.slope), correction
