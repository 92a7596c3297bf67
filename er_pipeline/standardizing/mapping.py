"""Proposing which columns of several sources are one column under different names."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.settings.fields import FieldSettings, Role
from er_pipeline.standardizing.cleaning import clean
from er_pipeline.standardizing.profile import FEW, Profile
from er_pipeline.standardizing.profiling import propose_fields
from er_pipeline.standardizing.sampling import SAMPLE_SIZE, sample_columns
from er_pipeline.standardizing.spellings import Spellings
from er_pipeline.standardizing.text import compact, texts_of

type Columns = dict[str, tuple[str, ...]]

# Two tables seldom have these about different things.
_TELLING_TYPES = ("email", "phone", "organisation", "long_text")
# Any two columns of these share values, so only their headers can pair them.
_COUNTING_TYPES = ("number", "ordinal", "boolean")
_WORDY_TYPES = {"person_name", "organisation", "address", "category", "text", "long_text"}
# "Ordered" and "delivered" are both dates.
_VAGUE_HINTS = (None, "date", "number", "ordinal", "category", "identifier", "key", "web", "region")
# Unrelated columns share fewer of their values than this, in share and in number.
_SHARED, _FEWEST_SHARED = 0.3, 3
# "qty_ordered" and "quantity ordered" are this alike; "height" and "weight" are too, and have to share values as well.
_ALIKE_HEADERS = 0.75


@dataclass
class _Column:
    name: str
    field: FieldSettings
    profile: Profile

    @cached_property
    def header(self) -> str:
        return str(compact(texts_of([self.name]))[0].as_py()) or self.name

    @cached_property
    def values(self) -> set[str]:
        return set(clean(Spellings.of(pc.unique(self.profile.typed)), self.field).text.to_pylist()) - {""}

    @cached_property
    def words(self) -> set[str]:
        return {word for value in self.values for word in value.split()}


def propose_columns(
    tables: Mapping[str, pa.Table], new: Collection[str], ids: Mapping[str, str | None]
) -> dict[str, Columns]:
    """The `columns` to add to each source, so that the `new` ones line up with the others. The first name wins."""
    proposed: dict[str, Columns] = {name: {} for name in tables}
    names = {
        source: [name for name in table.column_names if name.casefold() != (ids[source] or "").casefold()]
        for source, table in tables.items()
    }
    everywhere = set.intersection(*map(set, names.values()))
    if not new or sum(bool(set(own) - everywhere) for own in names.values()) < 2:
        return proposed
    described = {source: _describe(tables[source].select(own)) for source, own in names.items() if own}
    known: dict[str, _Column] = {}
    for source in sorted(described, key=lambda source: source in new):
        own = described[source]
        strangers = [column for name, column in own.items() if name not in known]
        if source in new:
            proposed[source] = _pair([column for name, column in known.items() if name not in own], strangers)
        paired = {parts[0] for parts in proposed[source].values()}
        known |= {column.name: column for column in strangers if column.name not in paired}

    if full := _with_role(known, "full_name"):
        having = [source for source, own in described.items() if full in own or full in proposed[source]]
        for source, own in described.items():
            given, family = _with_role(own, "given_name"), _with_role(own, "family_name")
            # Where every source has the halves, they say more than the whole.
            needed = any(
                (source in new or other in new) and not _with_role(described[other], "given_name") for other in having
            )
            if given and family and needed and source not in having:
                halves = {(given,), (family,)}
                others = {target: parts for target, parts in proposed[source].items() if parts not in halves}
                proposed[source] = {full: (given, family)} | others
    return proposed


def _describe(cells: pa.Table) -> dict[str, _Column]:
    proposals, samples = propose_fields(cells), sample_columns(cells)
    return {
        name: _Column(name, proposals[name].settings, Profile(name, cells[name], samples[name])) for name in samples
    }


def _with_role(columns: Mapping[str, _Column], role: Role) -> str | None:
    found = [name for name, column in columns.items() if column.field.role == role]
    if not found and role == "full_name":  # names that the lexicon does not know
        found = [name for name, c in columns.items() if c.field.type == "text" and c.header == "name"]
    return next(iter(found), None)


def _pair(lacking: list[_Column], strangers: list[_Column]) -> Columns:
    """The likeliest pairs first, and each column in one at most."""
    scored = [(_likeness(target, own), target.name, own.name) for target in lacking for own in strangers]
    pairs: Columns = {}
    for likeness, target, own in sorted(scored, key=lambda entry: -entry[0]):
        if likeness and target not in pairs and (own,) not in pairs.values():
            pairs[target] = (own,)
    return {column.name: pairs[column.name] for column in lacking if column.name in pairs}


def _likeness(one: _Column, other: _Column) -> float:
    """0 unless there is a reason to take them for one column."""
    if one.header == other.header:
        return 10
    a, b = one.field, other.field
    types = {a.type, b.type}
    if "ignore" in types or (a.role and b.role and a.role != b.role) or not (len(types) == 1 or types <= _WORDY_TYPES):
        return 0
    shared, headers = _shared(one, other), SequenceMatcher(None, one.header, other.header).ratio()
    same_kind = (a.role is not None and a.role == b.role) or (len(types) == 1 and a.type in _TELLING_TYPES)
    same_hint = one.profile.hint == other.profile.hint and one.profile.hint not in _VAGUE_HINTS
    by_chance = a.type in _COUNTING_TYPES or (a.type == "date" and one.profile.distinct * 2 < one.profile.size)
    related = headers >= _ALIKE_HEADERS or one.header in other.header or other.header in one.header
    same_values = shared >= _SHARED and (related or not by_chance)
    # A given name shares values with a middle name, and a town with a birthplace.
    reasons = same_kind + same_hint + same_values
    return reasons and reasons + shared + headers / 2


def _shared(one: _Column, other: _Column) -> float:
    """The share of the smaller sample's values that the other column holds."""
    common = len(one.values & other.values)
    if one.field.type in ("identifier", "text") and len(one.profile.cells) > SAMPLE_SIZE:
        # Two samples of a large table's codes hardly meet.
        cells = one.profile.cells
        common = max(common, len(pc.unique(cells.filter(pc.is_in(cells, other.profile.typed)))))
    if {one.field.type, other.field.type} <= {"text", "long_text"} and len(words := one.words & other.words) >= FEW:
        # Two shops seldom give a product the same title, but they use the same words.
        return max(2 * len(words) / (len(one.words) + len(other.words)), min(common / len(one.values), 1))
    return min(common / min(len(one.values), len(other.values)), 1) if common >= _FEWEST_SHARED else 0
