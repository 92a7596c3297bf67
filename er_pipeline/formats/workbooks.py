"""Writing xlsx, with text as text."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from er_pipeline.errors import InputError

# Excel's limits. Beyond them XlsxWriter would drop rows and cut cells without a word.
MAX_RECORDS = 1_048_575  # under the header
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
WAY_OUT = "Write .csv or .parquet instead."
BATCH_ROWS = 10_000  # how many rows are Python objects at a time


def write_workbook(table: pa.Table, path: Path) -> None:
    _check_limits(table)
    try:
        with (
            TemporaryDirectory() as scratch,
            xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as workbook,
        ):
            _fill(workbook.add_worksheet(), table)
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError, as from any other format


def _fill(sheet: xlsxwriter.worksheet.Worksheet, table: pa.Table) -> None:
    def write_text(row: int, column: int, text: str) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup. In pieces it is escaped.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text)

    sheet.freeze_panes(1, 0)
    for column, name in enumerate(table.column_names):
        write_text(0, column, name)
    rows = (row for batch in table.to_batches(BATCH_ROWS) for row in zip(*batch.to_pydict().values(), strict=True))
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values):
            if isinstance(value, int | float):
                sheet.write(row, column, value)
            elif value:
                write_text(row, column, str(value))


def _check_limits(table: pa.Table) -> None:
    for count, limit, what in (table.num_rows, MAX_RECORDS, "rows"), (table.num_columns, MAX_COLUMNS, "columns"):
        if count > limit:
            raise InputError(f"The table has {count:,} {what}, and an xlsx sheet holds {limit:,}. {WAY_OUT}")
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_large_string(column.type):
            row = pc.index(pc.greater(pc.utf8_length(column), MAX_CHARACTERS), True).as_py()
            if row >= 0:
                raise InputError(
                    f'Row {row + 1} of column "{name}" has {len(column[row].as_py()):,} characters, '
                    f"and an xlsx cell holds {MAX_CHARACTERS:,}. {WAY_OUT}"
                )
