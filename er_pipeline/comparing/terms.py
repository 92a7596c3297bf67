"""The costly comparison: which words, 3-grams and codes two records share, each weighted by its rarity.

A term is a gram (a number below GRAMS) or a word (GRAMS + its row in `Tokens`). A code is a word with a digit, or one
that numbers things in a series, such as "iii", "jr", "xl" or "pro".
"""

from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Bools, Floats, Ints, Ragged
from er_pipeline.kernels import kernel, prefetch, subroutine

# Letters, digits, and the mark for either end of a value.
SYMBOLS = 37
GRAMS = SYMBOLS**3
# Grams come from the start of a value; its words all count.
GRAM_CHARACTERS = 400
# The kinds of term.
GRAM, WORD, CODE = 0, 1, 2
# What is added up per field and kind: each record's terms, those shared, and each record's found in any field.
LEFT, RIGHT, SHARED, LEFT_FOUND, RIGHT_FOUND = 0, 1, 2, 3, 4
# And of each record's words that the other lacks, how established the commonest is: a slip makes a new word, while
# another name, colour or edition is one that other records have too.
LEFT_LONE, RIGHT_LONE = 5, 6
SUMS = 7
# In a record's vector a value counts as at least this many grams and words long, so that short ones do not shout.
SHORTEST = (20, 4)


class Terms(NamedTuple):
    codes: Ints
    text: Ragged
    words: Ragged
    idf: Floats  # per term
    is_code: Bools  # per term
    rarest_idf: float  # of a word in one record
    field_weight: Floats
    slots: int  # a power of two, over twice the terms in any two records


@subroutine
def _spell(terms: Terms, value: int, out: Ints) -> tuple[int, int]:
    """Write a value's grams and then its words to `out`. Gives where each ends."""
    start, count, gram = terms.text.starts[value], -1, 0
    for at in range(start, min(terms.text.starts[value + 1], start + GRAM_CHARACTERS)):
        char = terms.text.items[np.uint64(at)]
        if char != 32:
            gram = gram % SYMBOLS**2 * SYMBOLS + (char - 96 if char > 96 else char - 21)
            out[max(count, 0)] = gram
            count += 1
    out[count] = gram % SYMBOLS**2 * SYMBOLS
    grams = count = count + 1
    for at in range(terms.words.starts[value], terms.words.starts[value + 1]):
        out[count] = GRAMS + terms.words.items[at]
        count += 1
    return grams, count


@kernel
def count_grams(terms: Terms, records: Ints, holders: Ints) -> None:
    """Add to `holders` how many of these records hold each gram."""
    last, spelled = np.full(GRAMS, -1, np.int32), np.empty(terms.slots, np.int32)
    for record in records:
        for value in terms.codes[record]:
            if value >= 0:
                for gram in spelled[: _spell(terms, value, spelled)[0]]:
                    holders[gram] += last[gram] != record
                    last[gram] = record


@subroutine
def _fetch_ahead(terms: Terms, records: Ints, at: int) -> None:
    """A record leads to its values, they to their words, and those to their rarity: one step for each of the next."""
    codes, last = terms.codes, len(records) - 1
    prefetch(codes, np.int64(records[min(at + 4, last)]) * codes.shape[1])
    for field in range(codes.shape[1]):
        far, middle, near = (
            codes[records[min(at + 3, last)], field],
            codes[records[min(at + 2, last)], field],
            codes[records[min(at + 1, last)], field],
        )
        prefetch(terms.text.starts, np.int64(max(far, 0)))
        prefetch(terms.words.starts, np.int64(max(far, 0)))
        prefetch(terms.text.items, terms.text.starts[max(middle, 0)])
        prefetch(terms.words.items, terms.words.starts[max(middle, 0)])
        if near >= 0:
            prefetch(terms.idf, np.int64(GRAMS + terms.words.items[terms.words.starts[near]]))


