"""`[golden]` checked against the input, as a list of decisions to make for each entity."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from er_pipeline.entities.merging.columns import Column
from er_pipeline.entities.merging.groups import column_groups
from er_pipeline.entities.merging.rules import CHOOSERS, COMBINERS
from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.settings.golden import GoldenSettings


class Decision(NamedTuple):
    rule: str
    columns: list[Column]  # all come from one record
    named: list[Column]  # those of them that `rules` names. The rule looks at these, or else at all.


def plan_decisions(columns: Mapping[str, Column], sources: Collection[str], settings: GoldenSettings) -> list[Decision]:
    _check(columns, sources, settings)

    def rule_of(name: str) -> str:
        return settings.rules.get(name) or ("unanimous" if columns[name].is_yes_or_no else settings.default)

    decisions, alone = [], dict(columns)
    for group, names in column_groups(columns, settings).items():
        whole = [alone.pop(name) for name in names if rule_of(name) in CHOOSERS]
        named = [column for column in whole if column.name in settings.rules]
        rules = {settings.rules[column.name] for column in named}
        if len(rules) > 1:
            raise InputError(
                f"er.toml, [golden]: {', '.join(column.name for column in named)} have different rules, but are taken "
                f'from one record as the group "{group}".\nGive them one rule, or part them with '
                f'together = {{ "{group}" = [] }}.'
            )
        if whole:
            decisions.append(Decision(rules.pop() if rules else settings.default, whole, named))
    return decisions + [Decision(rule_of(name), [column], []) for name, column in alone.items()]


def _check(columns: Collection[str], sources: Collection[str], settings: GoldenSettings) -> None:
    grouped = [name for names in settings.together.values() for name in names]
    _require_known("default", "rule", [settings.default], [*CHOOSERS, *COMBINERS])
    _require_known("rules", "rule", settings.rules.values(), [*CHOOSERS, *COMBINERS])
    _require_known("rules", "column", settings.rules, columns)
    _require_known("date", "column", [settings.date] if settings.date else [], columns)
    _require_known("together", "column", grouped, columns)
    _require_known("sources", "source", settings.sources, sources)
    for name, count in Counter(grouped).items():
        if count > 1:
            raise InputError(f'er.toml, [golden] together: "{name}" is listed twice. A column can be in one group.')


def _require_known(key: str, kind: str, names: Iterable[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise InputError(f'er.toml, [golden] {key}: there is no {kind} "{name}". {did_you_mean(name, valid)}')
