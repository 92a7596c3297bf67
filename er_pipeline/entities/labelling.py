"""A project's judgements, seen from today's records. The review page, `er label` and the pipeline all go through it."""

import getpass
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from threading import RLock
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from er_pipeline.clustering.tables import DIFFERENT, SAME, UNSURE, Judged
from er_pipeline.entities.contradictions import Conflict, find_conflict, stand_ins
from er_pipeline.entities.tables import LabelCounts, Labels
from er_pipeline.errors import InputError
from er_pipeline.formats.lookup import UNKNOWN, find_records
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import TEXT
from er_pipeline.storage.judgements import Judgement, JudgementLog, Name, last_write
from er_pipeline.storage.judgements import Verdict as Verdict

CODES = {"same": SAME, "different": DIFFERENT, "unsure": UNSURE}
SHOWN_LINKS = 20  # of a chain in a message


class Link(NamedTuple):
    """A judgement by record numbers. A record that has left the input is UNKNOWN."""

    left: int
    right: int
    verdict: Verdict


class Contradiction(InputError):
    """`refused` cannot hold together with the judgements in `chain`."""

    def __init__(self, message: str, refused: Judgement, chain: list[Link]) -> None:
        super().__init__(message)
        self.refused, self.chain = refused, chain


def current_user() -> str:
    try:
        return getpass.getuser()
    except OSError:  # as in a container, whose user may have no name
        return "unknown"


