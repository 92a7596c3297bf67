"""The shipped prior: a small network, fitted to many other tables, that judges a pair before this table is learnt.

`python -m er_pipeline_tests.benchmarks.experience` rebuilds experience.json.
"""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from er_pipeline.arrays import Floats
from er_pipeline.comparing.features import SHARED_WORDS, Comparer
from er_pipeline.comparing.tables import FULL, ComparedPairs
from er_pipeline.kernels import kernel
from er_pipeline.learning.description import channels, projection
from er_pipeline.learning.levels import USUAL_MATCH, field_evidence, full_levels
from er_pipeline.partitions import gathered

# Other tables cannot make it surer than this, in log odds.
SUREST = 10
# Rows that differ in no field and share this many rare words, some twenty, have at least these log odds. The network
# counts fields, and would doubt a title and a page of text as it does a first name and a surname.
LONG_COPY, COPY = 3.0, 3.0
PAIRS_PER_PARTITION = 5_000
NETWORK_FILE = Path(__file__).with_suffix(".json")


@cache
def network() -> dict[str, Floats]:
    """One hidden layer of rectified units."""
    return {name: np.array(values, np.float32) for name, values in json.loads(NETWORK_FILE.read_bytes()).items()}


@dataclass(frozen=True)
class Experience:
    comparer: Comparer
    chance: Floats  # levels.chance_levels

    @cached_property
    def first_layer(self) -> Floats:
        layer: Floats = np.einsum("ci,ih->ch", projection(self.comparer), network()["hidden_weights"], order="C")
        return layer

    def channels(self, pairs: ComparedPairs, features: Floats) -> Floats:
        statistics = self.comparer.statistics
        evidence = field_evidence(
            full_levels(pairs, features), features, USUAL_MATCH, self.chance, statistics.population
        )
        return channels(features, evidence, statistics)

    def logit(self, pairs: ComparedPairs, features: Floats) -> Floats:
        def work(start: int, stop: int) -> Floats:
            inputs = self.channels(pairs.take(slice(start, stop)), features[start:stop])
            hidden = np.tile(network()["hidden_bias"], (len(inputs), 1))
            _add_products(inputs, first_layer, hidden)
            logit = np.einsum("ph,h->p", np.maximum(hidden, 0), network()["output_weights"]) + network()["output_bias"]
            equal = np.isin(pairs.edit[start:stop], (0, FULL)).all(axis=1)
            copies = equal & (features[start:stop, -1, SHARED_WORDS] > LONG_COPY)
            bounded: Floats = np.clip(logit, np.where(copies, COPY, -SUREST).astype(np.float32), SUREST)
            return bounded

        first_layer = self.first_layer
        return gathered(work, len(pairs), PAIRS_PER_PARTITION)


@kernel
def _add_products(inputs: Floats, weights: Floats, out: Floats) -> None:
    """`out += inputs @ weights`. BLAS's last bits would depend on a row's place in the batch, and on its threads."""
    for row in range(len(inputs)):
        for channel in range(len(weights)):
            value = inputs[row, channel]
            if value != 0:
                for unit in range(weights.shape[1]):
                    out[row, unit] += value * weights[channel, unit]
