import csv

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from er_pipeline.errors import InputError
from er_pipeline.formats.writing import BATCH_ROWS, check_destination, write_table

FORMULAS = ['=HYPERLINK("x")', "+SUM(A1)", "-2+3", "@SUM(1)", "\t=1", " =1", "-1-SUM(A1)", "+cmd|' /C x'!A0", "- note"]
HARMLESS = ["-5", "-1,234.50 €", "-1e+5", "+44 (0)20 7946-0000", "+1 555 0100 ext. 12", "@shop", "@zoë_1", "-", "a=b"]
AWKWARD = ['say "hi"', "a,b", "a\tb", "two\nlines", "007", "<r><t>x</t></r>", "http://example.com", "{=A1}"]


def read_csv(path, separator=","):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out.TSV", "\t")])
def test_only_formulas_are_changed_in_text_files(tmp_path, name, separator):
    cells = [*FORMULAS, *HARMLESS, *AWKWARD, "", None]
    write_table(pa.table({"=a,b": cells, "n": [-1] * len(cells)}), tmp_path / name)
    wanted = [*(f"'{formula}" for formula in FORMULAS), *HARMLESS, *AWKWARD, "", ""]
    assert read_csv(tmp_path / name, separator) == [["'=a,b", "n"], *([cell, "-1"] for cell in wanted)]


def test_batches_are_written_in_order(tmp_path):
    numbers = pa.array(np.arange(BATCH_ROWS * 2 + 1)).cast(pa.string())
    write_table(pa.table({"n": numbers}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split() == ["n", *numbers.to_pylist()]


def test_parquet_and_xlsx_keep_every_cell(tmp_path):
    cells = [*FORMULAS, *HARMLESS, *AWKWARD]
    table = pa.table({"=text": cells, "number": [0.5] * len(cells)})
    write_table(table, tmp_path / "out.parquet")
    write_table(table, tmp_path / "out.xlsx")
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == table.to_pydict()
    assert fastexcel.read_excel(tmp_path / "out.xlsx").load_sheet(0).to_arrow().to_pydict() == table.to_pydict()


@pytest.mark.parametrize(
    ("column", "message"), [(np.zeros(1_048_576), "1,048,576 rows"), (["", "x" * 32_768], 'Row 2 of column "a"')]
)
def test_what_xlsx_cannot_hold_is_refused_and_the_old_file_stays(tmp_path, column, message):
    path = tmp_path / "out.xlsx"
    path.write_text("old")
    with pytest.raises(InputError, match=message):
        write_table(pa.table({"a": column}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "out.csv"
    path.touch(0o600)
    write_table(pa.table({"a": ["x"]}), path)
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("in.csv", "is an input"),
        ("link.csv", "is an input"),
        ("out.txt", ".xlsx"),
        ("no/out.csv", "no folder"),
        (".", "is a folder"),
    ],
)
def test_a_bad_destination_is_refused(tmp_path, name, message):
    (tmp_path / "in.csv").touch()
    (tmp_path / "link.csv").symlink_to("in.csv")
    with pytest.raises(InputError, match=message):
        check_destination(tmp_path / name, [tmp_path / "in.csv"])
