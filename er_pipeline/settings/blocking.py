"""The `[blocking]` and `[pruning]` sections."""

from typing import Annotated, Literal

from pydantic import Field

from er_pipeline.settings.section import Section

type RuleName = Literal[
    "exact",
    "tokens",
    "qgrams",
    "phonetic_combination",
    "soundex",
    "metaphone",
    "date_parts",
    "window",
    "adaptive_quantile_binning",
    "whole_record",
    "everything",
]
type Part = Literal["first_char", "first_two_char", "first_three_char", "last_three_char", "consonants"]
# An edge's rank among a record's neighbours is stored in one byte.
type Neighbours = Annotated[int, Field(ge=1, le=250)]


class RuleSettings(Section):
    rule: RuleName
    """How keys are made from a value. Records with a key in common form a block."""
    fields: Annotated[tuple[str, ...], Field(min_length=1)]
    """The fields that it reads. Their keys are pooled, so a value also meets one in another of these fields."""
    rarest: Annotated[int, Field(ge=1, le=200)] = 50
    """How many keys a value keeps, rarest first."""
    parts: Annotated[tuple[Part, ...], Field(min_length=1)] = (
        "first_char",
        "first_two_char",
        "first_three_char",
        "last_three_char",
        "consonants",
    )
    """For `phonetic_combination`: the keys to make."""
    q: Annotated[int, Field(ge=2, le=8)] = 3
    """For `qgrams`: the characters in a gram."""
    bins: Annotated[int, Field(ge=2, le=1_000_000)] = 10
    """For `adaptive_quantile_binning`: how many bins of about equal size."""
    width: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """For `window`: values this close always share a block. By default 3 days, or 2% of a number."""
    then: tuple[RuleSettings, ...] = ()
    """Rules that split each of this rule's blocks. Only the innermost blocks pair records."""


class BlockingSettings(Section):
    rules: tuple[RuleSettings, ...] = ()
    """Your own rules, each a `[[blocking.rules]]` table. With none, a plan is made from the data."""
    keep_automatic: bool = False
    """Use the automatic plan as well as your own rules."""
    max_block_size: Annotated[int, Field(ge=2, le=5000)] | None = None
    """A larger block is split by other keys. By default, the largest size that keeps the run quick."""
    max_neighbours: Neighbours | None = None
    """The most edges that the graph holds per record. By default from 30 in small tables to 6 in large ones."""


class PruningSettings(Section):
    min_weight: Annotated[int, Field(ge=1)] = 1
    """Keep an edge only if its records share this many blocks."""
    neighbours: Neighbours | None = None
    """Keep an edge only if it is among this many best of one of its records. By default two thirds of the graph's, or
    all of them where the graph has left its weak edges out."""
