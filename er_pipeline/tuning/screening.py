"""A quick look at every candidate rule, flat and nested, to choose the few that the search combines."""

from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Bools, Ints, Ragged
from er_pipeline.blocking import lists
from er_pipeline.blocking.graph import overlaps
from er_pipeline.blocking.neighbours import Index
from er_pipeline.blocking.tree import split_blocks
from er_pipeline.metrics.losses import true_pairs
from er_pipeline.settings.blocking import RuleSettings
from er_pipeline.tuning.trials import Bench

# Each adds up to three dimensions, and a Gaussian process learns little in many more than twenty.
SHORTLISTED = 7
SPLITTERS = 8
SCREENED_PAIRS = 5000
# A block singles out its members if it is no larger than this.
TELLING_SIZE = 40
# Nesting multiplies keys, so only rules with few keys per record take part.
NESTED_KEYS = 8
# A pair that one chosen rule finds is worth this share to the next: a second block still lifts its rank.
FOUND_AGAIN = 0.3


class Screened(NamedTuple):
    flat: RuleSettings
    splitter: RuleSettings | None  # the best rule to nest in it
    nested: bool  # whether it did better with that than without


def shortlist(bench: Bench, rules: list[RuleSettings], seed: int) -> list[Screened]:
    """The rules that together put the most true pairs into small blocks, the most useful first."""
    count, (left, right) = len(bench.table.records), true_pairs(bench.entity)
    drawn = np.sort(np.random.default_rng(seed).permutation(len(left))[:SCREENED_PAIRS])
    left, right = left[drawn], right[drawn]
    rules = [rule for rule in rules if len(bench.keys_of(rule).of_record.items) <= bench.most_members / 2]
    keys = {rule: bench.keys_of(rule) for rule in rules}
    members = {rule: lists.transposed(held.of_record, len(held.text)) for rule, held in keys.items()}

    def meet(blocks: Ragged, largest: int = TELLING_SIZE) -> Bools:
        return _share_a_block(lists.chosen_rows(blocks, blocks.sizes <= largest), count, left, right)

    def meet_nested(outer: RuleSettings, inner: RuleSettings) -> Bools:
        return meet(split_blocks(members[outer], keys[inner].of_record, len(keys[inner].text))[2])

    light = [rule for rule in rules if 0 < len(keys[rule].of_record.items) <= NESTED_KEYS * count]
    # A good splitter seldom parts a true pair, yet leaves no block with half the table.
    light.sort(key=lambda rule: -meet(members[rule], count // 2).sum())
    best_of_fields = {rule.fields: rule for rule in reversed(light)}
    splitters = [rule for rule in light if best_of_fields[rule.fields] == rule][:SPLITTERS]

    found: dict[Screened, Bools] = {}
    for rule in rules:
        others = [other for other in splitters if rule in light and not set(other.fields) & set(rule.fields)]
        nested = {other: meet_nested(rule, other) for other in others}
        best = max(nested, key=lambda other: nested[other].sum(), default=None)
        found[Screened(rule, best, False)] = meet(members[rule])
        found |= {Screened(rule, other, True): met for other, met in nested.items()}

    chosen: list[Screened] = []
    worth = np.ones(len(left))
    while found and len(chosen) < SHORTLISTED:
        chosen.append(pick := max(found, key=lambda option: worth @ found[option]))
        worth[found[pick]] *= FOUND_AGAIN
        found = {option: met for option, met in found.items() if option.flat != pick.flat}
    return chosen


def _share_a_block(blocks: Ragged, record_count: int, left: Ints, right: Ints) -> Bools:
    rarity, norm = np.ones(len(blocks.sizes), np.float32), np.ones(record_count, np.float32)
    return overlaps(Index(lists.transposed(blocks, record_count), rarity, norm), left, right)[0] > 0
