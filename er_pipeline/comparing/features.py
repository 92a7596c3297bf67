"""Similarities as the numbers that a model weighs. Every one is 0 where a value is missing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from er_pipeline.arrays import Bytes, Floats, Ints
from er_pipeline.comparing import terms
from er_pipeline.comparing.edges import compare_pairs
from er_pipeline.comparing.sounds import same_sound
from er_pipeline.comparing.statistics import Statistics, statistics_of
from er_pipeline.comparing.tables import FULL, ComparedPairs
from er_pipeline.comparing.terms import (
    CODE,
    GRAM,
    LEFT,
    LEFT_FOUND,
    LEFT_LONE,
    RIGHT,
    RIGHT_FOUND,
    RIGHT_LONE,
    SHARED,
    WORD,
)
from er_pipeline.comparing.variants import Variants, variants_of
from er_pipeline.kernels import AHEAD, kernel, prefetch
from er_pipeline.partitions import over_partitions
from er_pipeline.standardizing.tables import Standardized

CHEAP = ("present", "edit", "prefix", "rare_equal", "near")
COSTLY = (
    "gram_cosine",
    "gram_containment",
    "word_cosine",
    "word_containment",
    "shared_words",
    "code_containment",
    "both_have_codes",
    "found_anywhere",
    "same_sound",
    "codes_clash",
    "lone_code",
    "words_clash",
    "lone_word",
)
MEASURES = CHEAP + COSTLY
PRESENT, EDIT, PREFIX, RARE_EQUAL, NEAR = range(len(CHEAP))
GRAM_COSINE, GRAM_CONTAINMENT, WORD_COSINE, WORD_CONTAINMENT, SHARED_WORDS = range(len(CHEAP), len(CHEAP) + 5)
CODES, HAS_CODES, FOUND, SOUND, CODES_CLASH, LONE_CODE, WORDS_CLASH, LONE_WORD = range(SHARED_WORDS + 1, len(MEASURES))
# The whole record has measures of its own in place of the cheap ones.
WHOLE_MEASURES = ("intercept", "gram_vector", "word_vector", "field_agreement", "same_source", *COSTLY)
INTERCEPT, GRAM_VECTOR, WORD_VECTOR, FIELD_AGREEMENT, SAME_SOURCE = range(5)
# Field agreement is a weighted mean with this much weight on "no", so that one shared field is not a perfect score.
DOUBT_WEIGHT = 3
# The gap at which two values are half near: a week, one rank or, where it is 0, the smaller value itself.
NEAR_SCALE = {"date": 7.0, "ordinal": 1.0, "number": 0.0}
# A word is fully established once it is in e to the power of this many records.
ESTABLISHED = 2.5
PAIRS_PER_PARTITION = 4_000


@dataclass(frozen=True)
class Comparer:
    table: Standardized

    @cached_property
    def statistics(self) -> Statistics:
        return self.table.derived(statistics_of)

    @cached_property
    def variants(self) -> Variants:
        return self.table.derived(variants_of)

    @property
    def names(self) -> list[str]:
        """Of the measures that `full` gives, flattened."""
        by_field = [f"{field.name}: {measure}" for field in self.table.fields for measure in MEASURES]
        return by_field + [f"whole record: {measure}" for measure in WHOLE_MEASURES]

    def compare(self, left: Ints, right: Ints) -> ComparedPairs:
        return compare_pairs(self.table, self.variants, left, right)

    def cheap(self, pairs: ComparedPairs, out: Floats | None = None) -> Floats:
        """[pairs, fields, CHEAP]"""
        if out is None:
            out = np.zeros((len(pairs), len(self.table.fields), len(CHEAP)), np.float32)
        values, fields = self.table.values, self.table.fields
        scale = np.array([NEAR_SCALE.get(field.type, np.nan) for field in fields])
        codes, rarity = self.table.records.codes, self.statistics.rarity
        _cheap(
            codes,
            rarity,
            values.number,
            self.statistics.position,
            scale,
            pairs.left,
            pairs.right,
            pairs.edit,
            pairs.prefix,
            out,
        )
        return out

    def full(self, pairs: ComparedPairs) -> Floats:
        """[pairs, fields and then the whole record, MEASURES]"""
        rows, statistics = len(self.table.fields) + 1, self.statistics
        source = self.table.records.source
        out = np.zeros((len(pairs), rows, len(MEASURES)), np.float32)

        def work(start: int, stop: int) -> None:
            part = pairs.take(slice(start, stop))
            sums, products = (
                np.zeros((len(part), rows, 3, terms.SUMS), np.float32),
                np.zeros((len(part), 2, 3), np.float32),
            )
            terms.overlap(statistics.terms, part.left, part.right, sums, products)
            _costly(
                sums,
                products,
                statistics.weight,
                float(np.log(statistics.population)),
                self.cheap(part, out[start:stop]),
            )

            same_sound(statistics.terms, part.left, part.right, out[start:stop], SOUND)
            if len(self.table.duplicate_free) > 1:
                out[start:stop, -1, SAME_SOURCE] = source[part.left] == source[part.right]

        over_partitions(work, len(pairs), PAIRS_PER_PARTITION)
        return out


@kernel
def _cheap(
    codes: Ints, rarity: Floats, number: Floats, position: Floats, scale: Floats, left: Ints, right: Ints, edit: Bytes,
    prefix: Bytes, out: Floats,
) -> None:  # fmt: skip
    for pair in range(len(left)):
        for field in range(codes.shape[1]):
            prefetch(rarity, np.int64(max(codes[left[min(pair + AHEAD, len(left) - 1)], field], 0)))
            present = edit[pair, field] > 0
            out[pair, field, PRESENT] = present
            out[pair, field, EDIT] = np.float32(edit[pair, field] - present) * np.float32(1 / (FULL - 1))
            out[pair, field, PREFIX] = np.float32(prefix[pair, field] - present) * np.float32(1 / (FULL - 1))
            out[pair, field, RARE_EQUAL] = rarity[max(codes[left[pair], field], 0)] * (edit[pair, field] == FULL)
    for field in range(codes.shape[1]):
        for pair in range(len(left) if scale[field] >= 0 else 0):
            prefetch(codes, np.int64(right[min(pair + 2 * AHEAD, len(left) - 1)]) * codes.shape[1] + field)
            one, other = max(codes[left[pair], field], 0), max(codes[right[pair], field], 0)
            a, b = number[one], number[other]
            near = 1 / (1 + abs(a - b) / (scale[field] or min(abs(a), abs(b)) + 1e-300))
            out[pair, field, NEAR] = near if edit[pair, field] and near >= 0 else 0
            if edit[pair, field] and near >= 0 and one != other:
                # Unequal numbers agree as rarely as two random ones lie this close.
                out[pair, field, RARE_EQUAL] = max(-np.log(2 * abs(position[one] - position[other]) + 1e-5) / 8, 0)


@kernel
def _costly(sums: Floats, products: Floats, weight: Floats, log_population: float, out: Floats) -> None:
    tiny, total_weight = np.float32(1e-9), 1e-9
    for share in weight:  # with `sum`, loading this kernel would import SciPy
        total_weight += share
    for pair in range(len(sums)):
        for field in range(sums.shape[1]):
            of, measures = sums[pair, field], out[pair, field]
            for kind, place in ((GRAM, GRAM_COSINE), (WORD, WORD_COSINE)):
                measures[place] = of[kind, SHARED] / (np.sqrt(of[kind, LEFT] * of[kind, RIGHT]) + tiny)
                measures[place + 1] = of[kind, SHARED] / (min(of[kind, LEFT], of[kind, RIGHT]) + tiny)
            measures[SHARED_WORDS] = np.log1p(of[WORD, SHARED] / log_population)
            fewer_codes = min(of[CODE, LEFT], of[CODE, RIGHT])
            measures[CODES], measures[HAS_CODES] = of[CODE, SHARED] / (fewer_codes + tiny), fewer_codes > 0
            measures[FOUND] = max(
                of[GRAM, LEFT_FOUND] / (of[GRAM, LEFT] + tiny), of[GRAM, RIGHT_FOUND] / (of[GRAM, RIGHT] + tiny)
            )
            if field < len(weight) and measures[PRESENT]:
                one, other = of[CODE, LEFT] - of[CODE, LEFT_FOUND], of[CODE, RIGHT] - of[CODE, RIGHT_FOUND]
                measures[CODES_CLASH], measures[LONE_CODE] = min(one, other) > 1e-3, max(one, other) > 1e-3
                one, other = of[WORD, LEFT_LONE], of[WORD, RIGHT_LONE]
                measures[WORDS_CLASH] = min(min(one, other) / ESTABLISHED, 1)
                measures[LONE_WORD] = min(max(one, other) / ESTABLISHED, 1)
                for place in range(CODES_CLASH, LONE_WORD + 1):
                    out[pair, -1, place] += measures[place] * weight[field] / total_weight
        for kind, place in ((GRAM, GRAM_VECTOR), (WORD, WORD_VECTOR)):
            product = products[pair, kind]
            out[pair, -1, place] = product[SHARED] / (np.sqrt(product[LEFT] * product[RIGHT]) + tiny)
        agreed, present = 0.0, float(DOUBT_WEIGHT)
        for field in range(len(weight)):
            agreed += weight[field] * (out[pair, field, GRAM_COSINE] + out[pair, field, GRAM_CONTAINMENT]) / 2
            present += weight[field] * out[pair, field, PRESENT]
        out[pair, -1, INTERCEPT], out[pair, -1, FIELD_AGREEMENT] = 1, agreed / present
