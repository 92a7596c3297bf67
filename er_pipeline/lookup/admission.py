"""What equal and unequal values say of a new record and an entity, above all by the rules under `[clustering]`."""

import numpy as np

from er_pipeline.arrays import Bools, Ints, Ragged
from er_pipeline.blocking import lists
from er_pipeline.clustering.growing import among
from er_pipeline.clustering.marks import values_held
from er_pipeline.clustering.rules import NEXT_SETS, Rules
from er_pipeline.lookup.finding import found_only, heads, owners
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.standardizing.tables import MISSING, Standardized


class Admission:
    """`codes` are the new records', in the project's numbering."""

    def __init__(self, table: Standardized, cluster: Ints, settings: ClusteringSettings) -> None:
        rules, names = Rules.of(table, settings), [field.name for field in table.fields]
        self.marks = []
        for setting, name in rules.marked:
            entity, value = values_held(cluster, table.records.codes[:, names.index(name)])
            self.marks.append((names.index(name), setting == "must_agree", entity, entity << 32 | value))
        self.identifying, self.known = [names.index(name) for name in rules.identifying], len(table.values)
        self.identifiers, self.codes = rules.identifiers, table.records.codes
        self.personal = [field.type == "email" or field.role == "personal_id" for field in table.fields]
        held = found_only(np.arange(len(cluster) + 1) * len(self.identifying), rules.identifiers.ravel())
        self.holders = lists.transposed(held, self.known if self.identifying else 0)

    def identified(self, codes: Ints) -> tuple[Ints, Ints]:
        """Pairs of a new record and an old one with an equal identifier, whether or not they share a block."""
        values = codes[:, self.identifying]
        arrival, column = np.nonzero((values != MISSING) & (values < self.known))
        holders: Ragged = heads(self.holders, values[arrival, column], NEXT_SETS + 1)
        return arrival[owners(holders)], holders.items

    def identical(self, codes: Ints, arrival: Ints, record: Ints) -> Bools:
        values = codes[:, self.identifying][arrival]
        return np.asarray(((values == self.identifiers[record]) & (values != MISSING)).any(axis=1))

    def recognised(self, codes: Ints, arrival: Ints, record: Ints) -> Bools:
        """The old record has all that the new one gives, and that includes an email or a personal id."""
        new = codes[arrival]
        missing = new == MISSING
        return np.asarray((missing | (new == self.codes[record])).all(axis=1) & ~missing[:, self.personal].all(axis=1))

    def allowed(self, codes: Ints, arrival: Ints, cluster: Ints) -> Bools:
        allowed, cluster = np.ones(len(arrival), np.bool_), cluster.astype(np.int64)
        for column, required, entities, held in self.marks:
            value = codes[arrival, column]
            agrees = among(cluster << 32 | value, held)
            allowed &= agrees if required else agrees | (value == MISSING) | ~among(cluster, entities)
        return allowed
