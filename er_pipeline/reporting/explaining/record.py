"""What holds a record's entity together, and who nearly joined it."""

import numpy as np

from er_pipeline.arrays import Ints
from er_pipeline.learning.logistic import sigmoid
from er_pipeline.reporting.explaining.case import Case, Facts
from er_pipeline.reporting.explaining.links import Links
from er_pipeline.reporting.explaining.pair import why_apart

SHOWN_LINKS, SHOWN_OUTSIDERS = 20, 5


def explain_record(case: Case, record: int) -> Facts:
    links = Links.around(case, record)
    ends = links.members[np.column_stack([links.left, links.right])[:SHOWN_LINKS]].tolist()
    shown = dict.fromkeys([record, *(end for pair in ends for end in pair)])
    return case.described(record) | {
        "threshold": case.threshold,
        "members": [case.described(member) for member in shown],
        "links": [links.described(case, one, other, link) for link, (one, other) in enumerate(ends)],
        "link_count": len(links.left),
        "outsiders": _outsiders(case, links.members),
    }


def _outsiders(case: Case, members: Ints) -> list[Facts]:
    """The best-scoring record of each of the nearest other entities."""
    pairs, own = case.pairs, case.cluster[members[0]]
    rows = case.touching(members, pairs.left, pairs.right)
    rows = rows[case.cluster[pairs.left[rows]] != case.cluster[pairs.right[rows]]]
    # A judgement or a rival takes a pair's probability away, and those outsiders are the ones worth seeing.
    alone = sigmoid(pairs.prior[rows].astype(np.float64))
    order = np.argsort(-np.maximum(alone, pairs.probability[rows]), stable=True)
    left, right, alone = pairs.left[rows[order]], pairs.right[rows[order]], alone[order]
    inside, outside = np.where(case.cluster[left] == own, (left, right), (right, left))
    firsts = np.sort(np.unique(case.cluster[outside], return_index=True)[1])[:SHOWN_OUTSIDERS]
    return [
        case.described(other)
        | {"nearest": case.name(one), "probability": case.probability(one, other)}
        | {"why": why_apart(case, one, other, probability)}
        for one, other, probability in zip(inside[firsts], outside[firsts], alone[firsts], strict=True)
    ]
