"""The labelling loop with the truth answering, and its learning curve."""

from collections.abc import Iterable, Iterator
from itertools import count, takewhile
from typing import Any

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Ints
from er_pipeline.clustering.binding import implied
from er_pipeline.clustering.tables import DIFFERENT, SAME, UNSURE, Judged
from er_pipeline.comparing.features import Comparer
from er_pipeline.comparing.tables import PairFeatures
from er_pipeline.errors import InputError
from er_pipeline.learning.alias.committee import as_rules
from er_pipeline.learning.methods import Stages, run_stages, start_session
from er_pipeline.learning.session import Session
from er_pipeline.learning.tables import Model
from er_pipeline.metrics.accuracy import accuracy
from er_pipeline.progress import log
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.tuning.strategies import strategy_of, with_strategy


def simulate(
    table: Standardized,
    features: PairFeatures,
    truth: Ints,
    settings: Settings,
    labels: int,
    seed: int,
    strategy: str | None,
    wrong: float = 0,
    checkpoints: Iterable[int] | None = None,
    start: Stages | None = None,
) -> dict[str, Any]:
    """Start from no judgements and answer `labels` questions, each wrongly with the chance `wrong`.

    Each point of the curve is what `er run` would give with the judgements so far. The curve ends early if nothing is
    left to ask. Several simulations of one table can share the `start`, its stages without judgements.
    """
    settings = simulation_settings(settings, labels, seed, strategy, wrong)
    stops = usual_checkpoints(labels) if checkpoints is None else checkpoints
    judged = Judged.of([])
    model, scores, clusters = start = start or run_stages(table, features, judged, settings)
    curve = [point(clusters.records.cluster, truth, judged)]
    session = start_session(table, model, scores, clusters, judged, settings)
    for judged in answering(session, truth, settings, {labels, *(stop for stop in stops if stop < labels)}, wrong):
        model, _, clusters = run_stages(table, features, judged, settings, earlier=start)
        curve.append(point(clusters.records.cluster, truth, judged))
        log.info("%d of %d labels: F1 %.4f", len(judged), labels, curve[-1]["f1"])
    return {
        "strategy": strategy_of(settings),
        "seed": seed,
        "wrong": wrong,
        "labels": len(judged),
        "curve": curve,
        "rules": as_rules(model.committee, Comparer(table).names)
        if settings.model.alias and isinstance(model, Model)
        else None,
    }


def simulation_settings(settings: Settings, labels: int, seed: int, strategy: str | None, wrong: float = 0) -> Settings:
    """The settings to simulate with. It is cheap, so a caller can have the arguments checked before any work."""
    for option, number in ("--labels", labels), ("--seed", seed):
        if number < 0:
            raise InputError(f"{option} is {number}. Give a whole number from 0.")
    if not 0 <= wrong <= 1:
        raise InputError(f"--wrong is {wrong:g}. Give a share from 0 to 1, such as 0.1 for one answer in ten.")
    settings = with_strategy(settings, strategy)
    if settings.model.alias and settings.model.method == "klsh":
        raise InputError("ALIAS's committees belong to the pairwise method. Under klsh, use default or random.")
    return settings.model_copy(update={"model": settings.model.model_copy(update={"seed": seed})})


def usual_checkpoints(labels: int) -> list[int]:
    """10, 20, 50, 100 and so on, below `labels`."""
    return list(takewhile(lambda stop: stop < labels, (step * 10**power for power in count(1) for step in (1, 2, 5))))


def answering(session: Session, truth: Ints, settings: Settings, stops: set[int], wrong: float = 0) -> Iterator[Judged]:
    """The judgements so far, at each stop and when the questions run out. The session has been updated with them."""
    rng, given = np.random.default_rng(settings.model.seed), list[tuple[int, int, int]]()
    judged, alias = Judged.of(given), settings.model.alias
    for stop in sorted(stops):
        before = len(given)
        # Random questions do not depend on the model, so it need not be refitted between them.
        batch = stop if settings.review.choice == "random" else alias.n if alias else 1
        while len(given) < stop and (questions := session.questions(min(batch, stop - len(given)))):
            for place, question in enumerate(questions):
                # Earlier answers of the same batch may have settled it.
                if place and np.any(implied(judged, len(truth), np.array([question.left]), np.array([question.right]))):
                    continue
                one, other = truth[question.left], truth[question.right]
                says_same = (one == other) != (rng.random() < wrong)
                verdict = UNSURE if min(one, other) < 0 else SAME if says_same else DIFFERENT
                given.append((question.left, question.right, verdict))
                judged = Judged.of(given)
            session.update(judged)
        if len(given) > before:
            yield judged


def point(cluster: Ints, truth: Ints, judged: Judged) -> dict[str, Any]:
    """One row of the curve. Pairs that the judgements only imply still count in `f1_unjudged`."""
    figures, answers = accuracy(cluster, truth), judged.saying(SAME, DIFFERENT)
    true, found = truth[answers.left] == truth[answers.right], cluster[answers.left] == cluster[answers.right]
    correct = figures.correct_pairs - int((true & found).sum())
    true_and_found = figures.true_pairs + figures.found_pairs - int(true.sum() + found.sum())
    return {
        "labels": len(judged),
        "precision": figures.precision,
        "recall": figures.recall,
        "f1": figures.f1,
        "f1_unjudged": 2 * correct / true_and_found if true_and_found else 1.0,
        "duplicate_share": float((answers.verdict == SAME).mean()) if len(answers) else None,
        "unsure": len(judged) - len(answers),
    }


def curve_table(result: dict[str, Any]) -> pa.Table:
    types = {name: pa.int64() if isinstance(value, int) else pa.float64() for name, value in result["curve"][0].items()}
    return pa.Table.from_pylist(result["curve"], pa.schema(types))
