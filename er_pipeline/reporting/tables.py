"""The `quality_report` asset: what the page says, apart from how it is laid out."""

from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from er_pipeline.storage.tables import Table


class Cell(NamedTuple):
    text: str
    style: str = ""  # classes of report.css
    bar: float | None = None  # 0-1, drawn beside the text


@dataclass(frozen=True)
class Panel:
    """A picture, a table, or both side by side. Only `header` and `rows` may hold a user's text outside a picture."""

    title: str
    note: str = ""
    picture: str = ""  # a data URI
    header: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    wide: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    lead: str
    panels: tuple[Panel, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Headlines(Table):
    name: pa.Array
    value: pa.Array


@dataclass(frozen=True)
class QualityReport:
    headlines: Headlines
    sources: tuple[str, ...]
    run: str
    advice: tuple[str, ...]
    accuracy: Section
    sections: tuple[Section, ...]

    @property
    def pages(self) -> dict[str, str]:
        """The pictures of each section, as Markdown for the Dagster UI."""
        pages = {
            section.title: "\n\n".join(
                f"### {panel.title}\n\n{panel.note}\n\n![{panel.title}]({panel.picture})"
                for panel in section.panels
                if panel.picture
            )
            for section in (self.accuracy, *self.sections)
        }
        return {title: page for title, page in pages.items() if page}


def number(value: float, form: str = ",", bar: float | None = None) -> Cell:
    return Cell(format(value, form), "number", None if bar is None else float(bar))


def counted(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def clipped(text: str, length: int) -> str:
    """On one line, and without the control characters that no SVG may hold."""
    plain = "".join(letter if letter.isprintable() else " " for letter in text[: length + 1])
    return plain if len(plain) <= length else plain[: length - 1] + "…"
