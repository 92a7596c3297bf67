"""One cleaner for each field type. A new type is a name in `FieldType` and a function here."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Floats
from er_pipeline.settings.fields import FieldSettings, FieldType
from er_pipeline.standardizing.dates import BIRTH_PIVOT, PIVOT, parse_dates
from er_pipeline.standardizing.numbers import parse_numbers, spell_numbers
from er_pipeline.standardizing.spellings import Cleaned, Spellings
from er_pipeline.standardizing.text import (
    change_where,
    compact,
    digits,
    flags,
    lengths,
    matches,
    rewrite,
    texts_of,
    to_ascii,
    word_set,
    words,
)

type Cleaner = Callable[[Spellings, FieldSettings], Cleaned]

CLEANERS: dict[FieldType, Cleaner] = {}

_FALSE = word_set("0 false f no n off nein falsch non faux nao nee nej falso")
_TRUE = word_set("1 true t yes y on x ja j wahr oui vrai si sim verdadero")
BOOLEANS = dict.fromkeys(_FALSE, 0) | dict.fromkeys(_TRUE, 1)
_MALE = word_set("male man boy mannlich mann homme masculin masculino hombre maschio")
_FEMALE = word_set("female woman girl w weiblich frau femme feminin femenino feminino mujer femmina vrouw")
GENDERS = dict.fromkeys(_MALE, "m") | dict.fromkeys(_FEMALE, "f")

# Narrow on purpose: <Anna Smith> is a name.
_HTML_TAG = r"(?i)</?(?:[abipu]|br|em|strong|span|div|font|[uo]l|li|h\d|t[drh]|table|img)(?: [^<>]*=[^<>]*| ?/)?>"

# Country calling codes form a prefix code: these have one or two digits, and all others three.
_COUNTRY_CODE = r"^(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})0?(.*)"
_EXTENSION = r"(?i)(\d[ ,;(]*)(?:x|ext|extension|#)[ .:]*\d{1,5}\)?\s*$"
# The last ten digits tell numbers apart everywhere, and leave out trunk prefixes other than 0, such as 1 and 8.
_NATIONAL_DIGITS = 10


def clean(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    return CLEANERS["identifier" if settings.role == "postcode" else settings.type](spellings, settings)


def cleans(*types: FieldType) -> Callable[[Cleaner], Cleaner]:
    def register(cleaner: Cleaner) -> Cleaner:
        CLEANERS.update(dict.fromkeys(types, cleaner))
        return cleaner

    return register


@cleans("person_name", "organisation", "address", "text", "long_text")
def clean_words(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    return Cleaned(words(rewrite(spellings.text, _HTML_TAG, " ")))


@cleans("category")
def clean_category(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    text = words(rewrite(spellings.text, r"^(\d+)\.0$", r"\1"))
    if settings.role == "gender":
        text = pc.coalesce(texts_of(GENDERS.values()).take(pc.index_in(text, texts_of(GENDERS))), text)
    return Cleaned(text)


@cleans("identifier")
def clean_identifier(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    text = compact(_undo_spreadsheet(spellings.text))
    # Spreadsheets drop the leading zeros of a number, so they cannot count.
    padded = flags(pc.and_(pc.starts_with(text, "0"), pc.ascii_is_decimal(text)))
    return Cleaned(change_where(text, padded, lambda some: rewrite(some, r"^0+(\d)", r"\1")))


@cleans("phone")
def clean_phone(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    """The national number without its trunk prefix: +44 (0)113 496 0101 and 0113 496 0101 are 1134960101."""
    typed = to_ascii(spellings.text)
    punctuated = ~flags(pc.ascii_is_decimal(typed))
    typed = change_where(typed, punctuated, lambda some: rewrite(_undo_spreadsheet(some), _EXTENSION, r"\1"))
    dialled = digits(change_where(typed, punctuated, lambda some: rewrite(some, r"^\D*\+", "00")))
    text = pc.ascii_ltrim(dialled, "0")
    international = flags(pc.starts_with(dialled, "00")) & (lengths(text) >= _NATIONAL_DIGITS - 1)
    text = change_where(text, international, lambda some: rewrite(some, _COUNTRY_CODE, r"\1"))

    # A country code whose plus sign was lost shows in that the rest has the column's usual length.
    sizes = lengths(text)
    usual = np.bincount(sizes[sizes > 0], minlength=1).argmax()

    def without_country(some: pa.Array) -> pa.Array:
        rest = rewrite(some, _COUNTRY_CODE, r"\1")
        return pc.if_else(lengths(rest) == usual, rest, some)

    unmarked = ~flags(pc.starts_with(dialled, "0")) & (sizes > usual + 1) & (sizes >= _NATIONAL_DIGITS)
    text = change_where(text, unmarked, without_country)
    too_long = lengths(text) > _NATIONAL_DIGITS
    return Cleaned(change_where(text, too_long, lambda some: pc.utf8_slice_codeunits(some, -_NATIONAL_DIGITS)))


def _undo_spreadsheet(texts: pa.Array) -> pa.Array:
    """Digits that passed through a float: 60609.0 is 60609, and 4.47701E+11 has lost what told it from others."""
    return rewrite(texts, r"^(\d+)\.0$|^\d[.,]\d+[eE]\+\d+$", r"\1")


@cleans("email")
def clean_email(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    """The words of the address alone, without `mailto:` or a display name."""
    text = spellings.text
    wrapped = matches(text, "[<:]")
    text = change_where(text, wrapped, lambda some: rewrite(some, r"(?i)^.*(?:<|mailto:)([^<>]+@[^<>]+).*$", r"\1"))
    return Cleaned(words(text))


@cleans("date")
def clean_date(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    pivot = BIRTH_PIVOT if settings.role == "birth_date" else PIVOT
    return Cleaned(*parse_dates(spellings, settings.day_first, pivot))


@cleans("number")
def clean_number(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    return _numbers_or_words(parse_numbers(spellings, settings.decimal), spellings)


@cleans("boolean")
def clean_boolean(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    text = clean_category(spellings, settings).text
    number = np.array([*BOOLEANS.values(), np.nan])[np.asarray(pc.index_in(text, texts_of(BOOLEANS)).fill_null(-1))]
    return _numbers_or_words(number, spellings)


@cleans("ordinal")
def clean_ordinal(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    if not settings.order:
        return clean_number(spellings, settings)
    # Grades such as A+ and A differ in punctuation only, so the exact spelling is looked up first.
    order = texts_of(settings.order)
    exact = pc.index_in(pc.utf8_lower(pc.utf8_trim_whitespace(spellings.text)), pc.utf8_lower(order))
    text = words(spellings.text)
    rank = pc.coalesce(exact, pc.if_else(lengths(text) > 0, pc.index_in(text, words(order)), None))
    names = words(order).to_pylist()
    distinct = (name if name and names.count(name) == 1 else f"{name}{at}" for at, name in enumerate(names))
    return Cleaned(
        pc.coalesce(texts_of(distinct).take(rank), text), np.asarray(rank.cast(pa.float64()).fill_null(np.nan))
    )


def _numbers_or_words(number: Floats, spellings: Spellings) -> Cleaned:
    return Cleaned(pc.if_else(np.isnan(number), words(spellings.text), spell_numbers(number)), number)
