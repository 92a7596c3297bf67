"""`er tune`: search for a better blocking plan, and measure it against the present one on the whole table."""

from dataclasses import dataclass
from typing import Literal

from er_pipeline.arrays import Ints
from er_pipeline.blocking import plan
from er_pipeline.blocking.graph import build_graph
from er_pipeline.blocking.pruning import prune
from er_pipeline.blocking.tables import Graph
from er_pipeline.blocking.tree import build_blocks
from er_pipeline.formats.records import RawRecords
from er_pipeline.progress import log
from er_pipeline.settings.blocking import PruningSettings
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.encoding import standardize
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.tuning.candidates import candidate_rules
from er_pipeline.tuning.holding_out import halves, only, sample_of_entities
from er_pipeline.tuning.rule_search import Space, search
from er_pipeline.tuning.screening import shortlist
from er_pipeline.tuning.trials import Bench, Trial, are_true, best_pruning, count_true_pairs, neighbours_for

# A trial on this many records takes under a second.
SAMPLE_RECORDS = 8000
# A sample has fewer lookalikes than its table, so this many of its best plans are tried again on the table.
FINALISTS = 2

type Outcome = Literal["better", "cut_to_budget", "nothing_better", "nothing_fits"]


@dataclass(frozen=True)
class Figures:
    """Of one plan on the whole table. Recall is the share of true pairs that are kept as edges."""

    recall: float  # on the entities that the search did not see
    recall_seen: float
    pairs_per_record: float


@dataclass(frozen=True)
class Proposal:
    settings: Settings  # the present ones, unless the outcome is "better" or "cut_to_budget"
    outcome: Outcome
    before: Figures
    after: Figures
    seen_pairs: int
    unseen_pairs: int
    searched_records: int


def propose(
    raw: RawRecords,
    table: Standardized,
    entity: Ints,
    settings: Settings,
    *,
    budget: float,
    calls: int,
    seed: int,
    automatic: bool,
) -> Proposal:
    """The unseen entities choose nothing. They can only veto the one plan that the seen ones chose."""
    count, (seen, unseen) = len(table.records), halves(entity, seed)
    seen_pairs, unseen_pairs = count_true_pairs(seen), count_true_pairs(unseen)

    def measure(graph: Graph, pruning: PruningSettings) -> Figures:
        edges = prune(graph, pruning).edges
        on_seen, on_unseen = (int(are_true(edges, half).sum()) for half in (seen, unseen))
        return Figures(on_unseen / unseen_pairs, on_seen / seen_pairs, len(edges) / count)

    log.info("Measuring the present rules")
    blocks = build_blocks(table, settings.blocking)
    before = measure(build_graph(blocks), settings.pruning)
    cap = int(blocks.blocks.members.sizes[blocks.blocks.small].max(initial=0))
    del blocks

    if count > SAMPLE_RECORDS:
        records = sample_of_entities(entity, seen, SAMPLE_RECORDS, seed)
        sample, cap = standardize(only(raw, records), settings.fields), cap * SAMPLE_RECORDS // count
        bench = Bench(sample, seen[records], plan.automatic_rules(table), max(cap, plan.SMALLEST_CAP), count)
    else:
        bench = Bench(table, seen, plan.automatic_rules(table))
    log.info("Screening the rule library")
    screened = shortlist(bench, candidate_rules(bench.table, count), seed)
    space = Space(bench, settings.blocking, screened, automatic, neighbours_for(budget, count))
    trials = search(bench, space, budget, calls, seed)

    finalists = [trial.blocking for trial in trials[: 1 if bench.table is table or count > plan.MEDIUM else FINALISTS]]
    if bench.table is not table:  # and those that a sample undervalues: the ones made for the table's size
        finalists += [trial.blocking for trial in trials if not trial.blocking.rules]
    results: list[tuple[Trial, Figures]] = []
    for blocking in dict.fromkeys(finalists):
        log.info("Measuring a plan on all %s records", f"{count:,}")
        graph = build_graph(build_blocks(table, blocking))
        if trial := best_pruning(blocking, graph, seen, budget):
            results.append((trial, measure(graph, trial.pruning)))
        del graph

    best, after = max(results, key=lambda result: result[0].merit, default=(None, before))
    outcome = _outcome(before, after, budget)
    if best and outcome in ("better", "cut_to_budget"):
        settings = settings.model_copy(update={"blocking": best.blocking, "pruning": best.pruning})
    else:
        after = before
    return Proposal(settings, outcome, before, after, seen_pairs, unseen_pairs, len(bench.table.records))


def _outcome(before: Figures, after: Figures, budget: float) -> Outcome:
    if before.pairs_per_record <= budget:
        return "better" if after.recall > before.recall and after.recall_seen > before.recall_seen else "nothing_better"
    if after.pairs_per_record > budget or not after.recall_seen:
        return "nothing_fits"
    return "better" if after.recall >= before.recall else "cut_to_budget"
