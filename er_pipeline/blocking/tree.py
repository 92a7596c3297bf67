"""Build the block tree: rules make blocks, nested rules split them, and so does the size cap."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Bools, Hashes, Ints, Ragged, RaggedPile, joined_lists, joined_texts, scramble, starts_of
from er_pipeline.blocking import lists, plan
from er_pipeline.blocking.neighbours import RECORD_BITS
from er_pipeline.blocking.rules import NEEDS, RULES, RuleValues
from er_pipeline.blocking.tables import ROOT, Blocks, Keys, Rule, Sides, Tree
from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.memory import Pile
from er_pipeline.partitions import gathered_columns, in_turn
from er_pipeline.settings.blocking import BlockingSettings, RuleSettings
from er_pipeline.standardizing.tables import Standardized

# A record's large blocks are split by one another in pairs, so the cost grows with the square of this.
# Large tables do as well with one fewer.
SPLITTING_KEYS = 7
# Nested rules multiply their keys. Beyond this a run would exhaust memory rather than find more pairs.
MAX_BLOCKS_PER_RECORD = 1000
MEMBERS_PER_PARTITION = 100_000
# About what one rule takes while it is worked out.
BYTES_PER_RECORD = 80


@dataclass(frozen=True)
class RecordKeys:
    """What one rule gives the records. Only keys that two or more of them hold."""

    rule: Rule
    of_record: Ragged
    text: pa.Array


@dataclass
class Growing:
    """A tree under construction."""

    table: Standardized
    keys_of: Callable[[RuleSettings], RecordKeys]
    columns: tuple[Pile, ...] = field(default_factory=lambda: (Pile(), Pile(), Pile(), Pile()))
    members: RaggedPile = field(default_factory=RaggedPile)
    keys: list[tuple[Rule, pa.Array]] = field(default_factory=list)

    def add_keys(self, rule: Rule, text: pa.Array) -> int:
        """Returns the row of `Keys` at which they start."""
        self.keys.append((rule, text))
        return sum(len(earlier) for _, earlier in self.keys[:-1])

    def add(self, key: Ints, level: Ints | int, parent: Ints | int, counts: bool, members: Ragged) -> Ints:
        """Returns the new blocks' rows."""
        first, size = self.columns[0].rows, len(key)
        parts: tuple[Ints | Bools, ...] = (
            key.astype(np.int32),
            np.full(size, level, np.int8),
            np.full(size, parent, np.int32),
            np.full(size, counts),
        )
        for pile, part in zip(self.columns, parts, strict=True):
            pile.add(part)
        self.members.add(members)
        return np.arange(first, first + size)

    def nest(self, rules: Sequence[RuleSettings], rows: Ints, members: Ragged, level: int) -> None:
        """Split the blocks at `rows` by each of `rules`."""
        for settings in rules:
            keys = self.keys_of(settings)
            if keys.of_record.sizes[members.items].sum() > MAX_BLOCKS_PER_RECORD * len(self.table.records):
                raise InputError(
                    f'er.toml, blocking.rules: nesting "{settings.rule}" puts each record in more than '
                    f"{MAX_BLOCKS_PER_RECORD} blocks. Nest fewer rules, or lower their `rarest`."
                )
            parent, key, pieces = split_blocks(members, keys.of_record, len(keys.text))
            added = self.add(key + self.add_keys(keys.rule, keys.text), level, rows[parent], not settings.then, pieces)
            self.nest(settings.then, added, pieces, level + 1)

    def whole(self) -> Tree:
        """No block is `small` yet."""
        key, level, parent, counts = (pile.whole() for pile in self.columns)
        return Tree(key, level, parent, counts, np.zeros(len(key), np.bool_), self.members.whole())


def build_blocks(
    table: Standardized,
    settings: BlockingSettings,
    keys_of: Callable[[RuleSettings], RecordKeys] | None = None,
    automatic_rules: Sequence[RuleSettings] = (),
) -> Blocks:
    """A search passes `keys_of` to reuse keys, and `automatic_rules` to give a sample the plan of its whole table."""
    count, growing = len(table.records), Growing(table, keys_of or partial(record_keys, table))
    if count > 1 << RECORD_BITS:
        raise InputError(f"There are {count:,} records, and a project can hold {1 << RECORD_BITS:,}. Split the input.")
    automatic = settings.keep_automatic or not settings.rules
    rules = [*settings.rules, *((automatic_rules or plan.automatic_rules(table)) if automatic else ())]

    def first_level(rule: RuleSettings) -> tuple[Rule, pa.Array, Ragged]:
        keys = growing.keys_of(rule)
        return keys.rule, keys.text, lists.transposed(keys.of_record, len(keys.text))

    def affordable(sizes: Ints, among: Bools | slice) -> Bools:
        return sizes <= (settings.max_block_size or plan.affordable_block_size(sizes[among], count))

    firsts = in_turn(first_level, rules, BYTES_PER_RECORD * count)
    for rule, (named, text, members) in zip(rules, firsts, strict=True):
        rows = growing.add(np.arange(len(text)) + growing.add_keys(named, text), 1, ROOT, not rule.then, members)
        growing.nest(rule.then, rows, members, 2)

    tree = growing.whole()
    small = tree.counts & affordable(tree.members.sizes, tree.counts)
    if (large := tree.counts & ~small).any():
        (split_by_each_other if automatic else split_by_values)(growing, tree, large)
        tree = growing.whole()
        starts = tree.members.starts[len(small) :]
        tree.small[len(small) :] = affordable(np.diff(starts), slice(None))
    tree.small[: len(small)] = small

    used, texts = zip(*growing.keys, strict=True)
    return Blocks(
        blocks=tree,
        keys=Keys(np.repeat(np.arange(len(used), dtype=np.int16), [len(text) for text in texts]), joined_texts(texts)),
        records=Sides(plan.sides_of(table)),
        rules=used,
        max_neighbours=settings.max_neighbours or plan.affordable_neighbours(count),
        weak=0 if settings.max_neighbours or settings.rules else plan.weak_strength(count),
    )


