"""A finished run, held in memory so that new records can be placed in it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bools, Floats, Ints, Ragged
from er_pipeline.blocking import lists
from er_pipeline.blocking.plan import sides_of
from er_pipeline.blocking.tables import Edges
from er_pipeline.clustering.confidence import confidence_of
from er_pipeline.clustering.linkage import LENIENCY, QUORUM, needed
from er_pipeline.clustering.tables import Judged
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.logistic import sigmoid
from er_pipeline.learning.scoring import final_probability
from er_pipeline.learning.sources import loose_sides
from er_pipeline.learning.tables import Model
from er_pipeline.lookup.admission import Admission
from er_pipeline.lookup.arrivals import Arrivals, Vocabulary
from er_pipeline.lookup.candidates import Candidates
from er_pipeline.lookup.finding import ABSENT, heads, owners
from er_pipeline.lookup.judging import klsh_judge, pairwise_judge
from er_pipeline.partitions import over_partitions
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.tables import Standardized

RECORDS_PER_PARTITION = 5_000
# An entity none of whose candidates reaches this share of the threshold is neither joined nor a rival.
HOPELESS = 0.02
# The least log odds for an entity in which a record is recognised by its email or personal id. A look-up often gives no
# more, but the model has learnt from whole rows, and finds one field too little.
RECOGNISED = 2.0


class Placed(NamedTuple):
    """One row per new record."""

    record: Ints  # the likeliest record of the entity that it joins, or ABSENT
    confidence: Floats  # that it belongs there, or else that it belongs nowhere


class RunIndex:
    """Each new record is placed as if it were the only one. `edges` are the pruned graph's, which KLSH needs."""

    def __init__(
        self, table: Standardized, model: Model | KlshModel, cluster: Ints, settings: Settings, edges: Edges | None
    ) -> None:
        self.vocabulary = Vocabulary(table, settings.fields)
        self.candidates = Candidates(table, settings.blocking, settings.pruning)
        self.admission = Admission(table, cluster, settings.clustering)
        self.cluster, self.members = (
            cluster,
            lists.transposed(Ragged(np.arange(len(cluster) + 1), cluster), len(cluster)),
        )
        self.threshold, self.sides = settings.clustering.threshold(model.threshold), sides_of(table)
        if isinstance(model, KlshModel):
            assert edges is not None
            self.judge, self.leniency = klsh_judge(table, model, edges), 0.0
        else:
            self.judge, self.leniency = pairwise_judge(table, model), LENIENCY
            if any(penalty is not None for penalty in model.penalties):
                self.sides = np.maximum(self.sides, loose_sides(table.records.source, model.penalties))
        self.contested = bool((self.sides >= 0).any())

    def place(self, cells: pa.Table) -> Placed:
        """`cells` has a column of text for each field."""
        parts = over_partitions(lambda start, stop: self._place(cells[start:stop]), len(cells), RECORDS_PER_PARTITION)
        return Placed(*map(np.concatenate, zip(*parts, strict=True)))

    def _place(self, cells: pa.Table) -> Placed:
        count = len(cells)
        placed = Placed(np.full(count, ABSENT, np.int32), np.ones(count, np.float32))
        if not count:
            return placed
        arrivals = self.vocabulary.read(cells)
        arrival, record, logit = self._scored(arrivals)
        if not len(record):
            return placed
        # A bid is a new record with one entity.
        bids, first, bid, pairs = np.unique(
            arrival << 32 | self.cluster[record], return_index=True, return_inverse=True, return_counts=True
        )
        recognised = self.admission.recognised(arrivals.codes, arrival, record)
        # The entity's other records may have another email, or none. The recognised one gets 1 more, to lead them.
        logit = np.where((np.bincount(bid, recognised) > 0)[bid], np.maximum(logit, RECOGNISED + recognised), logit)
        probability = self._given_rivals(count, arrival, record, bid, logit)
        identical = self.admission.identical(arrivals.codes, arrival, record)
        entity, bidder = bids.astype(np.int32), arrival[first]
        size = self.members.starts[entity + 1] - self.members.starts[entity]
        mean = np.bincount(bid, probability) / np.maximum(pairs, np.minimum(size, QUORUM))
        bound = np.bincount(bid, identical) > 0
        passing = bound | (mean > needed(self.threshold, self.leniency, np.ones_like(size), size))
        won = np.zeros(len(bids), np.bool_)
        won[_best_of_each(bidder, mean + bound, passing)] = True

        joined = won[bid]
        probability = np.where(joined & bound[bid], 1, probability).astype(np.float32)
        likeliest = _best_of_each(arrival, logit, joined)
        placed.record[arrival[likeliest]] = record[likeliest]
        ends = count + np.arange(len(record))
        cluster = np.append(np.arange(count), np.where(joined, arrival, ends))
        placed.confidence[:] = confidence_of(cluster, arrival, ends, probability, Judged.of())[:count]
        return placed

    def _scored(self, arrivals: Arrivals) -> tuple[Ints, Ints, Floats]:
        """Pairs with their log odds: the candidates, and then the other members of the promising ones' entities."""
        near, (named, holder) = self.candidates.of(arrivals), self.admission.identified(arrivals.codes)
        keys = np.unique(np.append(owners(near), named) << 32 | np.append(near.items, holder))
        keys = keys[self.admission.allowed(arrivals.codes, keys >> 32, self.cluster[keys.astype(np.int32)])]
        arrival, record = keys >> 32, keys.astype(np.int32)
        if not len(keys):
            return arrival, record, np.zeros(0)
        logit = self.judge(arrivals, arrival, record)
        hopeful = sigmoid(logit) > HOPELESS * self.threshold
        hopeful |= self.admission.identical(arrivals.codes, arrival, record)
        hopeful |= self.admission.recognised(arrivals.codes, arrival, record)
        bids = np.unique((arrival << 32 | self.cluster[record])[hopeful])
        mates = heads(self.members, bids.astype(np.int32), QUORUM)
        more = np.setdiff1d((bids >> 32)[owners(mates)] << 32 | mates.items, keys, assume_unique=True)
        if len(more):
            keys = np.append(keys, more)
            logit = np.append(logit, self.judge(arrivals, more >> 32, more.astype(np.int32)))
        return keys >> 32, keys.astype(np.int32), logit

    def _given_rivals(self, count: int, arrival: Ints, record: Ints, bid: Ints, logit: Floats) -> Floats:
        """Entities compete within a source that has no duplicates. Each enters with its best record there."""
        if not self.contested:
            return sigmoid(logit.astype(np.float64))
        side = self.sides[record]
        _, entrant = np.unique(np.where(side < 0, -1 - np.arange(len(side)), bid << 16 | side), return_inverse=True)
        best = _best_of_each(entrant, logit, np.ones(len(logit), np.bool_))
        sides = np.append(np.full(count, -1, np.int16), side[best])
        ends = count + np.arange(len(best))
        return final_probability(sides, arrival[best], ends, logit[best], Judged.of())[entrant]


def _best_of_each(group: Ints, score: Floats, eligible: Bools) -> Ints:
    """The position of the best eligible score in each group that has one, by ascending group."""
    rows = np.flatnonzero(eligible)
    rows = rows[np.lexsort((-score[rows], group[rows]))]
    return rows[np.diff(group[rows], prepend=-1) > 0]
