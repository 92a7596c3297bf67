"""Records as vectors: standardised numbers, angles on a quarter circle, and unit vectors for text.

A text's vector is never laid out. Distances need only the cosine of two, which the comparer gives.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from er_pipeline.arrays import Floats, Ints
from er_pipeline.blocking.pruning import connected
from er_pipeline.comparing.features import GRAM_COSINE, GRAM_VECTOR, SOUND, Comparer
from er_pipeline.errors import InputError
from er_pipeline.partitions import gathered
from er_pipeline.settings.klsh import KlshSettings
from er_pipeline.standardizing.tables import Field, Standardized

WHOLE = "(whole record)"
ANGLES = {"boolean", "ordinal", "date"}
NAMES = {"person_name", "organisation", "text"}
# A missing value is this far from any other, as a share of the distance between two random values.
MISSING_DISTANCE = 0.5
# Beside a field's 3-grams, its encoded number starts with this share of its weight: one slip can move a number far.
NUMBER_SHARE = 0.1
# The whole record starts with this many times the weight of all fields together.
WHOLE_SHARE = 0.4
PAIRS_PER_PARTITION = 20_000

type Encoder = Callable[[Floats, Ints], dict[str, Floats]]


class Feature(NamedTuple):
    name: str
    field: int  # -1 for the whole record
    usual: float  # the mean squared difference between two random records
    share: float  # of a random pair's distance, before any label
    measure: int | None = None  # for text, the measure that is its cosine


class Terms(NamedTuple):
    """[pairs, features], before weighting. A missing value's vector is zero, but not in `squared`."""

    squared: Floats
    product: Floats
    left: Floats  # squared lengths
    right: Floats

    def take(self, rows: Ints) -> Terms:
        return Terms(*(part[rows] for part in self))

    def euclidean(self, weights: Floats) -> Floats:
        return _weighed(self.squared, weights)

    def cosine(self, weights: Floats) -> Floats:
        lengths = np.sqrt(_weighed(self.left, weights) * _weighed(self.right, weights))
        cosine: Floats = _weighed(self.product, weights) / np.maximum(lengths, 1e-12)
        return cosine


def _weighed(terms: Floats, weights: Floats) -> Floats:
    total: Floats = np.einsum("pf,f->p", terms, weights**2)
    return total


@dataclass(frozen=True)
class Space:
    comparer: Comparer
    features: tuple[Feature, ...]  # the encoded ones first
    columns: Floats  # [records, encoded features], NaN where missing

    @cached_property
    def usual(self) -> Floats:
        return np.array([feature.usual for feature in self.features])

    def terms(self, left: Ints, right: Ints, measures: Floats | None = None) -> Terms:
        """`measures` are the pairs' `Comparer.full`, if they are at hand."""
        encoded, terms = self.columns.shape[1], Terms(*np.empty((4, len(left), len(self.features))))
        a, b = self.columns[left], self.columns[right]
        squared = np.where(np.isnan(a - b), MISSING_DISTANCE * self.usual[:encoded], (a - b) ** 2)
        for part, values in zip(terms, (squared, a * b, a * a, b * b), strict=True):
            part[:, :encoded] = np.nan_to_num(values)
        if texts := self.features[encoded:]:
            if measures is None:
                measures = self.comparer.full(self.comparer.compare(left, right))
            fields, codes = np.array([feature.field for feature in texts]), self.comparer.table.records.codes
            cosine = measures[:, fields, [feature.measure or 0 for feature in texts]]
            one, other = ((codes[end][:, fields] >= 0) | (fields < 0) for end in (left, right))
            squared = np.where(one & other, (1 - cosine).clip(0), MISSING_DISTANCE)
            for part, values in zip(terms, (squared, cosine / 2, one / 2, other / 2), strict=True):
                part[:, encoded:] = values
        return terms

    def three_distances(self, terms: Terms, weights: Floats) -> Floats:
        """[pairs, 3]: Euclidean, cosine and dot-product, each about the same for two random records."""
        scale = self.usual @ weights**2
        dot = scale - 2 * _weighed(terms.product, weights)
        return np.stack([terms.euclidean(weights), scale * (1 - terms.cosine(weights)), dot], axis=1)

    def distance(self, terms: Terms, weights: Floats, mixture: tuple[float, float, float]) -> Floats:
        if not any(mixture[1:]):
            return terms.euclidean(weights)
        mixed: Floats = np.einsum("pd,d->p", self.three_distances(terms, weights), mixture).clip(0)
        return mixed

    def distance_of(self, left: Ints, right: Ints, weights: Floats, mixture: tuple[float, float, float]) -> Floats:
        def work(start: int, stop: int) -> Floats:
            return self.distance(self.terms(left[start:stop], right[start:stop]), weights, mixture)

        _ = self.comparer.statistics, self.comparer.variants  # once, before the threads each want them
        return gathered(work, len(left), PAIRS_PER_PARTITION)


