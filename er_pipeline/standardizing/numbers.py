"""Numbers as people type them."""

import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Floats
from er_pipeline.standardizing.spellings import Spellings
from er_pipeline.standardizing.text import alphabet, change_where, matches, rewrite, squeeze, to_ascii

_CURRENCY_WORDS = (
    "usd|eur|euros?|gbp|chf|jpy|cny|rmb|inr|aud|cad|nzd|sek|nok|dkk|pln|czk|huf|rub|brl|mxn|zar|hkd|sgd|krw|kr|zl|kc|rs"
)
_SIGNS = r"(?i)(?:\b(?:us|au?|ca?|nz|hk|r)\$)|\p{Sc}|%"
_PLAIN = r"^-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?$"
# Indian numbers group by two above the thousands.
_GROUPED = r"[1-9]\d{{0,2}}(?:[{0} ']\d{{2,3}})*[{0} ']\d{{3}}"
_WITH_POINT = rf"^-?(?:{_GROUPED.format(',')}(?:\.\d*)?|\d+\.?\d*|\.\d+)(?:e[-+]?\d{{1,2}})?$"
_WITH_COMMA = rf"^-?(?:{_GROUPED.format('.')}(?:,\d*)?|\d+,?\d*|,\d+)(?:e[-+]?\d{{1,2}})?$"

# Cleaned text has no punctuation, and a number should stay one word: -12.5 is spelled m12p5.
_SPELLED = alphabet(string.digits + "e")
_SPELLED[[ord("-"), ord(".")]] = ord("m"), ord("p")
# Above this a float no longer holds every whole number.
_LARGEST_WHOLE = 2.0**53


def parse_numbers(spellings: Spellings, decimal: str | None = None) -> Floats:
    """Each spelling's value, or NaN. Only what can be read both ways, such as 1,250, follows its column."""
    texts = change_where(spellings.text, ~matches(spellings.text, _PLAIN), _bare)
    point, comma = matches(texts, _WITH_POINT), matches(texts, _WITH_COMMA)
    prefer_comma = spellings.vote(comma & ~point, point & ~comma, tie=False, given=decimal == "," if decimal else None)
    comma &= prefer_comma | ~point
    texts = change_where(texts, comma, lambda some: pc.replace_substring(rewrite(some, r"\."), ",", "."))
    texts = pc.if_else(point | comma, rewrite(texts, "[, ']"), "nan")
    return np.asarray(texts.cast(pa.float64())) + 0.0  # adding zero turns -0 into 0


def _bare(texts: pa.Array) -> pa.Array:
    """Without currency, and with a leading minus for the ways in which accountants write one."""
    texts = pc.ascii_lower(to_ascii(rewrite(texts, _SIGNS)))
    texts = rewrite(texts, rf"(^|[^a-z])(?:{_CURRENCY_WORDS})\.?([^a-z]|$)", r"\1\2")
    texts = rewrite(pc.ascii_trim(texts, string.whitespace + "+"), r"[.,]-+$")
    return rewrite(texts, r"^\( *(.*?) *\)$|^- +(.*)$|^(.*\d) *-$", r"-\1\2\3")


def spell_numbers(numbers: Floats) -> pa.Array:
    """One spelling for each value."""
    whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < _LARGEST_WHOLE)
    as_whole = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.large_string())
    return squeeze(pc.if_else(whole, as_whole, pa.array(numbers).cast(pa.large_string())), _SPELLED)


def undo_spreadsheet(texts: pa.Array) -> pa.Array:
    """Digits that passed through a float: 60609.0 is 60609, and 4.47701E+11 has lost what told it from others."""
    return rewrite(texts, r"^(\d+)\.0$|^\d[.,]\d+[eE]\+\d+$", r"\1")
