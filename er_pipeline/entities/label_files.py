"""Judgements as a user writes them: by ids, on the command line or in a file. `labels_table` reads back."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow as pa

from er_pipeline.entities.labelling import Contradiction, Labeller
from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.formats.lookup import AMBIGUOUS, find_references, source_names
from er_pipeline.formats.reading import read_sheet
from er_pipeline.formats.sheets import TEXT, find_column, trimmed
from er_pipeline.storage.judgements import VERDICTS, Judgement, Name, Pair, Verdict

COLUMNS = ("left_source", "left_id", "right_source", "right_id", "verdict", "who", "given_at")


def label_pair(labeller: Labeller, left: str, right: str, verdict: str, who: str) -> list[Judgement]:
    """Record one judgement on two `ID`s or `SOURCE:ID`s. Gives it, unless it was in force already."""
    one, other = _names(labeller, [left.strip(), right.strip()], lambda at: "")
    judgement = Judgement(one, other, _verdict(verdict, ""), who)
    changes = labeller.record_named([judgement])
    if judgement.verdict == "withdraw" and not changes:
        raise InputError(f"There is no judgement on {left} and {right} to withdraw. `er export labels` lists them all.")
    return changes


def import_labels(labeller: Labeller, path: Path, who: str) -> tuple[list[Judgement], int]:
    """Record a file's judgements, or none of them. Gives those that changed anything, and the number of its rows."""
    sheet = read_sheet(path)
    headers = {name.casefold() for name in sheet.cells.column_names}

    def column(name: str, *, required: bool = False) -> list[str]:
        if not required and name not in headers:
            return [""] * len(sheet.cells)
        texts: list[str] = trimmed(sheet.cells[find_column(sheet.cells, name, path)]).to_pylist()
        return texts

    def place(row: int) -> str:
        return f"{path}, {sheet.place(row)}: "

    verdicts = [text.casefold() for text in column("verdict", required=True)]
    # A list of questions may be only partly answered.
    rows = [row for row, text in enumerate(verdicts) if text]
    if (row := next((row for row in rows if verdicts[row] not in VERDICTS), None)) is not None:
        _verdict(verdicts[row], place(row))
    excused = [text.casefold() == "false" for text in column("in_input")]
    sides = []
    for side in "left", "right":
        ids, sources = column(f"{side}_id", required=True), column(f"{side}_source")
        references = [(sources[row], ids[row]) if sources[row] else ids[row] for row in rows]
        sides.append(_names(labeller, references, lambda at: place(rows[at]), lambda at: excused[rows[at]]))

    authors, judgements = column("who"), []
    last: dict[Pair, int] = {}
    for row, left, right in zip(rows, *sides, strict=True):
        judgement = Judgement(left, right, _verdict(verdicts[row], ""), authors[row] or who)
        if left == right:
            raise InputError(f'{place(row)}"{labeller.shown(left)}" is on both sides. A judgement needs two records.')
        earlier = last.get(judgement.pair, row)
        if {verdicts[earlier], verdicts[row]} == {"same", "different"}:
            raise InputError(
                f'{place(row)}{labeller.shown(left)} and {labeller.shown(right)} are "{verdicts[row]}", but on '
                f'{sheet.place(earlier)} "{verdicts[earlier]}".\nRemove one of the two. Nothing was recorded.'
            )
        last[judgement.pair] = row
        judgements.append(judgement)
    try:
        return labeller.record_named(judgements), len(rows)
    except Contradiction as error:
        raise Contradiction(f"{place(last[error.refused.pair])}{error}", error.refused, error.chain) from None


def labels_table(labeller: Labeller) -> pa.Table:
    """The judgements in force, in the order in which they were given."""
    judgements = labeller.in_force()
    absent = labeller.absent(name for judgement in judgements for name in judgement.pair)
    rows = [(*left, *right, *rest) for left, right, *rest in judgements]
    columns = {name: pa.array([row[at] for row in rows], TEXT) for at, name in enumerate(COLUMNS)}
    present = [absent.isdisjoint(judgement.pair) for judgement in judgements]
    return pa.table(columns | {"in_input": pa.array(present, pa.bool_())})


