"""The steps of `learning.scoring.score_edges`, each over partitions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.growing import pair_keys, unscored_pairs
from er_pipeline.clustering.linkage import strong_edges
from er_pipeline.clustering.tables import Judged, PairScores, ScoredPairs
from er_pipeline.comparing.features import Comparer
from er_pipeline.comparing.tables import ComparedPairs, PairFeatures
from er_pipeline.distributed.cluster import Cluster
from er_pipeline.distributed.dealing import Dealt, Ends, Hands, components, deal, in_order, per_record, renumbered
from er_pipeline.distributed.pairs import as_table, parts_of
from er_pipeline.distributed.parts import Parts, rows_of
from er_pipeline.learning.exclusion import NEGLIGIBLE
from er_pipeline.learning.scoring import LOOSE, Scorer, final_probability, loose_groups
from er_pipeline.learning.sources import loose_sides
from er_pipeline.learning.tables import Model
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.storage.columns import joined
from er_pipeline.storage.tables import Table


@dataclass(frozen=True)
class Groups(Table):
    group: Ints


def score_edges(
    cluster: Cluster, model: Model, features: PairFeatures, table: Standardized, earlier: PairScores | None
) -> PairScores:
    here, sides = Scorer(model, Comparer(table)), sides_of(table)
    _ = here.comparer.statistics, here.comparer.variants  # once, and not in every task
    scorer, loose = cluster.share(here), loose_sides(table.records.source, model.penalties)
    if earlier:
        pairs = parts_of(earlier.pairs)
    else:
        pairs = _priors(cluster, scorer, parts_of(features.pairs))
        settled = _settled(cluster, pairs, lambda part: part.prior, sides, Judged.of(), loose)
        groups = here.reunited(_loose_groups(cluster, settled, sides))
        more = in_order(cluster, len(sides), _unscored(cluster, pairs, groups, table, sides))
        compared = cluster.map(lambda ends: scorer().comparer.compare(ends.left, ends.right), more)
        pairs = in_order(cluster, len(sides), pairs, _priors(cluster, scorer, compared))

    def taught(part: ScoredPairs) -> Floats:
        return scorer().taught(part.left, part.right, part.prior)

    return PairScores(as_table(_settled(cluster, pairs, taught, sides, model.judged, loose)))


def _priors(cluster: Cluster, scorer: Callable[[], Scorer], pairs: Parts[ComparedPairs]) -> Parts[ScoredPairs]:
    def work(part: ComparedPairs) -> ScoredPairs:
        return ScoredPairs(part.left, part.right, np.zeros(len(part), np.float32), scorer().prior(part))

    return cluster.map(work, pairs)


def _settled(
    cluster: Cluster,
    pairs: Parts[ScoredPairs],
    logit_of: Callable[[ScoredPairs], Floats],
    sides: Ints,
    judged: Judged,
    loose: Ints,
) -> Parts[ScoredPairs]:
    """With their `final_probability`. Rivals act on each other only within a component of pairs that could win."""
    count, no_sides = len(sides), np.full_like(sides, -1)

    def finish(part: ScoredPairs, logit: Floats, sides: Ints, loose: Ints | None = None) -> ScoredPairs:
        return replace(part, probability=final_probability(sides, part.left, part.right, logit, judged, loose))

    if not (np.maximum(sides, loose) >= 0).any():
        return cluster.map(lambda part: finish(part, logit_of(part), sides), pairs)

    # Until they are settled, the pairs hold log odds in the place of their probability.
    logits = cluster.map(lambda part: replace(part, probability=logit_of(part)), pairs)
    component = components(
        cluster, logits, count, lambda part: finish(part, part.probability, no_sides).probability > NEGLIGIBLE / 2
    )
    hands = Hands.of(component, cluster.partition_records)

    def owner(part: ScoredPairs) -> Ints:
        return np.minimum(hands.owner[part.left], hands.owner[part.right])

    dealt = deal(cluster, logits, len(hands), owner)
    inner = cluster.map(lambda part: rows_of(part, component[part.left] == component[part.right]), logits)

    def work(number: int) -> ScoredPairs:
        """A pair between two components needs the contests of both, so the other hands' are worked out here too."""
        own, touched = dealt.hand(number), np.zeros(count, np.bool_)
        touched[component[own.left]] = touched[component[own.right]] = True
        others = (rows_of(part, touched[component[part.left]] & (owner(part) != number)) for part in inner)
        part = joined([own, *others])
        part = rows_of(part, np.argsort(pair_keys(part.left, part.right)))
        return rows_of(finish(part, part.probability, sides, loose), owner(part) == number)

    return in_order(cluster, count, cluster.table(work, len(hands)))


def _inside(cluster: Cluster, pairs: Parts[ScoredPairs], component: Ints) -> tuple[Hands, Dealt[ScoredPairs]]:
    """The pairs within each component, dealt out with its records."""
    hands = Hands.of(component, cluster.partition_records)

    def route(part: ScoredPairs) -> Any:
        return np.where(component[part.left] == component[part.right], hands.owner[part.left], -1)

    return hands, deal(cluster, pairs, len(hands), route)


def _loose_groups(cluster: Cluster, pairs: Parts[ScoredPairs], sides: Ints) -> Ints:
    component = components(cluster, pairs, len(sides), lambda part: strong_edges(part.probability, LOOSE))
    hands, dealt = _inside(cluster, pairs, component)

    def work(number: int) -> Groups:
        part = dealt.hand(number)
        records, left, right = renumbered(part.left, part.right, hands.records.row(number))
        return Groups(records[loose_groups(sides[records], left, right, part.probability, records)])

    return per_record(cluster, hands, work).group


def _unscored(
    cluster: Cluster, pairs: Parts[ScoredPairs], group: Ints, table: Standardized, sides: Ints
) -> Parts[Ends]:
    (hands, dealt), draw = _inside(cluster, pairs, group), table.records.draw

    def work(number: int) -> Ends:
        part = dealt.hand(number)
        records, left, right = renumbered(part.left, part.right, hands.records.row(number))
        left, right = unscored_pairs(
            np.searchsorted(records, group[records]), draw[records], sides[records], left, right
        )
        return Ends(records[left], records[right])

    return cluster.table(work, len(hands))
