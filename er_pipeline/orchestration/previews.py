"""The first rows of a table, as Markdown for the Dagster UI."""

from dataclasses import fields

import pyarrow as pa

from er_pipeline.storage.columns import first_rows
from er_pipeline.storage.tables import Table, pieces_of

# Every run stores its previews in Dagster's event log, so they are kept small.
ROWS = 8
COLUMNS = 20
CHARACTERS = 60


def preview(table: Table | pa.Table) -> str:
    table = next(pieces_of(table))
    if isinstance(table, Table):
        columns = {field.name: first_rows(getattr(table, field.name), ROWS) for field in fields(table)}
    else:
        columns = table.slice(0, ROWS).to_pydict()
    names = list(columns)[:COLUMNS]
    header, *rows = (
        [_cell(value) for value in row] for row in [names, *zip(*(columns[name] for name in names), strict=True)]
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(names), *rows])


def _cell(value: object) -> str:
    """A code span. Escaped text would not do: the UI makes links of addresses even then."""
    text = " ".join(_text(value).split())
    if len(text) > CHARACTERS:
        text = text[: CHARACTERS - 1] + "…"
    if not text:
        return ""
    fence = "`" * (text.count("`") + 1)
    # No escape keeps both a bar and a backslash before it inside a table cell, so a look-alike stands in.
    return f"{fence} {text.replace('|', '¦')} {fence}"


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:.6g}"
        case list():
            return f"[{', '.join(map(_text, value[:CHARACTERS]))}]"
        case _:
            return str(value)
