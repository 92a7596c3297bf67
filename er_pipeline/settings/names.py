"""The fields, columns and sources that other sections name. Checked before a run, since their stages come last."""

from collections import Counter
from collections.abc import Collection, Iterable

from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.golden import GoldenSettings
from er_pipeline.settings.model import Settings


def check_names(settings: Settings, columns: Collection[str]) -> None:
    """`columns` are the input's."""
    check_rule_fields(settings.clustering, [name for name, field in settings.fields.items() if field.type != "ignore"])
    if not settings.output.ids_only:
        check_golden_names(settings.golden, columns, settings.sources)


def check_rule_fields(settings: ClusteringSettings, used: Collection[str]) -> None:
    for setting in "must_agree", "never_conflict", "identifiers":
        for name in getattr(settings, setting):
            if name not in used:
                raise InputError(
                    f'er.toml, clustering.{setting}: "{name}" is not a field that is used. {did_you_mean(name, used)}\n'
                    'A rule needs a field whose type under [fields] is not "ignore".'
                )


def check_golden_names(settings: GoldenSettings, columns: Collection[str], sources: Collection[str]) -> None:
    grouped = [name for names in settings.together.values() for name in names]
    require_known("rules", "column", settings.rules, columns)
    require_known("date", "column", [settings.date] if settings.date else [], columns)
    require_known("together", "column", grouped, columns)
    require_known("sources", "source", settings.sources, sources)
    for name, count in Counter(grouped).items():
        if count > 1:
            raise InputError(f'er.toml, [golden] together: "{name}" is listed twice. A column can be in one group.')


def require_known(key: str, kind: str, names: Iterable[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise InputError(f'er.toml, [golden] {key}: there is no {kind} "{name}". {did_you_mean(name, valid)}')
