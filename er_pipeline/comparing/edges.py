"""The cheap comparison that every pair gets: edit similarity and common prefix, field by field."""

import numpy as np

from er_pipeline.arrays import Bytes, Ints, Ragged, read_only, text_bytes
from er_pipeline.blocking.tables import Components
from er_pipeline.comparing.tables import FULL, ComparedPairs, PairFeatures
from er_pipeline.comparing.variants import Variants, variants_of
from er_pipeline.kernels import AHEAD, kernel, places_of, prefetch
from er_pipeline.partitions import gathered_columns
from er_pipeline.standardizing.tables import Standardized

# One machine word holds a bit per character.
EDIT_CHARACTERS = 64
PAIRS_PER_PARTITION = 50_000
# Pairs whose texts are fetched together before any is compared, so that their cache misses overlap.
BATCH = 64
# A nickname, or a date with day and month swapped, counts as a slip of the pen.
VARIANT = 1 + int((FULL - 1) * 0.86)


def compare_edges(components: Components, table: Standardized) -> PairFeatures:
    return PairFeatures(compare_pairs(table, table.derived(variants_of), components.edges.left, components.edges.right))


def compare_pairs(table: Standardized, variants: Variants, left: Ints, right: Ints) -> ComparedPairs:
    left, right = left.astype(np.int32, copy=False), right.astype(np.int32, copy=False)
    text = text_bytes(table.values.text)
    if len(text.items) < EDIT_CHARACTERS:
        text = Ragged(text.starts, read_only(np.pad(text.items, (0, EDIT_CHARACTERS))))

    def work(start: int, stop: int) -> tuple[Bytes, Bytes]:
        edit, prefix = np.empty((2, stop - start, len(table.fields)), np.uint8)
        _compare(table.records.codes, text, variants, left[start:stop], right[start:stop], edit, prefix)
        return edit, prefix

    return ComparedPairs(left, right, *gathered_columns(work, len(left), PAIRS_PER_PARTITION))


@kernel
def _compare(
    codes: Ints, text: Ragged, variants: Variants, left: Ints, right: Ints, edit: Bytes, prefix: Bytes
) -> None:
    """Optimal string alignment distance by Hyyrö's bit-parallel method: a swap of two letters is one edit.

    Each row of `jobs` is a pair of unequal values: pair, field, then the start and length of either text.
    """
    chars, jobs = text.items, np.empty((BATCH * codes.shape[1], 6), np.int64)
    crossed, is_date, has_given, first_word, name, rest, (nickname_starts, nicknames) = variants
    one = np.uint64(1)
    for batch in range(0, len(left), BATCH):
        count = 0
        for pair in range(batch, min(batch + BATCH, len(left))):
            prefetch(codes, np.int64(right[min(pair + 2 * AHEAD, len(left) - 1)]) * codes.shape[1])
            for field in range(codes.shape[1]):
                a, b = codes[left[pair], field], codes[right[pair], field]
                if crossed[field] >= 0 and a != b:
                    other_a, other_b = codes[left[pair], crossed[field]], codes[right[pair], crossed[field]]
                    found = min(a, other_b) >= 0 and first_word[a] == first_word[other_b]
                    if other_a != other_b and (
                        found or (min(b, other_a) >= 0 and first_word[b] == first_word[other_a])
                    ):
                        b = other_b if min(a, b, other_a, other_b) >= 0 else b
                jobs[count, 0], jobs[count, 1], jobs[count, 2], jobs[count, 4] = pair, field, a, b
                prefetch(text.starts, np.int64(max(b, 0)))
                count += (a >= 0) & (b >= 0) & (a != b)
                edit[pair, field] = prefix[pair, field] = FULL * ((a >= 0) & (a == b))
        for job in range(count):
            a, b = jobs[job, 2], jobs[job, 4]
            if has_given[jobs[job, 1]] and name[a] >= 0 and rest[a] == rest[b]:
                for at in range(nickname_starts[name[a]], nickname_starts[name[a] + 1]):
                    if nicknames[at] == name[b]:
                        edit[jobs[job, 0], jobs[job, 1]] = VARIANT
            jobs[job, 2], jobs[job, 3] = text.starts[a], min(text.starts[a + 1] - text.starts[a], EDIT_CHARACTERS)
            jobs[job, 4], jobs[job, 5] = text.starts[b], min(text.starts[b + 1] - text.starts[b], EDIT_CHARACTERS)
            prefetch(chars, jobs[job, 2])
            prefetch(chars, jobs[job, 2] + EDIT_CHARACTERS - 1)
            prefetch(chars, jobs[job, 4])
        for job in range(count):
            a, a_size, b, b_size = jobs[job, 2], jobs[job, 3], jobs[job, 4], jobs[job, 5]
            # The window may reach into the next texts, since a higher bit never acts on a lower one.
            window, shorter = min(a, len(chars) - EDIT_CHARACTERS), min(a_size, b_size)
            up, down, diagonal, before = ~np.uint64(0), np.uint64(0), np.uint64(0), np.uint64(0)
            distance, last, common = a_size, one << np.uint64(a_size - 1), 0
            for at in range(b_size):
                match = places_of(chars[np.uint64(b + at)], chars, window) >> np.uint64(a - window)
                common += ((match >> np.uint64(at) & one) != 0) & (common == at)
                diagonal = (((match & up) + up) ^ up) | match | down | (((~diagonal & match) << one) & before)
                gain, loss = down | ~(diagonal | up), diagonal & up
                distance += np.int64((gain & last) != 0) - np.int64((loss & last) != 0)
                gain = (gain << one) | one
                up, down, before = (loss << one) | ~(diagonal | gain), gain & diagonal, match
            common = min(common, shorter)
            # Only equal values reach FULL, also where they differ beyond the characters compared.
            alike = 1 + int((FULL - 1) * (1 - distance / max(a_size, b_size)) + 0.5)
            if is_date[jobs[job, 1]] and a_size == b_size == 8 and common >= 4:
                swapped = True
                for at in range(4):
                    swapped &= chars[a + 4 + at] == chars[b + 4 + (at + 2) % 4]
                alike = max(alike, VARIANT * swapped)
            edit[jobs[job, 0], jobs[job, 1]] = max(min(alike, FULL - 1), edit[jobs[job, 0], jobs[job, 1]])
            prefix[jobs[job, 0], jobs[job, 1]] = 1 + int((FULL - 1) * common / shorter + 0.5)
