"""What each field did for one pair, by either method."""

import numpy as np

from er_pipeline.arrays import Floats
from er_pipeline.comparing.features import Comparer
from er_pipeline.learning.klsh.space import space_of
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.logistic import sigmoid
from er_pipeline.learning.tables import Model
from er_pipeline.reporting.effects import edited_logits
from er_pipeline.reporting.explaining.case import Case, Facts
from er_pipeline.standardizing.tables import MISSING


def evidence(case: Case, model: Model | KlshModel, one: int, other: int) -> Facts:
    """The model's own view of any pair, scored in the run or not, before judgements, rules and rivals."""
    fields = [_values(case, column, one, other) for column in range(len(case.table.fields))]
    ends = sorted((one, other))
    if isinstance(model, KlshModel):
        logit, parts, whole = _distances(case, model, *ends)
    else:
        logit, parts, whole = _effects(case, model, *ends)
    return whole | {
        "log_odds": float(logit[0]),
        "model_probability": float(sigmoid(logit.astype(np.float64))[0]),
        "fields": [field | part for field, part in zip(fields, parts, strict=True)],
    }


def _values(case: Case, column: int, one: int, other: int) -> Facts:
    name, codes = case.table.fields[column].name, case.table.records.codes[[one, other], column].tolist()
    cleaned = [None if code == MISSING else case.table.values.text[code].as_py() for code in codes]
    return {
        "field": name,
        "values": None if case.ids_only else [case.cell(one, name), case.cell(other, name)],
        "cleaned": None if case.ids_only else cleaned,
        "agreement": "missing" if MISSING in codes else "equal" if codes[0] == codes[1] else "different",
    }


def _effects(case: Case, model: Model, left: int, right: int) -> tuple[Floats, list[Facts], Facts]:
    """The pair is scored once per field with that field blank in both records, and last as it is."""
    count = len(case.table.fields) + 1
    rows, columns = np.repeat([left, right], count), np.arange(count - 1)
    codes = case.table.records.codes[rows]
    codes[columns, columns] = codes[count + columns, columns] = MISSING
    logits = edited_logits(model, Comparer(case.table), rows, codes, count)
    return logits[-1:], [{"effect": float(logits[-1] - without)} for without in logits[:-1]], {"method": "pairwise"}


def _distances(case: Case, model: KlshModel, left: int, right: int) -> tuple[Floats, list[Facts], Facts]:
    space = space_of(Comparer(case.table), model.settings, case.pairs.left, case.pairs.right)
    terms, weights = space.terms(*np.array([[left], [right]], np.int32)), model.weights.weight
    by_field: list[dict[str, float]] = [{} for _ in range(len(case.table.fields) + 1)]  # the whole record is last
    for feature, squared in zip(space.features, (terms.squared[0] * weights**2).tolist(), strict=True):
        by_field[feature.field][feature.name] = squared
    distance = space.distance(terms, weights, model.mixture)
    whole = {
        "method": "klsh",
        "distance": float(distance[0]),
        "whole_record_distance": sum(by_field[-1].values()),
        "reach": model.reach,
    }
    return model.logit(distance), [{"distance": sum(own.values()), "features": own} for own in by_field[:-1]], whole
