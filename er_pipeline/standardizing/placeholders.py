"""Values that stand for "not known", and so must never count as agreement."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bools, Ints
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.standardizing.tables import MISSING
from er_pipeline.standardizing.text import among, lengths, matches, word_set

# As they are after cleaning, with _ for a space. The longer ones also count without their spaces.
_PHRASES = word_set("""
    n_a n_k n_d k_a none unknown unk missing blank empty undefined unspecified unavailable undisclosed withheld
    redacted refused declined tbd tba tbc xxx xxxx xxxxx not_available not_applicable not_known not_given not_provided
    not_specified not_stated not_set not_listed no_data no_value no_name no_address no_phone no_email no_fixed_abode
    no_fixed_address unknown_unknown n_a_n_a null_null none_none test_test fnu lnu div_0 unbekannt keine keine_angabe
    inconnu inconnue non_renseigne aucun desconocido sin_datos ninguno sconosciuto onbekend desconhecido nao_informado
    neizvestno net_dannykh
    """)
ALWAYS = {phrase.replace("_", gap) for phrase in _PHRASES for gap in (" ", "") if gap or len(phrase) > 3}
# What databases and data frames write for nothing. Each is also somebody's name, and NA is Namibia.
NULL_WORDS = frozenset({"na", "nan", "nil", "null"})
# Beside any of these, in a column of two-letter codes, NA is a country or a continent.
_COUNTRY_CODES = word_set("us gb uk de fr za cn in br au ca es it nl eu bw")
_ALSO_NAMES = NULL_WORDS | {"blank"}
# No real name of that list is as common as this, in records and as a share of them.
_NULL_NAME_RECORDS, _NULL_NAME_SHARE = 4, 0.005

_REPEATED_DIGIT = "|".join(f"{digit}{{6,}}" for digit in range(10))
_COUNTING = "0?12345678(?:90?)?|9876543210?"
_NOBODY = "no|none|na|n a|null|unknown|no ?e?mail|no ?reply|do ?not ?reply|nobody|test|dummy|fake|x{3,}|asdf"
PATTERNS = {
    "phone": rf"^(?:\d{{1,3}}|{_REPEATED_DIGIT}|{_COUNTING}|\d{{1,4}}0{{7,}})$",
    "identifier": rf"^(?:0|9{{5,}}|x+|{_REPEATED_DIGIT}|{_COUNTING})$",
    # The zero dates of spreadsheets, databases and programming languages, and their ends of time.
    "date": r"^(?:nat|0+|9+|00010101|17530101|18000101|1899123[01]|1900010[01]|19010101|19700101|(?:20|29|99)991231)$",
    "email": rf"^(?:{_NOBODY})(?: [a-z0-9]+(?: (?:com?|org|net))?(?: [a-z]+)?)?$",
}
# In these a lone 0 or x is neither a name nor a place.
_WORDY = ("person_name", "organisation", "text", "long_text")

# A value is suspect in a field of at least this many values, when it is this many times as frequent as the tenth.
_MIN_DISTINCT, _TIMES, _RANK = 100, 20, 10
# A field whose other values are held by more records than this, on average, has values that are merely common.
_MAX_RECORDS_PER_VALUE = 50


def known_placeholders(text: pa.Array, records: Ints, settings: FieldSettings) -> Bools:
    """Which of a field's distinct cleaned values are placeholders by their spelling."""
    found = among(text, ALWAYS | NULL_WORDS)
    if settings.type == "person_name" and settings.role != "full_name":
        rare = (records < _NULL_NAME_RECORDS) | (records < _NULL_NAME_SHARE * records.sum())
        found[found] &= ~(among(text.filter(found), _ALSO_NAMES) & rare[found])
    elif settings.role == "gender":
        found |= among(text, ["u"])
    elif found.any() and among(text, _COUNTRY_CODES).any() and np.median(lengths(text)) == 2:
        found &= ~among(text, ["na"])
    if settings.type in _WORDY:
        found |= among(text, ["0"])
    if pattern := PATTERNS.get("identifier" if settings.role == "postcode" else settings.type):
        found |= matches(text, pattern)
    return found & ~among(text, map(str.lower, settings.order)) if settings.order else found


def is_individual(settings: FieldSettings) -> bool:
    """Whether few entities share any real value. Not so for a city, an employer, a surname or a price."""
    if settings.role:
        return settings.role in ("full_name", "birth_date", "personal_id", "street")
    return settings.type in ("phone", "email", "identifier", "text", "long_text")


def frequent_placeholders(codes: Ints, records: Ints, witnesses: Iterable[Ints]) -> Ints:
    """The values of an individual field that are far too frequent, such as the shop's own phone number.

    `witnesses` are the codes of other fields that name an entity. Records that mostly agree there too are one
    large entity, and keep their value.
    """
    if len(records) < _MIN_DISTINCT:
        return np.empty(0, np.int64)
    suspects = np.flatnonzero(records > _TIMES * np.partition(records, -_RANK)[-_RANK])
    if records.sum() - records[suspects].sum() > _MAX_RECORDS_PER_VALUE * len(records):
        return suspects[:0]
    others = list(witnesses)
    return suspects[[not any(_mostly_one(other[codes == suspect]) for other in others) for suspect in suspects]]


def _mostly_one(codes: Ints) -> bool:
    return bool(2 * np.bincount(codes[codes != MISSING], minlength=1).max() > len(codes))
