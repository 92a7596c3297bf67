"""The user's rules under `[clustering]`, as columns of codes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.marks import FREE, marks_of_groups
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.names import check_rule_fields
from er_pipeline.standardizing.tables import MISSING, Standardized

# The holders of an identifier are tied to this many next ones, so that a judgement on one does not cut the chain.
NEXT_HOLDERS = 3
# And each set of them with equal marks to this many next sets, any of which may be the one that does not clash.
NEXT_SETS = 15


@dataclass(frozen=True)
class Rules:
    marks: Ints  # int32 [records, fields]: no entity holds two different ones, FREE aside
    identifiers: Ints  # int32 [records, fields]: equal ones make an entity, MISSING aside
    marked: tuple[tuple[str, str], ...] = ()  # per column of `marks`, the setting and the field
    identifying: tuple[str, ...] = ()  # per column of `identifiers`, the field

    @classmethod
    def none(cls, record_count: int) -> Rules:
        return cls(*np.empty((2, record_count, 0), np.int32))

    @classmethod
    def of(cls, table: Standardized, settings: ClusteringSettings) -> Rules:
        check_rule_fields(settings, [field.name for field in table.fields])
        marked = dict.fromkeys(settings.never_conflict, "never_conflict")
        marked |= dict.fromkeys(settings.must_agree, "must_agree")
        count, identifying = len(table.records), tuple(dict.fromkeys(settings.identifiers))
        marks, identifiers = np.empty((count, len(marked)), np.int32), np.empty((count, len(identifying)), np.int32)
        for column, (name, setting) in enumerate(marked.items()):
            codes = _codes(table, name)
            # Where agreement is required, a missing value is one that no other record has.
            lacking = len(table.values) + column * count + np.arange(count) if setting == "must_agree" else FREE
            marks[:, column] = np.where(codes == MISSING, lacking, codes)
        for column, name in enumerate(identifying):
            identifiers[:, column] = _unambiguous(_codes(table, name), sides_of(table))
        return cls(marks, identifiers, tuple((setting, name) for name, setting in marked.items()), identifying)

    def take(self, records: Ints) -> Rules:
        return Rules(self.marks[records], self.identifiers[records], self.marked, self.identifying)

    def clashing(self, left: Ints, right: Ints) -> Bools:
        """[pairs, columns of `marks`]"""
        a, b = self.marks[left], self.marks[right]
        clash: Bools = (a != b) & (a != FREE) & (b != FREE)
        return clash

    def forbidding(self, cluster: Ints) -> Callable[[Ints, Ints], Bools]:
        """Says of pairs whether they, or their two clusters, clash."""
        # A cluster that a judgement has mixed admits several values, so there only the records themselves count.
        held = marks_of_groups(cluster, self.marks)[0][cluster]
        whole = replace(self, marks=np.where(held < FREE, self.marks, held))
        return lambda left, right: np.asarray(whole.clashing(left, right).any(axis=1))

    def identical(self, left: Ints, right: Ints) -> Bools:
        """[pairs, columns of `identifiers`]"""
        a = self.identifiers[left]
        equal: Bools = (a == self.identifiers[right]) & (a != MISSING)
        return equal

    def overruled(self, cluster: Ints, left: Ints, right: Ints, probability: Floats) -> Floats:
        """The probabilities, with 1 or 0 for the pairs that a rule has put together or kept apart."""
        if not self.marked and not self.identifying:
            return probability
        together = cluster[left] == cluster[right]
        ruled = np.where(together, self.identical(left, right).any(axis=1), self.clashing(left, right).any(axis=1))
        return np.where(ruled, together, probability)

    def ties(self) -> tuple[Ints, Ints]:
        """Pairs that connect the holders of each identifier: a few per record, however many share a value."""
        ends = [np.zeros((2, 0), np.int32)]
        for codes in self.identifiers.T:
            holders = np.flatnonzero(codes != MISSING).astype(np.int32)
            holders = holders[np.lexsort((*self.marks[holders].T, codes[holders]))]
            rows = np.column_stack([codes[holders], self.marks[holders]])
            firsts = holders[np.diff(rows, axis=0, prepend=MISSING).any(axis=1)]
            for chain, reach in (holders, NEXT_HOLDERS), (firsts, NEXT_SETS):
                for step in range(1, reach + 1):
                    pairs = np.stack([chain[:-step], chain[step:]])
                    pairs = pairs[:, codes[pairs[0]] == codes[pairs[1]]]
                    ends.append(pairs[:, ~self.clashing(*pairs).any(axis=1)])
        left, right = np.concatenate(ends, axis=1)
        return left, right


def _codes(table: Standardized, name: str) -> Ints:
    return table.records.codes[:, [field.name for field in table.fields].index(name)]


def _unambiguous(codes: Ints, sides: Ints) -> Ints:
    """A value that two records of a duplicate-free source hold cannot say which of them is meant."""
    bound = (sides >= 0) & (codes != MISSING)
    places = np.sort(codes[bound].astype(np.int64) << 16 | sides[bound])
    return np.where(np.isin(codes, places[1:][np.diff(places) == 0] >> 16), MISSING, codes)
