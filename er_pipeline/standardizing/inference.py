"""A column's type and role, from its header where the values bear it out, and otherwise from the values alone."""

import numpy as np

from er_pipeline.settings.fields import FieldSettings, FieldType, Role
from er_pipeline.standardizing import lexicon
from er_pipeline.standardizing.cleaning import BOOLEANS, GENDERS
from er_pipeline.standardizing.headers import Hint
from er_pipeline.standardizing.profile import FEW, MOST, Profile
from er_pipeline.standardizing.text import lengths, rewrite

type Kind = tuple[FieldType, Role | None]

_EMAIL = r"[^@\s]+@[^@\s]+\.\w+>?$"
_PHONE = r"^[+(]*\d(?:[ ()./-]*\d){6,14}(?: *(?:x|ext)\.? *\d+)?$"
_WHOLE = r"^\d+(?:\.0)?$"
_YEAR = r"^(?:1[5-9]|20)\d\d(?: 0|[a-z])?$"
_IP_ADDRESS = r"^\d{1,3}(?:\.\d{1,3}){3}$"
_SOCIAL_SECURITY = r"^\d{3}-\d\d-\d{4}$|^[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]$"
# Britain, Canada, the Netherlands, ZIP+4 and Brazil, Poland, Portugal and Japan.
_POSTCODE = (
    r"(?i)^(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} [a-z]{2}"
    r"|\d{5}-\d{3,4}|\d\d-\d{3}|\d{4}-\d{3})$"
)  # A description runs to more words than this, on average; a title does not.
_LONG_WORDS = 16
# A person's name rarely has more words, titles included.
_NAME_WORDS = 4
# The lexicon is short, so a column of names or places shows only this share of known ones.
_KNOWN = 0.12
# Ratings and grades stay within this.
_MAX_ORDINAL = 10

# What a header means when the values are words.
_WORDY_HINTS: dict[Hint | None, Kind] = {
    "given_name": ("person_name", "given_name"),
    "family_name": ("person_name", "family_name"),
    "full_name": ("person_name", "full_name"),
    "person": ("person_name", "full_name"),
    "other_name": ("person_name", None),
    "organisation": ("organisation", None),
    "locality": ("address", "locality"),
    "region": ("category", None),
    "people": ("text", None),
    "web": ("text", None),
}
# What a header means when most cleaned values match the pattern.
_CODED_HINTS: dict[Hint | None, tuple[str, Kind]] = {
    "phone": (r"(?:\d.*){6}", ("phone", None)),
    "postcode": (r"\d", ("identifier", "postcode")),
    "personal_id": (r"\d", ("identifier", "personal_id")),
    "house_number": (r"\d", ("address", None)),
    "birth_date": (_YEAR, ("category", "birth_date")),
    "birth_year": (_YEAR, ("category", "birth_date")),
    "year": (_YEAR, ("category", None)),
    "web": (r"^[\d ]+$", ("identifier", None)),
}


def infer(column: Profile) -> FieldSettings:
    for scale in lexicon.SCALES:
        if column.distinct >= 3 and column.share_among(scale) == 1:
            return FieldSettings(type="ordinal", order=scale)
    kind = _unmistakable(column) or _by_header(column) or _by_digits(column) or _by_words(column)
    return FieldSettings(type=kind[0], role=kind[1])


def _unmistakable(column: Profile) -> Kind | None:
    """Values that overrule any header: `email_opt_in` is no email."""
    if column.typed_like(_EMAIL) > 0.5:
        return "email", None
    if column.hint == "gender":
        return "category", "gender"
    if column.hint != "other_name" and column.share_among({*GENDERS, "m", "f"}) > MOST and column.distinct > 1:
        return "category", "gender"
    if column.hint != "other_name" and column.share_among({*BOOLEANS, "0 0", "1 0"}) == 1:
        return "boolean", None
    coded = column.hint in ("phone", "personal_id", "postcode", "identifier", "key", "number")
    if column.date_share > MOST and not (coded and column.typed_like(r"^\d+$") > MOST):
        if column.hint == "birth_year" or column.hint == "birth_date":
            return "date", "birth_date"
        return "date", None
    return None


def _by_header(column: Profile) -> Kind | None:
    hint, with_digits = column.hint, column.cleaned_like(r"\d")
    if hint in _CODED_HINTS and column.cleaned_like(_CODED_HINTS[hint][0]) > 0.5:
        return _CODED_HINTS[hint][1]
    if hint in _WORDY_HINTS and column.cleaned_like("[a-z]") > 0.5:
        return _WORDY_HINTS[hint]
    numeric = len(column.numbers) > MOST * column.size
    match hint:
        case "email" if column.typed_like("@") > 0.2:
            return "email", None
        case "date" | "birth_date" if column.date_share > 0.3:
            return "date", "birth_date" if hint == "birth_date" else None
        case "street" if not numeric:
            return "address", "street" if max(with_digits, column.cleaned_like(lexicon.STREET_WORD)) > 0.3 else None
        case "address_extra":
            return "address", None
        case "key" | "identifier" | "row_number" if with_digits > 0.5 and column.mean_words <= _NAME_WORDS + 1:
            return ("phone", None) if _looks_dialled(column) else ("identifier", None)
        case "ordinal" if numeric and _is_small_scale(column):
            return "ordinal", None
        case "number" | "ordinal" if numeric:
            return "number", None
        case "category" if column.mean_words <= _NAME_WORDS:
            return "category", None
        case "title" | "long_text" if not numeric:
            return _general_text(column)
    return None


