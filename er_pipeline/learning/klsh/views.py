"""What KLSH saw in a few components, for pictures."""

from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.clustering.choosing_k import by_knee
from er_pipeline.clustering.cuts import Layout
from er_pipeline.clustering.tables import Judged, PairScores
from er_pipeline.comparing.features import Comparer
from er_pipeline.learning.klsh.grouping import components, cut, known_pairs
from er_pipeline.learning.klsh.space import space_of
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.standardizing.tables import Standardized

# A component of about this size shows most, and can still be read.
TELLING_SIZE = 12


class ComponentView(NamedTuple):
    records: Ints
    names: list[str]
    features: Floats  # [records, names]: an encoded value or, for text, its cosine with the most central record's
    ks: Ints
    inertia: Floats
    silhouette: Floats  # NaN where it is not defined
    knee: int
    chosen: int
    cluster: Ints  # from 0, by k-means alone
    cosine: Floats  # [records, records]


def component_views(
    table: Standardized, model: KlshModel, scores: PairScores, judged: Judged, count: int
) -> list[ComponentView]:
    """Of the `count` components that are best to look at: of a readable size, and with doubtful pairs."""
    pairs, weights = scores.pairs, model.weights.weight
    whole = components(model, len(table.records), pairs.left, pairs.right, model.distance(pairs.prior))
    if not len(whole):
        return []
    apart = np.add.reduceat(whole.matrices(pairs.left, pairs.right, 1 - pairs.probability, 1), whole.corners[:-1])
    sizes = whole.members.sizes
    merit = np.minimum(apart / sizes**2, 0.3) - np.abs(np.log(sizes / TELLING_SIZE)) / 5
    space, views = space_of(Comparer(table), model.settings, pairs.left, pairs.right), []
    for component in np.sort(np.argsort(-merit, stable=True)[:count]):
        layout = Layout(whole.members.take(np.array([component])), whole.record_count)
        records = layout.members.items
        size, terms = len(records), space.terms(np.repeat(records, len(records)), np.tile(records, len(records)))
        distances = space.distance(terms, weights, model.mixture) * (1 - np.eye(size).ravel())
        cutting = cut(model, layout, distances, known_pairs(layout, model.truth.entity, judged))
        features = 2 * terms.product.reshape(size, size, -1)[distances.reshape(size, size).sum(axis=1).argmin()]
        features[:, : space.columns.shape[1]] = np.nan_to_num(space.columns[records])
        most = min(size, model.settings.max_k)
        views.append(
            ComponentView(
                records=records,
                names=[feature.name for feature in space.features],
                features=features,
                ks=np.arange(1, most + 1),
                inertia=cutting.curves.inertia[:most],
                silhouette=cutting.curves.silhouette[:most],
                knee=int(by_knee(layout, cutting.curves, model.reach)[0]),
                chosen=int(cutting.k[0]),
                cluster=np.unique(cutting.cluster[records], return_inverse=True)[1],
                cosine=terms.cosine(weights).reshape(size, size),
            )
        )
    return views
