"""The blocks of each rule, those of one record included, in a form that a new record can be looked up in."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Hashes, Ints, Ragged, starts_of
from er_pipeline.blocking import lists
from er_pipeline.blocking.rules import RULES, RuleValues
from er_pipeline.blocking.tree import columns_of, row_hashes
from er_pipeline.lookup.arrivals import Arrivals
from er_pipeline.lookup.finding import ABSENT, Finder, found_only, owners
from er_pipeline.settings.blocking import RuleSettings
from er_pipeline.standardizing.tables import Standardized

type Search = Callable[[Arrivals], Ragged]


class Keyed(NamedTuple):
    of_record: Ragged  # the blocks of the project's records
    width: int  # how many blocks there are
    search: Search  # the blocks of new ones


def innermost(table: Standardized, settings: RuleSettings, parent: Keyed | None = None) -> Iterator[Keyed]:
    """The blocks that pair records: the rule's own, or those of the rules that are nested deepest in it."""
    keyed = (_by_whole_record if settings.rule == "whole_record" else _by_values)(table, settings)
    if parent is not None:
        keyed = _within(parent, keyed)
    if not settings.then:
        yield keyed
    for rule in settings.then:
        yield from innermost(table, rule, keyed)


def _by_values(table: Standardized, settings: RuleSettings) -> Keyed:
    columns = columns_of(table, settings)
    values = RuleValues(table, [table.fields[column] for column in columns])
    keys = RULES[settings.rule](values, settings)
    finder, frequency, bin_edges = Finder.of_texts(keys.text), values.frequency(keys), values.bin_edges

    def search(arrivals: Arrivals) -> Ragged:
        own = RuleValues(arrivals.table, [arrivals.table.fields[column] for column in columns], dict(bin_edges))
        if not len(own) or not len(frequency):
            return Ragged(np.zeros(len(arrivals.codes) + 1, np.int64), np.zeros(0, np.int32))
        made = RULES[settings.rule](own, settings)
        found = finder.find_texts(made.text)
        of_value = lists.rarest(made.of_value, np.where(found == ABSENT, 0, frequency[found] + 1), settings.rarest)
        starts, items = own.of_records(columns, of_value)
        return Ragged(starts, found[items])

    # Which of an old record's keys are its rarest depends on the new record, so it keeps them all.
    return Keyed(values.of_records(columns, keys.of_value), len(frequency), search)


def _by_whole_record(table: Standardized, settings: RuleSettings) -> Keyed:
    columns = columns_of(table, settings)

    def hashed(codes: Ints) -> Ragged:
        hashes, filled = row_hashes(codes, columns)
        return Ragged(starts_of(filled), hashes[filled])

    return _by_hashes(hashed(table.records.codes), lambda arrivals: hashed(arrivals.codes))


def _within(parent: Keyed, child: Keyed) -> Keyed:
    outer, inner = parent.search, child.search
    return _by_hashes(_crossed(parent.of_record, child.of_record), lambda new: _crossed(outer(new), inner(new)))


def _crossed(outer: Ragged, inner: Ragged) -> Ragged:
    """Per record, a number for each of its outer keys with each of its inner ones."""
    each = inner.take(owners(outer))
    both: Hashes = np.repeat(outer.items.astype(np.uint64), each.sizes) << 32 | each.items.astype(np.uint64)
    return Ragged(each.starts[outer.starts], both)


def _by_hashes(hashes: Ragged, hashes_of: Search) -> Keyed:
    finder, blocks = Finder.numbering(hashes.items)

    def search(arrivals: Arrivals) -> Ragged:
        starts, items = hashes_of(arrivals)
        return found_only(starts, finder.find(items))

    return Keyed(Ragged(hashes.starts, blocks), len(finder.rows), search)
