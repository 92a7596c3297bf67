"""What forbids two records, or their two entities, to be one."""

import numpy as np

from er_pipeline.arrays import Ints
from er_pipeline.clustering.binding import implied
from er_pipeline.clustering.marks import FREE
from er_pipeline.clustering.tables import DIFFERENT
from er_pipeline.reporting.explaining.case import Case, Facts
from er_pipeline.standardizing.tables import MISSING


def between_records(case: Case, one: int, other: int) -> Facts | None:
    """The highest in rank of what holds whatever else is in their entities."""
    left, right = np.array([[one], [other]], np.int32)
    if implied(case.judged, len(case.cluster), left, right)[1][0]:
        return _judgement(case, one, other)
    if case.sides[one] == case.sides[other] >= 0:
        return {"reason": "duplicate_free", "source": case.raw.sources[case.sides[one]].name}
    return broken_rule(case, left, right)


def between_entities(case: Case, one: int, other: int) -> Facts | None:
    ours, theirs = case.members(one), case.members(other)
    return _judgement(case, one, other) or _place_taken(case, one, other) or broken_rule(case, ours, theirs)


def broken_rule(case: Case, ours: Ints, theirs: Ints) -> Facts | None:
    """The first rule under which these two sets of records clash, and two records that show it."""
    names = [field.name for field in case.table.fields]
    for marks, (setting, field) in zip(case.rules.marks.T, case.rules.marked, strict=True):
        a, b = ours[marks[ours] != FREE], theirs[marks[theirs] != FREE]
        only_a, only_b = a[~np.isin(marks[a], marks[b])], b[~np.isin(marks[b], marks[a])]
        if len(only_a) and len(only_b):
            ends = int(only_a[0]), int(only_b[0])
            codes = case.table.records.codes[:, names.index(field)]
            return {
                "reason": "rule",
                "setting": setting,
                "field": field,
                "records": [case.name(end) for end in ends],
                "lacking": [case.name(end) for end in ends if codes[end] == MISSING],
            }
    return None


def best_rival(case: Case, one: int, other: int) -> Facts | None:
    """The best other pair that competes with this one for a place in a duplicate-free source."""
    pairs, rivals = case.pairs, []
    for record, loser in (one, other), (other, one):
        rows = case.touching(np.array([record]), pairs.left, pairs.right)
        partners = pairs.left[rows] + pairs.right[rows] - record
        running = np.flatnonzero((case.sides[partners] == case.sides[loser]) & (partners != loser))
        if case.sides[loser] >= 0 and len(running):
            best = running[pairs.probability[rows[running]].argmax()]
            rivals.append((float(pairs.probability[rows[best]]), record, int(partners[best])))
    return _rival(case, *max(rivals)[1:]) if rivals else None


def _judgement(case: Case, one: int, other: int) -> Facts | None:
    different = case.judged.saying(DIFFERENT)
    rows = case.between(one, other, different.left, different.right)
    if not len(rows):
        return None
    ends = np.column_stack([different.left[rows], different.right[rows]])
    nearest = ends[np.isin(ends, [one, other]).sum(axis=1).argmax()]
    return {"reason": "judgement", "records": [case.name(end) for end in nearest]}


def _place_taken(case: Case, one: int, other: int) -> Facts | None:
    """Each entity has a record of one duplicate-free source. Best named is the one that has the pair's own place."""
    ours, theirs = case.members(one), case.members(other)
    ours, theirs = ours[case.sides[ours] >= 0], theirs[case.sides[theirs] >= 0]
    for record, mates, losers in (one, ours, [other]), (other, theirs, [one]), (one, ours, theirs):
        if len(holders := mates[np.isin(case.sides[mates], case.sides[losers])]):
            return _rival(case, record, int(holders[0]))
    return None


def _rival(case: Case, record: int, rival: int) -> Facts:
    return {
        "reason": "rival",
        "records": [case.name(record), case.name(rival)],
        "source": case.raw.sources[case.sides[rival]].name,
        "probability": case.probability(record, rival),
        "won": bool(case.cluster[record] == case.cluster[rival]),
    }
