"""One trial of a blocking plan: run the real stages, and find the pruning that makes the most of the budget."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Bools, Ints
from er_pipeline.blocking.graph import build_graph
from er_pipeline.blocking.plan import affordable_neighbours
from er_pipeline.blocking.tables import Blocks, Edges, Graph
from er_pipeline.blocking.tree import RecordKeys, build_blocks, record_keys
from er_pipeline.settings.blocking import BlockingSettings, PruningSettings, RuleSettings
from er_pipeline.standardizing.tables import Standardized

MOST_NEIGHBOURS = 250
HIGHEST_MIN_WEIGHT = 30
CACHED_RULES = 256
# Ranking neighbours takes time with the blocks per record, so a large table gets no plan with more than it can afford.
FREE_MEMBERS = 20_000_000
BLOCKS_PER_RECORD = 20


class Trial(NamedTuple):
    blocking: BlockingSettings
    pruning: PruningSettings
    found: int  # true pairs among the kept edges

    @property
    def merit(self) -> tuple[int, int]:
        """Of two plans that find as much, the shorter is better."""
        return self.found, -sum(1 + len(rule.then) for rule in self.blocking.rules)


class Bench:
    """A table to try plans on. `entity` is negative for the records whose entity the search may not know.

    For a sample, `automatic` is the whole table's plan, `cap` its block size cap scaled to the sample, and
    `stands_for` its number of records.
    """

    def __init__(
        self,
        table: Standardized,
        entity: Ints,
        automatic: Sequence[RuleSettings],
        cap: int | None = None,
        stands_for: int = 0,
    ) -> None:
        self.table, self.entity, self.automatic, self.cap = table, entity, automatic, cap
        count = len(table.records)
        self.most_members = count * max(BLOCKS_PER_RECORD, FREE_MEMBERS / (stands_for or count))
        self._keys = lru_cache(CACHED_RULES)(partial(record_keys, table))

    def keys_of(self, rule: RuleSettings) -> RecordKeys:
        return self._keys(rule.model_copy(update={"then": ()}))

    def blocks(self, blocking: BlockingSettings) -> Blocks:
        capped = blocking.model_copy(update={"max_block_size": self.cap or blocking.max_block_size})
        return build_blocks(self.table, capped, self.keys_of, self.automatic)

    def trial(self, blocking: BlockingSettings, budget: float) -> Trial | None:
        """None if the plan exceeds the budget, or would make runs slow."""
        blocks = self.blocks(blocking)
        if blocking.rules and blocks.blocks.members.sizes[blocks.blocks.counts].sum() > self.most_members:
            return None
        return best_pruning(blocking, build_graph(blocks), self.entity, budget)


def neighbours_for(budget: float, record_count: int) -> int:
    """An edge that both its records choose is one pair, so filling the budget takes up to twice as many."""
    return min(max(math.ceil(2 * budget), affordable_neighbours(record_count)), MOST_NEIGHBOURS)


def best_pruning(blocking: BlockingSettings, graph: Graph, entity: Ints, budget: float) -> Trial | None:
    """Every `min_weight` and `neighbours` at once, from two histograms. None if no pruning fits the budget."""
    edges, shape = graph.edges, (HIGHEST_MIN_WEIGHT + 1, graph.max_neighbours + 1)
    cell = np.minimum(edges.weight, HIGHEST_MIN_WEIGHT).astype(np.int16) * np.int16(shape[1]) + edges.rank

    def kept(cells: Ints) -> Ints:
        """[min_weight - 1, neighbours - 1]: how many of these edges that pruning keeps."""
        counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
        return counts[::-1].cumsum(axis=0)[::-1].cumsum(axis=1)[1:, 1:]

    pairs, found = kept(cell), kept(cell[are_true(edges, entity)])
    found[pairs > budget * graph.record_count] = -1
    if found.max() < 0:
        return None
    # Of equals the loosest, since the pairs that the search cannot see may need the room.
    weight, rank = np.unravel_index(np.where(found == found.max(), pairs, -1).argmax(), pairs.shape)
    return Trial(blocking, PruningSettings(min_weight=int(weight) + 1, neighbours=int(rank) + 1), int(found.max()))


def are_true(edges: Edges, entity: Ints) -> Bools:
    left = entity[edges.left]
    true: Bools = (left >= 0) & (left == entity[edges.right])
    return true


def count_true_pairs(entity: Ints) -> int:
    sizes = np.bincount(entity[entity >= 0])
    return int((sizes * (sizes - 1)).sum() // 2)
