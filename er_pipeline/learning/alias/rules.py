"""A committee in words."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from er_pipeline.learning.alias.tables import BIAS, LEAF, SLOPE, Committee

# A sum has a term for nearly every measure, and a reader wants the few that decide.
TERMS_SHOWN = 8


def as_rules(committee: Committee, names: Sequence[str]) -> str:
    """Each tree as the rules under which it says "same", and any other member as its heaviest terms."""
    if not len(committee):
        return "Nothing is learnt yet: that takes one pair judged the same and one judged different."
    members, parts = list(pairwise(committee.starts.tolist())), []
    for number, (start, stop) in enumerate(members, 1):
        is_sum = committee.kind[start] == BIAS
        lines = _sum(committee, start, stop, names) if is_sum else _tree(committee, start, names)
        parts.append("\n  ".join([f"{'Member' if is_sum else 'Tree'} {number} of {len(members)}", *lines]))
    return "\n".join(parts)


def _tree(committee: Committee, root: int, names: Sequence[str]) -> list[str]:
    rules: list[tuple[int, str]] = []
    paths: list[tuple[int, dict[int, tuple[float, float]]]] = [(root, {})]
    while paths:
        row, bounds = paths.pop()
        if committee.kind[row] != LEAF:
            measure, threshold = int(committee.measure[row]), float(committee.threshold[row])
            low, high = bounds.get(measure, (-np.inf, np.inf))
            below = root + int(committee.below[row])
            paths += (below, bounds | {measure: (low, threshold)}), (below + 1, bounds | {measure: (threshold, high)})
        elif committee.value[row] > 0.5:
            judged = int(committee.judgements[row])
            test = " and ".join(_condition(names[measure], *limits) for measure, limits in bounds.items())
            agreeing = round(float(committee.value[row]) * judged)
            rules.append((judged, f"same {f'if {test}' if test else 'always'}  ({agreeing} of {judged} judged so)"))
    return [*(rule for _, rule in sorted(rules, reverse=True)), "different otherwise" if rules else "different always"]


def _condition(name: str, low: float, high: float) -> str:
    if high == np.inf:
        return f"{name} > {low:.3g}"
    return f"{name} <= {high:.3g}" if low == -np.inf else f"{low:.3g} < {name} <= {high:.3g}"


def _sum(committee: Committee, start: int, stop: int, names: Sequence[str]) -> Iterator[str]:
    yield f"same if this adds up to more than {-committee.value[start]:.3g}:"
    rows = start + 1 + np.argsort(-np.abs(committee.value[start + 1 : stop]), kind="stable")
    for row in rows[:TERMS_SHOWN]:
        name = names[committee.measure[row]]
        term = f"* {name}" if committee.kind[row] == SLOPE else f"if {name} > {committee.threshold[row]:.3g}"
        yield f"{committee.value[row]:+.2f} {term}"
    if len(rows) > TERMS_SHOWN:
        yield f"and {len(rows) - TERMS_SHOWN} smaller terms"
