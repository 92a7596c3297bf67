"""Each source and export format against its library alone, in CPU seconds.

python -m er_pipeline_tests.benchmarks.formats RECORDS.csv [FORMAT ...]
"""

import gc
import gzip
import os
import sqlite3
import sys
import tempfile
import time
import timeit
from contextlib import closing, nullcontext
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import xlsxwriter
from adbc_driver_postgresql.dbapi import connect
from python_calamine import CalamineWorkbook

from er_pipeline.formats.databases.outputs import write_tables
from er_pipeline.formats.frames import write_frame
from er_pipeline.formats.reading import read_table
from er_pipeline.formats.sources import read_source
from er_pipeline.formats.writing import write_table
from er_pipeline.settings.model import SourceSettings
from er_pipeline_tests import postgres

WORKBOOK_ROWS = 200_000
REPEATS = 2  # of a read; the first also pays for growing the process
WARMING_ROWS = 100  # a first pass, so that imports are not timed


def rows_of(table):
    return zip(*table.to_pydict().values(), strict=True)


def cases(table, folder, url):
    """Format, action, our way, and the library's. A write comes before the read of what it wrote."""

    def read(path, name=None):
        return lambda: read_source(SourceSettings(path=str(path), table=name), folder)

    def write(name, rows=table):
        return lambda: write_table(rows, folder / name)

    def deliver(address):
        return lambda: write_tables(address, {"t": table}, folder, "1")

    def csv(name, separator=","):
        texts = pa.csv.ConvertOptions(column_types=table.schema)
        return lambda: pa.csv.read_csv(folder / name, None, pa.csv.ParseOptions(delimiter=separator), texts)

    def plain_csv(separator):
        return lambda: pa.csv.write_csv(table, folder / "plain", pa.csv.WriteOptions(delimiter=separator))

    def plain_workbook():
        with xlsxwriter.Workbook(folder / "plain.xlsx", {"constant_memory": True}) as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(rows_of(table[:WORKBOOK_ROWS])):
                sheet.write_row(number, 0, row)

    def plain_cells():
        return CalamineWorkbook.from_path(book).get_sheet_by_index(0, load_merged_cells=False).to_python()

    def plain_duckdb():
        with duckdb.connect(folder / "plain.duckdb") as connection:
            connection.from_arrow(table).create("t")

    def plain_sqlite():
        with closing(sqlite3.connect(folder / "plain.sqlite")) as connection, connection:
            connection.execute(f"CREATE TABLE t ({', '.join(f'c{n} TEXT' for n in range(table.num_columns))})")
            connection.executemany(f"INSERT INTO t VALUES ({', '.join('?' * table.num_columns)})", rows_of(table))

    def on_server(work):
        with connect(url, autocommit=True) as connection, connection.cursor() as cursor:
            return work(cursor)

    def through_file(frame):
        write_frame(frame, folder / "frame.parquet")
        return read_table(folder / "frame.parquet")

    def plain_frame(rows):
        pq.write_table(rows, folder / "plain")
        return pq.read_table(folder / "plain")

    for kind, separator in ("csv", ","), ("tsv", "\t"):
        yield kind, "write", write(f"a.{kind}"), plain_csv(separator)
        yield kind, "read", read(f"a.{kind}"), csv(f"a.{kind}", separator)
    pa.csv.write_csv(table, folder / "b.csv")
    (folder / "a.csv.gz").write_bytes(gzip.compress((folder / "b.csv").read_bytes(), 1))
    yield "csv.gz", "read", read("a.csv.gz"), csv("a.csv.gz")
    for part, start in enumerate(range(0, len(table), step := len(table) // 4)):
        write_table(table[start : start + step], folder / f"part{part}.csv")
    yield "pattern", "read", read("part*.csv"), lambda: [csv(path)() for path in folder.glob("part*.csv")]
    yield "parquet", "write", write("a.parquet"), lambda: pq.write_table(table, folder / "plain")
    yield "parquet", "read", read("a.parquet"), lambda: pq.read_table(folder / "a.parquet")
    pl.from_arrow(table).write_ndjson(folder / "a.jsonl")
    yield "jsonl", "read", read("a.jsonl"), lambda: duckdb.read_json(str(folder / "a.jsonl")).to_arrow_table()
    yield "xlsx", "write", write("a.xlsx", table[:WORKBOOK_ROWS]), plain_workbook
    book = folder / "a.xlsx"
    yield "xlsx", "read", read(book), plain_cells
    yield "duckdb", "write", deliver("duckdb:///a.duckdb"), plain_duckdb
    duck, lite = folder / "a.duckdb", folder / "a.sqlite"
    yield "duckdb", "read", read(duck, "t"), lambda: duckdb.connect(duck).sql("FROM t").to_arrow_table()
    yield "sqlite", "write", deliver("sqlite:///a.sqlite"), plain_sqlite
    yield "sqlite", "read", read(lite, "t"), lambda: sqlite3.connect(lite).execute("SELECT * FROM t").fetchall()
    if url:
        yield "postgresql", "write", deliver(url), lambda: on_server(lambda c: c.adbc_ingest("p", table, "replace"))
        yield (
            "postgresql",
            "read",
            read(url, "t"),
            lambda: on_server(lambda c: c.execute("TABLE t").fetch_arrow_table()),
        )
        on_server(lambda cursor: cursor.execute("DROP TABLE IF EXISTS t"))
    for kind, frame in ("pandas", table.to_pandas()), ("polars", pl.from_arrow(table)), ("arrow", table):
        yield kind, "read", lambda frame=frame: through_file(frame), lambda frame=frame: plain_frame(pa.table(frame))


def seconds(work, repeats):
    return min(timeit.repeat(work, gc.enable, time.process_time, repeats, 1))


def main(records, *formats):
    table = read_table(Path(records))
    with postgres.server() if postgres.BINARIES else nullcontext((None, "")) as (url, password):
        os.environ["PGPASSWORD"] = password
        print(f"{len(table):,} rows\n\n| format | action | er | library | ratio |\n|---|---|---|---|---|")
        for rows in table[:WARMING_ROWS], table:
            with tempfile.TemporaryDirectory() as folder:
                for kind, action, *ways in cases(rows, Path(folder), url):
                    if kind in formats or not formats:
                        ours, theirs = (seconds(way, REPEATS if action == "read" else 1) for way in ways)
                        if rows is table:
                            print(
                                f"| {kind} | {action} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.1f} |", flush=True
                            )


if __name__ == "__main__":
    main(*sys.argv[1:])
