"""The `[model.klsh]` section."""

from typing import Annotated, Literal

from pydantic import Field

from er_pipeline.settings.section import Section

type Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
type Weight = Annotated[float, Field(ge=0, le=1e6)]


class KlshSettings(Section):
    text: tuple[Literal["qgrams", "phonetic"], ...] = ("qgrams",)
    """How text becomes vectors: TF-IDF of 3-grams, and the Soundex code of names. With neither, only numbers count."""
    scaling: Literal["table", "component"] = "table"
    """Whether numbers are standardised over the whole table, or within each component of the pruned graph."""
    weights: dict[str, Weight] = Field(default_factory=dict)
    """Fixed weights by feature, such as `{ price = 0.8, born_cos = 0.4 }`. With any, no weights are fitted."""
    threshold: Positive | None = None
    """The squared distance below which two records are likelier one than two. By default, half a random pair's."""
    similarity: Literal["euclidean", "ensemble"] = "euclidean"
    """An "ensemble" adds cosine and dot-product similarity, in the proportions that labels support."""
    join: Literal["near", "all"] = "near"
    """Which edges make the components that are clustered: those within the threshold, or all that pruning kept."""
    algorithm: Literal["kmeans", "kmeans++", "hierarchical"] = "kmeans"
    """k-means from Ward's cuts; scikit-learn's k-means, which is far slower; or Ward's cuts as they are."""
    max_k: Annotated[int, Field(ge=1, le=100)] = 100
    """The most clusters that a component is cut into."""
    choose_k: Literal["pair_gain", "classifier", "knee", "silhouette", "best_f1"] = "pair_gain"
    """How each component's k is chosen. "best_f1" needs `model.truth` or judgements, and is "pair_gain" elsewhere."""
    k: Annotated[int, Field(ge=1, le=100)] | None = None
    """One k for every component, in place of `choose_k`."""
    min_cosine: Annotated[float, Field(gt=-1, lt=1)] | None = None
    """Split each cluster into groups whose mean cosine similarity is above this."""
    start: Literal["fitted", "uniform"] = "fitted"
    """The search for weights starts near a logistic fit to the labels, or from all ones and over 0 to 1."""
    calls: Annotated[int, Field(ge=0, le=500)] = 100
    """How many sets of weights the Bayesian search tries."""
    beta: Annotated[float, Field(ge=0.1, le=10)] = 1
    """The search maximises F-beta: under 1 leans toward precision, over 1 toward recall."""
