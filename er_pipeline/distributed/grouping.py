"""Clustering, one set of whole components at a time: no entity reaches beyond strong pairs, judgements and rules."""

from collections.abc import Iterator

import numpy as np

from er_pipeline.blocking.plan import sides_of
from er_pipeline.clustering.binding import Excerpt
from er_pipeline.clustering.growing import among
from er_pipeline.clustering.linkage import strong_edges
from er_pipeline.clustering.rules import Rules
from er_pipeline.clustering.tables import SAME, Clusters, Judged, PairScores, Placements
from er_pipeline.distributed.cluster import Cluster
from er_pipeline.distributed.dealing import Ends, Hands, components, deal, per_record, renumbered
from er_pipeline.distributed.pairs import parts_of
from er_pipeline.learning.grouping import place_records
from er_pipeline.learning.tables import Model
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.standardizing.tables import MISSING, Standardized


def group_records(
    cluster: Cluster,
    scores: PairScores,
    model: Model,
    table: Standardized,
    judged: Judged,
    settings: ClusteringSettings,
) -> Clusters:
    pairs, sides, rules = parts_of(scores.pairs), sides_of(table), Rules.of(table, settings)
    threshold, same = settings.threshold(model.threshold), judged.saying(SAME)
    bonds = Ends(same.left, same.right), *_equal_identifiers(rules)
    component = components(
        cluster, pairs, len(sides), lambda part: strong_edges(part.probability, threshold, lenient=True), *bonds
    )
    hands = Hands.of(component, cluster.partition_records)
    # A pair between two hands goes to both. It merges nothing, but a lone record's confidence depends on it.
    dealt = deal(cluster, pairs, len(hands), lambda part: hands.owner[part.left], lambda part: hands.owner[part.right])

    def work(number: int) -> Placements:
        part = dealt.hand(number)
        records, left, right = renumbered(part.left, part.right, hands.records.row(number))
        known = judged.take(np.flatnonzero(among(judged.left, records) & among(judged.right, records)))
        one, other = np.searchsorted(records, [known.left, known.right]).astype(np.int32)
        known, excerpt = Judged(one, other, known.verdict), Excerpt(records, len(same) > 0)
        placed = place_records(
            sides[records], left, right, part.probability, threshold, known, rules.take(records), excerpt
        )
        own = hands.owner[records] == number
        return Placements(records[placed.cluster[own]], placed.confidence[own])

    return Clusters(per_record(cluster, hands, work))


def _equal_identifiers(rules: Rules) -> Iterator[Ends]:
    """Each holder of an identifier, beside the first."""
    for codes in rules.identifiers.T:
        holders = np.flatnonzero(codes != MISSING).astype(np.int32)
        _, first, which = np.unique(codes[holders], return_index=True, return_inverse=True)
        yield Ends(holders[first][which], holders)
