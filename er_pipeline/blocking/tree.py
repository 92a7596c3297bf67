"""Build the block tree: rules make blocks, nested rules split them, and so does the size cap."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bools, Hashes, Ints, Ragged, scramble, starts_of
from er_pipeline.blocking import lists, plan
from er_pipeline.blocking.rules import NEEDS, RULES, RuleValues
from er_pipeline.blocking.tables import ROOT, Blocks, Keys, Rule, Sides, Tree
from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.kernels import in_threads
from er_pipeline.settings.blocking import BlockingSettings, RuleSettings
from er_pipeline.standardizing.tables import Standardized

# A record's large blocks are split by one another in pairs, so the cost grows with the square of this.
SPLITTING_KEYS = 7
# Nested rules multiply their keys. Beyond this a run would exhaust memory rather than find more pairs.
MAX_BLOCKS_PER_RECORD = 1000
MEMBERS_PER_PARTITION = 200_000


@dataclass(frozen=True)
class RecordKeys:
    """What one rule gives the records. Only keys that two or more of them hold."""

    rule: Rule
    of_record: Ragged
    text: pa.Array


@dataclass
class Growing:
    """A tree under construction, as one `Tree` per step."""

    table: Standardized
    keys_of: Callable[[RuleSettings], RecordKeys]
    parts: list[Tree] = field(default_factory=list)
    keys: list[RecordKeys] = field(default_factory=list)

    def add_keys(self, keys: RecordKeys) -> int:
        """Returns the row of `Keys` at which they start."""
        self.keys.append(keys)
        return sum(len(earlier.text) for earlier in self.keys[:-1])

    def add(self, key: Ints, level: Ints | int, parent: Ints | int, counts: bool, members: Ragged) -> Ints:
        """Returns the new blocks' rows."""
        first, size = sum(map(len, self.parts)), len(key)
        levels, parents = np.full(size, level, np.int8), np.full(size, parent, np.int32)
        self.parts.append(
            Tree(key.astype(np.int32), levels, parents, np.full(size, counts), np.zeros(size, np.bool_), members)
        )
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
            parent, key, pieces = split_blocks(members, keys.of_record, len(keys.text), above_parent=False)
            added = self.add(key + self.add_keys(keys), level, rows[parent], not settings.then, pieces)
            self.nest(settings.then, added, pieces, level + 1)

    def whole(self) -> Tree:
        *columns, members = zip(*(vars(part).values() for part in self.parts), strict=True)
        key, level, parent, counts, small = map(np.concatenate, columns)
        self.parts = [Tree(key, level, parent, counts, small, lists.joined(list(members)))]
        return self.parts[0]


def build_blocks(
    table: Standardized,
    settings: BlockingSettings,
    keys_of: Callable[[RuleSettings], RecordKeys] | None = None,
    automatic_rules: Sequence[RuleSettings] = (),
) -> Blocks:
    """A search passes `keys_of` to reuse keys, and `automatic_rules` to give a sample the plan of its whole table."""
    count, growing = len(table.records), Growing(table, keys_of or partial(record_keys, table))
    automatic = settings.keep_automatic or not settings.rules
    rules = [*settings.rules, *((automatic_rules or plan.automatic_rules(table)) if automatic else ())]

    def first_level(rule: RuleSettings) -> tuple[RecordKeys, Ragged]:
        keys = growing.keys_of(rule)
        return keys, lists.transposed(keys.of_record, len(keys.text))

    for rule, (keys, members) in zip(rules, in_threads(first_level, rules), strict=True):
        rows = growing.add(np.arange(len(keys.text)) + growing.add_keys(keys), 1, ROOT, not rule.then, members)
        growing.nest(rule.then, rows, members, 2)

    tree = growing.whole()
    sizes = tree.members.sizes
    tree.small[:] = tree.counts & (
        sizes <= (settings.max_block_size or plan.affordable_block_size(sizes[tree.counts], count))
    )
    if (large := tree.counts & ~tree.small).any():
        split_large = split_by_each_other if automatic else split_by_values
        split_large(growing, tree, np.flatnonzero(large), lists.chosen_rows(tree.members, large))
        first_piece, tree = len(tree), growing.whole()
        sizes = tree.members.sizes[first_piece:]
        tree.small[first_piece:] = sizes <= (settings.max_block_size or plan.affordable_block_size(sizes, count))

    rule_of_key = np.repeat(np.arange(len(growing.keys), dtype=np.int16), [len(keys.text) for keys in growing.keys])
    return Blocks(
        blocks=tree,
        keys=Keys(rule_of_key, pa.concat_arrays([keys.text for keys in growing.keys])),
        records=Sides(plan.sides_of(table)),
        rules=tuple(keys.rule for keys in growing.keys),
        max_neighbours=settings.max_neighbours or plan.affordable_neighbours(count),
    )


