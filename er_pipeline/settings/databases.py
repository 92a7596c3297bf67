"""Where a database is, and which tables the results go to. A password is never part of either."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from er_pipeline.settings.section import Section

URL = re.compile(r"([A-Za-z][\w+]+)://")
SERVERS = ("postgresql", "postgres")
FILES = ("duckdb", "sqlite")
# Wide on purpose: people paste passwords that hold slashes, colons and at signs without escaping them.
PASSWORD = re.compile(r"://[^/\n]*:.*@|(?:[?&\s]|^)(?:ssl)?password\s*=.*", re.IGNORECASE)


def scheme_of(address: str) -> str | None:
    return match[1].lower() if (match := URL.match(address)) else None


def is_server(address: str) -> bool:
    return scheme_of(address) in SERVERS


def file_of(address: str) -> str:
    """As in SQLAlchemy, sqlite:///a.db is relative and sqlite:////data/a.db is absolute."""
    return address.partition("://")[2].removeprefix("/") if scheme_of(address) in FILES else address


def without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*:.*@|(?<=password=)\S+", "…", text)


def check_address(address: str) -> str:
    if PASSWORD.search(address):
        raise ValueError(
            "A database URL must not hold a password. Leave it out, as in postgresql://USER@HOST/DATABASE, "
            "and set the environment variable PGPASSWORD."
        )
    if (scheme := scheme_of(address)) not in (None, *SERVERS, *FILES):
        raise ValueError(f"{scheme}:// is not supported. Name a file, or use postgresql://, duckdb:/// or sqlite:///.")
    return address


type Address = Annotated[str, AfterValidator(check_address)]


class DatabaseSettings(Section):
    url: Address
    """postgresql://USER@HOST/DATABASE, duckdb:///FILE or sqlite:///FILE. The password comes from PGPASSWORD."""
    table: Annotated[str, Field(min_length=1)]
    """The table, or SCHEMA.TABLE, for every record with its entity id."""
    golden_table: Annotated[str, Field(min_length=1)] | None = None
    """The table for one merged row per entity."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if scheme_of(self.url) is None:
            raise ValueError("url must start with postgresql://, duckdb:/// or sqlite:///.")
        if self.table.casefold() == (self.golden_table or "").casefold():
            raise ValueError("table and golden_table must be different tables.")
        return self