def split_by_each_other(growing: Growing, tree: Tree, large: Bools) -> None:
    """Two records that share no small block meet where they share two large ones, such as a surname and a town."""
    rows, members = np.flatnonzero(large), lists.chosen_rows(tree.members, large)
    sizes, of_record = members.sizes, lists.transposed(members, len(growing.table.records))
    del members
    of_record = lists.rarest(of_record, sizes, SPLITTING_KEYS - (len(growing.table.records) > plan.MEDIUM))
    for parent, other, pieces in pieces_of(lists.transposed(of_record, len(rows)), of_record, len(rows), True):
        growing.add(tree.key[rows[other]], tree.level[rows[parent]] + 1, rows[parent], False, pieces)


def split_by_values(growing: Growing, tree: Tree, large: Bools) -> None:
    """The user's rules may all read one field, so their large blocks are split by the most varied fields."""
    rows, members = np.flatnonzero(large), lists.chosen_rows(tree.members, large)
    varied = sorted(growing.table.fields, key=lambda field: field.start - field.stop)[:SPLITTING_KEYS]
    for name in plan.names(varied):
        keys = growing.keys_of(RuleSettings(rule="exact", fields=(name,)))
        first_key = growing.add_keys(keys.rule, keys.text)
        for parent, key, pieces in pieces_of(members, keys.of_record, len(keys.text), False):
            growing.add(key + first_key, tree.level[rows[parent]] + 1, rows[parent], False, pieces)


def pieces_of(members: Ragged, keys: Ragged, width: int, above_parent: bool) -> Iterator[tuple[Ints, Ints, Ragged]]:
    """The pieces into which the records' keys cut these blocks, some at a time: their parents, keys and members."""
    cuts = np.searchsorted(members.starts, np.arange(0, members.starts[-1] + 1, MEMBERS_PER_PARTITION)).tolist()
    spans = zip(cuts, [*cuts[1:], len(members.starts) - 1], strict=True)
    for parent, key, sizes, items in in_turn(
        lambda span: lists.split(*members, *keys, width, above_parent, *span), spans
    ):
        yield parent, key, Ragged(starts_of(sizes), items)


def split_blocks(members: Ragged, keys: Ragged, width: int) -> tuple[Ints, Ints, Ragged]:
    """All the `pieces_of` these blocks at once."""
    parents, held, pieces = zip(*pieces_of(members, keys, width, False), strict=True)
    return np.concatenate(parents), np.concatenate(held), joined_lists(pieces)


def record_keys(table: Standardized, settings: RuleSettings) -> RecordKeys:
    columns = columns_of(table, settings)
    if settings.rule == "whole_record":
        of_record, text = identical_records(table.records.codes, columns)
    else:
        fields = [table.fields[column] for column in columns]
        values = RuleValues(table, fields)
        keys = RULES[settings.rule](values, settings)
        of_value = lists.rarest(keys.of_value, values.frequency(keys), settings.rarest)
        of_record, text = values.of_records(columns, of_value), keys.text
    of_record, shared = lists.shared_only(of_record, len(text))
    return RecordKeys(Rule(settings.rule, settings.fields), of_record, text.filter(shared))


def row_hashes(codes: Ints, columns: Ints) -> tuple[Hashes, Bools]:
    """Each record's hash over these columns, and whether it has a value in any."""

    def work(start: int, stop: int) -> tuple[Hashes, Bools]:
        own = codes[start:stop, columns]
        return scramble((own.astype(np.uint64) + np.uint64(1)) @ scramble(np.arange(len(columns)))), own.max(
            axis=1
        ) >= 0

    hashes, filled = gathered_columns(work, len(codes), lists.RECORDS_PER_PARTITION)
    return hashes, filled


def identical_records(codes: Ints, columns: Ints) -> tuple[Ragged, pa.Array]:
    """One key per row that is repeated. It keeps copies together where each of their values is common."""
    hashes, filled = row_hashes(codes, columns)
    ordered = np.sort(hashes)
    copied = filled & np.asarray(pc.is_in(hashes, pa.array(ordered[1:][ordered[1:] == ordered[:-1]])))
    encoded = pa.array(hashes[copied]).dictionary_encode()
    text = pa.repeat(pa.scalar("", pa.large_string()), len(encoded.dictionary))
    return Ragged(starts_of(copied), np.from_dlpack(encoded.indices).copy()), text


def columns_of(table: Standardized, settings: RuleSettings) -> Ints:
    column_of = {field.name: column for column, field in enumerate(table.fields)}
    place = f'er.toml, blocking rule "{settings.rule}"'
    for name in settings.fields:
        if name not in column_of:
            raise InputError(f'{place}: "{name}" is not a field that is used. {did_you_mean(name, column_of)}')
        kind, needed = table.fields[column_of[name]].type, NEEDS.get(settings.rule)
        if needed and kind not in needed:
            raise InputError(
                f'{place}: "{name}" has the type {kind}, and the rule needs {" or ".join(sorted(needed))}.'
            )
    return np.array([column_of[name] for name in dict.fromkeys(settings.fields)])


def blocks_of_pair(blocks: Blocks, left: int, right: int) -> Ints:
    """An edge's provenance: the rows of the blocks that hold both records."""
    starts, members = blocks.blocks.members
    first, second = (np.searchsorted(starts, np.flatnonzero(members == end), side="right") - 1 for end in (left, right))
    return np.intersect1d(first, second)
