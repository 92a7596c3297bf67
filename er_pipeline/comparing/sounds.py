"""Whether two values start with words of the same Soundex code."""

import numpy as np

from er_pipeline.arrays import Bytes, Floats, Ints
from er_pipeline.comparing.terms import Terms
from er_pipeline.kernels import kernel, subroutine

# Each letter's digit. A vowel is 0 and parts equal digits; h and w are 7 and do not.
DIGITS = np.array([int(digit) for digit in "01230127022455012623017202"], np.uint8)
SILENT = 7
LETTER_A = ord("a")


@kernel
def same_sound(terms: Terms, left: Ints, right: Ints, out: Floats, measure: int) -> None:
    """Fill out[pair, field, measure]. A value that starts with a digit has no sound."""
    codes, (starts, chars) = terms.codes, terms.text
    for pair in range(len(left)):
        for field in range(codes.shape[1]):
            a, b = codes[left[pair], field], codes[right[pair], field]
            if min(a, b) >= 0 and chars[starts[a]] == chars[starts[b]] >= LETTER_A:
                out[pair, field, measure] = a == b or _soundex(chars, starts[a], starts[a + 1]) == _soundex(
                    chars, starts[b], starts[b + 1]
                )


@subroutine
def _soundex(chars: Bytes, start: int, stop: int) -> int:
    """The digits after the first letter, as a number."""
    code, last = 0, DIGITS[chars[start] - LETTER_A]
    for at in range(start + 1, stop):
        if chars[at] < LETTER_A or code >= 100:
            break
        digit = DIGITS[chars[at] - LETTER_A]
        if digit != SILENT:
            code, last = code * 10 + int(digit) if digit and digit != last else code, digit
    return code
