"""The classifiers that add up one term for each measure: naive Bayes and the linear SVM."""

import numpy as np

from er_pipeline.arrays import Bools, Floats
from er_pipeline.learning.alias.tables import BIAS, SLOPE, STEP, Term

# Naive Bayes counts measures in bins. Missing values (0) and equal ones (1) each get a bin of their own.
BIN_EDGES = np.array([0, 0.25, 0.5, 0.75, 0.999], np.float32)
# Jeffreys's prior: this many judgements are imagined in each bin.
PRIOR_COUNT = 0.5
# scikit-learn's default price of a judgement on the wrong side of the margin.
COST = 1.0
# A randomised SVM multiplies its cost and each measure's scale by e to a normal draw with this deviation.
SPREAD = 0.5


def fit_naive_bayes(inputs: Floats, same: Bools, rng: np.random.Generator | None) -> list[Term]:
    """The bins' probabilities are their posterior's mean or, if randomised, a draw, which scikit-learn lacks."""

    def log_shares(counts: Floats) -> Floats:
        mass = counts + PRIOR_COUNT if rng is None else rng.gamma(counts + PRIOR_COUNT)
        return np.asarray(np.log(mass / mass.sum(axis=-1, keepdims=True)))

    in_bin = np.searchsorted(BIN_EDGES, inputs)[:, :, None] == np.arange(len(BIN_EDGES) + 1)
    odds = log_shares(in_bin[same].sum(axis=0)) - log_shares(in_bin[~same].sum(axis=0))
    classes = log_shares(np.array([(~same).sum(), same.sum()]))
    edges = BIN_EDGES.tolist()
    return [
        Term(BIAS, value=classes[1] - classes[0] + odds[:, 0].sum()),
        *(
            Term(STEP, measure, edge, step)
            for measure, steps in enumerate(np.diff(odds).tolist())
            for edge, step in zip(edges, steps, strict=True)
        ),
    ]


def fit_svm(inputs: Floats, same: Bools, rng: np.random.Generator | None) -> list[Term]:
    from sklearn.svm import SVC

    factors = np.ones(inputs.shape[1] + 1) if rng is None else rng.lognormal(0, SPREAD, inputs.shape[1] + 1)
    machine = SVC(kernel="linear", C=COST * factors[0]).fit(inputs * factors[1:], same)
    slopes = (machine.coef_[0] * factors[1:]).tolist()
    return [
        Term(BIAS, value=machine.intercept_[0]),
        *(Term(SLOPE, measure, value=slope) for measure, slope in enumerate(slopes)),
    ]
