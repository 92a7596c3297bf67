"""Reading a file as a table of text. A new format is one function and one line in `_reader`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa

from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.formats.limits import naming_long_rows, within_limits
from er_pipeline.formats.packed import Gzipped
from er_pipeline.formats.sheets import Sheet, in_one_piece


def read_table(path: Path) -> pa.Table:
    """The file's cells, unchanged, without its titles and empty rows."""
    return read_sheet(path).cells


def read_sheet(path: Path, sheet: str | None = None) -> Sheet:
    """Like `read_table`, for a caller that may have to say where a row is. `sheet` is for a workbook."""
    cells, place = read_in_chunks(path, sheet)
    return Sheet(in_one_piece(cells), place)


def read_in_chunks(path: Path, sheet: str | None) -> Sheet:
    """Saves a copy where the table will be joined to others."""
    with naming_failures(path), naming_long_rows(path):
        return within_limits(_reader(path, sheet)(Gzipped(path) if _is_gzipped(path) else path), path)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _reader(path: Path, sheet: str | None) -> Callable[[Path], Sheet]:
    # Each reader brings a library of its own, so it is imported only for its files.
    if is_workbook(path):
        from er_pipeline.formats.worksheets import read_worksheet

        return partial(read_worksheet, wanted=sheet)
    if sheet is not None:
        raise InputError(f'{path} is not a workbook, so it has no sheet "{sheet}". Remove `sheet` from er.toml.')
    match suffix := Path(path.stem if _is_gzipped(path) else path).suffix.lower():
        case ".parquet" | ".pq" if not _is_gzipped(path):
            from er_pipeline.formats.parquet import read_parquet

            return read_parquet
        case ".jsonl" | ".ndjson" | ".json":
            from er_pipeline.formats.json_lines import read_json_lines

            return read_json_lines
        case ".parquet" | ".pq" | ".xlsx" | ".xlsm" | ".tar" | ".zip" | ".7z" | ".bz2" | ".xz" | ".zst":
            raise InputError(f"{path} has to be unpacked first. Only gzipped CSV and JSON Lines are read as they are.")
        case ".xls" | ".xlsb" | ".ods" | ".numbers":
            raise InputError(f"{path}: {suffix} files cannot be read. Save the table as .xlsx or CSV.")
        case _:
            from er_pipeline.formats.delimited import read_delimited

            return read_delimited


@contextmanager
def naming_failures(path: Path) -> Iterator[None]:
    """Turn a failure to open or decode `path` into a message."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    try:
        yield
    except FileNotFoundError:
        nearest = did_you_mean(path.name, (other.name for other in path.parent.glob(f"*{path.suffix}")))
        advice = nearest if nearest.endswith("?") else "Check the path."
        raise InputError(f"{path} does not exist. {advice}") from None
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None
