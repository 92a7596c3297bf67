"""Whether answers still change the result. That is all it can tell: a settled model may be settled on a mistake."""

from collections.abc import Sequence
from typing import Any, NamedTuple

WINDOW = 15  # answers; fewer are often quiet by chance
# The questions are the doubtful pairs, so being on the wrong side of one half is no surprise.
SURPRISING_BELOW = 0.2
# The records that a quiet window may move: this share of all, but at least one pair and at most one per answer.
QUIET_SHARE = 0.001
QUIET_SURPRISES = 1


class Effect(NamedTuple):
    moved: int  # records that changed entity
    expected: float  # the probability that the model gave this answer beforehand


def describe_settling(effects: Sequence[Effect], record_count: int) -> dict[str, Any]:
    """`effects` are those of the "same" and "different" answers, oldest first."""
    recent = [{"moved": moved, "surprise": expected < SURPRISING_BELOW} for moved, expected in effects[-WINDOW:]]
    surprises = sum(answer["surprise"] for answer in recent)
    moved = sum(answer["moved"] for answer in recent)
    quiet = moved <= min(max(QUIET_SHARE * record_count, 2), WINDOW) and surprises <= QUIET_SURPRISES
    stage = "early" if len(recent) < WINDOW else "settled" if quiet else "changing"
    return {"stage": stage, "window": WINDOW, "recent": recent}
