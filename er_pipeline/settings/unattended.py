"""The `[checks]` and `[schedule]` sections: what a pipeline needs when nobody is watching it."""

import re
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import AfterValidator, Field

from er_pipeline.errors import did_you_mean
from er_pipeline.settings.section import Section

# Each field's range, and the names of its values from the lowest on.
CRON_FIELDS = {
    "minute": (0, 59, ""),
    "hour": (0, 23, ""),
    "day": (1, 31, ""),
    "month": (1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    "weekday": (0, 7, "sun mon tue wed thu fri sat"),
}
CRON_ITEM = re.compile(r"(?:\*|(\w+)(?:-(\w+))?)(?:/[1-9]\d*)?")


def _checked_cron(cron: str) -> str:
    """Dagster's parser would cost every command its import."""
    example = 'For 02:30 every night, write "30 2 * * *".'
    if len(cron.split()) != len(CRON_FIELDS):
        raise ValueError(f'"{cron}" does not have the five fields {", ".join(CRON_FIELDS)}. {example}')
    for text, (field, (low, high, names)) in zip(cron.lower().split(), CRON_FIELDS.items(), strict=True):
        valid = {None, *names.split(), *(f"{n:0{width}}" for n in range(low, high + 1) for width in (1, 2))}
        for item in text.split(","):
            if not (found := CRON_ITEM.fullmatch(item)) or not valid.issuperset(found.groups()):
                raise ValueError(f'"{item}" is no {field} from {low} to {high}. {example}')
    return " ".join(cron.split())


def _checked_zone(zone: str) -> str:
    try:
        ZoneInfo(zone)
    except ZoneInfoNotFoundError, ValueError, OSError:
        hint = did_you_mean(zone, available_timezones())
        hint = hint if hint.endswith("?") else 'Write one such as "Europe/London".'
        raise ValueError(f'"{zone}" is no time zone. {hint}') from None
    return zone


class ChecksSettings(Section):
    max_shrink: Annotated[float, Field(ge=0, le=1)] = 0.3
    """The share of its records that a source may lose from one run to the next. 1 allows any loss."""
    max_merged_entities: Annotated[int, Field(ge=2)] = 50
    """How many published entities may become one in a single run, if that more than doubles the largest of them."""
    max_entity_size: Annotated[int, Field(ge=1)] | None = None
    """The most records that an entity may grow to. By default 1,000, or ten times the last run's largest if more."""
    accept: str | None = None
    """The code that a failed check gave. It lets that one change through, and no later one."""


class ScheduleSettings(Section):
    cron: Annotated[str, AfterValidator(_checked_cron)] | None = None
    """When to bring the results up to date, such as "30 2 * * *" for 02:30 every night. Read when `er ui` starts."""
    timezone: Annotated[str, AfterValidator(_checked_zone)] = "UTC"
    """The time zone of `cron`, such as "Europe/London"."""
    on_change: bool = True
    """Also run whenever an input or a setting has changed."""
    still_seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 60
    """An input that changed less than this long ago is taken to be still being written, and is waited for."""
