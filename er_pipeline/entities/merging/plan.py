"""`[golden]` checked against the input, as a list of decisions to make for each entity."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from er_pipeline.entities.merging.columns import Column
from er_pipeline.entities.merging.groups import column_groups
from er_pipeline.entities.merging.rules import CHOOSERS, COMBINERS
from er_pipeline.errors import InputError
from er_pipeline.settings.golden import GoldenSettings
from er_pipeline.settings.names import check_golden_names, require_known


class Decision(NamedTuple):
    rule: str
    columns: list[Column]  # all come from one record
    named: list[Column]  # those of them that `rules` names. The rule looks at these, or else at all.


def plan_decisions(columns: Mapping[str, Column], sources: Collection[str], settings: GoldenSettings) -> list[Decision]:
    check_rule_names(settings)
    check_golden_names(settings, columns, sources)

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


def check_rule_names(settings: GoldenSettings) -> None:
    require_known("default", "rule", [settings.default], [*CHOOSERS, *COMBINERS])
    require_known("rules", "rule", settings.rules.values(), [*CHOOSERS, *COMBINERS])