@kernel
def overlap(terms: Terms, left: Ints, right: Ints, sums: Floats, products: Floats) -> None:
    """Fill sums[pair, field, kind, LEFT…RIGHT_LONE] with idf totals; the field after the last is the whole record.

    products[pair, GRAM or WORD, LEFT…SHARED] gets the squared lengths and the dot product of the record vectors.
    The two records' terms go into a small hash table. `fields` holds, per side, a bit for each field with the term.
    """
    field_count, one = terms.codes.shape[1], np.uint64(1)
    keys, fields = np.full(terms.slots, -1, np.int32), np.zeros((terms.slots, 2), np.uint64)
    vector, spelled = np.zeros((terms.slots, 2), np.float32), np.empty(terms.slots, np.int32)
    entries, ends = np.empty(terms.slots, np.uint32), np.empty((2, field_count, 2), np.int64)
    used, mask = np.empty(terms.slots, np.uint32), np.uint64(terms.slots - 1)
    idf = np.empty(terms.slots, np.float32)
    for pair in range(len(left)):
        _fetch_ahead(terms, left, pair)
        _fetch_ahead(terms, right, pair)
        entry_count = used_count = 0
        for side in range(2):
            record = right[pair] if side else left[pair]
            for field in range(field_count):
                value, bit = terms.codes[record, field], one << np.uint64(field)
                grams, count = _spell(terms, value, spelled) if value >= 0 else (0, 0)
                for kind in range(2):
                    first, stop = (grams, count) if kind else (0, grams)
                    root = np.sqrt(np.float32(max(stop - first, SHORTEST[kind])))
                    weight = terms.field_weight[field] / (root * np.sqrt(root))
                    for at in range(first, stop):
                        term = spelled[np.uint64(at)]
                        slot = (np.uint64(term) * np.uint64(0x9E3779B1) >> np.uint64(12)) & mask
                        while keys[slot] != term and keys[slot] >= 0:
                            slot = (slot + one) & mask
                        used[np.uint64(used_count)] = slot
                        used_count += keys[slot] < 0
                        keys[slot], idf[slot] = term, terms.idf[np.uint64(term)]
                        if not fields[slot, side] & bit:
                            fields[slot, side] |= bit
                            vector[slot, side] += weight
                            entries[np.uint64(entry_count)] = slot
                            entry_count += 1
                    ends[side, field, kind] = entry_count

        first = 0
        for side in range(2):
            for field in range(field_count):
                for kind in range(2):
                    total = shared = found = np.float32(0)
                    commonest = np.float32(terms.rarest_idf)
                    for at in range(first, ends[side, field, kind]):
                        slot = entries[np.uint64(at)]
                        other, rarity = fields[slot, 1 - side], idf[slot]
                        here, anywhere = np.float32((other >> np.uint64(field)) & one), np.float32(other != 0)
                        total += rarity
                        shared += rarity * here
                        found += rarity * anywhere
                        commonest = min(commonest, rarity + np.float32(100) * anywhere)
                        if kind and terms.is_code[keys[slot]]:
                            sums[pair, field, CODE, side] += rarity
                            sums[pair, field, CODE, SHARED] += rarity * here * side
                            sums[pair, field, CODE, LEFT_FOUND + side] += rarity * anywhere
                    sums[pair, field, kind, side], sums[pair, field, kind, SHARED] = total, shared
                    sums[pair, field, kind, LEFT_FOUND + side] = found
                    sums[pair, field, kind, LEFT_LONE + side] = terms.rarest_idf - commonest
                    first = ends[side, field, kind]

        for at in range(used_count):
            slot = used[np.uint64(at)]
            kind, rarity = int(keys[slot] >= GRAMS), idf[slot]
            a, b, square = vector[slot, 0], vector[slot, 1], rarity if kind else rarity * rarity
            products[pair, kind, LEFT] += a * a * square
            products[pair, kind, RIGHT] += b * b * square
            products[pair, kind, SHARED] += a * b * square
            in_left, in_right = np.float32(fields[slot, 0] != 0), np.float32(fields[slot, 1] != 0)
            for counted in range(kind, kind + 1 + terms.is_code[np.uint64(keys[slot])]):
                sums[pair, field_count, counted, LEFT] += rarity * in_left
                sums[pair, field_count, counted, RIGHT] += rarity * in_right
                sums[pair, field_count, counted, SHARED] += rarity * in_left * in_right
            keys[slot], fields[slot, 0], fields[slot, 1], vector[slot, 0], vector[slot, 1] = -1, 0, 0, 0, 0
