"""Putting the report together."""

import pyarrow as pa

from er_pipeline.entities.tables import Published
from er_pipeline.formats.sheets import TEXT
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.tables import Model
from er_pipeline.metrics.truth import truth_path
from er_pipeline.reporting.accuracy import accuracy_section, unmeasured
from er_pipeline.reporting.blocking import blocking_section
from er_pipeline.reporting.distributions import distribution_section
from er_pipeline.reporting.doubts import doubt_section
from er_pipeline.reporting.effects import effects_section
from er_pipeline.reporting.graphs import graph_section
from er_pipeline.reporting.klsh import klsh_sections
from er_pipeline.reporting.profile import profile_section
from er_pipeline.reporting.run import Run
from er_pipeline.reporting.tables import Headlines, QualityReport
from er_pipeline.settings.model import ModelSettings

UNSURE_BELOW = 0.9


def build_report(run: Run, model: Model | KlshModel, published: Published, settings: ModelSettings) -> QualityReport:
    truth = truth_path(settings.truth, run.folder) if settings.truth else None
    headlines = {
        "records": published.records,
        "entities": published.entities,
        "entities with several records": published.entities_with_duplicates,
        f"records with confidence under {UNSURE_BELOW}": int((run.placements.confidence < UNSURE_BELOW).sum()),
        "judgements": len(run.judged),
    }
    return QualityReport(
        Headlines(pa.array(list(headlines), TEXT), pa.array([f"{value:,}" for value in headlines.values()], TEXT)),
        sources=tuple(source.name for source in run.raw.sources),
        run=f"Run {published.run}, published at {published.published_at}, by the {settings.method} method",
        advice=model.advice,
        accuracy=accuracy_section(run, truth, truth) if truth else unmeasured(len(run.judged)),
        sections=(
            profile_section(run),
            blocking_section(run),
            graph_section(run),
            distribution_section(run),
            *(klsh_sections(run, model) if isinstance(model, KlshModel) else [effects_section(run, model)]),
            doubt_section(run),
        ),
    )
