"""Text in any script, reduced to a-z, 0-9 and single spaces."""

import html
import re
import string
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii

from er_pipeline.arrays import Bools, Bytes, Ints, Ragged, as_texts, text_bytes
from er_pipeline.kernels import kernel

# Enough to tell any two descriptions apart; it bounds the cost of a cell that holds a whole document.
MAX_LENGTH = 1000
# Entities and punctuation make a spelling longer than its cleaned text, but not by more than this.
_MAX_SPELLING = 10 * MAX_LENGTH

_DROP = 0
_MARK = "\x01"
_SPACE = ord(" ")
_ENTITY = re.compile(r"&#?[0-9A-Za-z]+;")
# Chinese is written without spaces, so each character counts as a word.
_HAN = re.compile("[\u3400-\u9fff]")


def texts_of(values: Iterable[str | None]) -> pa.Array:
    return pa.array(values, pa.large_string())


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def alphabet(kept: str, *, others: int = _DROP, dropped: str = "") -> Bytes:
    """What `squeeze` writes for each byte: `kept` in lower case, nothing for `dropped`, and `others` for the rest."""
    table = np.full(256, others, np.uint8)
    table[list(kept.encode())] = list(kept.lower().encode())
    table[list(dropped.encode())] = _DROP
    return table


_WORDS = alphabet(string.ascii_letters + string.digits, others=_SPACE, dropped="'`")
_COMPACT = alphabet(string.ascii_letters + string.digits)
_DIGITS = alphabet(string.digits)


def words(texts: pa.Array) -> pa.Array:
    """`O'Brien-Müller` becomes `obrien muller`."""
    return squeeze(to_ascii(texts), _WORDS)


def compact(texts: pa.Array) -> pa.Array:
    """`LS1 4-AB` becomes `ls14ab`."""
    return squeeze(to_ascii(texts), _COMPACT)


def digits(texts: pa.Array) -> pa.Array:
    return squeeze(to_ascii(texts), _DIGITS)


def to_ascii(texts: pa.Array) -> pa.Array:
    """Transliterate and decode HTML entities. Punctuation stays, and so may case."""
    data = text_bytes(texts).items
    if data.max(initial=0) > 127:
        texts = change_where(texts, ~flags(pc.string_is_ascii(texts)), _transliterate)
    if (data == ord("&")).any():
        texts = change_where(texts, matches(texts, _ENTITY.pattern), _transliterate)
    return texts


def _transliterate(texts: pa.Array) -> pa.Array:
    def one(text: str) -> str:
        # Folding comes first because anyascii spells some capitals differently from their small letters.
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text[:_MAX_SPELLING].casefold()).casefold()
        return anyascii(_HAN.sub(r" \g<0> ", unicodedata.normalize("NFC", text)))

    return texts_of(map(one, texts.to_pylist()))


def squeeze(texts: pa.Array, table: Bytes) -> pa.Array:
    """Translate each byte by `table`, leaving single spaces between words and at most MAX_LENGTH bytes."""
    source = text_bytes(texts)
    starts = np.zeros(len(texts) + 1, np.int64)
    data = np.empty(source.starts[-1] - source.starts[0], np.uint8)
    _squeeze(source, table, starts, data)
    return as_texts(Ragged(starts, data))


@kernel
def _squeeze(source: Ragged, table: Bytes, starts: Ints, data: Bytes) -> None:
    """Write text i of `source` to data[starts[i]:starts[i + 1]]. No text grows, so `data` has room."""
    end = 0
    for row in range(len(starts) - 1):
        start = end
        for position in range(source.starts[row], source.starts[row + 1]):
            byte = table[source.items[position]]
            if byte == _DROP or (byte == _SPACE and (end == start or data[end - 1] == _SPACE)):
                continue
            data[end] = byte
            end += 1
            if end - start == MAX_LENGTH:
                break
        if end > start and data[end - 1] == _SPACE:
            end -= 1
        starts[row + 1] = end


def flags(mask: pa.Array) -> Bools:
    return np.asarray(mask.to_numpy(zero_copy_only=False), np.bool_)


def lengths(texts: pa.Array) -> Ints:
    return text_bytes(texts).sizes


def matches(texts: pa.Array, pattern: str) -> Bools:
    return flags(pc.match_substring_regex(texts, pattern))


def holding(texts: pa.Array, characters: str) -> Bools:
    """Which texts hold any of these ASCII characters. Where none does, this is far cheaper than a pattern."""
    data = text_bytes(texts).items.tobytes()
    if not any(character in data for character in characters.encode()):
        return np.zeros(len(texts), np.bool_)
    return matches(texts, f"[{characters}]")


def among(texts: pa.Array, choices: Iterable[str]) -> Bools:
    return flags(pc.is_in(texts, texts_of(choices)))


def change_where(texts: pa.Array, chosen: Bools, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply a costly `change` to the chosen texts only."""
    if not chosen.any():
        return texts
    mask = pa.array(chosen)
    return pc.replace_with_mask(texts, mask, change(texts.filter(mask)))


def rewrite(texts: pa.Array, pattern: str, replacement: str = "") -> pa.Array:
    """Replace each match of an RE2 pattern. Looking for one is several times cheaper than replacing it."""
    return change_where(
        texts, matches(texts, pattern), lambda hit: pc.replace_substring_regex(hit, pattern, replacement)
    )


def rewrite_distinct(texts: pa.Array, pattern: str, change: Callable[[str], str]) -> pa.Array:
    """Replace each match of an RE2 pattern by what `change` makes of it, calling that once per distinct match."""

    def replace(some: pa.Array) -> pa.Array:
        marked = pc.replace_substring_regex(pc.replace_substring(some, _MARK, " "), pattern, rf"{_MARK}\0{_MARK}")
        lists = pc.split_pattern(marked, _MARK)
        pieces, starts = lists.flatten(), np.asarray(lists.offsets)
        found = (np.arange(len(pieces)) - np.repeat(starts[:-1], np.diff(starts))) % 2 == 1
        return join(pa.LargeListArray.from_arrays(starts, change_where(pieces, found, change_each)), "")

    def change_each(found: pa.Array) -> pa.Array:
        distinct = found.dictionary_encode()
        return texts_of(map(change, distinct.dictionary.to_pylist())).take(distinct.indices)

    return change_where(texts, matches(texts, pattern), replace)


def join(lists: pa.Array, between: str) -> pa.Array:
    return pc.binary_join(lists, pa.scalar(between, pa.large_string()))


def blank(texts: pa.Array, chosen: Bools) -> pa.Array:
    return pc.if_else(chosen, "", texts) if chosen.any() else texts
