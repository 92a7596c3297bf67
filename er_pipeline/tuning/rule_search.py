"""Bayesian optimisation over which rules to use, how to nest them, and their values."""

import math
import warnings
from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from er_pipeline.errors import InputError
from er_pipeline.progress import log
from er_pipeline.settings.blocking import BlockingSettings, RuleSettings
from er_pipeline.tuning.candidates import variants
from er_pipeline.tuning.screening import Screened
from er_pipeline.tuning.trials import Bench, Trial, count_true_pairs

OFF, FLAT, NESTED = range(3)
RANDOM_TRIALS = 4
# The loss is the logarithm of the share missed, so that 0.99 and 0.999 differ. Below this share it levels off.
NEGLIGIBLE = 0.001
# A rule pays for itself if it cuts the misses by this share.
RULE_COST = 0.01
TRIALS_PER_MESSAGE = 10

type Point = list[int]


class Slot(NamedTuple):
    """A rule that may be off, flat or nested. Its three coordinates are that, its values, and those of `then`."""

    outer: list[RuleSettings]
    inner: list[tuple[RuleSettings, ...]]
    first_use: int

    @property
    def sizes(self) -> tuple[int, int, int]:
        return (NESTED if self.inner else FLAT) + 1, len(self.outer), max(len(self.inner), 1)

    def rule(self, use: int, outer: int, inner: int) -> RuleSettings:
        return self.outer[outer].model_copy(update={"then": self.inner[inner] if use == NESTED else ()})


class Space:
    """A point is whether to keep the automatic plan, and then each slot's coordinates. The user's rules come first."""

    def __init__(
        self, bench: Bench, current: BlockingSettings, screened: Sequence[Screened], automatic: bool, neighbours: int
    ) -> None:
        def slot(rule: RuleSettings, then: tuple[RuleSettings, ...], nested: bool) -> Slot:
            inner = [(first, *then[1:]) for first in variants(then[0], bench.table)] if then else []
            return Slot(variants(rule, bench.table), inner, NESTED if nested else FLAT)

        self.current, self.automatic, self.neighbours = current, automatic, neighbours
        self.slots = [slot(rule, rule.then, bool(rule.then)) for rule in current.rules]
        self.slots += [slot(flat, (splitter,) if splitter else (), nested) for flat, splitter, nested in screened]
        self.sizes = [1 + automatic, *(size for slot in self.slots for size in slot.sizes)]

    def starts(self) -> list[Point]:
        """The present rules, then the shortlist with and without them and the automatic plan."""
        own, every, present = len(self.current.rules), len(self.slots), self.current
        plans = [
            (present.keep_automatic or not present.rules, range(own)),
            (False, range(own, every)),
            (True, range(0)),
            (True, range(every)),
            (False, range(every)),
            (False, range(own, own + 3)),
        ]
        points = (
            (
                int(automatic and self.automatic),
                *(x for at, slot in enumerate(self.slots) for x in (slot.first_use if at in used else OFF, 0, 0)),
            )
            for automatic, used in plans
        )
        return [list(point) for point in dict.fromkeys(points) if any(point)]

    def plan(self, point: Point) -> BlockingSettings | None:
        chosen = zip(self.slots, batched(point[1:], 3, strict=True), strict=True)
        rules = tuple(dict.fromkeys(slot.rule(*values) for slot, values in chosen if values[0] != OFF))
        if not rules and not point[0]:
            return None
        changes = {"rules": rules, "keep_automatic": bool(rules and point[0]), "max_neighbours": self.neighbours}
        return self.current.model_copy(update=changes)


def search(bench: Bench, space: Space, budget: float, calls: int, seed: int) -> list[Trial]:
    """The distinct plans that were tried and fit the budget, the best first."""
    from skopt import Optimizer
    from skopt.utils import cook_estimator

    total, free = count_true_pairs(bench.entity), [at for at, size in enumerate(space.sizes) if size > 1]
    tried: dict[BlockingSettings, Trial | None] = {}

    def loss(point: Point) -> float:
        if (plan := space.plan(point)) is None:
            return 0.0
        if plan not in tried:
            try:
                tried[plan] = bench.trial(plan, budget)
            except InputError:  # a nesting that a run would refuse
                tried[plan] = None
        trial = tried[plan]
        return math.log(1 - trial.found / total + NEGLIGIBLE) + RULE_COST * len(plan.rules) if trial else 0.0

    starts, dimensions = space.starts(), [(0, space.sizes[at] - 1) for at in free]
    if not free:
        return []
    # scikit-optimize warns of every repeated point and of every kernel that has not converged.
    with threadpool_limits(1, "blas"), warnings.catch_warnings(action="ignore"):
        optimizer = Optimizer(
            dimensions,
            cook_estimator("GP", dimensions, n_restarts_optimizer=0, noise="gaussian", random_state=seed),
            n_initial_points=len(starts) + RANDOM_TRIALS,
            acq_func="EI",
            acq_optimizer_kwargs={"n_points": 1000, "n_restarts_optimizer": 1},
            model_queue_size=1,
            random_state=seed,
        )
        for call in range(calls):
            if call % TRIALS_PER_MESSAGE == 0:
                log.info("Trying plan %d of %d", call + 1, calls)
            if call < len(starts):
                point = starts[call]
            elif any(trial.found == total for trial in filter(None, tried.values())):
                break  # no plan can find more
            else:
                asked = dict(zip(free, map(int, optimizer.ask()), strict=True))
                point = [asked.get(at, 0) for at in range(len(space.sizes))]
            optimizer.tell([point[at] for at in free], loss(point), fit=call + 1 < calls)
    return sorted(filter(None, tried.values()), key=lambda trial: trial.merit, reverse=True)
