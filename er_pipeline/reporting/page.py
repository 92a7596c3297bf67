"""The report as one HTML page that loads nothing."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from er_pipeline.reporting.tables import QualityReport


def render(report: QualityReport) -> str:
    templates = Environment(
        loader=PackageLoader("er_pipeline.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    headlines = zip(report.headlines.name.to_pylist(), report.headlines.value.to_pylist(), strict=True)
    sections = report.accuracy, *report.sections
    return templates.get_template("report.html").render(report=report, headlines=headlines, sections=sections)
