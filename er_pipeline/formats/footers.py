"""Telling the totals and remarks under a table from its last records."""

import math
import re

import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.formats.sheets import Sheet, trimmed
from er_pipeline.progress import log

MAX_FOOTER_ROWS = 10
# Under fewer amounts than this, a record may equal their sum by chance.
MIN_SUMMED = 3
_COUNTED = r"(?:rows?|records?|entries|items|lines|results|customers|zeilen|datensätze|lignes|filas|registros)"
TOTAL = re.compile(
    r"(?i)(?:(?:grand |sub-? ?)?totals?|totaa?le?s?|total général|sum|summe|gesamt(?:summe|ergebnis)?|insgesamt|count"
    rf"|anzahl|average|итого|合计|合計|(?:total |number of ){_COUNTED}|(?:row|record) count)"
    rf"(?:\W+\d[\d.,\s]*(?:{_COUNTED})?)?\W*"
)
REMARK = re.compile(
    rf"(?i)\W*\d[\d.,]* {_COUNTED}(?: \w+)?\W*$|\W*(?:end of (?:report|file|data|list)|confidential)\W*$|`{{3}}$|©"
    r"|(?:report )?(?:generated|exported|printed|created|downloaded|erstellt)(?::| (?:on|by|at|from|am|von)\b| \d)"
    r"|(?:page|seite) \d+ (?:of|von) \d+|(?:source|notes?|quelle|stand|filters? applied|applied filters):"
    r"|copyright \W*\d"
)
AMOUNT = re.compile(rf"(?i)(?:[a-z]{{3}} )?\W*\d[\d\W]*(?:[a-z]{{3}}|{_COUNTED})?")
PLAIN_NUMBER = r"^-?\d+(?:\.\d+)?$"


def without_footer(sheet: Sheet, where: object) -> Sheet:
    """Only the last rows can be a footer, and what is left out is named: "Total" is also a firm."""
    cells = sheet.cells
    end = len(cells)
    while cells.num_columns > 1 and end > max(len(cells) - MAX_FOOTER_ROWS, 1) and _is_footer(cells, end - 1):
        end -= 1
    if end == len(cells):
        return sheet
    shown = "; ".join(repr(" ".join(_filled(cells, row).values())[:60]) for row in range(end, len(cells)))
    log.warning("%s: left out as a footer, not a record: %s", where, shown)
    return sheet._replace(cells=cells.slice(0, end))


def _filled(cells: pa.Table, row: int) -> dict[str, str]:
    return {name: cell.strip() for name, cell in cells.slice(row, 1).to_pylist()[0].items() if cell and cell.strip()}


def _is_footer(cells: pa.Table, row: int) -> bool:
    filled = _filled(cells, row)
    if not filled:
        return False
    first, *others = filled.values()
    if TOTAL.fullmatch(first):
        return all(AMOUNT.fullmatch(cell) or TOTAL.fullmatch(cell) for cell in others)
    if len(filled) * 2 > cells.num_columns:
        return False
    return bool(REMARK.match(first)) or all(_is_sum(cell, cells[name].slice(0, row)) for name, cell in filled.items())


def _is_sum(cell: str, above: pa.ChunkedArray) -> bool:
    if not re.match(PLAIN_NUMBER, cell, re.ASCII):
        return False
    texts = trimmed(above)
    amounts = texts.filter(pc.match_substring_regex(texts, PLAIN_NUMBER)).cast(pa.float64())
    return len(amounts) >= MIN_SUMMED and float(cell) != 0 and math.isclose(pc.sum(amounts).as_py(), float(cell))
