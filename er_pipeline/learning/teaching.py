"""Learning from judgements, which the pipeline and a labelling session do alike."""

from er_pipeline.arrays import Floats
from er_pipeline.clustering.tables import SAME, Judged
from er_pipeline.comparing.features import MEASURES, Comparer
from er_pipeline.learning.alias.committee import Committee, fit_committee, no_committee
from er_pipeline.learning.correction import Correction, fit_correction
from er_pipeline.learning.tables import Model
from er_pipeline.settings.model import ModelSettings


def learn(
    model: Model, comparer: Comparer, taught: Judged, prior: Floats, settings: ModelSettings
) -> tuple[Correction, Committee]:
    """`taught` has no unsure verdict, and `prior` is its pairs' log odds without labels."""
    features, same = comparer.full(comparer.compare(taught.left, taught.right)), taught.verdict == SAME
    centre = model.weights.centre.reshape(-1, len(MEASURES))
    if settings.alias is None:
        return fit_correction(features, prior, same, centre), no_committee()
    committee = fit_committee(features.reshape(len(features), centre.size), same, settings.alias, settings.seed)
    return fit_correction(features[:0], prior[:0], same[:0], centre), committee
