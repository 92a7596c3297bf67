"""The rules of `[golden]`. A new one is a function here, registered with `chooses` or `combines`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Bools, Floats, Ints, starts_of
from er_pipeline.entities.merging.columns import Column
from er_pipeline.entities.merging.members import Members
from er_pipeline.errors import InputError
from er_pipeline.settings.golden import GoldenSettings
from er_pipeline.standardizing.text import join, rewrite, texts_of

SEPARATOR = " | "
CONFLICT = "conflict: "
INITIAL_VOTES = 0.5  # more than no name, and less than one that is written out
SUM_DECIMALS = 9  # beyond these a sum shows only the error of binary fractions


class Ballot(NamedTuple):
    members: Members
    columns: list[Column]  # one, or all of a group that is taken whole under the default rule
    date: Column | None
    settings: GoldenSettings

    @property
    def column(self) -> Column:
        return self.columns[0]


class Combined(NamedTuple):
    used: Bools  # the members that went into a value
    values: pa.Array  # one for each entity that has such members


type Chooser = Callable[[Ballot], Floats | Ints]
type Combiner = Callable[[Ballot], Combined]

CHOOSERS: dict[str, Chooser] = {}
COMBINERS: dict[str, Combiner] = {}


def chooses(name: str) -> Callable[[Chooser], Chooser]:
    """The rule scores each member. Of those that have a value, the highest gives it."""
    return lambda rule: CHOOSERS.setdefault(name, rule)


def combines(name: str) -> Callable[[Combiner], Combiner]:
    """The rule makes one value from several. An entity that it leaves out gets its most frequent value."""
    return lambda rule: COMBINERS.setdefault(name, rule)


@chooses("most_frequent")
def most_frequent(ballot: Ballot) -> Floats:
    votes = np.zeros(len(ballot.members.records))
    for column in ballot.columns:
        votes += np.where(column.initials, INITIAL_VOTES, ballot.members.tally(column.codes)[0])
    return votes


@chooses("most_recent")
def most_recent(ballot: Ballot) -> Floats:
    if ballot.date is None:
        raise InputError('er.toml, [golden]: most_recent needs a column of dates. Name it, as in date = "updated_at".')
    return ballot.date.magnitudes


@chooses("longest")
def longest(ballot: Ballot) -> Ints:
    sizes = [np.asarray(pc.utf8_length(pc.utf8_trim_whitespace(each.typed))) * each.known for each in ballot.columns]
    return np.asarray(np.sum(sizes, axis=0))


@chooses("source_priority")
def source_priority(ballot: Ballot) -> Ints:
    order, raw = ballot.settings.sources, ballot.column.raw
    if not order:
        example = ", ".join(f'"{source.name}"' for source in raw.sources)
        raise InputError(f"er.toml, [golden]: source_priority needs an order. Give it, as in sources = [{example}].")
    place = np.array([order.index(source.name) if source.name in order else len(order) for source in raw.sources])
    return -place[raw.records.source[ballot.members.records]]


@chooses("minimum")
def minimum(ballot: Ballot) -> Floats:
    return -ballot.column.magnitudes


@chooses("maximum")
def maximum(ballot: Ballot) -> Floats:
    return ballot.column.magnitudes


@chooses("any")
def any_yes(ballot: Ballot) -> Floats:
    return ballot.column.answers


@combines("sum")
def total(ballot: Ballot) -> Combined:
    members, numbers = ballot.members, ballot.column.numbers
    used = _where_several(members, ~np.isnan(numbers))
    sums = np.bincount(members.entity[used], numbers[used], len(members))[members.count(used) > 0]
    written = texts_of(np.strings.mod("%.15g", sums.round(SUM_DECIMALS) + 0.0))
    return Combined(used, pc.replace_substring(written, ".", ballot.column.settings.decimal or "."))


@combines("all")
def all_values(ballot: Ballot) -> Combined:
    members = ballot.members
    used = _where_several(members, members.tally(ballot.column.codes)[1])
    sizes = members.count(used)
    lists = pa.LargeListArray.from_arrays(starts_of(sizes[sizes > 0]), ballot.column.typed.filter(used))
    return Combined(used, join(lists, SEPARATOR))


@combines("unanimous")
def unanimous(ballot: Ballot) -> Combined:
    used, values = all_values(ballot)
    return Combined(used, rewrite(values, r"(?s)^(.+)$", rf"{CONFLICT}\1"))


def _where_several(members: Members, chosen: Bools) -> Bools:
    return chosen & (members.count(chosen) > 1)[members.entity]
