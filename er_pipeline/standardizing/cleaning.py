"""One cleaner for each field type. A new type is a name in `FieldType` and a function here."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Floats
from er_pipeline.settings.fields import FieldSettings, FieldType
from er_pipeline.standardizing.addresses import standard_addresses, standard_localities
from er_pipeline.standardizing.contacts import standard_emails, standard_phones
from er_pipeline.standardizing.dates import BIRTH_PIVOT, PIVOT, parse_dates
from er_pipeline.standardizing.names import standard_names
from er_pipeline.standardizing.numbers import parse_numbers, spell_numbers, undo_spreadsheet
from er_pipeline.standardizing.organisations import standard_organisations
from er_pipeline.standardizing.placeholders import ALWAYS
from er_pipeline.standardizing.products import standard_texts
from er_pipeline.standardizing.spellings import Cleaned, Spellings
from er_pipeline.standardizing.text import (
    among,
    change_where,
    compact,
    flags,
    holding,
    lengths,
    rewrite,
    texts_of,
    word_set,
    words,
)

type Cleaner = Callable[[Spellings, FieldSettings], Cleaned]

CLEANERS: dict[FieldType, Cleaner] = {}

_FALSE = word_set("0 false f no n off nein falsch non faux nao nee nej falso net nie")
_TRUE = word_set("1 true t yes y on x ja j wahr oui vrai si sim verdadero da tak")
BOOLEANS = dict.fromkeys(_FALSE, 0) | dict.fromkeys(_TRUE, 1)
_MALE = word_set("male man boy mannlich mann homme masculin masculino hombre maschio")
_FEMALE = word_set("female woman girl w weiblich frau femme feminin femenino feminino mujer femmina vrouw")
GENDERS = dict.fromkeys(_MALE, "m") | dict.fromkeys(_FEMALE, "f")

# Narrow on purpose: <Anna Smith> is a name.
_HTML_TAG = r"(?i)</?(?:[abipu]|br|em|strong|span|div|font|[uo]l|li|h\d|t[drh]|table|img)(?: [^<>]*=[^<>]*| ?/)?>"


def clean(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    return CLEANERS["identifier" if settings.role == "postcode" else settings.type](spellings, settings)


def cleans(*types: FieldType) -> Callable[[Cleaner], Cleaner]:
    def register(cleaner: Cleaner) -> Cleaner:
        CLEANERS.update(dict.fromkeys(types, cleaner))
        return cleaner

    return register


@cleans("person_name")
def clean_name(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    return Cleaned(standard_names(_untagged(spellings), settings.role))


@cleans("organisation")
def clean_organisation(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    typed = _untagged(spellings)
    # Joining the initials of N/K would hide that it is a placeholder.
    plain = words(typed)
    return Cleaned(pc.if_else(among(plain, ALWAYS), plain, standard_organisations(typed)))


@cleans("address")
def clean_address(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    standard = standard_localities if settings.role == "locality" else standard_addresses
    return Cleaned(standard(_untagged(spellings)))


@cleans("text", "long_text")
def clean_text(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    return Cleaned(standard_texts(_untagged(spellings)))


def _untagged(spellings: Spellings) -> pa.Array:
    return change_where(spellings.text, holding(spellings.text, "<"), lambda some: rewrite(some, _HTML_TAG, " "))


@cleans("category")
def clean_category(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    text = words(rewrite(spellings.text, r"^(\d+)\.0$", r"\1"))
    if settings.role == "gender":
        text = pc.coalesce(texts_of(GENDERS.values()).take(pc.index_in(text, texts_of(GENDERS))), text)
    return Cleaned(text)


@cleans("identifier")
def clean_identifier(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    text = compact(undo_spreadsheet(spellings.text))
    # Spreadsheets drop the leading zeros of a number, so they cannot count.
    padded = flags(pc.and_(pc.starts_with(text, "0"), pc.ascii_is_decimal(text)))
    return Cleaned(change_where(text, padded, lambda some: rewrite(some, r"^0+(\d)", r"\1")))


@cleans("phone")
def clean_phone(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    return Cleaned(standard_phones(spellings.text, spellings.habit))


@cleans("email")
def clean_email(spellings: Spellings, settings: FieldSettings) -> Cleaned:
    return Cleaned(standard_emails(spellings.text))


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
