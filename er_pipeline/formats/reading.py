"""Reading a file as a table of text. A new format is one function and one line in `_reader`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.formats.sheets import Sheet


def read_table(path: Path) -> pa.Table:
    """The file's cells, unchanged, without its titles and empty rows."""
    return read_sheet(path).cells


def read_sheet(path: Path) -> Sheet:
    """Like `read_table`, for a caller that may have to say where a row is."""
    with naming_failures(path):
        cells, place = _reader(path)(path)
    return Sheet(cells.combine_chunks(), place)


def _reader(path: Path) -> Callable[[Path], Sheet]:
    # Each reader brings a library of its own, so it is imported only for its files.
    match path.suffix.lower():
        case ".parquet" | ".pq":
            from er_pipeline.formats.parquet import read_parquet

            return read_parquet
        case ".xlsx" | ".xls" | ".ods" | ".json" | ".jsonl" | ".ndjson" | ".gz" | ".zip":
            raise InputError(f"{path}: {path.suffix} files cannot be read. Save the table as CSV or Parquet.")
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
