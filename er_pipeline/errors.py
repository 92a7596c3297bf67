"""The error that blames the user's input or settings, as opposed to a fault of the program."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input or settings. The message names the place, the value and the way out; `er` exits with 2."""


def did_you_mean(wrong: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name or, where none is near, lists them."""
    names = {name.casefold(): name for name in valid}
    if nearest := get_close_matches(wrong.casefold(), names, n=1):
        return f'Did you mean "{names[nearest[0]]}"?'
    return f"Choose from: {', '.join(names.values())}."


def failed_write(error: BaseException | None) -> BaseException | None:
    """SQLite's report of a full or failing disk, however deeply Dagster's history has wrapped it."""
    seen: set[int] = set()  # an error that Dagster raises again is the cause of its own context
    while error and id(error) not in seen:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return error
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return None
