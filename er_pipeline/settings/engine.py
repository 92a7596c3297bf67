"""The `[engine]` section."""

import re
from typing import Annotated

from pydantic import AfterValidator, ByteSize, Field, TypeAdapter, ValidationError

from er_pipeline.memory import SMALLEST_BYTES
from er_pipeline.settings.section import Section


def _checked_address(address: str) -> str:
    found = re.fullmatch(r"(?:tcp|tls)://(?:[\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})", address)
    if not found or not 0 < int(found[1]) < 2**16:
        raise ValueError(f'"{address}" is no address of a scheduler. Write one such as "tcp://127.0.0.1:8786".')
    return address


def _bytes_in(size: str) -> int:
    try:
        return int(TypeAdapter(ByteSize).validate_python(size))
    except ValidationError, ArithmeticError:
        raise ValueError(f'"{size}" is no amount of memory. Write one such as "2 GB".') from None


def checked_limit(size: str) -> str:
    if _bytes_in(size) < SMALLEST_BYTES:
        smallest = f"{SMALLEST_BYTES / 1e9:g} GB"
        raise ValueError(f'"{size}" is too little: the libraries alone take half of the smallest, "{smallest}".')
    return size


class EngineSettings(Section):
    memory_limit: Annotated[str, AfterValidator(checked_limit)] | None = None
    """At least "1 GB"; by default half the machine's or container's. Large tables go to disk, with the same results."""
    scheduler: Annotated[str, AfterValidator(_checked_address)] | None = None
    """A Dask scheduler, such as "tcp://127.0.0.1:8786". Its workers must see the project folder at the same path."""
    partition_records: Annotated[int, Field(ge=100, le=10_000_000)] = 250_000
    """About how many records' pairs one task holds. It has no effect on the results."""
    wait_seconds: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 30
    """How long to wait for the scheduler, and then for its first worker."""

    @property
    def memory_bytes(self) -> int | None:
        return _bytes_in(self.memory_limit) if self.memory_limit else None