def _looks_dialled(column: Profile) -> bool:
    return column.typed_like(_PHONE) > MOST and column.typed_like(r"^(?:\+|\(|0\d+ )") > 0.3


def _is_small_scale(column: Profile) -> bool:
    return column.typed_like(_WHOLE) > MOST and bool(column.numbers.max() <= _MAX_ORDINAL)


def _by_digits(column: Profile) -> Kind | None:
    if column.typed_like(_SOCIAL_SECURITY) > MOST:
        return "identifier", "personal_id"
    if column.typed_like(_POSTCODE) > 0.6:
        return "identifier", "postcode"
    if column.cleaned_like(_YEAR) > MOST and column.typed_like(r"^\d+[.,]\d*[1-9]") == 0:
        return "category", None
    if column.typed_like(_WHOLE) > 0.95 and len(column.numbers):
        return _whole_numbers(column)
    if column.typed_like(_IP_ADDRESS) > MOST:
        return "identifier", None
    if _looks_dialled(column):
        return "phone", None
    if len(column.numbers) > MOST * column.size and column.typed_like(r"^\d{3} \d{3} \d{3}$|^\d{10,}$") < 0.3:
        return "number", None
    if column.typed_like(_PHONE) > MOST:
        return ("phone", None) if column.cleaned_like(r"^(?:\d ?){7,12}$") > MOST else ("identifier", None)
    if column.typed_like(r"^\S*\d\S*$") > MOST:
        return ("category", None) if column.repetitive else ("identifier", None)
    return None


def _whole_numbers(column: Profile) -> Kind:
    """A measurement varies in width or is round; a code has one width and uses all digits alike."""
    if _is_small_scale(column):
        return "ordinal", None
    widths = np.bincount(lengths(rewrite(column.typed, r"\.0$")))
    width, fixed = widths.argmax(), widths.max() > MOST * column.size
    padded = column.typed_like(r"^0\d")
    if column.typed_like(r"[1-9]\d*0(?:\.0)?$") > 0.6 and padded == 0:
        return "number", None
    if 9 <= width <= 11 and (padded > 0.5 or (width == 10 and fixed)):
        return "phone", None
    if width >= 7 or padded > 0.02 or (fixed and width >= 4):
        return "identifier", None
    return "number", None


def _by_words(column: Profile) -> Kind:
    if column.mean_words > _LONG_WORDS:
        return "long_text", None
    numbered = column.cleaned_like(r"^\d+[a-z]? [a-z]|[a-z] \d+[a-z]?$")
    streets = column.cleaned_like(lexicon.STREET_WORD)
    if streets > 0.5 or (streets > 0.15 and numbered > 0.6):
        return "address", "street"
    # Among the many words of a title, one such as "systems" turns up by chance.
    enough = _KNOWN if column.mean_words <= 1.5 * _NAME_WORDS else 3 * _KNOWN
    if column.cleaned_like(lexicon.ORGANISATION_WORD) > enough and column.mean_words <= 2 * _NAME_WORDS:
        return "organisation", None
    if column.mean_words <= _NAME_WORDS and column.cleaned_like(r"\d") < 0.1 and (kind := _name_or_place(column)):
        return kind
    return _general_text(column)


def _name_or_place(column: Profile) -> Kind | None:
    given = column.share_with_word(lexicon.GIVEN_NAMES)
    family = column.share_with_word(lexicon.FAMILY_NAMES)
    place = column.share_with_word(lexicon.PLACES) + column.cleaned_like(lexicon.PLACE_FORM)
    if column.hint != "name" and place > max(_KNOWN, given + family):
        return "address", "locality"
    if column.mean_words >= 1.6:
        return ("person_name", "full_name") if given + family > 1.5 * _KNOWN else None
    if given > max(_KNOWN, family):
        return "person_name", "given_name"
    if family > _KNOWN / 2 and column.distinct >= min(FEW, column.size // 2):
        return "person_name", "family_name"
    return None


def _general_text(column: Profile) -> Kind:
    if column.mean_words > _LONG_WORDS and column.hint != "title":
        return "long_text", None
    labels = column.repetitive and column.mean_words <= _NAME_WORDS and column.cleaned_like(r"\d") < 0.5
    return ("category", None) if labels and column.hint != "name" else ("text", None)
