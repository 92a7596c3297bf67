"""What the table as a whole says about how much an agreement is worth."""

from dataclasses import dataclass, replace

import numpy as np

from er_pipeline.arrays import Floats, Ints, text_bytes
from er_pipeline.comparing.terms import GRAM_CHARACTERS, GRAMS, Terms, count_grams
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.standardizing.text import among

GRAM_SAMPLE = 30_000
REDUNDANCY_SAMPLE = 2_000
# Rarity cannot be read off a handful of rows, so a smaller table counts as part of one this large.
SMALLEST_POPULATION = 200
# In nats. Fields that could say more than this between them must be saying the same things, and are scaled down.
MOST_WEIGHT = 60
SERIES_WORDS = (
    *("ii", "iii", "iv", "vi", "vii", "viii", "jr", "sr"),
    *("xxs", "xs", "xl", "xxl", "xxxl", "mini", "lite", "pro", "max", "ultra"),
)


@dataclass(frozen=True)
class Statistics:
    population: int
    redundancy: Floats  # per field: 1 if no other field repeats its words, 1/2 if one does, and so on
    weight: Floats  # per field: how unlikely an agreement is by chance, times its redundancy
    rarity: Floats  # per value, from 0 (in every record) to 1 (in one)
    position: Floats  # per value that is a number, the share of its field's records below it, its own counting half
    terms: Terms


def statistics_of(table: Standardized) -> Statistics:
    count = len(table.records)
    population = max(count, SMALLEST_POPULATION)
    redundancy = redundancy_of(table, drawn(table, REDUNDANCY_SAMPLE))
    holders = table.values.records.astype(np.float32)
    shares = (holders[field.start : field.stop].astype(np.float64) for field in table.fields)
    chance = [np.square(share).sum() / (share.sum() + population - count) ** 2 if len(share) else 1 for share in shares]
    redundancy *= min(1, MOST_WEIGHT / max(float(-np.log(chance) @ redundancy), 1))
    weight = (-np.log(chance) * redundancy).astype(np.float32)
    rarity = rarity_of(table, population)
    return Statistics(population, redundancy, weight, rarity, positions(table), terms_of(table, weight, population))


def statistics_like(real: Statistics, table: Standardized, position: Floats) -> Statistics:
    """For a small table whose values and words carry their frequencies in the table that `real` describes."""
    terms = terms_of(table, real.weight, real.population, real.terms.idf[:GRAMS])
    return replace(real, rarity=rarity_of(table, real.population), position=position, terms=terms)


def rarity_of(table: Standardized, population: int) -> Floats:
    rarity: Floats = 1 - np.log(table.values.records.astype(np.float32)) / np.float32(np.log(population))
    return rarity


def positions(table: Standardized) -> Floats:
    position = np.zeros(len(table.values), np.float32)
    for field in table.fields:
        if field.type in {"number", "date", "ordinal"}:
            order = field.start + np.argsort(table.values.number[field.start : field.stop])
            holders = table.values.records[order]
            position[order] = (np.cumsum(holders) - holders / 2) / max(int(holders.sum()), 1)
    return position


def drawn(table: Standardized, size: int) -> Ints:
    """About `size` records, chosen by their ids' hashes, so that a few new rows hardly change the sample."""
    share = size / len(table.records)
    if share >= 1:
        return np.arange(len(table.records))
    return np.flatnonzero(table.records.draw < np.uint64(share * 2**64))


def redundancy_of(table: Standardized, records: Ints) -> Floats:
    """It stops a full name, a first name and a surname from counting as three agreements."""
    codes, field_count = table.records.codes[records], len(table.fields)
    record, field = np.nonzero(codes >= 0)
    words = table.values.tokens.take(codes[record, field])
    held = np.repeat(record, words.sizes) * len(table.tokens) + words.items
    held, field = np.divmod(np.unique(held * field_count + np.repeat(field, words.sizes)), field_count)
    _, which, holders = np.unique(held, return_inverse=True, return_counts=True)
    totals = np.bincount(field, minlength=field_count)
    return np.where(totals, np.bincount(field, 1 / holders[which], field_count) / np.maximum(totals, 1), 1)


def terms_of(table: Standardized, weight: Floats, population: int, gram_idf: Floats | None = None) -> Terms:
    text, words, spelling = text_bytes(table.values.text), table.values.tokens, text_bytes(table.tokens.text)
    sizes = np.minimum(text.sizes, GRAM_CHARACTERS) + words.sizes
    longest = sum(int(sizes[field.start : field.stop].max(initial=0)) for field in table.fields)
    is_code = np.zeros(GRAMS + len(table.tokens), np.bool_)
    is_code[GRAMS:] = np.minimum.reduceat(spelling.items[: spelling.starts[-1]], spelling.starts[:-1]) <= ord("9")
    is_code[GRAMS:] |= among(table.tokens.text, SERIES_WORDS)
    idf = np.empty(len(is_code), np.float32)
    slots = 1 << (4 * longest + 1024).bit_length()
    terms = Terms(table.records.codes, text, words, idf, is_code, float(np.log(population + 1)), weight, slots)

    if gram_idf is None:
        sample, holders = drawn(table, GRAM_SAMPLE), np.zeros(GRAMS, np.int64)
        count_grams(terms, sample, holders)
        gram_idf = np.log((max(len(sample), SMALLEST_POPULATION) + 1) / np.maximum(holders, 1))
    idf[:GRAMS] = gram_idf
    idf[GRAMS:] = np.log(np.float32(population + 1) / table.tokens.records.astype(np.float32))
    return terms
