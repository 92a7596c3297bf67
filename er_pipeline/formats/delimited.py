"""Reading CSV and TSV, and naming the line that is at fault."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice, takewhile
from pathlib import Path

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from er_pipeline.arrays import Bools
from er_pipeline.errors import InputError
from er_pipeline.formats.footers import without_footer
from er_pipeline.formats.headers import Row, find_header
from er_pipeline.formats.sheets import (
    TEXT,
    Sheet,
    distinct_names,
    filled_in,
    filled_rows,
    holds_any,
    is_blank,
    only,
    table_of,
)
from er_pipeline.memory import spilled
from er_pipeline.progress import log

# What spreadsheets and databases export. Given all that chardet knows, a list with a single Straße is read as Turkish.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "cp850", "cp866"),
    *("mac-roman", "iso8859-2", "iso8859-9", "koi8-r", "cp932", "euc_jp", "gb18030", "cp949", "big5hkscs"),
)
# Any other is named to the user, unless chardet is SURE. It is that sure of a few lines of Russian or Japanese.
EXPECTED_ENCODINGS, SURE = ("ascii", "utf-8", "cp1252"), 0.1
SEPARATORS = (",", ";", "\t", "|")
HEAD_ROWS = 50  # enough to outnumber any title, and few enough to judge in milliseconds
SAMPLE_CHARACTERS = 30_000  # the separator's detection takes time in proportion
BLOCK_BYTES = 16 << 20  # Arrow parses in blocks, and a row has to fit in one


@dataclass(frozen=True)
class Text:
    """A file as rows that know their lines. Slow, so only for its head and for messages."""

    path: Path
    data: pa.Buffer
    encoding: str
    has_quotes: bool
    separator: str = ","

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(pa.BufferReader(self.data), self.encoding, newline="")

    def rows(self) -> Iterator[Row]:
        """Those that hold anything."""
        reader, line = csv.reader(self.lines(), delimiter=self.separator), 1
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, reader.line_num, cells)
            line = reader.line_num + 1

    def rows_under(self, header: Row) -> Iterator[Row]:
        return (row for row in self.rows() if row.line > header.line)


def read_delimited(path: Path) -> Sheet:
    csv.field_size_limit(2**31 - 1)  # the default would refuse a long note
    text = _open(path)
    head = list(islice(text.rows(), HEAD_ROWS))
    header = find_header(head, path)
    if header.last_line > header.line:
        _check_quotes(text)
    headers = _with_trailing_separators(header, head)
    names = distinct_names(headers)
    if header == head[-1]:
        return Sheet(pa.schema(dict.fromkeys(names, TEXT)).empty_table(), lambda _: f"line {header.line}")
    cells = _parse(text, header, names)
    if text.has_quotes and holds_any(cells, "\r\n"):
        _check_quotes(text)

    filled = filled_rows(cells)
    kept = filled & ~_repeats(header, cells)
    padding = [name for name, given in zip(names, headers, strict=True) if not given.strip()]
    cells = cells.drop_columns([name for name in padding if is_blank(cells[name]).all()])

    def place(row: int) -> str:
        position = int(np.flatnonzero(kept[filled])[row])
        return f"line {next(islice(text.rows_under(header), position, None)).line}"

    return without_footer(Sheet(only(kept, cells), place), path)


def _open(path: Path) -> Text:
    data = path.read_bytes()
    guess = chardet.detect(data, max_bytes=max(len(data), 1), include_encodings=ENCODINGS)
    encoding = guess["encoding"]
    if encoding is None:
        raise InputError(f"{path} is not a text file. Save the table as CSV or Parquet.")
    # Arrow reads UTF-8 as it is, and anything else through Python's codecs.
    text = Text(path, spilled(pa.py_buffer(data)), "utf-8" if encoding == "ascii" else encoding, b'"' in data)
    if guess["confidence"] < SURE and codecs.lookup(encoding).name not in EXPECTED_ENCODINGS:
        _mention_guess(text)
    sample = "".join(islice(filter(str.strip, text.lines()), HEAD_ROWS))[:SAMPLE_CHARACTERS].replace("\0", "")
    if (candidates := _steadiest(sample)) == [text.separator]:
        return text
    import clevercsv  # which takes longer than reading a small file

    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    return replace(text, separator=dialect.delimiter) if dialect and dialect.delimiter in SEPARATORS else text


def _mention_guess(text: Text) -> None:
    """One byte is ñ in Madrid and ń in Warsaw, and only a person can tell which name was meant."""
    line = next((line for line in text.lines() if not line.isascii()), "")
    if word := re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", line):
        log.warning(
            '%s was read as %s, which is a guess. If "%s" is misspelt, save the file as UTF-8 ("CSV UTF-8" in Excel).',
            *(text.path, text.encoding, word[0]),
        )


def _steadiest(sample: str) -> list[str]:
    """The separators in the longest run of rows. A comma in every address but not in the header is no separator."""
    rows = re.split(r"[\r\n]+", re.sub(r'"[^"]*"', "quoted", sample))
    usual = sorted(rows, key=lambda row: (row.count(","), len(row)))[len(rows) // 2]
    titles = len(list(takewhile(lambda row: _has_a_titles_commas(row, usual), rows[:-2])))
    rows[:titles] = [row.replace(",", "") for row in rows[:titles]]
    runs = {
        separator: max(sum(run) for _, run in groupby(separator in row for row in rows)) for separator in SEPARATORS
    }
    steadiest = [separator for separator, run in runs.items() if run == max(runs.values())]
    # Names and amounts put commas in every row far more often than they do the other characters.
    return [separator for separator in steadiest if separator != ","] or steadiest


def _has_a_titles_commas(row: str, usual: str) -> bool:
    """Far fewer than a `usual` row has, or those of a sentence."""
    count = row.count(",")
    return count * 2 < usual.count(",") - 1 or (count == row.count(", ") and (count != usual.count(", ") or count == 1))


def _with_trailing_separators(header: Row, head: list[Row]) -> list[str]:
    """The header's cells, and a blank one if the program that wrote the file ends every record with a separator."""
    body, width = head[head.index(header) + 1 :], len(header.cells)
    trailing = len(body) > 1 and all(row.cells[width:] == [""] for row in body)
    return [*header.cells, ""] if trailing else header.cells


