"""Where two cells differ, as a reader sees it: by word, and by letter within words that are nearly the same."""

import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

type Span = tuple[str, bool]  # a piece of the cell, and whether it is marked
type Piece = tuple[str, str, bool]  # the same, of both cells

# Matching is quadratic at worst. What follows this many words is compared as one piece.
MAX_WORDS = 1500
MAX_LETTERS = 200
# Below this, letters in common are chance, and marking the others one by one would look like confetti.
ALIKE = 0.6
GAP = 2  # a space or a couple of digits between two differences is chance too


def mark_differences(left: str, right: str) -> tuple[list[Span], list[Span]]:
    """Each cell in pieces that join up to its text. Case is no difference."""
    pieces = list(_compare(left, right))
    return _joined([(a, marked) for a, _, marked in pieces]), _joined([(b, marked) for _, b, marked in pieces])


def _compare(left: str, right: str) -> Iterator[Piece]:
    runs = [_by_letter(a, b) if marked else [(a, b, False)] for a, b, marked in _align(_words(left), _words(right))]
    unlike = [False, *(all(marked for *_, marked in run) for run in runs), False]
    for run, before, after in zip(runs, unlike, unlike[2:], strict=False):
        for a, b, marked in run:
            yield a, b, marked or (before and after and len(a) <= GAP and not any(map(str.isalpha, a)))


def _by_letter(left: str, right: str) -> list[Piece]:
    if max(len(left), len(right)) <= MAX_LETTERS:
        letters = _align(_letters(left), _letters(right))
        if sum(len(a) + len(b) for a, b, marked in letters if not marked) >= ALIKE * (len(left) + len(right)):
            return letters
    return [(left, right, True)]


def _align(left: list[str], right: list[str]) -> list[Piece]:
    matcher = SequenceMatcher(None, [piece.casefold() for piece in left], [piece.casefold() for piece in right])
    return [("".join(left[i:j]), "".join(right[k:m]), tag != "equal") for tag, i, j, k, m in matcher.get_opcodes()]


def _words(text: str) -> list[str]:
    words = ["".join(run) for _, run in groupby(_letters(text), key=lambda letter: letter[0].isalnum())]
    return [*words[:MAX_WORDS], "".join(words[MAX_WORDS:])] if len(words) > MAX_WORDS else words


def _letters(text: str) -> list[str]:
    """Each with its combining signs, which cannot be drawn apart from it."""
    letters: list[str] = []
    for character in text:
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _joined(spans: list[Span]) -> list[Span]:
    runs = groupby((span for span in spans if span[0]), key=lambda span: span[1])
    return [("".join(text for text, _ in run), marked) for marked, run in runs]
