"""Text that is fit for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

WIDTH = 110


def counted(number: int, one: str, several: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def plain(text: str) -> str:
    """A cell's line breaks and escape codes must not reach the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def clipped(line: str, width: int = WIDTH) -> str:
    return plain(line if len(line) <= width else line[: width - 1] + "…")


def wrapped(text: str) -> list[str]:
    return textwrap.wrap(plain(text), WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def aligned(rows: Sequence[Sequence[str]], sides: str) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True))
        yield plain(f"  {'  '.join(cells)}").rstrip()