class Labeller:
    """Any number of threads and processes may use one project's judgements at once. None of them waits for a run."""

    def __init__(self, folder: Path, raw: RawRecords) -> None:
        self.folder, self.raw = folder, raw
        self._log = JudgementLog(folder)
        self._numbers: dict[Name, int] = {}
        self._duplicate_free = {source.name for source in raw.sources if source.duplicate_free}
        self._turn = RLock()

    def version(self) -> int:
        """Changes whenever anyone writes."""
        return last_write(self.folder).version

    def judged(self) -> Judged:
        """The judgements in force among present records, and what chains through absent ones imply for those."""
        with self._turn:
            self._log.catch_up()
            return self._judged()

    def in_force(self) -> list[Judgement]:
        """As they were given, also those about absent records."""
        with self._turn:
            self._log.catch_up()
            return list(self._log.in_force.values())

    def verdict_on(self, one: int, other: int) -> Verdict:
        """The verdict on this very pair, or "withdraw" if it has none. Recording that later undoes a new one."""
        with self._turn:
            self._log.catch_up()
            left, right = sorted((self.name_of(one), self.name_of(other)))
            return self._log.verdict_on((left, right))

    def record(self, pairs: Sequence[tuple[int, int, Verdict]], who: str) -> None:
        """Store all of these or, with a `Contradiction`, none. A new verdict on a pair replaces the old one."""
        self.record_named([Judgement(self.name_of(a), self.name_of(b), verdict, who) for a, b, verdict in pairs])

    def record_named(self, judgements: Sequence[Judgement]) -> list[Judgement]:
        """Like `record`. Gives those that changed anything."""
        if lone := next((judgement.left for judgement in judgements if judgement.left == judgement.right), None):
            raise InputError(f'"{self.shown(lone)}" is on both sides. A judgement needs two records.')

        def check(changes: list[Judgement]) -> None:
            if self._duplicate_free:
                self._look_up([*self._log.about, *(name for change in changes for name in change.pair)])
            if conflict := find_conflict(self._log.about, changes, self._is_sole):
                raise self._refusal(conflict)

        with self._turn:
            return self._log.append(judgements, check)

    def counts(self) -> LabelCounts:
        with self._turn:
            self._log.catch_up()
            return self._counts()

    def snapshot(self, digest: str) -> Labels:
        """What was in force when the store had this digest, whatever has been written since. For a new `Labeller`."""
        self._log.catch_up(digest)
        judged = self._judged()
        # The sources may have been declared duplicate-free since, or a record may have come back.
        same = [judgement for judgement in self._log.in_force.values() if judgement.verdict == "same"]
        if self._duplicate_free and (conflict := find_conflict({}, same, self._is_sole)):
            raise InputError(
                f"The judgements {self._rivalry(conflict)}:\n{self._listed([*conflict.chain, conflict.judgement])}\n"
                "Withdraw one with `er label A B withdraw`, or change the source in er.toml."
            )
        # Sorted, so that the same judgements give the same results in whichever order they came.
        order = np.lexsort((judged.right, judged.left))
        return Labels(Judged(judged.left[order], judged.right[order], judged.verdict[order]), self._counts(), digest)

    def name_of(self, record: int) -> Name:
        records = self.raw.records
        name = self.raw.sources[records.source[record]].name, records.record_id[int(record)].as_py()
        self._numbers[name] = int(record)
        return name

    def absent(self, names: Iterable[Name]) -> set[Name]:
        """Those that no record of the input has."""
        asked = set(names)
        self._look_up(asked)
        return {name for name in asked if self._numbers[name] == UNKNOWN}

    def shown(self, name: Name) -> str:
        """As a user would type it."""
        source, record_id = name
        return record_id if [source] == [own.name for own in self.raw.sources] else f"{source}:{record_id}"

    def _look_up(self, names: Iterable[Name]) -> None:
        if new := [name for name in names if name not in self._numbers]:
            sources, ids = (pa.array(part, TEXT) for part in zip(*new, strict=True))
            self._numbers.update(zip(new, find_records(self.raw, sources, ids).tolist(), strict=True))

    def _is_sole(self, name: Name) -> bool:
        return name[0] in self._duplicate_free and self._numbers[name] != UNKNOWN

    def _judged(self) -> Judged:
        absent = self.absent(self._log.about)
        instead = stand_ins(self._log.about, absent, lambda name: name not in absent)
        verdicts: dict[tuple[int, int], int] = {}
        for pair, judgement in self._log.in_force.items():
            if judgement.verdict == "unsure" and not absent.isdisjoint(pair):
                continue
            left, right = sorted(self._numbers[instead.get(name, name)] for name in pair)
            if left not in (UNKNOWN, right) and verdicts.get((left, right), UNSURE) == UNSURE:
                verdicts[left, right] = CODES[judgement.verdict]
        return Judged.of((*pair, verdict) for pair, verdict in verdicts.items())

    def _counts(self) -> LabelCounts:
        absent = self.absent(self._log.about)
        verdicts = Counter(judgement.verdict for judgement in self._log.in_force.values())
        stranded = sum(not absent.isdisjoint(pair) for pair in self._log.in_force)
        return LabelCounts(verdicts["same"], verdicts["different"], verdicts["unsure"], stranded)

    def _refusal(self, conflict: Conflict) -> Contradiction:
        new, chain, rivals = conflict
        if not chain:
            message = f'"{self._said(new)}" would {self._rivalry(conflict)}.\nIf it is not, say so in er.toml.'
        else:
            fault = f"would {self._rivalry(conflict)}, through" if rivals else "contradicts"
            message = (
                f'"{self._said(new)}" {fault}:\n{self._listed(chain)}\n'
                "If one of those is wrong, withdraw it first, as in `er label A B withdraw`."
            )
        self._look_up(name for link in chain for name in link.pair)
        links = [Link(self._numbers[link.left], self._numbers[link.right], link.verdict) for link in chain]
        return Contradiction(f"{message} Nothing was recorded.", new, links)

    def _rivalry(self, conflict: Conflict) -> str:
        assert conflict.rivals
        one, other = sorted(conflict.rivals)
        return f'put {self.shown(one)} and {self.shown(other)} together, though the source "{one[0]}" is duplicate-free'

    def _said(self, judgement: Judgement) -> str:
        return f"{self.shown(judgement.left)} {self.shown(judgement.right)} {judgement.verdict}"

    def _listed(self, chain: list[Judgement]) -> str:
        def origin(link: Judgement) -> str:
            return f"{link.who}, {link.given_at[:16].replace('T', ' ')} UTC" if link.given_at else "given along with it"

        lines = [f"  {self._said(link)}  ({origin(link)})" for link in chain[:SHOWN_LINKS]]
        return "\n".join(lines + [f"  and {len(chain) - SHOWN_LINKS:,} more"] * (len(chain) > SHOWN_LINKS))
