"""Where two cells differ, as a reader sees it: by word, and by letter within words that are nearly the same."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

type Span = tuple[str, bool]  # a piece of the cell, and whether it is marked

_WORDS = re.compile(r"\w+|\W")
# Matching is quadratic at worst. What follows this many words is compared as one piece.
MAX_WORDS = 1500
MAX_LETTERS = 200
# Below this, letters in common are chance, and marking the others one by one would look like confetti.
ALIKE = 0.6


def mark_differences(left: str, right: str) -> tuple[list[Span], list[Span]]:
    """Each cell in pieces that join up to its text. Case is no difference."""
    pieces = list(_compare(left, right))
    return _joined([(a, marked) for a, _, marked in pieces]), _joined([(b, marked) for _, b, marked in pieces])


def _compare(left: str, right: str) -> Iterator[tuple[str, str, bool]]:
    for a, b, marked in _align(_words(left), _words(right)):
        if marked and max(len(a), len(b)) <= MAX_LETTERS:
            letters = _align(_letters(a), _letters(b))
            shared = sum(len(x) + len(y) for x, y, differs in letters if not differs)
            if shared >= ALIKE * (len(a) + len(b)):
                yield from letters
                continue
        yield a, b, marked


def _align(left: list[str], right: list[str]) -> list[tuple[str, str, bool]]:
    matcher = SequenceMatcher(None, [piece.casefold() for piece in left], [piece.casefold() for piece in right])
    return [("".join(left[i:j]), "".join(right[k:m]), tag != "equal") for tag, i, j, k, m in matcher.get_opcodes()]


def _words(text: str) -> list[str]:
    words = _keeping_accents(_WORDS.findall(text))
    return [*words[:MAX_WORDS], "".join(words[MAX_WORDS:])] if len(words) > MAX_WORDS else words


def _letters(text: str) -> list[str]:
    return _keeping_accents(list(text))


def _keeping_accents(pieces: list[str]) -> list[str]:
    """A combining sign cannot be drawn apart from its letter."""
    kept: list[str] = []
    for piece in pieces:
        if kept and unicodedata.category(piece[0]).startswith("M"):
            kept[-1] += piece
        else:
            kept.append(piece)
    return kept


def _joined(spans: list[Span]) -> list[Span]:
    runs = groupby((span for span in spans if span[0]), key=lambda span: span[1])
    return [("".join(text for text, _ in run), marked) for marked, run in runs]