def space_of(comparer: Comparer, settings: KlshSettings, left: Ints, right: Ints) -> Space:
    """The pairs are the pruned graph's edges."""
    table, weight = comparer.table, comparer.statistics.weight
    count, share = len(table.records), (weight + 1e-6) / (weight + 1e-6).sum()
    group = scaling_groups(settings, count, left, right)
    features, texts, columns = list[Feature](), list[Feature](), list[Floats]()
    for at, field in enumerate(table.fields):
        number = numbers_of(table, at)
        encoded = encoder_of(field, number, group)(number, group)
        usual = sum(2 * float(np.nanvar(column)) for column in encoded.values())
        for name, column in encoded.items():
            part = 2 * float(np.nanvar(column)) / (usual or 1) * share[at] * (NUMBER_SHARE if settings.text else 1)
            features.append(Feature(name, at, 2 * float(np.nanvar(column)), part))
            columns.append(column)
        if "qgrams" in settings.text:
            texts.append(Feature(f"{field.name}_qgrams", at, 1, share[at], GRAM_COSINE))
        if "phonetic" in settings.text and field.type in NAMES:
            texts.append(Feature(f"{field.name}_phonetic", at, 1, share[at] / len(set(settings.text)) ** 2, SOUND))
    if "qgrams" in settings.text:
        texts.append(Feature(WHOLE, -1, 1, WHOLE_SHARE, GRAM_VECTOR))
    if not features + texts:
        raise InputError('er.toml, [model.klsh]: no field is a number, date or boolean. Set text = ["qgrams"].')
    return Space(comparer, (*features, *texts), np.array(columns).reshape(-1, count).T.copy())


def scaling_groups(settings: KlshSettings, count: int, left: Ints, right: Ints) -> Ints:
    return connected(count, left, right) if settings.scaling == "component" else np.zeros(count, np.int32)


def numbers_of(table: Standardized, column: int) -> Floats:
    """Per record; NaN where it has none."""
    number: Floats = np.append(table.values.number, np.nan)[table.records.codes[:, column]]
    return number


def encoder_of(field: Field, number: Floats, group: Ints) -> Encoder:
    """Fitted to the records' numbers. It takes any numbers, each with the group within which it is scaled."""
    known = ~np.isnan(number)
    if not known.any() or field.type not in {"number", *ANGLES}:
        return lambda values, groups: {}
    if field.type in ANGLES:
        low, high = field.range or (number[known].min(), number[known].max())

        def angles(values: Floats, groups: Ints) -> dict[str, Floats]:
            angle = np.clip((values - low) / (high - low or 1), 0, 1) * np.pi / 2
            return {f"{field.name}_cos": np.cos(angle), f"{field.name}_sin": np.sin(angle)}

        return angles

    def means(values: Floats) -> Floats:
        sizes = np.bincount(group[known], minlength=len(group))
        mean: Floats = np.bincount(group[known], values[known], len(group)) / np.maximum(sizes, 1)
        return mean

    largest = np.abs(number[known]).max() or 1  # divided by it, squares cannot overflow
    centre = means(number / largest)
    spread = np.maximum(np.sqrt(means((number / largest - centre[group]) ** 2)), 1e-12)
    return lambda values, groups: {field.name: (values / largest - centre[groups]) / spread[groups]}
