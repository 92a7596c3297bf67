"""Every setting, once. The descriptions become the comments in `er.toml` and the reference page."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from er_pipeline.settings.alias import AliasSettings
from er_pipeline.settings.blocking import BlockingSettings, PruningSettings
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.databases import Address, DatabaseSettings
from er_pipeline.settings.engine import EngineSettings
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.settings.golden import GoldenSettings
from er_pipeline.settings.klsh import KlshSettings
from er_pipeline.settings.review import ReviewSettings
from er_pipeline.settings.section import Section
from er_pipeline.settings.unattended import ChecksSettings, ScheduleSettings

FORMAT = 1

type Parts = Annotated[
    tuple[str, ...], Field(min_length=1), BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
]


class SourceSettings(Section):
    path: Address
    """A file, a pattern such as "exports/*.csv", or a database URL. A relative path starts at the project folder."""
    table: str | None = None
    """In a database: the table or view, or SCHEMA.TABLE."""
    sheet: str | None = None
    """In a workbook: the sheet. By default it is the first that is neither hidden nor empty."""
    id: str | None = None
    """The column that holds the records' own ids."""
    identified_by: tuple[str, ...] = ()
    """Without `id`: the columns whose text is hashed to make a record's id. Empty means all."""
    columns: dict[str, Parts] = Field(default_factory=dict)
    """Other sources' columns, each with the ones that hold the same here, such as { name = ["first", "last"] }."""
    duplicate_free: bool = False
    """No two records of this source are the same entity. `--one-to-one` says so of every source."""
    reference: bool = False
    """This source is a register that others are matched against, and so is duplicate-free."""


class ModelSettings(Section):
    method: Literal["pairwise", "klsh"] = "pairwise"
    """How the last steps work: "pairwise" fits a model that scores pairs, "klsh" runs k-means on weighted vectors."""
    truth: str | None = None
    """A truth file to fit the model on, from the project folder. Unlike a judgement, it binds nothing."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """Starts the random draws in learning from judgements and in choosing questions."""
    alias: AliasSettings | None = None
    """Learn from judgements with one of ALIAS's committees instead of the default learner."""
    klsh: KlshSettings | None = None
    """The options of the method "klsh"."""

    @property
    def has_trees(self) -> bool:
        return self.method == "pairwise" and self.alias is not None and self.alias.classifier == "tree"


class OutputSettings(Section):
    ids_only: bool = False
    """Publish entity ids alone: no golden records, and none of the input's columns."""


class Settings(Section):
    format: int = FORMAT
    """The version of this file's layout."""
    sources: dict[str, SourceSettings]
    """The tables to resolve. Several are linked and deduplicated together."""
    fields: dict[str, FieldSettings]
    """What each column holds. A column that is not listed is not evidence."""
    blocking: BlockingSettings = BlockingSettings()
    """Which records are put side by side."""
    pruning: PruningSettings = PruningSettings()
    """Which of those pairs are compared."""
    model: ModelSettings = ModelSettings()
    """How pairs are scored."""
    clustering: ClusteringSettings = ClusteringSettings()
    """How scored pairs become entities."""
    review: ReviewSettings = ReviewSettings()
    """Which pairs a person is asked about, and when the answers retrain the model."""
    golden: GoldenSettings = GoldenSettings()
    """How an entity's records are merged into one row."""
    output: OutputSettings = OutputSettings()
    """What is published."""
    database: DatabaseSettings | None = None
    """A database to which each run also writes its results."""
    checks: ChecksSettings = ChecksSettings()
    """Which changes are too large to publish unless you accept them."""
    schedule: ScheduleSettings = ScheduleSettings()
    """When the daemon of `er ui`, or of your own deployment, starts a run."""
    engine: EngineSettings = EngineSettings()
    """For [large tables](scale.md): a limit on memory, or a [cluster](cluster.md) that does the work on pairs."""

    @field_validator("engine")
    @classmethod
    def _can_run_the_model(cls, engine: EngineSettings, info: ValidationInfo) -> EngineSettings:
        model = info.data.get("model")
        if engine.scheduler and model and (model.method == "klsh" or model.truth):
            setting = "model.truth" if model.truth else 'model.method = "klsh"'
            raise ValueError(f"a cluster cannot run {setting}. Remove either that or engine.scheduler.")
        return engine