def split_by_each_other(growing: Growing, tree: Tree, rows: Ints, members: Ragged) -> None:
    """Two records that share no small block meet where they share two large ones, such as a surname and a town."""
    of_record = lists.transposed(members, len(growing.table.records))
    of_record = lists.rarest(of_record, members.sizes, SPLITTING_KEYS)
    parent, other, pieces = split_blocks(
        lists.transposed(of_record, len(rows)), of_record, len(rows), above_parent=True
    )
    growing.add(tree.key[rows[other]], tree.level[rows[parent]] + 1, rows[parent], False, pieces)


def split_by_values(growing: Growing, tree: Tree, rows: Ints, members: Ragged) -> None:
    """The user's rules may all read one field, so their large blocks are split by the most varied fields."""
    varied = sorted(growing.table.fields, key=lambda field: field.start - field.stop)[:SPLITTING_KEYS]
    for name in plan.names(varied):
        keys = growing.keys_of(RuleSettings(rule="exact", fields=(name,)))
        parent, key, pieces = split_blocks(members, keys.of_record, len(keys.text), above_parent=False)
        growing.add(key + growing.add_keys(keys), tree.level[rows[parent]] + 1, rows[parent], False, pieces)


def split_blocks(members: Ragged, keys: Ragged, width: int, *, above_parent: bool) -> tuple[Ints, Ints, Ragged]:
    """The pieces into which the records' keys cut these blocks: each one's parent, key and members."""
    cuts = np.searchsorted(members.starts, np.arange(0, members.starts[-1] + 1, MEMBERS_PER_PARTITION)).tolist()
    spans = zip(cuts, [*cuts[1:], len(members.starts) - 1], strict=True)
    parts = in_threads(lambda span: lists.split(*members, *keys, width, above_parent, *span), spans)
    parent, key, sizes, items = (np.concatenate(column) for column in zip(*parts, strict=True))
    return parent, key, Ragged(starts_of(sizes), items)


def record_keys(table: Standardized, settings: RuleSettings) -> RecordKeys:
    columns = columns_of(table, settings)
    if settings.rule == "whole_record":
        of_record, text = identical_records(table.records.codes, columns)
    else:
        fields = [table.fields[column] for column in columns]
        values = RuleValues(table, fields)
        keys = RULES[settings.rule](values, settings)
        of_value = lists.rarest(keys.of_value, values.frequency(keys), settings.rarest)
        of_record, text = values.of_records(columns, of_value, len(keys.text)), keys.text
    shared = np.bincount(of_record.items, minlength=len(text)) > 1
    kept = shared[of_record.items]
    renumbered = (np.cumsum(shared, dtype=np.int32) - 1)[of_record.items[kept]]
    of_record = Ragged(starts_of(kept)[of_record.starts], renumbered)
    return RecordKeys(Rule(settings.rule, settings.fields), of_record, text.filter(shared))


def row_hashes(codes: Ints, columns: Ints) -> tuple[Hashes, Bools]:
    """Each record's hash over these columns, and whether it has a value in any."""
    hashes, filled = np.zeros(len(codes), np.uint64), np.zeros(len(codes), np.bool_)
    for column in columns:
        hashes = scramble(hashes + codes[:, column].astype(np.uint64))
        filled |= codes[:, column] >= 0
    return hashes, filled


def identical_records(codes: Ints, columns: Ints) -> tuple[Ragged, pa.Array]:
    """One key per distinct row. It keeps copies together where each of their values is common."""
    hashes, filled = row_hashes(codes, columns)
    encoded = pa.array(hashes[filled]).dictionary_encode()
    text = pa.repeat(pa.scalar("", pa.large_string()), len(encoded.dictionary))
    return Ragged(starts_of(filled), np.from_dlpack(encoded.indices)), text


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
