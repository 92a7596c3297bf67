"""From files and options to checked settings. Nothing is written here, so bad input leaves no trace."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from pydantic import ValidationError

from er_pipeline.api.options import File, Options, Sources, choose_sources, listed
from er_pipeline.api.summaries import input_columns
from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.formats.columns import line_up, stack
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import Sheet, find_column, in_one_piece
from er_pipeline.formats.sources import content_hash, identify_records, read_sheets, source_label
from er_pipeline.memory import spilled
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.orchestration.fingerprints import make_stamp, stored_stamps
from er_pipeline.progress import log
from er_pipeline.settings.engine import checked_limit
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.settings.model import ModelSettings, Settings, SourceSettings
from er_pipeline.settings.names import check_names

IGNORED = FieldSettings(type="ignore")


class Configuration(NamedTuple):
    settings: Settings
    notes: dict[str, str]  # why each new field has its type
    ready: dict[str, RawRecords]  # the input by its fingerprint, if checking had to read it


def apply_options(known: Settings | None, files: Sequence[File], options: Options, folder: Path) -> Settings:
    """The part that needs no look at the data."""
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        raise TypeError(f'There is no option "{unknown[0]}". {did_you_mean(unknown[0], Options.__optional_keys__)}')
    sources = choose_sources(files, options, known.sources if known else {}, folder)
    settings = known.model_copy(update={"sources": sources}) if known else Settings(sources=sources, fields={})
    if (ids_only := options.get("ids_only")) is not None:
        settings = settings.model_copy(update={"output": settings.output.model_copy(update={"ids_only": ids_only})})
    if accept := options.get("accept"):
        settings = settings.model_copy(update={"checks": settings.checks.model_copy(update={"accept": accept})})
    if size := options.get("memory_limit"):
        try:
            engine = settings.engine.model_copy(update={"memory_limit": checked_limit(str(size))})
        except ValueError as error:
            raise InputError(f"The memory limit {error}") from None
        settings = settings.model_copy(update={"engine": engine})
    if method := options.get("method"):
        try:
            model = ModelSettings.model_validate(settings.model.model_dump() | {"method": method})
        except ValidationError as error:
            raise InputError(f'There is no method "{method}". {error.errors()[0]["msg"]}.') from None
        settings = settings.model_copy(update={"model": model})
    return settings


def fit_to_data(
    settings: Settings,
    known: Settings | None,
    ignore: str | Sequence[str] | None,
    folder: Path,
    before_reading: Callable[[], object] = lambda: None,
) -> Configuration:
    """Give new columns a type, and check the settings against the input unless a run has already done so."""
    content = content_hash(settings.sources, folder)
    repeated = all(settings.fields.get(column) == IGNORED for column in listed(ignore))
    if repeated and settings == known and _is_standardized(settings, content, folder):
        check_names(settings, input_columns(folder))
        return Configuration(settings, {}, {})

    from er_pipeline.standardizing.encoding import evidence_fields

    log.info("Reading the input")
    before_reading()
    sheets = read_sheets(settings.sources, folder)
    for name, source in settings.sources.items():
        if source.id:  # so that the message names the file that lacks it
            find_column(sheets[name].cells, source.id, source_label(source, folder))
    earlier = known.sources if known else {}
    settings = settings.model_copy(update={"sources": _map_columns(sheets, settings.sources, earlier)})
    tables = line_up(sheets, settings.sources)
    cells = stack(tables)
    fields, notes = _choose_fields(tables, settings, earlier, _ignored(ignore, cells, settings.sources))
    sources = settings.sources | _identify_by_fields(tables, settings.sources, earlier, fields)
    raw = identify_records(sheets, sources, folder)
    evidence_fields(fields, cells.column_names)
    settings = settings.model_copy(update={"sources": sources, "fields": fields})
    if known is None and len(sources) == 1:
        settings = _with_variants_apart(settings, cells)
    check_names(settings, cells.column_names)
    return Configuration(settings, notes, {_fingerprints(settings, content)[0]: spilled(raw)})


def _with_variants_apart(settings: Settings, cells: pa.Table) -> Settings:
    """Not for several sources, where one's Navy is another's Blue."""
    from er_pipeline.standardizing.catalogues import variant_columns

    clustering = settings.clustering.model_copy(update={"never_conflict": variant_columns(cells, settings.fields)})
    return settings.model_copy(update={"clustering": clustering})


def _is_standardized(settings: Settings, content: str, folder: Path) -> bool:
    stamps = stored_stamps(folder, ["raw_records", "standardized_features"])
    return {stamp.fingerprint for stamp in stamps.values()} == set(_fingerprints(settings, content))


def _fingerprints(settings: Settings, content: str) -> tuple[str, str]:
    """Of `raw_records` and of `standardized_features`."""
    stages = PIPELINE.active(settings)
    raw = make_stamp(stages["raw_records"], settings, content, {})
    return raw.fingerprint, make_stamp(stages["standardized_features"], settings, "", {"raw_records": raw}).fingerprint


def _map_columns(sheets: dict[str, Sheet], sources: Sources, earlier: Sources) -> Sources:
    """Only a new source gets a proposal, so a mapping that the user has removed stays away."""
    if len(sources) < 2 or not (new := sources.keys() - earlier.keys()):
        return sources
    from er_pipeline.standardizing.mapping import propose_columns

    tables = {
        name: table.drop_columns([own for own in table.column_names if _read_as(own, sources[name])])
        for name, table in line_up(sheets, sources).items()
    }
    proposed = propose_columns(tables, new, {name: source.id for name, source in sources.items()})
    return {
        name: source.model_copy(update={"columns": source.columns | proposed[name]}) for name, source in sources.items()
    }


def _read_as(column: str, source: SourceSettings) -> str | None:
    """The other column that one of a source's own goes into."""
    key = column.casefold()
    into = (target for target, parts in source.columns.items() if key in map(str.casefold, parts))
    return next((target for target in into if target.casefold() != key), None)


