"""A pair's measures restated by kind of field, so that one network can judge the pairs of any table."""

from collections.abc import Callable

import numpy as np

from er_pipeline.arrays import Floats
from er_pipeline.comparing.features import EDIT, GRAM_CONTAINMENT, INTERCEPT, MEASURES, PRESENT, RARE_EQUAL, Comparer
from er_pipeline.comparing.statistics import Statistics
from er_pipeline.kernels import kernel
from er_pipeline.standardizing.tables import Field

# A field may be of several kinds. The broad ones carry what is learnt over to fields whose type was misjudged.
KINDS: dict[str, Callable[[Field], bool]] = {
    "any": lambda field: True,
    "naming": lambda field: field.type in {"person_name", "organisation", "text"},
    "given name": lambda field: field.role == "given_name",
    "family name": lambda field: field.role == "family_name",
    "other name": lambda field: field.type == "person_name" and field.role not in {"given_name", "family_name"},
    "birth date": lambda field: field.role == "birth_date",
    "email": lambda field: field.type == "email",
    "phone": lambda field: field.type == "phone",
    "identifier": lambda field: field.type == "identifier" and field.role != "postcode",
    "street": lambda field: field.type == "address" and field.role not in {"locality", "postcode"},
    "area": lambda field: field.role in {"locality", "postcode"},
    "organisation": lambda field: field.type == "organisation",
    "long text": lambda field: field.type == "long_text",
    "number": lambda field: field.type in {"number", "ordinal"},
    "date": lambda field: field.type == "date" and field.role != "birth_date",
    "category": lambda field: field.type in {"category", "boolean"} and field.role != "birth_date",
}
# Log odds are divided by this, to be of the size of the other inputs.
NATS = 10
CLOSE = 0.75
# Per field, besides its measures: how close and whether equal, then its evidence for and against, and its weight.
AVERAGED, ADDED = len(MEASURES) + 2, 3
OVERALL = 4


def channels(features: Floats, evidence: Floats, statistics: Statistics) -> Floats:
    """[pairs, channels]: `Comparer.full` flattened, more per field, and a few overall."""
    count, rows, measures = features.shape
    out = np.empty((count, rows * measures + (rows - 1) * (AVERAGED + ADDED - measures) + OVERALL), np.float32)
    _channels(features, evidence, statistics.weight, statistics.redundancy, float(np.log(statistics.population)), out)
    return out


@kernel
def _channels(
    features: Floats, evidence: Floats, weight: Floats, redundancy: Floats, log_population: float, out: Floats
) -> None:
    """Each field has AVERAGED + ADDED columns of `out`; then come the whole record's measures, and OVERALL more."""
    field_count, measures = len(weight), features.shape[2]
    for pair in range(len(features)):
        total, worst, conflict, rarest, at = -log_population, 0.0, 0.0, 0.0, 0
        for field in range(field_count + 1):
            for measure in range(measures):
                out[pair, at + measure] = features[pair, field, measure]
            at += measures
            if field < field_count:
                edit, present = features[pair, field, EDIT], features[pair, field, PRESENT] * weight[field]
                out[pair, at], out[pair, at + 1] = max(edit - CLOSE, 0) / (1 - CLOSE), edit > 0.999
                out[pair, at + 2], out[pair, at + 3] = max(evidence[pair, field], 0), min(evidence[pair, field], 0)
                out[pair, at + 4] = present
                at += 5
                against = present * (1 - max(edit, features[pair, field, GRAM_CONTAINMENT]))
                total, worst = total + evidence[pair, field] * redundancy[field], max(worst, against)
                conflict, rarest = conflict + against, max(rarest, features[pair, field, RARE_EQUAL])
        out[pair, at], out[pair, at + 1], out[pair, at + 2], out[pair, at + 3] = (
            total / NATS,
            worst / NATS,
            conflict / NATS,
            rarest,
        )


def projection(comparer: Comparer) -> Floats:
    """[channels, network inputs]: pools the fields of each kind, and adds facts about the table to the intercept."""
    statistics, width = comparer.statistics, AVERAGED + ADDED
    member = np.array([[belongs(field) for belongs in KINDS.values()] for field in comparer.table.fields], float)
    means = member * (statistics.weight[:, None] + 0.01)
    means /= np.maximum(means.sum(axis=0), 1e-9)
    sums = member * statistics.redundancy[:, None] / NATS
    averaged = np.diag(np.arange(width) < AVERAGED)
    pooling = np.kron(means, averaged) + np.kron(sums, np.eye(width) - averaged)
    facts = [*member.any(axis=0), np.log(statistics.population) / NATS, np.log(statistics.weight.sum() + 1) / 4]
    whole = len(MEASURES) + OVERALL
    matrix = np.zeros((len(pooling) + whole, pooling.shape[1] + whole + len(facts)), np.float32)
    matrix[: len(pooling), : pooling.shape[1]] = pooling
    matrix[len(pooling) :, pooling.shape[1] : -len(facts)] = np.eye(whole)
    matrix[len(pooling) + INTERCEPT, -len(facts) :] = facts
    return matrix