def _parse(text: Text, header: Row, names: list[str]) -> pa.Table:
    def skip_if_empty(row: pa.csv.InvalidRow) -> str:
        return "error" if row.text.replace(text.separator, "").strip() else "skip"

    try:
        batches = pa.csv.open_csv(
            pa.BufferReader(text.data),
            pa.csv.ReadOptions(
                column_names=names, skip_rows=header.last_line, encoding=text.encoding, block_size=BLOCK_BYTES
            ),
            pa.csv.ParseOptions(
                delimiter=text.separator,
                newlines_in_values=text.has_quotes,
                pad_short_rows=True,
                invalid_row_handler=skip_if_empty,
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
        )
        return table_of(([*map(filled_in, batch.columns)] for batch in batches), names)
    except pa.ArrowInvalid as error:
        _check_quotes(text)
        if row := next((row for row in text.rows_under(header) if len(row.cells) > len(names)), None):
            raise InputError(
                f"{text.path}, line {row.line}: {len(row.cells)} cells, but the header on line {header.line} has "
                f"{len(names)}.\nIf a cell holds {text.separator!r}, put that cell in double quotes."
            ) from None
        raise InputError(f"{text.path} cannot be read as a table: {error}") from None


def _check_quotes(text: Text) -> None:
    """Refuse a stray quote that would swallow the following lines, and their records, into one cell."""
    reader, done = csv.reader(text.lines(), delimiter=text.separator, strict=True), 0
    while True:
        try:
            for _ in reader:
                done = reader.line_num
            return
        except csv.Error as error:
            if reader.line_num > done + 1 or "end of data" in str(error):
                raise InputError(
                    f"{text.path}, line {done + 1}: a cell starts with a double quote that is not closed.\n"
                    'Close it or remove it. A quote inside a quoted cell is written twice: "".'
                ) from None
            done = reader.line_num


def _repeats(header: Row, cells: pa.Table) -> Bools:
    """Which rows are the header again, as where files were joined. In a single column there is no telling."""
    same = np.full(cells.num_rows, header.filled > 1)
    for column, name in zip(cells.columns, header.cells, strict=False):
        if not same.any():
            break
        same &= np.asarray(pc.equal(column, name))
    return same
