"""People's names: without titles, the given name first, and a generation as `jr`, `sr`, `ii`, `iii` or `iv`."""

import pyarrow as pa

from er_pipeline.settings.fields import Role
from er_pipeline.standardizing.rewording import Glossary
from er_pipeline.standardizing.text import change_where, holding, matches, rewrite, to_ascii, words

# Not Don, Dean, King, Lord, Major or Md: those are names too. Before a name, Sr is Señor or Sister.
_TITLES = (
    "mr|mrs|ms|miss|mx|mister|dr|doctor|prof|professor|sir|dame|rev|revd|reverend|rt hon|capt|sgt|lt|herr|herrn|frau"
    "|dr med|dr ing|dipl ing|monsieur|madame|mademoiselle|mme|mlle|senor|senora|senorita|sr|sra|srta|dra|dott|dottssa"
    "|signor|signora|dhr|mevr"
)
_UNTITLED = Glossary.of({"": "|".join(f"^{title}" for title in _TITLES.split("|"))})
_DEGREES = r"ph\.? ?d|esq|esquire|dds|cpa|mba|obe|mbe|cbe"
_GENERATIONS = {"jr": "jr|jnr|junior", "sr": "sr|snr|senior", "ii": "ii|2nd", "iii": "iii|3rd", "iv": "iv|4th"}
_GENERATION = "|".join(_GENERATIONS.values())


def standard_names(typed: pa.Array, role: Role | None) -> pa.Array:
    """`Smith Jnr., Dr. John` becomes `john smith jr`."""
    whole = role not in ("given_name", "family_name")
    if whole:
        typed = change_where(typed, holding(typed, ","), _given_name_first)
    names = words(typed)
    if role != "family_name":
        names = _UNTITLED.reword(names)
    suffixed = matches(names, rf" (?:{_GENERATION}|{_DEGREES})$")
    return change_where(names, suffixed, lambda some: _standard_suffixes(some, whole=whole))


def _given_name_first(typed: pa.Array) -> pa.Array:
    typed = rewrite(to_ascii(typed), rf"(?i)(.)(?:, *(?:{_DEGREES})\.?)+ *$", r"\1")
    # In "Smith, MD" the letters are initials.
    typed = rewrite(typed, r"(?i)(\w[ ,.]+\w.*), *m\.?d\.? *$", r"\1")
    typed = rewrite(typed, rf"(?i)(\w[ ,.]+\w.*), *({_GENERATION})\b", r"\1 \2")
    typed = rewrite(typed, rf"(?i)^([^,]+), *({_GENERATION})\.? *,", r"\1 \2,")
    typed = rewrite(typed, rf"(?i)^([^,]+) ({_GENERATION})\.? *,([^,]+)$", r"\3 \1 \2")
    typed = rewrite(typed, rf"(?i)^([^,]+), *([^, ][^,]*) ({_GENERATION})\.? *$", r"\2 \1 \3")
    # What has a number or an "of" describes the person: "John Smith, Earl of Leeds".
    inverted = ~matches(typed, r"(?i),.*(?:\d| of )|, *[js]n?r\.? *$")
    return change_where(typed, inverted, lambda some: rewrite(some, r"^([^,]+),([^,]+)$", r"\2 \1"))


def _standard_suffixes(names: pa.Array, *, whole: bool) -> pa.Array:
    names = rewrite(names, rf"(?: (?:{_DEGREES}))+$")
    for standard, variants in _GENERATIONS.items():
        # The second of two words is a family name: Ann Senior.
        before = ".+? .+" if whole else ".+"
        names = rewrite(names, rf"^({before}?) (?:the )?(?:{variants})$", rf"\1 {standard}")
    return names
