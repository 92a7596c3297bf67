"""The report's sections on KLSH: its weights, and what k-means saw in a few components."""

import warnings

import numpy as np

from er_pipeline.arrays import Floats
from er_pipeline.clustering.tables import PairScores
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.klsh.views import ComponentView, component_views
from er_pipeline.reporting.figures import COLOURS, GREY, Drawing
from er_pipeline.reporting.run import Run
from er_pipeline.reporting.tables import Panel, Section, clipped, counted

COMPONENTS = 3
WEIGHTS, IMPORTANCES = 30, 12
VIOLIN_FEATURES, VIOLIN_COLUMNS, VIOLIN_CLUSTERS = 10, 5, 7
NAMED_RECORDS, NUMBERED_RECORDS = 30, 10  # beyond these, a heat map has no room for names, and for figures
TREES = 60
LABEL_LETTERS = 26


def klsh_sections(run: Run, model: KlshModel) -> list[Section]:
    weights = model.weights
    bars = _draw_bars(weights.feature.to_pylist(), weights.weight, WEIGHTS, "weight", (11, None))
    note = f"The {WEIGHTS} heaviest of {len(weights)}." if len(weights) > WEIGHTS else ""
    lead = "A weight multiplies its feature before distances are taken, so a heavier feature parts records sooner."
    views = component_views(run.table, model, PairScores(run.pairs), run.judged, COMPONENTS)
    return [
        Section("Field weights", lead, (Panel("Weight of each feature", note, bars, wide=True),)),
        *(_component(run, view, at + 1, model.seed) for at, view in enumerate(views)),
    ]


def _component(run: Run, view: ComponentView, number: int, seed: int) -> Section:
    clusters = int(view.cluster.max()) + 1
    lead = (
        f"The component of record {run.name(int(view.records[0]))}: {counted(len(view.records), 'record')}, which "
        f"KLSH cut into {counted(clusters, 'cluster')}. Judgements and later steps may still move some."
    )
    panels = [
        Panel("Elbow", "The spread left within clusters at each k.", _draw_curve(view, view.inertia, "inertia")),
        Panel("Silhouette", "How well the clusters stand apart at each k.", _draw_curve(view, view.silhouette, "score"))
        if np.isfinite(view.silhouette).any()
        else Panel("Silhouette", "It is not defined for so few different records."),
        Panel("Cosine similarity", "Of the weighted vectors. Each cluster is outlined.", _draw_cosine(run, view)),
    ]
    if 1 < clusters < len(view.records):
        importance = importances(view, seed)
        note = "What a random forest relies on to tell these clusters apart."
        bars = _draw_bars(view.names, importance, IMPORTANCES, "share of the decrease in impurity", (5.4, 4.2))
        panels.append(Panel("Feature importances", note, bars))
    else:
        importance = view.features.std(axis=0)
        panels.append(Panel("Feature importances", "A forest learns nothing from one cluster, or from one per record."))
    note = (
        "The most telling features in the largest clusters; a dot is a record. Values are as encoded, and a text's "
        "is its cosine with that of the most central record."
    )
    panels.append(Panel("Features by cluster", note, _draw_violins(view, importance), wide=True))
    return Section(f"Component {number}", lead, tuple(panels))


def importances(view: ComponentView, seed: int) -> Floats:
    from sklearn.ensemble import RandomForestClassifier

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # small clusters are the rule here
        forest = RandomForestClassifier(TREES, random_state=seed).fit(view.features, view.cluster)
    shares: Floats = forest.feature_importances_
    return shares


def _draw_bars(names: list[str], values: Floats, most: int, label: str, inches: tuple[float, float | None]) -> str:
    shown = np.argsort(-values, kind="stable")[:most][::-1]
    with Drawing(inches[0], inches[1] or 0.8 + 0.24 * len(shown)) as drawing:
        axes = drawing.figure.subplots()
        axes.bar_label(axes.barh(range(len(shown)), values[shown], 0.7), fmt="%.2f", size=8, padding=3)
        axes.set_yticks(range(len(shown)), [clipped(names[at], LABEL_LETTERS) for at in shown])
        axes.set(xlabel=label, xmargin=0.1, ymargin=0.02)
        axes.grid(visible=False, axis="y")
    return drawing.uri


