"""The `golden_records` stage: each cluster's fullest record, its gaps filled from the others."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import Bools, Ints
from er_pipeline.clustering.tables import Clusters
from er_pipeline.entities.tables import Golden, Origins
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import is_blank
from er_pipeline.kernels import in_threads
from er_pipeline.standardizing.placeholders import ALWAYS, NULL_WORDS
from er_pipeline.standardizing.tables import MISSING, Standardized
from er_pipeline.standardizing.text import among, lengths, words

# A column that is not evidence has no type, so only these count as gaps there. "" is what "-" or "?" cleans to.
PLACEHOLDERS = ALWAYS | NULL_WORDS | {""}
LONGEST_PLACEHOLDER = max(map(len, PLACEHOLDERS)) + len("()")


def merge_records(raw: RawRecords, standardized: Standardized, clusters: Clusters) -> Golden:
    """A gap takes the value of the fullest record that has one, and stays as it is if none does."""
    cluster, count = clusters.records.cluster, len(raw.records)
    is_lowest = cluster == np.arange(count)
    entity = (np.cumsum(is_lowest) - 1)[cluster]
    lowest = np.flatnonzero(is_lowest).astype(np.int32)

    known = in_threads(lambda name: _known(raw, standardized, name), raw.cells.column_names)
    fullness = np.sum(known, axis=0, dtype=np.int64)
    # Lower is better: the fuller record, and of equally full ones the lower. The remainder gives the record back.
    rank = (len(known) - fullness) * count + np.arange(count)
    unranked = (len(known) + 1) * count

    def best(ranks: Ints) -> Ints:
        least = np.full(len(lowest), unranked)
        np.minimum.at(least, entity, ranks)
        return least

    base = (best(rank) % count).astype(np.int32)

    def merge(column: int) -> tuple[Ints, pa.ChunkedArray]:
        donor = best(np.where(known[column], rank, unranked))
        origin = np.where(donor == unranked, base, donor % count).astype(np.int32)
        return origin, raw.cells.column(column).take(raw.records.row[origin])

    origins, values = zip(*in_threads(merge, range(len(known))), strict=True)
    return Golden(pa.table(list(values), raw.cells.column_names), Origins(lowest, base, np.stack(origins, axis=1)))


def _known(raw: RawRecords, standardized: Standardized, name: str) -> Bools:
    """Which records have a real value in a column."""
    for position, field in enumerate(standardized.fields):
        if field.name == name:
            return np.not_equal(standardized.records.codes[:, position], MISSING)
    cells = raw.cells[name].fill_null("").combine_chunks()
    gap = is_blank(cells)
    short = ~gap & (lengths(cells) <= LONGEST_PLACEHOLDER) & ~np.asarray(pc.ascii_is_decimal(cells))
    gap[short] = among(words(cells.filter(short)), PLACEHOLDERS)
    return ~gap[raw.records.row]
