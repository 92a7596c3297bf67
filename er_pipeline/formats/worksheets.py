"""Reading one sheet of an xlsx workbook."""

from datetime import date, datetime, time, timedelta
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.formats.footers import without_footer
from er_pipeline.formats.headers import Row, find_header
from er_pipeline.formats.limits import check_columns, check_unpacked
from er_pipeline.formats.sheets import TEXT, Sheet, distinct_names, filled_rows, is_blank
from er_pipeline.formats.worksheet_parts import check_extent, padded_numbers, sheet_part
from er_pipeline.progress import log

HEAD_ROWS = 50  # enough to outnumber any title
PREFACES = ("read me", "readme", "notes", "info", "about", "cover", "contents", "instructions", "hinweise", "deckblatt")
SHOWN_DIGITS = 15  # Excel's precision; the further digits of a float are noise


def read_worksheet(path: Path, wanted: str | None) -> Sheet:
    try:
        with ZipFile(path) as archive:
            check_unpacked(sum(part.file_size for part in archive.infolist()), path)
            with CalamineWorkbook.from_path(path) as workbook:
                return _first_filled(workbook, archive, _candidates(workbook, wanted, path), path)
    except (BadZipFile, CalamineError, ParseError, KeyError, ZlibError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook: {error}.\nSave it again as .xlsx, without a password."
        ) from None


def _candidates(workbook: CalamineWorkbook, wanted: str | None, path: Path) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        visible = (sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)
        return sorted(visible, key=lambda name: name.strip().casefold() in PREFACES)
    if found := [sheet.name for sheet in sheets if sheet.name.strip().casefold() == wanted.strip().casefold()]:
        return found[:1]
    raise InputError(f'{path} has no sheet "{wanted}". {did_you_mean(wanted, (sheet.name for sheet in sheets))}')


def _first_filled(workbook: CalamineWorkbook, archive: ZipFile, names: list[str], path: Path) -> Sheet:
    for position, name in enumerate(names, 1):
        part = sheet_part(archive, name)
        check_extent(archive, part, f'{path}, sheet "{name}"')
        if rows := workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False):
            if others := names[position:]:
                log.warning('Reading sheet "%s" of %s. --sheet picks another: %s.', name, path, ", ".join(others))
            check_columns(len(rows[0]), path)
            for row, column, text in padded_numbers(archive, part):
                rows[row][column] = text
            columns = (
                [cell if type(cell) is str else shown(cell) for cell in cells] for cells in zip(*rows, strict=True)
            )
            return _under_header([pa.array(column, TEXT) for column in columns], name, path)
    raise InputError(f"{path} is empty. It needs a row of column names, and the records under it.")


def _under_header(columns: list[pa.Array], sheet: str, path: Path) -> Sheet:
    columns = [column for column in columns if not is_blank(column).all()]
    grid = pa.table(columns, [str(number) for number in range(len(columns))])
    filled = np.flatnonzero(filled_rows(grid))
    head = [Row(row + 1, row + 1, [column[row].as_py() for column in columns]) for row in filled[:HEAD_ROWS].tolist()]
    header = find_header(head, path)
    rows = filled[filled >= header.line]
    cells = grid.take(rows).rename_columns(distinct_names(header.cells))
    if header.filled > 1:  # the header again, as where lists were pasted together
        repeats = np.logical_and.reduce(
            [np.asarray(pc.equal(*pair)) for pair in zip(cells.columns, header.cells, strict=True)]
        )
        cells, rows = cells.filter(~repeats), rows[~repeats]
    return without_footer(Sheet(cells, lambda row: f'row {rows[row] + 1} of sheet "{sheet}"'), path)


def shown(value: object) -> str:
    """A cell that is not text, as a person reads it. Dates are written year first, which cannot be misread."""
    match value:
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        case float():
            return np.format_float_positional(value, SHOWN_DIGITS, fractional=False, trim="-")
        case bool():
            return str(value).upper()
        case datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
        case date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case _:
            return str(value)
