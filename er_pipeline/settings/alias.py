"""The `[model.alias]` section."""

from typing import Annotated, Literal

from pydantic import Field

from er_pipeline.settings.section import Section

# As in ALIAS's experiments.
COMMITTEE_SIZE = 5


class AliasSettings(Section):
    classifier: Literal["tree", "naive_bayes", "svm"] = "tree"
    """What each member of the committee is."""
    committee: Literal["parameters", "data", "attributes"] = "parameters"
    """What makes members differ: randomised parameters, a part of the judgements each, or a part of the measures."""
    size: Annotated[int, Field(ge=1)] | None = None
    """How many members vote: 5, but an SVM stands alone unless the data or the attributes are partitioned.
    A lone SVM's uncertainty is its distance from the separator, and a committee's is the entropy of its votes."""
    sampling: Literal["none", "partial", "full"] = "partial"
    """The n questions are the most uncertain pairs ("none"), or are drawn, weighted by uncertainty, from the k·n most
    uncertain ("partial") or from all ("full")."""
    k: Annotated[int, Field(ge=1)] = 5
    """How many pairs are in the draw for each question, under partial sampling."""
    n: Annotated[int, Field(ge=1)] = 1
    """How many questions are drawn together. `er simulate` refits after this many answers."""
    start: Literal["one_each", "none"] = "one_each"
    """A committee needs a duplicate and a non-duplicate. Until then "one_each" asks about the pairs that the no-label
    model is surest of, and "none" about those that it is least sure of."""

    @property
    def members(self) -> int:
        return self.size or (1 if (self.classifier, self.committee) == ("svm", "parameters") else COMMITTEE_SIZE)
