"""Replacing whole words and phrases of cleaned text, in one pass however many there are."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bytes, Ints, Ragged, as_texts, text_bytes
from er_pipeline.kernels import kernel
from er_pipeline.standardizing.text import texts_of

_SPACE, _LETTER = ord(" "), ord("a")
# The first states of the trie: no phrase goes on from here, and one root for each place where a phrase can start.
_DEAD, _WORD, _OPENING, _ENDING = range(4)
_ROOTS = {"^": _OPENING, "-": _ENDING}


class Glossary(NamedTuple):
    """A trie of phrases."""

    step: Ints  # [state, byte]: the next state
    entry: Ints  # per state, the row of `standard` that replaces the phrase ending there, or -1
    standard: Ragged
    growth: int  # no text grows by more than this factor

    @classmethod
    def of(cls, variants: Mapping[str, str]) -> Glossary:
        """From each standard form to its variants, with | between them.

        `^st` counts only where nothing but numbers precedes it and a word follows. `-str` is the end of a longer word.
        """
        phrases = {phrase: standard for standard, listed in variants.items() for phrase in listed.split("|")}
        step = np.zeros((_ENDING + 1 + sum(map(len, phrases)), 128), np.int16)
        entry = np.full(len(step), -1, np.int16)
        last = _ENDING
        for row, phrase in enumerate(phrases):
            state = _ROOTS.get(phrase[0], _WORD)
            for byte in phrase.lstrip("^-").encode():
                if step[state, byte] == _DEAD:
                    last += 1
                    step[state, byte] = last
                state = int(step[state, byte])
            entry[state] = row
        growth = max((len(standard) + 1) // len(phrase.lstrip("^-")) + 1 for phrase, standard in phrases.items())
        return cls(step, entry, text_bytes(texts_of(phrases.values())), growth)

    def reword(self, cleaned: pa.Array) -> pa.Array:
        """The longest phrase wins. One whose standard form is empty is dropped, unless it ends the text."""
        source = text_bytes(cleaned)
        starts = np.zeros(len(cleaned) + 1, np.int64)
        data = np.empty(self.growth * int(source.starts[-1] - source.starts[0]), np.uint8)
        _reword(source, self.step, self.entry, self.standard, starts, data)
        return as_texts(Ragged(starts, data))


@kernel
def _reword(source: Ragged, step: Ints, entry: Ints, standard: Ragged, starts: Ints, data: Bytes) -> None:
    """Write text i of `source`, reworded, to data[starts[i]:starts[i + 1]]."""
    text, end = source.items, 0
    for row in range(len(starts) - 1):
        at, stop = source.starts[row], source.starts[row + 1]
        root = _OPENING
        lettered = False
        while at < stop:
            found, after, state, ahead = -1, at, step[root, text[at]], at + 1
            while state != _DEAD:
                if entry[state] >= 0 and (ahead == stop or text[ahead] == _SPACE):
                    dropped = standard.starts[entry[state]] == standard.starts[entry[state] + 1]
                    if ahead < stop or not (dropped or root == _OPENING):
                        found, after = entry[state], ahead
                if ahead == stop:
                    break
                state = step[state, text[ahead]]
                ahead += 1
            if found >= 0:
                if root == _ENDING:
                    data[end] = _SPACE
                    end += 1
                for position in range(standard.starts[found], standard.starts[found + 1]):
                    data[end] = standard.items[position]
                    end += 1
                if standard.starts[found] == standard.starts[found + 1]:
                    at = after + 1
                else:
                    at, lettered = after, True
            elif root == _OPENING:
                root = _WORD
            else:
                byte = text[at]
                data[end] = byte
                end += 1
                at += 1
                lettered |= byte >= _LETTER
                root = _ENDING if byte != _SPACE else _WORD if lettered else _OPENING
        starts[row + 1] = end
