"""The `links` export: each record's match in another source, and the runner-up."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Ints
from er_pipeline.clustering.tables import ScoredPairs
from er_pipeline.entities.layout import CONFIDENCE_DECIMALS
from er_pipeline.errors import InputError
from er_pipeline.formats.lookup import source_names
from er_pipeline.formats.records import RawRecords

NONE = -1


def links_table(raw: RawRecords, entity: Ints, pairs: ScoredPairs, references: Collection[str]) -> pa.Table:
    """A row per record and reference source. Where none is named, each source is the reference of the others."""
    if len(raw.sources) == 1:
        raise InputError(
            f'Links lead from one source to another, and "{raw.sources[0].name}" is the only one.\n'
            "Add one with `er run FILE REGISTER --reference REGISTER`, or see its duplicates with `er export clusters`."
        )
    source = raw.records.source
    named = [number for number, each in enumerate(raw.sources) if each.name in references]
    listed = ~np.isin(source, named) | (len(named) == len(raw.sources))
    in_input_order = np.argsort(raw.records.row)
    return pa.concat_tables(
        _links_to(target, in_input_order[(listed & (source != target))[in_input_order]], raw, entity, pairs)
        for target in named or range(len(raw.sources))
    )


def _links_to(target: int, records: Ints, raw: RawRecords, entity: Ints, pairs: ScoredPairs) -> pa.Table:
    inside = raw.records.source == target
    across = np.flatnonzero(inside[pairs.left] != inside[pairs.right])
    across = across[np.argsort(-pairs.probability[across], kind="stable")]
    left, right = pairs.left[across], pairs.right[across]
    own, other = np.where(inside[left], right, left), np.where(inside[left], left, right)
    # The extra entry at the end is where NONE, as an index, looks.
    candidate = np.append(other, NONE)
    probability = np.append(pairs.probability[across].astype(np.float64).round(CONFIDENCE_DECIMALS), np.nan)

    best = _first(own, np.flatnonzero(entity[own] == entity[other]), len(entity))
    # A chain of duplicates, or a judgement, can join two records that were never compared.
    mate = _first(entity, np.flatnonzero(inside), int(entity.max()) + 1)[entity]
    match = np.where(best == NONE, mate, candidate[best])
    second = _first(own, np.flatnonzero(other != match[own]), len(entity))

    ids = raw.records.record_id
    columns = {
        "source": source_names(raw, raw.records.source[records]),
        "record_id": ids.take(records),
        "entity_id": entity[records],
        "match_source": source_names(raw, np.full(len(records), target)),
    }
    for name, found, pair in ("match", match, best), ("runner_up", candidate[second], second):
        columns[f"{name}_id"] = ids.take(pa.array(found[records], mask=found[records] == NONE))
        columns[f"{name}_probability"] = pa.array(probability[pair[records]], mask=pair[records] == NONE)
    return pa.table(columns)


def _first(keys: Ints, positions: Ints, size: int) -> Ints:
    """For each key below `size`, the lowest of `positions` that holds it, or NONE."""
    first = np.full(size, len(keys))
    np.minimum.at(first, keys[positions], positions)
    return np.where(first == len(keys), NONE, first)
