"""The error that blames the user's input or settings, as opposed to a fault of the program."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input or settings. The message names the place, the value and the way out; `er` exits with 2."""


def did_you_mean(wrong: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name or, where none is near, lists them."""
    names = {name.casefold(): name for name in valid}
    if nearest := get_close_matches(wrong.casefold(), names, n=1):
        return f'Did you mean "{names[nearest[0]]}"?'
    return f"Choose from: {', '.join(names.values())}."


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, then what led to it, however deeply Dagster has wrapped that."""
    seen: set[int] = set()  # an error that Dagster raises again is the cause of its own context
    while error and id(error) not in seen:
        yield error
        seen.add(id(error))
        error = error.__cause__ or error.__context__


def failed_write(error: BaseException) -> BaseException | None:
    """SQLite's report of a full or failing disk."""
    codes = ("SQLITE_FULL", "SQLITE_IOERR")
    return next((cause for cause in causes(error) if getattr(cause, "sqlite_errorname", "").startswith(codes)), None)