def _verdict(text: str, place: str) -> Verdict:
    for verdict in VERDICTS:
        if verdict == text.strip().casefold():
            return verdict
    raise InputError(f'{place}"{text}" is not a verdict. {did_you_mean(text, VERDICTS)}')


def _names(
    labeller: Labeller,
    references: Sequence[str | Name],
    place: Callable[[int], str],
    excused: Callable[[int], bool] = lambda at: False,
) -> list[Name]:
    """Each reference's record: one in the input, else one that has left it but has a judgement in force.

    Any other is taken for a typing error, unless it is `excused`, as when an export says that it had left by then.
    """
    found = _in_input(labeller, references)
    missing = [reference for reference in references if reference not in found]
    if missing:
        # A CSV export puts an apostrophe before an id that looks like a formula.
        plain = {reference: _unquoted(reference) for reference in missing}
        known = _judged_before(labeller) | _in_input(labeller, list(plain.values()))
        for reference, bare in plain.items():
            if (meant := known.get(reference, known.get(bare))) is not None:
                found[reference] = meant

    names = []
    for at, reference in enumerate(references):
        meant = found.get(reference) or ([reference] if isinstance(reference, tuple) and excused(at) else [])
        if len(meant) != 1:
            raise InputError(place(at) + _not_found(labeller, reference, meant))
        names.append(meant[0])
    return names


def _in_input(labeller: Labeller, references: Sequence[str | Name]) -> dict[str | Name, list[Name]]:
    """The records that each reference may mean, for those that mean any."""
    raw = labeller.raw
    named = {reference for reference in references if isinstance(reference, tuple)}
    found: dict[str | Name, list[Name]] = {name: [name] for name in named - labeller.absent(named)}
    typed = pa.array({reference for reference in references if isinstance(reference, str)}, TEXT)
    records = find_references(raw, typed)
    one = records >= 0
    sources, ids = source_names(raw, raw.records.source[records[one]]), raw.records.record_id.take(records[one])
    for text, source, record_id in zip(
        typed.filter(one).to_pylist(), sources.to_pylist(), ids.to_pylist(), strict=True
    ):
        found[text] = [(source, record_id)]
    several = {
        text: [(own.name, text) for own in raw.sources] for text in typed.filter(records == AMBIGUOUS).to_pylist()
    }
    absent = labeller.absent(name for names in several.values() for name in names)
    return found | {text: [name for name in names if name not in absent] for text, names in several.items()}


def _judged_before(labeller: Labeller) -> dict[str | Name, list[Name]]:
    found: dict[str | Name, list[Name]] = {}
    for name in sorted({name for judgement in labeller.in_force() for name in judgement.pair}):
        for reference in name, name[1], ":".join(name):
            found.setdefault(reference, []).append(name)
    return found


def _unquoted(reference: str | Name) -> str | Name:
    return reference.removeprefix("'") if isinstance(reference, str) else (reference[0], reference[1].removeprefix("'"))


def _not_found(labeller: Labeller, reference: str | Name, meant: list[Name]) -> str:
    if meant:
        return f'Several sources have the id "{reference}". Write {" or ".join(map(":".join, meant))}.'
    sources = [source.name for source in labeller.raw.sources]
    if isinstance(reference, tuple) and reference[0] not in sources:
        return f'There is no source called "{reference[0]}". {did_you_mean(reference[0], sources)}'
    typed = reference if isinstance(reference, str) else labeller.shown(reference)
    return (
        f'No record has the id "{typed}".\nUse an id from the column record_id of `er export clusters`, '
        f'such as "{labeller.shown(labeller.name_of(0))}". Nothing was recorded.'
    )
