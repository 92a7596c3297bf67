"""The report's section on the input."""

import numpy as np

from er_pipeline.reporting.run import Run
from er_pipeline.reporting.tables import Cell, Panel, Section, clipped, counted, number

VALUE_LETTERS = 40
UNUSED_LETTERS = 600


def profile_section(run: Run) -> Section:
    used = {field.name for field in run.table.fields}
    unused = ", ".join(name for name in run.raw.cells.column_names if name not in used)
    lead = f"{counted(len(used), 'column')} served as evidence."
    if unused:
        lead += f" Not used: {clipped(unused, UNUSED_LETTERS)}."
    fields = Panel(
        "Fields",
        "Values are counted after cleaning. A placeholder, such as N/A, counts as empty.",
        header=("field", "type", "filled", "distinct values", "share of the commonest", "commonest value"),
        rows=tuple(_field_row(run, column) for column in range(len(run.table.fields))),
        wide=True,
    )
    return Section("The data", lead, (fields, _sources(run)) if len(run.raw.sources) > 1 else (fields,))


def _field_row(run: Run, column: int) -> tuple[Cell, ...]:
    field = run.table.fields[column]
    holders = run.table.values.records[field.start : field.stop]
    filled = holders.sum() / len(run.cluster)
    commonest = Cell("not shown" if run.ids_only else "", "quiet")
    if len(holders) and not run.ids_only:
        holder = (run.table.records.codes[:, column] == field.start + holders.argmax()).argmax()
        commonest = Cell(clipped(run.cell(int(holder), field.name), VALUE_LETTERS))
    return (
        Cell(field.name, "name"),
        Cell((f"{field.type} ({field.role})" if field.role else field.type).replace("_", " "), "quiet"),
        number(filled, ".1%", filled),
        number(len(holders)),
        number(holders.max(initial=0) / max(int(holders.sum()), 1), ".1%"),
        commonest,
    )


def _sources(run: Run) -> Panel:
    rows = []
    for at, source in enumerate(run.raw.sources):
        own = run.cluster[run.raw.records.source == at]
        here = np.bincount(own, minlength=len(run.cluster))
        linked = float((run.size[own] > here[own]).sum() / max(len(own), 1))
        rows.append(
            (
                Cell(source.name, "name"),
                Cell("declared duplicate-free" if source.duplicate_free else "may hold duplicates", "quiet"),
                number(len(own)),
                number(int(np.count_nonzero(here))),
                number(linked, ".1%", linked),
            )
        )
    header = ("source", "kind", "records", "entities", "linked to another source")
    return Panel("Sources", header=header, rows=tuple(rows), wide=True)
