"""The blocking rules that suit a table, and the values that each may take."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from er_pipeline.blocking import plan
from er_pipeline.blocking.rules import NUMERIC, PARTS
from er_pipeline.settings.blocking import RuleName, RuleSettings
from er_pipeline.standardizing.tables import Field, Standardized

# Fields beyond this many of the most varied are read only by the rules that pool fields.
SINGLE_FIELDS = 12
SPOKEN = frozenset({"person_name", "organisation", "address", "text"})
WINDOW_DAYS = (1, 10, 45, 200)
# Of the range that holds the middle half of a field's distinct numbers.
WINDOW_SHARES = (0.001, 0.01, 0.05, 0.2)
_PARTS = tuple(PARTS)


def candidate_rules(table: Standardized, record_count: int) -> list[RuleSettings]:
    """Each rule of the library on each field that it suits. `table` may be a sample of `record_count` records."""
    filled = [field for field in table.fields if field.stop > field.start]
    varied = sorted(filled, key=lambda field: field.start - field.stop)[:SINGLE_FIELDS]
    worded = [field for field in filled if field.type not in NUMERIC]
    pools = [[field for field in worded if field.type == kind] for kind in sorted({field.type for field in worded})]
    rules = [
        RuleSettings(rule=name, fields=plan.names(fields))
        for fields in [*([field] for field in varied), *(pool for pool in [*pools, worded] if len(pool) > 1)]
        for name in _suited(table, fields)
        # Pooled grams cost ten times what words do, which a large table cannot afford.
        if name != "qgrams" or record_count <= (plan.MEDIUM if len(fields) == 1 else plan.SMALL)
    ]
    return list(dict.fromkeys(rules))


def _suited(table: Standardized, fields: list[Field]) -> Iterator[RuleName]:
    kinds = {field.type for field in fields}
    yield "exact"
    if kinds <= NUMERIC:
        yield from ("window", "adaptive_quantile_binning") if kinds != {"boolean"} else ()
        yield from ("date_parts", "qgrams") if kinds == {"date"} else ()
        return
    if any(plan.has_several_words(table, field) for field in fields):
        yield "tokens"
    yield from ("qgrams", "phonetic_combination")
    if kinds <= SPOKEN:
        yield from ("soundex", "metaphone")


def variants(rule: RuleSettings, table: Standardized) -> list[RuleSettings]:
    """The rule as it is, and then with other values."""
    changes: list[dict[str, Any]] = []
    match rule.rule:
        case "qgrams":
            changes = [{"q": q, "rarest": rarest} for q in (3, 4, 5, 2) for rarest in (50, 8)]
        case "tokens" | "soundex" | "metaphone":
            changes = [{"rarest": rarest} for rarest in (50, 8, 4, 2)]
        case "phonetic_combination":
            changes = [{"parts": parts} for parts in (_PARTS, _PARTS[1:], _PARTS[2:], _PARTS[2:4], _PARTS[:1])]
        case "adaptive_quantile_binning":
            changes = [{"bins": bins} for bins in (4, 10, 30, 100, 1000)]
        case "window":
            field = next(field for field in table.fields if field.name == rule.fields[0])
            changes = [{"width": float(width)} for width in _widths(table, field)]
    return list(dict.fromkeys([rule, *(rule.model_copy(update=change) for change in changes)]))


def _widths(table: Standardized, field: Field) -> list[float]:
    if field.type == "date":
        return list(WINDOW_DAYS)
    numbers = table.values.number[field.start : field.stop]
    numbers = np.sort(numbers[np.isfinite(numbers)])
    spread = numbers[len(numbers) * 3 // 4] - numbers[len(numbers) // 4] if len(numbers) else 0
    return [width for share in WINDOW_SHARES if 0 < (width := float(f"{spread * share:.1g}")) < np.inf]
