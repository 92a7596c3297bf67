"""The command line's grammar. It imports nothing heavy, so that `er --help` answers at once."""

import argparse

EXPORTS = {
    "clusters": "every record with its entity id",
    "golden": "one merged row per entity",
    "origins": "the record that each golden value came from",
    "conflicts": "yes/no values that disagree within an entity",
    "links": "each record's match in the reference source, and the runner-up",
    "households": "entities grouped by address",
    "pairs": "every compared pair with its match probability",
    "changes": "every record's old and new entity id, and what became of those entities",
    "labels": "the judgements in force",
}
DEFAULT_PORT = 3000
EXAMPLES = """\
examples:
  er run customers.csv --id id --out clusters.csv
  er run shop.csv catalogue.csv --one-to-one
  er review
  er export golden --out entities.xlsx
"""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="er",
        description="Find the rows of your tables that are the same person, firm or product.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        suggest_on_error=True,
    )
    _add_shared(parser)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, does: str) -> argparse.ArgumentParser:
        # An option that is not given stays out of the result, and so stays as it is in er.toml.
        sub = commands.add_parser(
            name, help=does, description=does, argument_default=argparse.SUPPRESS, suggest_on_error=True
        )
        _add_shared(sub)
        return sub

    _add_sources(command("init", "profile the sources and write er.toml"), "+")

    run = command("run", "init if needed, then bring the results up to date")
    _add_sources(run, "*")
    run.add_argument("--out", metavar="PATH", help="write every record with its entity id (.csv, .parquet, .xlsx)")
    run.add_argument("--accept", metavar="CODE", help="publish the change that a failed check gave this code for")

    command("status", "say what is fresh or stale and why; runs nothing")

    evaluate = command("evaluate", "measure the results against a known truth")
    evaluate.add_argument("--truth", metavar="FILE", required=True, help="columns id, entity and maybe source")
    evaluate.add_argument("--by-component", action="store_true", help="also give figures for each component")

    explain = command("explain", "say why two records are or are not one entity, or what holds one's entity together")
    explain.add_argument("record", metavar="A", help="a record's ID, or SOURCE:ID")
    explain.add_argument("other", metavar="B", nargs="?", help="another")

    match = command("match", "look new records up in the published run; changes nothing")
    match.add_argument("file", metavar="FILE", help="the new records, with the project's column names")
    match.add_argument("--out", metavar="PATH", required=True, help="a .csv, .parquet or .xlsx file")

    report = command("report", "write one page on the quality of the results, which opens offline")
    report.add_argument("--out", metavar="PATH", required=True, help="an .html file")
    report.add_argument("--truth", metavar="FILE", help="also measure accuracy; columns id, entity and maybe source")

    export = command("export", "write a table of the results")
    export.add_argument("what", choices=EXPORTS, help="; ".join(f"{name}: {what}" for name, what in EXPORTS.items()))
    export.add_argument("--out", metavar="PATH", required=True, help="a .csv, .parquet or .xlsx file")
    export.add_argument("--since", metavar="RUN", type=int, help="for changes (default: the run before the last)")

    label = command("label", "record that two records are the same or different, or a file of such judgements")
    label.usage = "er label A B {same,different,unsure,withdraw} [options]\n       er label --from FILE [options]"
    label.add_argument("left", metavar="A", nargs="?", help="a record's ID, or SOURCE:ID")
    label.add_argument("right", metavar="B", nargs="?", help="another")
    label.add_argument("verdict", metavar="VERDICT", nargs="?", help="same, different, unsure or withdraw")
    label.add_argument("--from", dest="file", metavar="FILE", help="columns left_id, right_id and verdict")
    label.add_argument("--who", metavar="NAME", help="who judged (default: your user name)")

    review = command("review", "answer the most useful questions in a local web page")
    review.add_argument("--port", metavar="N", type=int, help="on 127.0.0.1 (default: any free one)")

    simulate = command("simulate", "print the learning curve when a known truth answers; changes no result")
    simulate.add_argument("--truth", metavar="FILE", required=True, help="columns id, entity and maybe source")
    simulate.add_argument("--labels", metavar="N", type=int, required=True, help="how many questions to answer")
    simulate.add_argument("--seed", metavar="S", type=int, help="of the random draws (default: 0)")
    simulate.add_argument(
        "--strategy", metavar="NAME", help="default, random, tree, naive_bayes or svm; with options, as in tree:size=9"
    )
    simulate.add_argument("--wrong", metavar="SHARE", type=float, help="of the answers, such as 0.1 (default: 0)")
    simulate.add_argument("--out", metavar="PATH", help="a table (.csv, .parquet, .xlsx) or a plot (.png, .svg, .pdf)")

    tune = command("tune", "search for the blocking rules that find the most true pairs within a budget")
    tune.add_argument("--truth", metavar="FILE", help="columns id and entity (default: model.truth, else judgements)")
    tune.add_argument("--budget", metavar="PAIRS", type=float, help="the most pairs per record (default: 20)")
    tune.add_argument("--calls", metavar="N", type=int, help="how many plans to try (default: 40)")
    tune.add_argument("--seed", metavar="S", type=int, help="of the random draws (default: 0)")
    tune.add_argument("--no-automatic", dest="automatic", action="store_false", help="propose explicit rules only")
    tune.add_argument("--apply", action="store_true", help="write the proposal to er.toml")

    ui = command("ui", "open the project in the Dagster UI")
    ui.add_argument("--port", metavar="N", type=int, default=DEFAULT_PORT, help="on 127.0.0.1 (default: %(default)s)")
    return parser


def _add_shared(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--project", metavar="DIR", help="the project folder (default: $ER_PROJECT, else ./er_project)")
    parser.add_argument("--json", action="store_true", help="print the summary as one JSON object on stdout")


def _add_sources(parser: argparse.ArgumentParser, count: str) -> None:
    parser.add_argument(
        "sources",
        metavar="SOURCE",
        nargs=count,
        help="a file, a quoted pattern or a database URL; NAME=FILE names, repoints or adds one",
    )
    add = parser.add_argument_group("options that are saved in er.toml").add_argument
    add("--id", metavar="[SOURCE:]COL", action="append", help="the column with the records' own ids")
    add("--table", metavar="[SOURCE:]NAME", action="append", help="the table or view to read from a database")
    add("--sheet", metavar="[SOURCE:]NAME", action="append", help="the sheet to read from a workbook")
    add("--ignore", metavar="COL", action="append", help="carry this column through, but never use it as evidence")
    add("--one-to-one", action=argparse.BooleanOptionalAction, help="no source has duplicates of its own")
    add("--reference", metavar="SOURCE", action="append", help="this source is clean: its records never merge")
    add("--method", metavar="NAME", help="pairwise (the default) or klsh")
    add("--memory-limit", metavar="SIZE", help="such as 2GB: keep large tables on disk, to stay within it")
    add("--ids-only", action=argparse.BooleanOptionalAction, help="no golden records, and none of the input's columns")
