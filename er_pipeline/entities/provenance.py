"""Which record each golden value came from, as rows."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from er_pipeline.arrays import Bools, Ints
from er_pipeline.entities.tables import COMBINED, Golden
from er_pipeline.formats.sheets import TEXT


class Provenance(NamedTuple):
    row: Ints  # of `Golden.values`
    column: Ints
    record: Ints
    rule: pa.Array


def provenance(golden: Golden, wanted: Bools) -> Provenance:
    """A row for each `wanted` value that is one record's, and one for each record that went into any other."""
    origin, shared = golden.origins.record, golden.contributions
    rows, columns = np.nonzero(wanted & (origin != COMBINED))
    # "unanimous" combines values only where they disagree.
    labels = [*golden.rules, *("conflict" if rule == "unanimous" else rule for rule in golden.rules)]
    return Provenance(
        np.append(rows, shared.row),
        np.append(columns, shared.position),
        np.append(origin[rows, columns], shared.record),
        pa.array(labels, TEXT).take(np.append(columns, shared.position + len(golden.rules))),
    )
