"""The automatic plan: which rules a table gets, and how much work each record may cause."""

import numpy as np

from er_pipeline.arrays import Ints
from er_pipeline.settings.blocking import RuleSettings
from er_pipeline.standardizing.tables import Field, Standardized

# Up to here, comparing every pair is quicker than thinking about it.
TINY = 100
# Grams find the pairs with a typo in every word, at ten times the cost of words.
SMALL = 30_000
# Above this, a record gets only its words and whole values.
MEDIUM = 300_000
# Steps of co-occurrence counting: a fraction of a second for any table, and no more than this per record beyond.
FREE_STEPS = 40_000_000
STEPS_PER_RECORD = 24
SMALLEST_CAP = 8
# A description's few rarest words find its matches; the rest would drown the other fields.
LONG_TEXT_WORDS = 6
NEIGHBOURS_IN_ALL = 1_200_000
WEAK = 0.25


def automatic_rules(table: Standardized) -> list[RuleSettings]:
    count = len(table.records)
    everything = names(table.fields)
    if count <= TINY:
        return [RuleSettings(rule="everything", fields=everything)]
    short = [field for field in table.fields if field.type != "long_text"]
    long = [field for field in table.fields if field.type == "long_text"]
    worded = [field for field in short if field.type not in {"email", "number"} or count <= MEDIUM]
    rules = [RuleSettings(rule="whole_record", fields=everything)]
    rules += [
        RuleSettings(rule="exact", fields=(field.name,))
        for field in table.fields
        if field not in worded or has_several_words(table, field)
    ]
    if worded:
        rules.append(RuleSettings(rule="tokens", fields=names(worded), rarest=30 if count <= MEDIUM else 8))
    if long:
        rules.append(RuleSettings(rule="tokens", fields=names(long), rarest=LONG_TEXT_WORDS if short else 30))
    rules += [
        RuleSettings(rule="window", fields=(field.name,))
        for field in short
        if field.type in {"number", "date"} and field.role != "birth_date"
    ]
    spelled = [field for field in short if field.type not in {"number", "boolean", "ordinal"}]
    people = [field for field in short if field.type == "person_name"]
    if count <= SMALL and spelled:
        rules.append(RuleSettings(rule="qgrams", fields=names(spelled)))
    elif count <= MEDIUM and people:
        rules.append(RuleSettings(rule="soundex", fields=names(people)))
    return rules


def names(fields: list[Field] | tuple[Field, ...]) -> tuple[str, ...]:
    return tuple(field.name for field in fields)


def has_several_words(table: Standardized, field: Field) -> bool:
    """Whether more than a few values have a second word. For the others, the word is the whole value."""
    starts = table.values.tokens.starts
    return bool(starts[field.stop] - starts[field.start] > 1.1 * (field.stop - field.start))


def affordable_block_size(sizes: Ints, record_count: int) -> int:
    """The largest cap at which counting within all blocks up to it stays in budget. A block costs its size squared."""
    blocks_of_size = np.bincount(sizes, minlength=1)
    steps = np.cumsum(blocks_of_size * np.arange(len(blocks_of_size), dtype=np.float64) ** 2)
    budget = max(FREE_STEPS * min(1, MEDIUM / record_count), STEPS_PER_RECORD * record_count)
    return max(int(np.searchsorted(steps, budget, side="right")) - 1, SMALLEST_CAP)


def rounded(record_count: int) -> float:
    """To a power of two, so that a table's plan stays as it is while the table grows by a few rows a night."""
    return float(2 ** np.round(np.log2(record_count)))


def affordable_neighbours(record_count: int) -> int:
    if record_count <= TINY:
        return TINY * 3 // 2  # so that pruning's two thirds still keep every pair
    return int(np.clip(NEIGHBOURS_IN_ALL / rounded(record_count), 6, 30))


def weak_strength(record_count: int) -> float:
    """In a large table most records have few true neighbours or none, and chance fills their lists."""
    return WEAK if record_count > MEDIUM else 0


def sides_of(table: Standardized) -> Ints:
    """Per record, its source if that is duplicate-free, else -1."""
    return np.where(table.duplicate_free, np.arange(len(table.duplicate_free)), -1).astype(np.int16)[
        table.records.source
    ]
