"""Dates as people type them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Bools, Floats, Ints
from er_pipeline.standardizing.spellings import Spellings
from er_pipeline.standardizing.text import change_where, digits, flags, lengths, matches, rewrite, texts_of, words

_TIME_OF_DAY = r"[Tt ,:]+\d{1,2}:\d\d.*$"

# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTH_NAMES = (
    "jan january januar janner janv janvier ene enero gen gennaio janeiro januari",
    "feb february februar fev fevr fevrier febrero febbraio fevereiro februari",
    "mar march marz maerz mrz mars marzo marco mrt maart",
    "apr april avr avril abr abril aprile",
    "may mai mayo mag maggio maio mei",
    "jun june juni juin junio giu giugno junho",
    "jul july juli juil juillet julio lug luglio julho",
    "aug august aout ago agosto augustus",
    "sep sept september septembre septiembre set settembre setembro",
    "oct october okt oktober octobre octubre ott ottobre out outubro",
    "nov november novembre noviembre novembro",
    "dec december dez dezember decembre dic diciembre dicembre dezembro",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
# Weekdays, the endings of 1st and 1er, and the Chinese and Japanese signs for year, month and day.
_FILLERS = (
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|st|nd|rd|th|er|the|of|del?|nian|yue|ri)\b"
)
_PARTS = r"^(?P<first>\d{1,4}|[a-z]+) (?P<second>\d{1,2}|[a-z]+) (?P<third>\d{1,4})$"

# Outside these a year is taken for a typing error.
_FIRST_YEAR, _LAST_YEAR = 1000, 2199
# A two-digit year below the pivot is in the 2000s. It is fixed, so that a result does not depend on today's date.
PIVOT, BIRTH_PIVOT = 50, 30
_SPREADSHEET_DAY_ZERO = np.datetime64("1899-12-30")
# 1906 to 1927. These count only among longer serial dates, and none of them can be a year.
_EARLY_SERIAL = r"^(?:2[2-9]|[3-9]\d)\d\d$"


def parse_dates(spellings: Spellings, day_first: bool | None = None, pivot: int = PIVOT) -> tuple[pa.Array, Floats]:
    """yyyymmdd and the days since 1970. An impossible date keeps its digits, in that order if it can."""
    texts = _three_parts(spellings.text)
    parts = pc.extract_regex(texts, _PARTS)
    first, second, third = (pc.struct_field(parts, index).fill_null("0") for index in range(3))
    (a, a_named), (b, b_named), (c, _) = map(_part, (first, second, third))
    year_first = (lengths(first) == 4) & ~a_named
    year = np.where(year_first, a, np.where(lengths(third) == 2, c + np.where(c < pivot, 2000, 1900), c))
    clear = flags(parts.is_valid()) & (a >= 0) & (b >= 0) & (a < np.where(year_first, 10_000, 100))
    clear &= np.where(year_first, lengths(third) <= 2, lengths(third) % 2 == 0)

    in_doubt = clear & ~(year_first | a_named | b_named)
    only_day_first = in_doubt & (a > 12) & (b <= 12)
    only_month_first = in_doubt & (b > 12) & (a <= 12)
    usual = spellings.vote(only_day_first, only_month_first, tie=True, given=day_first)
    starts_with_month = a_named | only_month_first | (in_doubt & ~only_day_first & np.logical_not(usual))
    month = np.where(starts_with_month, a, b)
    day = np.where(year_first, c, np.where(starts_with_month, b, a))

    arranged = pc.utf8_lpad(pa.array(year * 10_000 + month * 100 + day).cast(pa.large_string()), 8, "0")
    as_typed = change_where(texts, ~matches(texts, "[a-z]"), digits)
    return pc.if_else(clear, arranged, as_typed), np.where(clear, _days(year, month, day), np.nan)


def _three_parts(texts: pa.Array) -> pa.Array:
    """Words without the time of day, with spaces between day, month and year."""
    texts = words(rewrite(texts, _TIME_OF_DAY + r"|^(\d+)\.0$|^\s*(\d{5})[.,]\d+\s*$", r"\1\2"))
    texts = change_where(texts, matches(texts, "[a-z]"), _without_fillers)
    if (serial := matches(texts, r"^\d{5}$")).any():
        early = matches(texts, _EARLY_SERIAL)
        texts = change_where(texts, serial | (early & (early.sum() < serial.sum())), _from_serial)
    # No month is 19 or 20, so a year at the end cannot be mistaken for a month and a day.
    texts = rewrite(texts, r"^([0-2]\d|3[01])([0-2]\d|3[01])((?:19|20)\d\d)$", r"\1 \2 \3")
    return rewrite(texts, r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3")


def _without_fillers(texts: pa.Array) -> pa.Array:
    return words(rewrite(rewrite(texts, "([a-z]+)", r" \1 "), _FILLERS))


def _from_serial(texts: pa.Array) -> pa.Array:
    dates = _SPREADSHEET_DAY_ZERO + np.asarray(texts.cast(pa.int64()))
    return words(pa.array(dates).cast(pa.large_string()))


def _part(texts: pa.Array) -> tuple[Ints, Bools]:
    """Each part's number (-1 for a word that is no month), and whether it was a word."""
    named = ~flags(pc.ascii_is_decimal(texts))
    months = np.array([*_MONTHS.values(), -1])[np.asarray(pc.index_in(texts, texts_of(_MONTHS)).fill_null(-1))]
    return np.where(named, months, np.asarray(pc.if_else(named, "0", texts).cast(pa.int64()))), named


def _days(year: Ints, month: Ints, day: Ints) -> Floats:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1)
    real = (year >= _FIRST_YEAR) & (year <= _LAST_YEAR) & (month >= 1) & (month <= 12)
    return np.where(real & (dates.astype("datetime64[M]") == months), dates.astype(np.int64), np.nan)
