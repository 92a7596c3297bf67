"""Phone numbers and email addresses, of which a cell may list several."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Bools, Ints, starts_of
from er_pipeline.standardizing.numbers import undo_spreadsheet
from er_pipeline.standardizing.placeholders import PATTERNS
from er_pipeline.standardizing.spellings import Habit
from er_pipeline.standardizing.text import (
    change_where,
    digits,
    flags,
    holding,
    join,
    lengths,
    matches,
    rewrite,
    to_ascii,
    words,
)

_SEPARATORS = ";,/|\n"
# Fewer digits are an area code or an extension: 030/1234567 is one number.
_LOCAL_DIGITS = 7
# Country calling codes form a prefix code: these have one or two digits, and all others three.
_COUNTRY_CODE = r"^(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})0?(.*)"
_EXTENSION = r"(?i)(\d[ ,;(]*)(?:x|ext|extension|#)[ .:]*\d{1,5}\)?\s*$"
# The last ten digits tell numbers apart everywhere, and leave out trunk prefixes other than 0, such as 1 and 8.
_NATIONAL_DIGITS = 10


def standard_phones(typed: pa.Array, habit: Habit) -> pa.Array:
    national = partial(_national_numbers, habit=habit)
    return _each_item(to_ascii(typed), _SEPARATORS, _whole_numbers, national, PATTERNS["phone"])


def standard_emails(typed: pa.Array) -> pa.Array:
    return _each_item(typed, _SEPARATORS + " ", _whole_addresses, _mailboxes, PATTERNS["email"])


def _each_item(
    typed: pa.Array,
    separators: str,
    whole: Callable[[pa.Array, Ints], Bools],
    clean: Callable[[pa.Array], pa.Array],
    placeholder: str,
) -> pa.Array:
    """Each cell's cleaned items, sorted and without repeats. A cell with no `whole` piece is one item."""
    divided = np.flatnonzero(holding(typed, separators))
    if not len(divided):
        return clean(typed)
    lists = pc.split_pattern_regex(typed.take(divided), f"[{separators}]")
    pieces, cell = lists.flatten(), np.asarray(pc.list_parent_indices(lists))
    kept = whole(pieces, cell)
    cell = divided[cell[kept]]
    cleaned = clean(pa.concat_arrays([typed, pieces.filter(kept)]))
    items = pa.table({"cell": cell, "item": cleaned[len(typed) :]})
    items = items.filter(~matches(cleaned[len(typed) :], f"^$|{placeholder}"))
    items = items.group_by(["cell", "item"]).aggregate([]).sort_by([("cell", "ascending"), ("item", "ascending")])
    listing = np.bincount(cell, minlength=len(typed)) > 0
    sizes = np.bincount(items["cell"].to_numpy(), minlength=len(typed))[listing]
    joined = join(pa.LargeListArray.from_arrays(starts_of(sizes), items["item"].combine_chunks()), " ")
    return change_where(cleaned[: len(typed)], listing, lambda _: joined)


def _whole_numbers(pieces: pa.Array, cell: Ints) -> Bools:
    sizes = lengths(digits(pieces))
    whole = sizes >= np.where(matches(pieces, r"^\D*(?:\+|00)"), _NATIONAL_DIGITS, _LOCAL_DIGITS)
    first = np.diff(cell, prepend=-1) > 0
    # What follows a complete number, as in 0113 496 0101/02, is no part of it.
    listing = (np.bincount(cell, whole) > 1) | (sizes[first] >= _NATIONAL_DIGITS)
    return np.asarray(whole & listing[cell])


def _whole_addresses(pieces: pa.Array, cell: Ints) -> Bools:
    """A lone address with a stray space or comma in it stays in one piece."""
    whole = matches(pieces, ".@.")
    return np.asarray(whole & (np.bincount(cell, whole) > 1)[cell])


def _national_numbers(typed: pa.Array, habit: Habit) -> pa.Array:
    """The national number without its trunk prefix: +44 (0)113 496 0101 and 0113 496 0101 are 1134960101."""
    punctuated = ~flags(pc.ascii_is_decimal(typed))
    typed = change_where(typed, punctuated, lambda some: rewrite(undo_spreadsheet(some), _EXTENSION, r"\1"))
    dialled = digits(change_where(typed, punctuated, lambda some: rewrite(some, r"^\D*\+", "00")))
    text = pc.ascii_ltrim(dialled, "0")
    international = flags(pc.starts_with(dialled, "00")) & (lengths(text) >= _NATIONAL_DIGITS - 1)
    text = change_where(text, international, lambda some: rewrite(some, _COUNTRY_CODE, r"\1"))

    # A country code whose plus sign was lost shows in that the rest has the column's usual length.
    sizes = lengths(text)
    usual = habit.settle(int(np.bincount(sizes[sizes > 0], minlength=1).argmax()))

    def without_country(some: pa.Array) -> pa.Array:
        rest = rewrite(some, _COUNTRY_CODE, r"\1")
        return pc.if_else(lengths(rest) == usual, rest, some)

    unmarked = ~flags(pc.starts_with(dialled, "0")) & (sizes > usual + 1) & (sizes >= _NATIONAL_DIGITS)
    text = change_where(text, unmarked, without_country)
    too_long = lengths(text) > _NATIONAL_DIGITS
    return change_where(text, too_long, lambda some: pc.utf8_slice_codeunits(some, -_NATIONAL_DIGITS))


def _mailboxes(typed: pa.Array) -> pa.Array:
    """The words of the address alone, without `mailto:`, a display name, a +tag, or the dots that Gmail ignores."""

    def bare(some: pa.Array) -> pa.Array:
        some = rewrite(some, r"(?i)^.*(?:<|mailto:)([^<>]+@[^<>]+).*$", r"\1")
        return rewrite(some, r"^([^@+]+)\+[^@]*@", r"\1@")

    def undotted(some: pa.Array) -> pa.Array:
        return rewrite(pc.replace_substring(some, ".", ""), "@[^@]*$", "@gmail.com")

    typed = change_where(typed, holding(typed, "<:+"), bare)
    typed = change_where(typed, matches(typed, r"(?i)@g(?:oogle)?mail\.com\W*$"), undotted)
    return words(typed)