def _choose_fields(
    tables: dict[str, pa.Table], settings: Settings, earlier: Sources, ignore: list[str]
) -> tuple[dict[str, FieldSettings], dict[str, str]]:
    """The fields in er.toml are the user's. Only the columns that a new source brings get a proposal."""
    cells = stack(tables)
    ids = {
        _column(source.id, cells)
        for name, source in settings.sources.items()
        if source.id and not (name in earlier and earlier[name].id == source.id)
    }
    seen = {
        column
        for name in tables.keys() & earlier.keys()
        for column in tables[name].column_names
        if column in earlier[name].columns or column not in settings.sources[name].columns
    }
    fields, notes = dict(settings.fields), {}
    if new := [column for column in cells.column_names if column not in seen and column not in fields]:
        from er_pipeline.standardizing.profiling import propose_fields

        log.info("Working out what each column holds")
        proposals = propose_fields(
            in_one_piece(cells.select(new)),
            ignore=set(ignore) & set(new),
            ids=ids & set(new),
            read_as=_only_mapped(tables, settings.sources, new),
            linking=len(tables) > 1,
        )
        fields |= {column: proposal.settings for column, proposal in proposals.items()}
        notes = {column: proposal.note for column, proposal in proposals.items()}
    return fields | dict.fromkeys([*ignore, *(ids & settings.fields.keys())], IGNORED), notes


def _only_mapped(tables: dict[str, pa.Table], sources: Sources, columns: list[str]) -> dict[str, str]:
    """Those that go into another column in every source that has them. As evidence they would count twice."""
    targets = {
        column: [_read_as(column, sources[name]) for name, table in tables.items() if column in table.column_names]
        for column in columns
    }
    return {column: into[0] for column, into in targets.items() if into[0] and all(into)}


def _identify_by_fields(
    tables: dict[str, pa.Table], sources: Sources, earlier: Sources, fields: dict[str, FieldSettings]
) -> Sources:
    """A record without an id is known by its evidence, so that a new timestamp does not make it another record."""
    changed = {}
    for name, table in tables.items():
        evidence = tuple(
            column
            for column in table.column_names
            if column not in sources[name].columns
            and fields.get(_read_as(column, sources[name]) or column, IGNORED).type != "ignore"
        )
        if name not in earlier and not sources[name].id:
            changed[name] = sources[name].model_copy(update={"identified_by": evidence})
    return changed


def _ignored(ignore: str | Sequence[str] | None, cells: pa.Table, sources: Sources) -> list[str]:
    """A column that was copied into another would still be evidence there."""
    named = [_column(name, cells) for name in listed(ignore)]
    copies = [(target, parts) for source in sources.values() for target, parts in source.columns.items()]
    return named + [_column(target, cells) for target, parts in copies if set(parts) <= set(named)]


def _column(name: str, cells: pa.Table) -> str:
    return find_column(cells, name, "The input")
