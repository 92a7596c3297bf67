"""Each command's summary as lines for a person."""

import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from er_pipeline.cli.explaining import explain_lines
from er_pipeline.cli.lines import aligned, clipped, counted, plain, wrapped
from er_pipeline.cli.tuning import tune_lines

type Summary = dict[str, Any]

SHOWN_COMPONENTS = 20


def _init(summary: Summary) -> Iterator[str]:
    yield from _columns(summary)
    yield f"Next: check the types in {_shown(summary['project'], 'er.toml')}, then `er run{_project(summary)}`."


def _run(summary: Summary) -> Iterator[str]:
    if not summary["built"]:
        yield f"Nothing has changed since run {summary['run']}."
    yield from _columns(summary)
    counts = f"{counted(summary['records'], 'record')} in, {counted(summary['entities'], 'entity', 'entities')} out."
    if several := summary["entities_with_duplicates"]:
        yield f"{counts} Entities with several records: {several:,}; the largest has {summary['largest_entity']:,}."
        yield "Some of the merges:"
    else:
        yield f"{counts} No two records matched."
    for records in summary["sample_merges"]:
        yield f"  entity {records[0]['entity_id']}"
        for record in records:
            name = f"{record['source']}:" * (len(summary["sources"]) > 1) + record["record_id"]
            # A column with the name of one of ours is published with a suffix.
            cells = (record.get(f"{column}_input", record.get(column)) for column in summary["used"])
            yield clipped(f"    {name}  {' | '.join(filter(None, cells))}".rstrip())
    if any(summary["labels"].values()):
        yield from _labels(summary)
    yield from _rules(summary)
    for advice in summary["advice"]:
        yield from wrapped(f"Note: {advice}")
    if database := summary["database"]:
        yield f"In {database['url']}: {', '.join(filter(None, [database['table'], database['golden_table']]))}"
    yield f"Wrote {summary['out']}." if summary["out"] else f"Results: {_shown(summary['project'], 'results.duckdb')}"
    yield f"Next: `er review{_project(summary)}` asks about the doubtful pairs, and learns from your answers."
    if not summary["out"]:
        yield f"`er export clusters --out clusters.csv{_project(summary)}` writes each record with its entity id."
    elif not summary["ids_only"]:
        yield f"`er export golden --out golden.csv{_project(summary)}` writes one merged row per entity."
    yield f"If a column's type is wrong, correct it in {_shown(summary['project'], 'er.toml')} and run again."


def _status(summary: Summary) -> Iterator[str]:
    for name, path in summary["sources"].items():
        yield f"Source {name}: {path if '://' in path else _shown(path)}"
    rows = [
        [name, asset["state"], "" if asset["rows"] is None else f"{asset['rows']:,}", asset["reason"] or ""]
        for name, asset in summary["assets"].items()
    ]
    yield from aligned([["asset", "state", "rows", ""], *rows], "<<><")
    if summary["run"]:
        counts = f"{counted(summary['records'], 'record')}, {counted(summary['entities'], 'entity', 'entities')}"
        yield f"Published: run {summary['run']} at {summary['published_at']}, {counts}."
    else:
        yield "Nothing has been published yet."
    yield from _labels(summary)
    yield "Up to date." if summary["up_to_date"] else f"`er run{_project(summary)}` brings it up to date."


def _evaluate(summary: Summary) -> Iterator[str]:
    from er_pipeline.metrics.losses import FATES

    def figures(of: Summary, prefix: str = "") -> list[str]:
        return [f"{of[prefix + name]:.4f}" for name in ("precision", "recall", "f1")]

    header = ["precision", "recall", "F1"]
    covered, true_pairs = counted(summary["records"], "record"), counted(summary["true_pairs"], "true pair")
    yield f"The truth covers {covered}, with {true_pairs}."
    yield from aligned([["", *header], ["pairwise", *figures(summary)], ["B-cubed", *figures(summary, "b3_")]], "<>>>")
    fates = summary["true_pairs_by_fate"]
    yield "True pairs (blocking and pruning are told apart on a sample):" if fates["estimated"] else "True pairs:"
    yield from aligned([[f"{fates[key]:,}", fate] for key, fate in FATES.items()], "><")
    yield f"False pairs: {summary['found_pairs'] - summary['correct_pairs']:,}"
    if parts := summary.get("components"):
        rows = [[part["first_record_id"], f"{part['records']:,}", *figures(part)] for part in parts[:SHOWN_COMPONENTS]]
        yield from aligned([["component of", "records", *header], *rows], "<>>>>")
        if len(parts) > len(rows):
            yield f"  and {len(parts) - len(rows):,} more, which --json lists"
        precision, recall, f1 = (sum(part[key] for part in parts) / len(parts) for key in ("precision", "recall", "f1"))
        yield f"Means of the components: precision {precision:.4f}, recall {recall:.4f}, F1 {f1:.4f}"


