"""Which new record is which vanished one, by the run's own cleaning and match model."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Floats, Ints, scramble
from er_pipeline.blocking.graph import build_graph
from er_pipeline.blocking.tree import build_blocks
from er_pipeline.comparing.features import Comparer
from er_pipeline.errors import InputError
from er_pipeline.formats.records import RawRecords, Records, Source
from er_pipeline.formats.sheets import TEXT
from er_pipeline.learning.klsh.space import space_of
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.scoring import Scorer
from er_pipeline.learning.tables import Model
from er_pipeline.settings.blocking import BlockingSettings
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.standardizing.encoding import standardize
from er_pipeline.standardizing.tables import MISSING, Standardized


def find_successors(
    raw: RawRecords, new: Ints, vanished: pa.Table, fields: Mapping[str, FieldSettings], model: Model | KlshModel
) -> tuple[Ints, Ints]:
    """Rows of `vanished`, and the `new` record that each has become. Neither is used twice."""
    count = len(raw.records)
    # Among all of today's records, since how rare a value is decides how much it says.
    table = standardize(_with_vanished(raw, vanished), fields)
    edges = build_graph(build_blocks(table, BlockingSettings())).edges
    wanted = np.isin(edges.left, new) & (edges.right >= count)
    left, right = edges.left[wanted], edges.right[wanted]
    if not len(left):
        return right, left
    logit = _log_odds(model, table, left, right, (edges.left, edges.right))
    one, other = table.records.codes[left], table.records.codes[right]
    differing = (one != other).sum(axis=1)
    # Only the spelling has changed, or the way in which ids are made. However little such a row says, it is the row.
    logit[(differing == 0) & (one != MISSING).any(axis=1)] = np.inf
    # The model is equally sure of all of an entity's records, so the least edited comes first.
    order = np.lexsort((right, left, -logit, differing))
    order = order[logit[order] > 0]
    left, right = _best_first(left[order], right[order])
    return right - count, left


def _with_vanished(raw: RawRecords, vanished: pa.Table) -> RawRecords:
    """As one source that may have duplicates: a row and its edit are such a pair."""
    count, more = len(raw.records), np.arange(len(vanished), dtype=np.int32)
    records = Records(
        np.zeros(count + len(more), np.int16),
        pa.nulls(count + len(more), TEXT),
        np.concatenate([raw.records.row, count + more]),
        np.concatenate([raw.records.draw, scramble(more.astype(np.uint64))]),
    )
    cells = pa.concat_tables([raw.cells, vanished], promote_options="default").select(vanished.column_names)
    return RawRecords(cells.combine_chunks(), records, (Source("", tuple(cells.column_names), duplicate_free=False),))


def _log_odds(
    model: Model | KlshModel, table: Standardized, left: Ints, right: Ints, edges: tuple[Ints, Ints]
) -> Floats:
    comparer = Comparer(table)
    if isinstance(model, KlshModel):
        space = space_of(comparer, model.settings, *edges)
        return model.logit(space.distance_of(left, right, model.weights.weight, model.mixture))
    if not {field.name for field in table.fields} <= set(model.weights.field.to_pylist()):
        raise InputError("[fields] has changed since the model was fitted. Materialise standardized_features first.")
    # That a source has hardly any duplicates says nothing against its rows being edited.
    scorer = Scorer(replace(model, penalties=(None,), doubt=None), comparer)
    return scorer.of_pairs(comparer.compare(left, right))


def _best_first(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Of pairs in order of merit, those whose records no better pair has taken."""
    lefts, rights = [left[:0]], [right[:0]]
    while len(left):
        best = np.intersect1d(np.unique(left, return_index=True)[1], np.unique(right, return_index=True)[1])
        lefts.append(left[best])
        rights.append(right[best])
        free = ~np.isin(left, left[best]) & ~np.isin(right, right[best])
        left, right = left[free], right[free]
    return np.concatenate(lefts), np.concatenate(rights)
