"""The records that a new one is compared with: its best neighbours by the project's blocking."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from er_pipeline.arrays import Bools, Floats, Hashes, Ints, Ragged, joined_lists, scramble, starts_of
from er_pipeline.blocking import lists, plan
from er_pipeline.blocking.graph import SHORTLIST
from er_pipeline.blocking.neighbours import SPREAD, Index
from er_pipeline.blocking.tree import SPLITTING_KEYS
from er_pipeline.kernels import kernel
from er_pipeline.lookup.arrivals import Arrivals
from er_pipeline.lookup.finding import ABSENT, found_only, owners
from er_pipeline.lookup.keys import innermost
from er_pipeline.partitions import in_threads
from er_pipeline.settings.blocking import BlockingSettings, PruningSettings
from er_pipeline.standardizing.tables import Standardized


class Candidates:
    """A block over the size cap is split into pieces as in a run. `pool` has the members of all blocks and pieces."""

    def __init__(self, table: Standardized, blocking: BlockingSettings, pruning: PruningSettings) -> None:
        self.count = count = len(table.records)
        self.automatic = blocking.keep_automatic or not blocking.rules
        rules = [*blocking.rules, *(plan.automatic_rules(table) if self.automatic else ())]
        keyed = [part for parts in in_threads(lambda rule: list(innermost(table, rule)), rules) for part in parts]
        self.searches, self.firsts = [part.search for part in keyed], starts_of(np.array([k.width for k in keyed]))
        self.varied = np.argsort([field.start - field.stop for field in table.fields], stable=True)[:SPLITTING_KEYS]
        # A run also keeps the edges that only the other record ranks high, so pruning's two thirds would be too few.
        self.most = pruning.neighbours or blocking.max_neighbours or plan.affordable_neighbours(count)
        self.min_weight = pruning.min_weight

        members = joined_lists([lists.transposed(part.of_record, part.width) for part in keyed])
        del keyed
        blocks, self.starts, self.sizes = lists.transposed(members, count), members.starts, members.sizes
        self.cap = blocking.max_block_size or plan.affordable_block_size(self.sizes[self.sizes > 1], count)
        rarity = np.log1p(count / (self.sizes + 1)).astype(np.float32)
        total = np.add.reduceat(np.append(rarity[blocks.items], np.float32(0)), blocks.starts[:-1])
        self.index = Index(blocks, rarity, np.sqrt(np.maximum(total, np.float32(1e-6))))

        packed = np.concatenate(
            [key << 32 | held.astype(np.uint64) for held, key in self._pieces(blocks, table.records.codes)]
        )
        packed.sort()
        self.pieces, self.first_piece = (packed >> 32).astype(np.uint32), len(members.items)
        self.pool = np.concatenate([members.items, packed.astype(np.int32)])
        sizes = np.diff(np.flatnonzero(np.r_[True, self.pieces[1:] != self.pieces[:-1], True]))
        self.piece_cap = blocking.max_block_size or plan.affordable_block_size(sizes[sizes > 1], count)

    def of(self, arrivals: Arrivals) -> Ragged:
        """Per new record, the best first."""
        count, found = len(arrivals.codes), [search(arrivals) for search in self.searches]
        held = np.concatenate([owners(part) for part in found])
        block = np.concatenate([part.items + first for part, first in zip(found, self.firsts, strict=False)])
        blocks = Ragged(
            starts_of(np.bincount(held, minlength=count)), block[np.argsort(held, stable=True)].astype(np.int32)
        )

        holders, keys = map(np.concatenate, zip(*self._pieces(blocks, arrivals.codes), strict=True))
        low, high = (np.searchsorted(self.pieces, keys.astype(np.uint32), side) for side in ("left", "right"))
        held, start = np.append(held, holders), np.append(self.starts[block], self.first_piece + low)
        size = np.append(self.sizes[block], high - low)
        small = size <= np.repeat([self.cap, self.piece_cap], [len(block), len(low)])
        order = np.argsort(held, stable=True)
        # Of a block that is too large, a record meets only a few members.
        spans = np.column_stack([start, start + np.where(small, size, np.minimum(size, len(SPREAD)))])[order]
        worth = np.log1p(self.count / (size[order] + 1)).astype(np.float32)

        best = np.full((count, self.most), ABSENT, np.int32)
        # NumPy's zeros cost nothing until they are touched, which a kernel's do.
        scratch = np.zeros(self.count, np.float32), np.zeros(len(self.sizes), np.bool_)
        reached = Ragged(starts_of(np.bincount(held, minlength=count)), spans)
        _choose(self.index, self.pool, blocks, reached, worth, self.min_weight, SHORTLIST, *scratch, best)
        return found_only(np.arange(count + 1) * self.most, best.ravel())

    def _pieces(self, blocks: Ragged, codes: Ints) -> Iterator[tuple[Ints, Hashes]]:
        """Records, each with a 32-bit hash of a piece that it is in. Where two hashes collide, a stranger is met."""
        large = found_only(blocks.starts, np.where(self.sizes[blocks.items] > self.cap, blocks.items, ABSENT))
        named, local = (
            (np.arange(len(self.sizes)), large.items)
            if len(large.items) > len(self.sizes)
            else np.unique(large.items, return_inverse=True)
        )
        kept = lists.rarest(Ragged(large.starts, local.astype(np.int32)), self.sizes[named], SPLITTING_KEYS)
        rows, columns = owners(kept), np.full((SPLITTING_KEYS, len(codes)), ABSENT, np.int32)
        columns[np.arange(len(rows)) - kept.starts[rows], rows] = named[kept.items]
        values = np.where(codes[:, self.varied] < 0, ABSENT, codes[:, self.varied] + len(self.sizes)).T
        for one, other in combinations(columns, 2) if self.automatic else product(columns, values):
            held = np.flatnonzero((one >= 0) & (other >= 0))
            a, b = one[held].astype(np.int64), other[held]
            key: Hashes = scramble(np.minimum(a, b) << 32 | np.maximum(a, b)) >> np.uint64(32)
            yield held, key


@kernel
def _choose(
    index: Index, pool: Ints, blocks: Ragged, spans: Ragged, worth: Floats, min_weight: int, shortlist: int,
    hint: Floats, mine: Bools, best: Ints,
) -> None:  # fmt: skip
    """Fill best[record]. Its `spans` of `pool` make a shortlist, which all the `blocks` that it shares then rank."""
    (starts, their_blocks), rarity, norm = index
    listed, hints = np.empty(shortlist * best.shape[1], np.int32), np.empty(shortlist * best.shape[1], np.float32)
    strengths = np.empty(best.shape[1], np.float32)
    for record in range(len(best)):
        listed[:], hints[:], strengths[:] = -1, 0, 0
        for span in range(spans.starts[record], spans.starts[record + 1]):
            for at in range(spans.items[span, 0], spans.items[span, 1]):
                hint[pool[at]] += worth[span]
        for span in range(spans.starts[record], spans.starts[record + 1]):
            for at in range(spans.items[span, 0], spans.items[span, 1]):
                other = pool[at]
                if hint[other] > hints[-1] * norm[other]:
                    _offer(listed, hints, other, hint[other] / norm[other])
                hint[other] = 0
        for at in range(blocks.starts[record], blocks.starts[record + 1]):
            mine[blocks.items[at]] = True
        for other in listed:
            if other < 0:
                break
            weight, total = 0, np.float32(0)
            for at in range(starts[other], starts[other + 1]):
                if mine[their_blocks[at]]:
                    weight, total = weight + 1, total + rarity[their_blocks[at]]
            if weight >= min_weight:
                _offer(best[record], strengths, other, total / norm[other])
        for at in range(blocks.starts[record], blocks.starts[record + 1]):
            mine[blocks.items[at]] = False


@kernel
def _offer(records: Ints, scores: Floats, record: int, score: float) -> None:
    """Insert into lists that descend by score, dropping the last."""
    place = len(scores)
    while place and scores[place - 1] < score:
        place -= 1
        if place + 1 < len(scores):
            records[place + 1], scores[place + 1] = records[place], scores[place]
    if place < len(scores):
        records[place], scores[place] = record, score