def _export(summary: Summary) -> Iterator[str]:
    yield f"Wrote {counted(summary['rows'], 'row')} to {summary['out']}."


def _report(summary: Summary) -> Iterator[str]:
    yield f"Wrote {summary['out']}. Open it in a browser."


def _label(summary: Summary) -> Iterator[str]:
    parts = [f"{summary[what]:,} {what}" for what in ("recorded", "withdrawn", "unchanged") if summary[what]]
    yield f"Judgements: {', '.join(parts)}." if parts else "The file holds no verdicts."
    yield from _labels(summary)
    if summary["recorded"] or summary["withdrawn"]:
        yield f"`er run{_project(summary)}` applies them. Under `er ui`, that happens by itself."


def _review(summary: Summary) -> Iterator[str]:
    yield f"The review page is at {summary['url']}"
    yield f"Each answer is saved at once. Stop with Ctrl-C; `er run{_project(summary)}` then applies them."


def _simulate(summary: Summary) -> Iterator[str]:
    slips = f", {summary['wrong']:.0%} of answers wrong" if summary["wrong"] else ""
    yield f"Strategy {summary['strategy']}, seed {summary['seed']}{slips}"
    columns = {"precision": "precision", "recall": "recall", "f1": "F1", "f1_unjudged": "F1 without judged pairs"}
    rows = [[f"{point['labels']:,}", *(f"{point[name]:.4f}" for name in columns)] for point in summary["curve"]]
    yield from aligned([["labels", *columns.values()], *rows], ">>>>>")
    yield from _rules(summary)
    if summary["out"]:
        yield f"Wrote {summary['out']}."


def _ui(summary: Summary) -> Iterator[str]:
    yield f"The Dagster UI is at {summary['url']}. Stop it with Ctrl-C."


def _match(summary: Summary) -> Iterator[str]:
    records = counted(summary["records"], "record")
    yield f"Matched {summary['matched']:,} of {records} to an entity of run {summary['run']}."
    if summary["missing_columns"]:
        yield from wrapped(f"Columns that the file lacks, taken as empty: {', '.join(summary['missing_columns'])}")
    yield f"Wrote {summary['out']}."


WORDINGS: dict[str, Callable[[Summary], Iterator[str]]] = {
    "init": _init,
    "run": _run,
    "status": _status,
    "evaluate": _evaluate,
    "match": _match,
    "explain": explain_lines,
    "report": _report,
    "export": _export,
    "label": _label,
    "review": _review,
    "simulate": _simulate,
    "tune": tune_lines,
    "ui": _ui,
}


def _labels(summary: Summary) -> Iterator[str]:
    counts = summary["labels"]
    parts = [f"{counts[verdict]:,} {verdict}" for verdict in ("same", "different", "unsure") if counts[verdict]]
    yield f"Labels in force: {', '.join(parts) or 'none'}."
    if counts["absent"]:
        yield f"Kept, though a record has left the input: {counted(counts['absent'], 'label')}. See `er export labels`."


def _rules(summary: Summary) -> Iterator[str]:
    if summary["rules"]:
        yield "The learned rules:"
        yield from (plain(f"  {line}") for line in summary["rules"].splitlines())


def _columns(summary: Summary) -> Iterator[str]:
    used = (f"{name} ({kind.replace('_', ' ')})" for name, kind in summary["used"].items())
    yield from wrapped(f"Columns used: {', '.join(used)}")
    for source, columns in summary["mapped"].items():
        pairs = (f"{' + '.join(parts)} as {target}" for target, parts in columns.items())
        yield from wrapped(f"Read in {source}: {', '.join(pairs)}")
    if summary["ignored"]:
        yield from wrapped(f"Columns ignored: {', '.join(summary['ignored'])}")
    if columns := summary["never_conflict"]:
        yield from wrapped(f"Records stay apart if they differ in {' or '.join(columns)} (never_conflict in er.toml).")


def _project(summary: Summary) -> str:
    """What a suggested command needs to reach this project."""
    default = Path(os.environ.get("ER_PROJECT") or "er_project").resolve()
    return "" if Path(summary["project"]) == default else f" --project {shlex.quote(_shown(summary['project']))}"


def _shown(*parts: str) -> str:
    path = Path(*parts)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
