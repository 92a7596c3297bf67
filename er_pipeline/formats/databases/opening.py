"""Opening a database of any kind, and wording its failures."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from er_pipeline.errors import InputError
from er_pipeline.formats.databases.engine import Engine
from er_pipeline.settings.databases import file_of, is_server, scheme_of

type Location = Path | str  # a file, or a server's URL

MODULES = {"duckdb": "duck", "sqlite": "sqlite", "postgresql": "postgres"}
ADVICE = {
    "password": "Set the environment variable PGPASSWORD to the user's password.",
    "lock": "Close the program that has the database open, and run the command again.",
    "depend": "The columns have changed, so the table has to be made anew. Drop what depends on it first.",
}


def locate(address: str, folder: Path) -> Location:
    return address if is_server(address) else (folder / file_of(address)).resolve()


def kind_of(location: Location) -> str | None:
    """By a file's first bytes, since .db may be either. None for what is no database."""
    if isinstance(location, str):
        return "postgresql"
    try:
        with location.open("rb") as file:
            head = file.read(16)
    except OSError:
        return None
    if head[8:12] == b"DUCK" and head.endswith(b"\0"):  # a text may have the word there, but not the zero
        return "duckdb"
    return "sqlite" if head == b"SQLite format 3\0" else None


@contextmanager
def opened(address: str, folder: Path, *, write: bool = False) -> Iterator[Engine]:
    """One transaction, which is committed only if the block ends without an error."""
    location = locate(address, folder)
    if not (kind := kind_of(location) or (scheme_of(address) if write else None)):
        fault = "is not a DuckDB or SQLite database" if Path(location).exists() else "does not exist"
        raise InputError(f"{location} {fault}. Check the path.")
    module = import_module(f"{__package__}.{MODULES[kind]}")
    try:
        with module.transaction(location, write=write) as engine:
            yield engine
    except module.FAILURE as error:
        cause = " ".join(str(error).split())
        advice = next((f"\n{text}" for word, text in ADVICE.items() if f" {word}" in cause), "")
        raise InputError(f"{location} cannot be {'written' if write else 'read'}: {cause}{advice}") from None
