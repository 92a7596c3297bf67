"""Streets and places, spelt one way."""

import pyarrow as pa

from er_pipeline.standardizing.rewording import Glossary
from er_pipeline.standardizing.text import change_where, holding, rewrite, to_ascii, words

_UNIT = "apt|apartment|appt|appartement|apartamento|apto|flat|suite|ste|unit|wohnung|whg"
_FIRST_NINE = "first second third fourth fifth sixth seventh eighth ninth"
_TEENS = "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"


def _ordinals() -> dict[str, str]:
    names = f"{_FIRST_NINE} {_TEENS}".split()
    for ten in _TENS.split():
        names += [f"{ten[:-1]}ieth", *(f"{ten} {unit}" for unit in _FIRST_NINE.split())]
    endings = {"first": "st", "second": "nd", "third": "rd"}
    return {f"{number}{endings.get(name.split()[-1], 'th')}": name for number, name in enumerate(names, 1)}


_PLACES = {"saint": "^st|^ste|sainte|sankt", "mount": "^mt", "fort": "^ft", "heights": "hts"}
# Street types are written out, so that a mistyped "Stret" stays one letter from them.
_STREET_TYPES = {
    "street": "st|str|strasse|-str|-strasse",
    "road": "rd",
    "avenue": "ave|av|avn|avenida|avda",
    "boulevard": "blvd|bd|bld|boul|bvd|bulevar",
    "drive": "dr|drv",
    "lane": "ln",
    "court": "ct|crt",
    "place": "pl|platz|-platz",
    "plaza": "plz|pza",
    "square": "sq",
    "terrace": "ter|terr|tce",
    "crescent": "cres",
    "close": "cl",
    "circle": "cir",
    "circuit": "cct",
    "highway": "hwy",
    "parkway": "pkwy|pky",
    "expressway": "expy",
    "freeway": "fwy",
    "turnpike": "tpke",
    "trail": "trl",
    "alley": "aly",
    "gardens": "gdns",
    "grove": "grv",
    "parade": "pde",
    "way": "wy",
    "route": "rte",
    "center": "ctr|centre",
    "chemin": "^ch|^chem",
    "impasse": "^imp",
    "faubourg": "fbg",
    "calle": "^cl|^cll",
    "carretera": "ctra",
    "paseo": "pso",
}
# Directions are cut short, since a lone letter may as well be a flat or an initial.
_DIRECTIONS = {"n": "north", "s": "south", "e": "east", "w": "west"} | {
    f"{a[0]}{b[0]}": f"{a}{b}|{a} {b}|{a[0]} {b[0]}" for a in ("north", "south") for b in ("east", "west")
}
_PARTS = {"apt": _UNIT, "floor": "flr", "building": "bldg", "po box": "p o box|pobox|post office box", "doctor": "^dr"}

_LOCALITIES = Glossary.of(_PLACES)
_STREETS = Glossary.of(_PLACES | _STREET_TYPES | _DIRECTIONS | _PARTS | _ordinals())


def standard_localities(typed: pa.Array) -> pa.Array:
    return _LOCALITIES.reword(words(typed))


def standard_addresses(typed: pa.Array) -> pa.Array:
    """`12 North Fifth St. #4` becomes `12 n 5th street apt 4`."""
    return _STREETS.reword(words(change_where(typed, holding(typed, "#/"), _spell_signs)))


def _spell_signs(typed: pa.Array) -> pa.Array:
    typed = rewrite(to_ascii(typed), rf"(?i)\b({_UNIT}|box|no)[. ]*#", r"\1 ")
    return rewrite(rewrite(typed, r"(\w.*)#", r"\1 apt "), r"(?i)^c/ *([a-z]{2})", r"calle \1")
