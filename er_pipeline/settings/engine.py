"""The `[engine]` section."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from er_pipeline.settings.section import Section


def _checked_address(address: str) -> str:
    found = re.fullmatch(r"(?:tcp|tls)://(?:[\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})", address)
    if not found or not 0 < int(found[1]) < 2**16:
        raise ValueError(f'"{address}" is no address of a scheduler. Write one such as "tcp://127.0.0.1:8786".')
    return address


class EngineSettings(Section):
    scheduler: Annotated[str, AfterValidator(_checked_address)] | None = None
    """A Dask scheduler, such as "tcp://127.0.0.1:8786". Its workers must see the project folder at the same path."""
    partition_records: Annotated[int, Field(ge=100, le=10_000_000)] = 250_000
    """About how many records' pairs one task holds. It has no effect on the results."""
    wait_seconds: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 30
    """How long to wait for the scheduler, and then for its first worker."""
