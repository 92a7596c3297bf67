"""The `golden_records` stage. A record that stands alone is copied; the rules see only the others."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Ints, joined_texts, one_array
from er_pipeline.clustering.tables import Clusters
from er_pipeline.entities.merging.columns import Column, columns_of
from er_pipeline.entities.merging.groups import is_essential
from er_pipeline.entities.merging.members import Members
from er_pipeline.entities.merging.plan import Decision, plan_decisions
from er_pipeline.entities.merging.rules import CHOOSERS, COMBINERS, Ballot, most_frequent
from er_pipeline.entities.tables import COMBINED, Contributions, Golden, Origins
from er_pipeline.formats.records import RawRecords
from er_pipeline.memory import spilled
from er_pipeline.partitions import gathered, in_threads, spans
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.settings.golden import GoldenSettings
from er_pipeline.standardizing.tables import Standardized

# About what deciding one column takes.
BYTES_PER_RECORD = 60


class _Merged(NamedTuple):
    rule: str
    values: pa.Array  # per cluster
    origin: Ints  # per cluster
    used: Ints  # the members that went into combined values


def merge_records(
    raw: RawRecords,
    standardized: Standardized,
    clusters: Clusters,
    fields: Mapping[str, FieldSettings] | None = None,
    settings: GoldenSettings | None = None,
) -> Golden:
    settings, cluster = settings or GoldenSettings(), clusters.records.cluster
    members = Members.of(cluster)
    columns = columns_of(raw, standardized, fields or {}, members.records)
    decisions = plan_decisions(columns, [source.name for source in raw.sources], settings)

    is_lowest = cluster == np.arange(len(cluster))
    lowest = np.flatnonzero(is_lowest).astype(np.int32)
    rows = (np.cumsum(is_lowest) - 1)[members.records[members.starts[:-1]]]
    room = BYTES_PER_RECORD * len(cluster)
    fullness = np.sum(in_threads(lambda column: column.known, columns.values(), room), axis=0, dtype=np.int32)

    def origin_of(winners: Ints) -> Ints:
        origin = lowest.copy()
        origin[rows] = members.records[winners]
        return origin

    def decide(decision: Decision) -> dict[str, _Merged]:
        ballot = Ballot(members, decision.named or decision.columns, columns.get(settings.date or ""), settings)
        winners = members.best(_standing(decision), CHOOSERS.get(decision.rule, most_frequent)(ballot), fullness)
        origin, used = spilled(origin_of(winners)), np.empty(0, np.int64)
        values = {column.name: _chosen(column, members, winners, origin, rows) for column in decision.columns}
        if decision.rule in COMBINERS:
            combined = COMBINERS[decision.rule](ballot)
            used = np.flatnonzero(combined.used)
            origin[rows[members.entity[used]]] = COMBINED
            name = ballot.column.name
            values[name] = pc.replace_with_mask(values[name], pa.array(origin == COMBINED), combined.values)
        return {name: _Merged(decision.rule, column, origin, used) for name, column in values.items()}

    by_name = {name: column for decided in in_threads(decide, decisions, room) for name, column in decided.items()}
    merged = [by_name[name] for name in columns]
    base = origin_of(members.best(fullness, fullness, fullness))
    used = np.concatenate([column.used for column in merged])
    positions = np.repeat(np.arange(len(merged), dtype=np.int32), [len(column.used) for column in merged])
    return Golden(
        pa.table([column.values for column in merged], list(columns)),
        Origins(
            lowest,
            base,
            gathered(lambda a, b: np.stack([column.origin[a:b] for column in merged], axis=1), len(lowest)),
        ),
        Contributions(rows[members.entity[used]].astype(np.int32), positions, members.records[used]),
        tuple(column.rule for column in merged),
    )


def _standing(decision: Decision) -> Ints:
    """What counts before the rule: having the named columns, then the essential ones, then any value at all."""
    standing = np.any([column.known for column in decision.columns], axis=0).astype(np.int32)
    for weight, some in (1, filter(is_essential, decision.columns)), (len(decision.columns) + 1, decision.named):
        for column in some:
            standing += weight * column.known
    return np.asarray(standing)


def _chosen(column: Column, members: Members, winners: Ints, origin: Ints, rows: Ints) -> pa.Array:
    """A placeholder that comes along with the rest of an address is emptied, if it would displace a real value."""
    emptied = np.zeros(len(origin), np.bool_)
    gaps = ~column.known[winners]
    if gaps.any():
        emptied[rows] = gaps & (members.count(column.known) > 0)
    cells, row = one_array(column.raw.cells[column.name]), column.raw.records.row
    return joined_texts(cells.take(pa.array(row[origin[a:b]], mask=emptied[a:b])) for a, b in spans(len(origin)))
