"""Whether new judgements can hold together with those in force, and if not, which chain stands against them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from er_pipeline.storage.judgements import Judgement, Name


class Conflict(NamedTuple):
    judgement: Judgement
    chain: list[Judgement]  # in the order in which it leads from record to record
    rivals: tuple[Name, Name] | None = None  # two records of a duplicate-free source that would be one entity


def find_conflict(
    about: Mapping[Name, Mapping[Name, Judgement]], changes: Sequence[Judgement], is_sole: Callable[[Name], bool]
) -> Conflict | None:
    """The first of `changes` that cannot hold. What they replace or withdraw counts for nothing, whatever the order.

    `about` has the judgements in force by either record. `is_sole` says whether a record must be its entity's only one
    from its source. Only the groups that the changes touch are looked at.
    """
    groups = _Groups(is_sole)
    for judgement in _standing_around(about, changes):
        groups.add(judgement)
    for judgement in changes:
        if conflict := groups.against(judgement):
            return conflict
        groups.add(judgement)
    return None


def _standing_around(
    about: Mapping[Name, Mapping[Name, Judgement]], changes: Sequence[Judgement]
) -> Iterator[Judgement]:
    passed = {change.pair for change in changes}
    waiting = [name for change in changes for name in change.pair]
    seen = set()
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        for other, judgement in about.get(name, {}).items():
            if judgement.pair not in passed:
                passed.add(judgement.pair)
                yield judgement
                if judgement.verdict == "same":
                    waiting.append(other)


@dataclass(eq=False, slots=True)
class _Group:
    """Records that are judged the same, directly or through a chain."""

    members: list[Name]
    sole: dict[str, Name]  # its record from each duplicate-free source
    apart: dict[_Group, Judgement] = field(default_factory=dict)


class _Groups:
    def __init__(self, is_sole: Callable[[Name], bool]) -> None:
        self.is_sole = is_sole
        self.groups: dict[Name, _Group] = {}
        self.links: dict[Name, list[tuple[Name, Judgement]]] = {}

    def of(self, name: Name) -> _Group:
        if name not in self.groups:
            self.groups[name] = _Group([name], {name[0]: name} if self.is_sole(name) else {})
        return self.groups[name]

    def against(self, new: Judgement) -> Conflict | None:
        left, right = self.of(new.left), self.of(new.right)
        if new.verdict == "different" and left is right:
            return Conflict(new, self._path(new.left, new.right))
        if new.verdict != "same" or left is right:
            return None
        if veto := left.apart.get(right):
            near, far = veto.pair if self.of(veto.pair[0]) is left else veto.pair[::-1]
            return Conflict(new, [*self._path(new.left, near), veto, *self._path(far, new.right)])
        for source in sorted(left.sole.keys() & right.sole.keys()):
            near, far = left.sole[source], right.sole[source]
            return Conflict(new, [*self._path(near, new.left), *self._path(new.right, far)], (near, far))
        return None

    def add(self, judgement: Judgement) -> None:
        left, right = self.of(judgement.left), self.of(judgement.right)
        if judgement.verdict == "different":
            left.apart[right] = right.apart[left] = judgement
        elif judgement.verdict == "same":
            self.links.setdefault(judgement.left, []).append((judgement.right, judgement))
            self.links.setdefault(judgement.right, []).append((judgement.left, judgement))
            if left is not right:
                self._merge(*sorted((left, right), key=lambda group: len(group.members) + len(group.apart)))

    def _merge(self, small: _Group, large: _Group) -> None:
        self.groups.update(dict.fromkeys(small.members, large))
        large.members += small.members
        large.sole |= small.sole
        for other, veto in small.apart.items():
            del other.apart[small]
            other.apart[large] = large.apart[other] = veto

    def _path(self, start: Name, end: Name) -> list[Judgement]:
        """The fewest "same" judgements that lead from one record of a group to another."""
        onward: dict[Name, tuple[Name, Judgement] | None] = {end: None}
        waiting = deque([end])
        while start not in onward:
            name = waiting.popleft()
            for other, judgement in self.links[name]:
                if other not in onward:
                    onward[other] = name, judgement
                    waiting.append(other)
        path = []
        while step := onward[start]:
            start, judgement = step
            path.append(judgement)
        return path


def stand_ins(
    about: Mapping[Name, Mapping[Name, Judgement]], absent: Iterable[Name], is_present: Callable[[Name], bool]
) -> dict[Name, Name]:
    """For each absent record that has one, a present record that is judged the same and so can take its place."""
    found: dict[Name, Name] = {}
    seen: set[Name] = set()
    for first in absent:
        if first in seen:
            continue
        seen.add(first)
        gone, present = [first], []
        for name in gone:
            for other, judgement in about[name].items():
                if judgement.verdict == "same" and is_present(other):
                    present.append(other)
                elif judgement.verdict == "same" and other not in seen:
                    seen.add(other)
                    gone.append(other)
        if present:
            found |= dict.fromkeys(gone, min(present))
    return found
