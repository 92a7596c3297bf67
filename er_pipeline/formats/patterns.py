"""A source that is many files, named by a pattern such as exports/*.csv."""

import re
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from er_pipeline.formats.sheets import Sheet, in_one_piece
from er_pipeline.progress import log

WILDCARD = re.compile(r"[*?]|\[.+?\]")
LEFTOVERS = (".", "~$")  # hidden files, files being written, and the lock that Excel keeps beside an open workbook


def is_pattern(path: Path) -> bool:
    """What exists is meant literally, so a file or folder may have brackets in its name."""
    return not path.exists() and bool(WILDCARD.search(_split(path)[1]))


def files_of(path: Path) -> list[Path]:
    """Those that match now, in the order of their names; or the path itself, if it is no pattern."""
    if not is_pattern(path):
        return [path]
    base, pattern = _split(path)
    return sorted(file for file in base.glob(pattern) if file.is_file() and not file.name.startswith(LEFTOVERS))


def would_match(pattern: Path, file: Path) -> bool:
    if not is_pattern(pattern):
        return False
    base, rest = _split(pattern)
    return file.is_relative_to(base) and file.relative_to(base).full_match(rest)


def _split(path: Path) -> tuple[Path, str]:
    base = next(parent for parent in path.parents if parent.exists())
    return base, path.relative_to(base).as_posix()


def join_sheets(sheets: Mapping[Path, Sheet]) -> Sheet:
    """One under the other. Columns line up by name, whatever their case and order."""
    spellings: dict[str, str] = {}
    tables = {
        path: cells.rename_columns([spellings.setdefault(name.casefold(), name) for name in cells.column_names])
        for path, (cells, _) in sheets.items()
    }
    for path, table in tables.items():
        if lacking := [name for name in spellings.values() if name not in table.column_names]:
            log.warning("%s lacks columns that other files have, so they are empty there: %s", path, ", ".join(lacking))
    places = [(path, len(cells), place) for path, (cells, place) in sheets.items()]

    def place(row: int) -> str:
        for path, count, within in places:
            if row < count:
                return f"{within(row)} of {path.name}"
            row -= count
        raise IndexError(row)

    return Sheet(in_one_piece(pa.concat_tables(tables.values(), promote_options="default")), place)