def _draw_curve(view: ComponentView, values: Floats, label: str) -> str:
    with Drawing(5.4, 2.5) as drawing:
        axes = drawing.figure.subplots()
        axes.axvline(view.chosen, color=COLOURS[2], lw=5, alpha=0.3, label=f"chosen: k = {view.chosen}")
        axes.plot(view.ks, values, "o-")
        if values is view.inertia:
            axes.axvline(view.knee, color=COLOURS[1], ls="--", lw=1, label=f"knee: k = {view.knee}")
        else:
            best = view.ks[np.where(np.isfinite(values), values, -np.inf).argmax()]
            axes.axvline(best, color=COLOURS[1], ls="--", lw=1, label=f"highest: k = {best}")
        axes.set(xlabel="k", ylabel=label, xlim=(0.5, max(view.ks[-1], view.chosen) + 0.5))
        axes.locator_params("x", integer=True)
        drawing.figure.legend(loc="outside upper center", ncols=2)
    return drawing.uri


def _draw_cosine(run: Run, view: ComponentView) -> str:
    from matplotlib.patches import Rectangle

    order = np.argsort(view.cluster, kind="stable")
    cosine, sizes = view.cosine[np.ix_(order, order)], np.bincount(view.cluster)
    with Drawing(5.4, 4.2) as drawing:
        axes, lowest = drawing.figure.subplots(), min(float(cosine.min()), 0)
        drawing.figure.colorbar(axes.imshow(cosine, "Blues", vmin=lowest, vmax=1, interpolation="nearest"))
        for corner, size in zip(np.cumsum(sizes) - sizes - 0.5, sizes.tolist(), strict=True):
            axes.add_patch(Rectangle((corner, corner), size, size, fill=False, color=COLOURS[4], lw=1.8, clip_on=False))
        names = [clipped(run.name(record), 14) for record in view.records[order][: NAMED_RECORDS + 1].tolist()]
        names = names if len(names) <= NAMED_RECORDS else []
        axes.set_xticks(range(len(names)), names, rotation=90, size=8)
        axes.set_yticks(range(len(names)), names, size=8)
        for (row, column), value in np.ndenumerate(cosine) if len(order) <= NUMBERED_RECORDS else ():
            colour = "white" if value > lowest + 0.6 * (1 - lowest) else "black"
            axes.text(column, row, f"{value:z.2f}", ha="center", va="center", size=7, color=colour, in_layout=False)
        axes.grid(visible=False)
    return drawing.uri


def _draw_violins(view: ComponentView, importance: Floats) -> str:
    features = np.argsort(-importance, kind="stable")[:VIOLIN_FEATURES]
    clusters = np.sort(np.argsort(-np.bincount(view.cluster), kind="stable")[:VIOLIN_CLUSTERS])
    columns = min(len(features), VIOLIN_COLUMNS)
    rows = -(-len(features) // columns)
    with Drawing(11, 0.3 + 1.8 * rows) as drawing:
        for at, feature in enumerate(features):
            axes = drawing.figure.add_subplot(rows, columns, at + 1)
            for place, (cluster, colour) in enumerate(zip(clusters, COLOURS, strict=False)):
                values = view.features[view.cluster == cluster, feature].astype(np.float64)
                if np.ptp(values) > 1e-6:  # else there is no density to estimate
                    axes.violinplot([values], [place], widths=0.8, showextrema=False, facecolor=(colour, 0.3))
                axes.plot(np.full(len(values), place), values, "o", ms=3, color=colour)
            axes.set_xticks(range(len(clusters)), [str(cluster + 1) for cluster in clusters])
            axes.set_title(clipped(view.names[feature], LABEL_LETTERS), size=9)
            axes.set(xlim=(-0.6, len(clusters) - 0.4))
            axes.locator_params("y", nbins=3)
            axes.grid(visible=False, axis="x")
        drawing.figure.supxlabel("cluster", size=9, color=GREY)
    return drawing.uri
