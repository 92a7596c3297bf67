import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from er_pipeline.clustering.cuts import MAX_COMPONENT, Layout, curves_of, ward_cuts


@pytest.mark.parametrize("seed", range(4))
def test_cuts_and_curves_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    points, layout = rng.normal(size=(40, 3)), Layout.of(rng.integers(3, size=40))
    left, right = layout.pairs()
    distances = layout.matrices(left, right, np.square(points[left] - points[right]).sum(axis=1), np.nan)
    ward, refined = (ward_cuts(layout, distances, 6, refine=refine) for refine in (False, True))
    curves = curves_of(layout, distances, np.zeros(len(distances), np.int8), refined, 6, 1.0)
    for component in range(3):
        own = points[layout.members.row(component)]
        for k in range(2, 7):
            start, labels = (layout.square(cuts, component)[k - 1] for cuts in (ward, refined))
            assert adjusted_rand_score(start, AgglomerativeClustering(k).fit_predict(own)) == 1
            means = KMeans(k, init=np.array([own[start == label].mean(axis=0) for label in set(start)]), tol=0).fit(own)
            at = layout.members.starts[component] + k - 1
            assert adjusted_rand_score(labels, means.labels_) == 1
            assert curves.inertia[at] == pytest.approx(means.inertia_)
            assert curves.silhouette[at] == pytest.approx(silhouette_score(own, labels))


def test_a_chain_is_broken_into_bounded_components():
    left = np.arange(999, dtype=np.int32)
    layout = Layout.bounded(1000, left, left + 1, np.random.default_rng(0).random(999), 2)
    assert MAX_COMPONENT // 2 < layout.members.sizes.max() <= MAX_COMPONENT
