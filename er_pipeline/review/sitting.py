"""One sitting at the page: the question on show, the steps that can be undone, and a model that keeps up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from er_pipeline.clustering.binding import implied
from er_pipeline.clustering.tables import Judged
from er_pipeline.entities.labelling import Labeller, Verdict, current_user
from er_pipeline.errors import InputError
from er_pipeline.learning.questions import Question
from er_pipeline.learning.session import Session
from er_pipeline.review.settling import Effect, describe_settling
from er_pipeline.review.showing import Display, Json

type Pair = tuple[int, int]


@dataclass
class Step:
    number: int
    what: str
    verdict: Verdict
    before: dict[Pair, Verdict]  # "withdraw" for a pair that had none
    question: Question | None  # the one that it answered
    moved: int | None = None  # records; known once the model has been refitted


class Sitting:
    """Actions only store, and say what they stored. The model follows in `catch_up`. Not for several threads."""

    def __init__(self, labeller: Labeller, session: Session, display: Display) -> None:
        self._labeller, self._session, self._display = labeller, session, display
        self._steps: list[Step] = []
        self._numbers = count()
        self._question: Question | None = None
        self.version = -1  # of the store, as the model knows it

    def catch_up(self) -> None:
        """Refit if anyone has judged anything since the last time."""
        version = self._labeller.version()
        if version == self.version:
            return
        judged = self._labeller.judged()
        moved = 0 if _as_set(judged) == _as_set(self._session.judged) else self._session.update(judged)
        if self._steps and self._steps[-1].moved is None:
            self._steps[-1].moved = moved
        # A pair that somebody may be reading stays for as long as it is open.
        if not self._question or not self._is_open(self._question, judged):
            self._question = next(iter(self._session.questions(1)), None)
        self.version = version

    def state(self) -> Json:
        question, counts = self._question, self._labeller.counts()
        last = self._steps[-1] if self._steps else None
        answers = [(step, step.question.probability) for step in self._steps if step.question]
        effects = [
            Effect(step.moved or 0, probability if step.verdict == "same" else 1 - probability)
            for step, probability in answers
            if step.verdict != "unsure"
        ]
        return {
            "question": self._asking(question) if question else None,
            "answered": len(answers),
            "counts": {"same": counts.same, "different": counts.different, "unsure": counts.unsure},
            "settling": describe_settling(effects, len(self._session.cluster)),
            "undo": {"step": last.number, "what": last.what, "moved": last.moved} if last else None,
        }

    def answer(self, left: int, right: int, verdict: Verdict) -> str:
        """The pair need not be the question any more: another tab or writer may have been quicker."""
        asked = self._question if self._question and self._question[:2] == (left, right) else None
        return self._store(f"{self._both(left, right)}: {verdict}", [(left, right)], verdict, asked)

    def withdraw(self, left: int, right: int) -> str:
        return self._store(f"{self._both(left, right)}: withdrawn", [(left, right)], "withdraw")

    def take_out(self, record: int, members: Sequence[int]) -> str:
        """Against every other member: against only some, the record could leave and take the rest with it."""
        if record not in members or len(members) == 1:
            raise InputError(f"{self._display.name(record)} does not share that entity with any other record.")
        pairs = [(record, member) for member in members if member != record]
        return self._store(f"{self._display.name(record)} taken out", pairs, "different")

    def merge(self, one: Sequence[int], other: Sequence[int]) -> str:
        """Every record is tied to the other entity's first, since one tie would bind only its own two records."""
        if one == other:
            raise InputError("Those are one entity already.")
        pairs = [(record, other[0]) for record in one] + [(one[0], record) for record in other[1:]]
        return self._store(f"the entities of {self._both(one[0], other[0])} merged", pairs, "same")

    def undo(self, number: int) -> str:
        """Puts back the verdicts from before the last step, except where someone has judged the pair since."""
        if not self._steps or self._steps[-1].number != number:
            raise InputError("That is no longer the last step. Is the page open in another tab?")
        step = self._steps[-1]
        ours = [pair for pair in step.before if self._labeller.verdict_on(*pair) == step.verdict]
        self._labeller.record([(*pair, step.before[pair]) for pair in ours], current_user())
        self._steps.pop()
        self._question = step.question or self._question
        self.version = -1  # even if nothing was written, the question has to be checked
        kept = " What someone else has judged since stays." if len(ours) < len(step.before) else ""
        return f"Undone: {step.what}.{kept}"

    def _store(self, what: str, pairs: list[Pair], verdict: Verdict, question: Question | None = None) -> str:
        before = {pair: self._labeller.verdict_on(*pair) for pair in pairs}
        self._labeller.record([(*pair, verdict) for pair in pairs], current_user())
        self._steps.append(Step(next(self._numbers), what, verdict, before, question))
        replaced = sum(old not in (verdict, "withdraw") for old in before.values()) * (verdict != "withdraw")
        note = f" This replaces {replaced:,} earlier judgement{'s' * (replaced > 1)}." if replaced else ""
        return f"Saved: {what}.{note}"

    def _asking(self, question: Question) -> Json:
        pair = self._display.pair(question.left, question.right)
        return pair | {"probability": question.probability, "reason": question.reason}

    def _both(self, left: int, right: int) -> str:
        return f"{self._display.name(left)} and {self._display.name(right)}"

    def _is_open(self, question: Question, judged: Judged) -> bool:
        if self._labeller.verdict_on(question.left, question.right) != "withdraw":
            return False
        pair = np.array([question.left]), np.array([question.right])
        return not np.any(implied(judged, len(self._session.cluster), *pair))


def _as_set(judged: Judged) -> set[tuple[int, int, int]]:
    return set(zip(judged.left.tolist(), judged.right.tolist(), judged.verdict.tolist(), strict=True))
