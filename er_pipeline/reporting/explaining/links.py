"""The links that hold an entity together: the strongest pairs that connect all its records."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from er_pipeline.arrays import Floats, Ints
from er_pipeline.clustering.growing import pair_keys
from er_pipeline.clustering.tables import SAME
from er_pipeline.reporting.explaining.case import Case, Facts

# Strengths above any probability.
IDENTIFIED, JUDGED = 2, 3


@dataclass(frozen=True)
class Links:
    """A spanning tree, weakest link first. `left` and `right` are positions in `members`."""

    members: Ints
    left: Ints
    right: Ints
    strength: Floats

    @classmethod
    def around(cls, case: Case, record: int) -> Links:
        members, pairs, same = case.members(record), case.pairs, case.judged.saying(SAME)
        scored, rules = case.among(members, pairs.left, pairs.right), case.rules.take(members)
        same, ties = same.take(case.among(members, same.left, same.right)), rules.ties()
        left = np.append(np.searchsorted(members, np.append(same.left, pairs.left[scored])), ties[0])
        right = np.append(np.searchsorted(members, np.append(same.right, pairs.right[scored])), ties[1])
        strength = np.concatenate([np.full(len(same), JUDGED), pairs.probability[scored], np.zeros(len(ties[0]))])
        strength = np.maximum(strength, IDENTIFIED * rules.identical(left, right).any(axis=1))
        order = np.argsort(-strength, stable=True)
        ranks = np.unique(pair_keys(left[order], right[order]), return_index=True)[1]
        # An edge weighs its rank, from 1, so the tree's weights say which edges it is made of.
        graph = csr_array((ranks + 1.0, (left[order[ranks]], right[order[ranks]])), shape=(len(members),) * 2)
        kept = order[np.sort(minimum_spanning_tree(graph).data.astype(np.int64))[::-1] - 1]
        return cls(members, left[kept], right[kept], strength[kept])

    def path(self, one: int, other: int) -> list[tuple[int, int, int]]:
        """The steps from one record to the other, each as two records and the link between them."""
        start, at = np.searchsorted(self.members, [other, one]).tolist()
        numbers = np.arange(1, len(self.left) + 1)
        tree = csr_array((numbers, (self.left, self.right)), shape=(len(self.members),) * 2)
        towards, steps = breadth_first_order(tree, start, directed=False)[1], []
        while towards[at] >= 0:
            steps.append((at, int(towards[at])))
            at = steps[-1][1]
        if not steps:
            return []
        a, b = np.array(steps).T
        links = tree[a, b] + tree[b, a] - 1
        return list(zip(self.members[a].tolist(), self.members[b].tolist(), links.tolist(), strict=True))

    def described(self, case: Case, one: int, other: int, link: int) -> Facts:
        by = "judgement" if self.strength[link] == JUDGED else "identifier" if self.strength[link] > 1 else "score"
        return {
            "records": [case.name(one), case.name(other)],
            "by": by,
            "field": shared_identifier(case, one, other) if by == "identifier" else None,
            "probability": case.probability(one, other),
        }


def shared_identifier(case: Case, one: int, other: int) -> str | None:
    columns = np.flatnonzero(case.rules.identical(np.array([one]), np.array([other]))[0])
    return case.rules.identifying[columns[0]] if len(columns) else None
