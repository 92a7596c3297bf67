"""The `[golden]` section."""

from pydantic import Field

from er_pipeline.settings.section import Section


class GoldenSettings(Section):
    default: str = "most_frequent"
    """The rule of the columns that `rules` leaves out, but for yes/no columns, whose rule is "unanimous"."""
    rules: dict[str, str] = Field(default_factory=dict)
    """A rule per column, such as { balance = "sum" }: most_frequent, most_recent, longest, source_priority, minimum,
    maximum, sum, any, all or unanimous."""
    date: str | None = None
    """For most_recent: the column that says when a record was written."""
    sources: tuple[str, ...] = ()
    """For source_priority: the sources, the most trusted first."""
    together: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Named lists of columns that are taken from one record, such as { bank = ["iban", "bic"] }. The lists "address"
    and "name" are worked out unless they are given here."""
