"""The `[clustering]` section: what the user knows about their entities."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from er_pipeline.errors import did_you_mean
from er_pipeline.settings.section import Section

# What each lean multiplies the odds by that a merge needs.
LEANS = {"precision": 9.0, "balanced": 1.0, "recall": 1 / 4}


def _checked_lean(lean: object) -> object:
    """Pydantic alone would complain once for each side of the union."""
    if isinstance(lean, str):
        if lean not in LEANS:
            raise ValueError(f'"{lean}" is not known. {did_you_mean(lean, LEANS)}')
    elif not (isinstance(lean, float) and 0 < lean < 1):
        raise ValueError(f"{lean} is not a probability above 0 and below 1, nor one of: {', '.join(LEANS)}.")
    return lean


class ClusteringSettings(Section):
    lean: Annotated[Literal["precision", "balanced", "recall"] | float, BeforeValidator(_checked_lean)] = "balanced"
    """Merge less ("precision") or more ("recall"). A number, such as 0.95, is the probability that a merge needs."""
    must_agree: tuple[str, ...] = ()
    """Fields that all records of an entity have, with the same cleaned value. A record that lacks one stays alone."""
    never_conflict: tuple[str, ...] = ()
    """Fields in which no entity holds two different values. A record may lack them."""
    identifiers: tuple[str, ...] = ()
    """Fields in which an equal value makes records one entity, whatever their score."""

    def threshold(self, balanced: float) -> float:
        """The mean probability above which groups merge, given the model's own."""
        if not isinstance(self.lean, str):
            return self.lean
        return balanced * LEANS[self.lean] / (1 + balanced * (LEANS[self.lean] - 1))
