"""Writing a table in the format that the file's extension names. A new format is one function and one entry."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from er_pipeline.errors import InputError
from er_pipeline.formats.formulas import defused
from er_pipeline.formats.patterns import would_match
from er_pipeline.formats.sheets import TEXT, holds_any

BATCH_ROWS = 65_536  # a few megabytes of text for each thread at a time


def check_destination(path: Path, inputs: Iterable[Path], also: Collection[str] = ()) -> None:
    """Refuse, before any work is done, a path that could or must not be written. `also` has further extensions."""
    inputs = list(inputs)
    if pattern := next((other for other in inputs if would_match(other, path.resolve())), None):
        raise InputError(f"{path} matches the source {pattern}, so it would become input. Name another with --out.")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is an input, and inputs are never written to. Name another file with --out.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'clusters.csv'}.")
    if path.suffix.lower() not in also:
        _writer(path, also)
    folder = path.resolve().parent
    if not folder.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {folder}. Create it, or name another.")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"{path} cannot be written: permission denied. Name another file.")


def write_table(table: pa.Table, path: Path) -> None:
    write = _writer(path)
    columns = [_as_large_text(column) if _is_text(column.type) else column for column in table.columns]
    with replacing(path) as temporary:
        write(pa.Table.from_arrays(columns, table.column_names), temporary)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to fill. `path` is replaced only by a complete one, no more widely readable than the one before."""
    target = path.resolve()
    temporary = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        temporary.touch()
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        yield temporary
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
    finally:
        temporary.unlink(missing_ok=True)


def _as_large_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):  # Arrow cannot decode the string views of Polars's categories
        column = column.cast(pa.dictionary(column.type.index_type, TEXT))
    return column.cast(TEXT)


def _is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return _is_text(kind.value_type)
    return kind in (pa.string(), pa.string_view(), TEXT)


def _write_delimited(separator: str, table: pa.Table, path: Path) -> None:
    def lines(rows: pa.RecordBatch, quoting: str) -> pa.Buffer:
        columns = [defused(column) if column.type == TEXT else column for column in rows.columns]
        options = pa.csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=quoting)
        sink = pa.BufferOutputStream()
        pa.csv.write_csv(pa.RecordBatch.from_arrays(columns, rows.column_names), sink, options)
        return sink.getvalue()

    def quoting_for(rows: pa.Table) -> str:
        # Arrow quotes every text or none.
        return "needed" if holds_any(rows, f'{separator}"\r\n') else "none"

    header = pa.table([pa.array([name], TEXT) for name in table.column_names], table.column_names)
    with path.open("wb") as file, ThreadPoolExecutor(os.process_cpu_count()) as pool:
        for rows in header, table:
            work = partial(lines, quoting=quoting_for(rows))
            file.writelines(pool.map(work, rows.to_batches(BATCH_ROWS), buffersize=4))


def _write_parquet(table: pa.Table, path: Path) -> None:
    import pyarrow.parquet as pq

    pq.write_table(table, path)


def _write_workbook(table: pa.Table, path: Path) -> None:
    from er_pipeline.formats.workbooks import write_workbook

    write_workbook(table, path)


WRITERS: dict[str, Callable[[pa.Table, Path], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}


def _writer(path: Path, also: Collection[str] = ()) -> Callable[[pa.Table, Path], None]:
    if writer := WRITERS.get(path.suffix.lower()):
        return writer
    raise InputError(f"{path}: the extension decides the format. Use one of {', '.join([*WRITERS, *also])}.")
