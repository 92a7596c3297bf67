"""Which entities the search may see, and which records it runs on."""

from dataclasses import replace

import numpy as np

from er_pipeline.arrays import Ints
from er_pipeline.formats.records import RawRecords, Records
from er_pipeline.metrics.truth import SILENT


def repeated(entity: Ints) -> Ints:
    """The entities with two or more records."""
    return np.flatnonzero(np.bincount(entity[entity >= 0]) > 1)


def halves(entity: Ints, seed: int) -> tuple[Ints, Ints]:
    """Two truths, each silent on the other's entities. Dealt in order of size, so that both get large ones."""
    sizes = np.bincount(entity[entity >= 0])
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes))
    seen = np.isin(entity, order[::2])
    return np.where(seen, entity, SILENT), np.where(seen, SILENT, entity)


def sample_of_entities(entity: Ints, seen: Ints, size: int, seed: int) -> Ints:
    """`size` records, ascending, in whole entities but for the last.

    Seen entities with a pair fill up to half of it first, so that a sparse truth is not sampled away.
    """
    count = len(entity)
    group = np.where(entity >= 0, entity, entity.max() + 1 + np.arange(count))
    order = np.argsort(np.random.default_rng(seed).random(group.max() + 1)[group], stable=True)
    teaching = order[np.isin(seen[order], repeated(seen))]
    first = np.isin(group[order], group[teaching[: size // 2]])
    return np.sort(np.concatenate([order[first], order[~first]])[:size])


def only(raw: RawRecords, records: Ints) -> RawRecords:
    held, rows = raw.records, np.arange(len(records), dtype=np.int32)
    chosen = Records(held.source[records], held.record_id.take(records), rows, held.draw[records])
    return replace(raw, cells=raw.cells.take(held.row[records]), records=chosen)
