"""Model numbers and quantities in free text, each as one word."""

import re
from decimal import Decimal

import pyarrow as pa

from er_pipeline.standardizing.text import change_where, holding, matches, rewrite, rewrite_distinct, to_ascii, words

# For each standard unit, the spellings of its multiples. Metres stay metres, because 3M and $5m are no lengths.
_MULTIPLES = {
    "ml": {"ml|millilit(?:er|re)s?": 1, "cl": 10, "l|ltr|lit(?:er|re)s?": 1000},
    "g": {"g|gr|grams?": 1, "kg|kilos?|kilograms?": 1000},
    "mg": {"mg": 1},
    "mm": {"mm|millimet(?:er|re)s?": 1, "cm|centimet(?:er|re)s?": 10},
    "m": {"m|met(?:er|re)s?": 1},
    "in": {"in|inch|inches|zoll": 1},
    "ft": {"ft|foot|feet": 1},
    "oz": {r"oz|ounces?|fl\.? ?oz": 1},
    "lb": {"lbs?": 1},
    "mb": {"mb|megabytes?": 1},
    "gb": {"gb|gigabytes?": 1, "tb|terabytes?": 1000},
    "hz": {"hz": 1, "khz": 1000},
    "mhz": {"mhz": 1, "ghz": 1000},
    "w": {"w|watts?": 1, "kw": 1000},
    "v": {"v|volts?": 1},
    "mah": {"mah": 1},
    "mp": {"mp|megapixels?": 1},
    "pk": {"pk|pack": 1},
}
_UNITS = [(spelt, unit, factor) for unit, multiples in _MULTIPLES.items() for spelt, factor in multiples.items()]
_AMOUNT = r"\d{1,6}(?:,\d{3})*(?:[.,]\d{1,4})?"
_UNIT = "|".join(spelt for spelt, _, _ in _UNITS)
_QUANTITY = re.compile(rf"({_AMOUNT})([ -]?)({_UNIT})")
# Of two matches the earlier one wins, so the end of AB-12G is never read as a weight.
_CANDIDATE = (
    rf"(?i)\b(?:\d+-in-\d+|{_AMOUNT}[ -]?(?:{_UNIT})"
    r"|(?:[a-z]+-)*[a-z]*\d[a-z0-9]*(?:-[a-z0-9]+)+|(?:[a-z]+-)+[a-z]*\d[a-z0-9]*)\b"
)
# A run of more letters than this, between hyphens, is a word and no part of a model number.
_CODE_LETTERS = 4


def standard_texts(typed: pa.Array) -> pa.Array:
    """`KX-TG6700B, 1,5 L` becomes `kxtg6700b 1500ml`."""
    return words(change_where(typed, holding(typed, "0123456789"), _join_codes_and_quantities))


def _join_codes_and_quantities(typed: pa.Array) -> pa.Array:
    typed = to_ascii(typed)
    # The mark after "Apollo 13" closes a quotation.
    unquoted = ~matches(typed, r"""(?:^|[\s(])(?:"|''|``)\w""")
    typed = change_where(typed, unquoted, lambda some: rewrite(some, r"""(\d)(?:"|'')""", r"\1in "))
    return rewrite_distinct(typed, _CANDIDATE, _standard)


def _standard(found: str) -> str:
    found = found.lower()
    if not (quantity := _QUANTITY.fullmatch(found)):
        return _model_number(found)
    amount, gap, spelt = quantity.groups()
    # "2 in 1" and "1994 L. Valiant" measure nothing.
    if gap == " " and (spelt == "in" or (len(spelt) == 1 and re.fullmatch(r"19\d\d|20(?!00)\d\d", amount))):
        return found
    unit, factor = next((unit, factor) for pattern, unit, factor in _UNITS if re.fullmatch(pattern, spelt))
    ungrouped = amount if amount.startswith("0") else re.sub(r",(?=\d{3}\b)", "", amount)
    if ungrouped.count(",") + ungrouped.count(".") > 1:
        return found
    number = Decimal(ungrouped.replace(",", ".")) * factor
    # The inch mark is often lost or mistyped, and the bare number should still agree.
    return f"{number.normalize():f}{' ' * (unit == 'in')}{unit}".replace(".", "p")


def _model_number(found: str) -> str:
    """Page ranges and phrases such as `3-year` and `windows-95` keep their parts."""
    parts = found.split("-")
    worded = any(part.isalpha() and len(part) > _CODE_LETTERS for part in parts)
    counted = parts[0].isdigit() and parts[1].isalpha() and len(parts[1]) > 1
    return found if worded or counted or "".join(parts).isdigit() else "".join(parts)
