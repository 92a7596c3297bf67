import csv

import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from er_pipeline.errors import InputError
from er_pipeline.formats.formulas import defused
from er_pipeline.formats.reading import read_table
from er_pipeline.formats.sheets import TEXT
from er_pipeline.formats.writing import write_table

CELLS = st.text(
    st.sampled_from("ab1 ,;|\t\"'\n\\=-<&é名") | st.characters(codec="utf-8", exclude_categories=["Cc"]), max_size=8
)
ROWS = st.integers(1, 4).flatmap(lambda width: st.lists(st.tuples(*[CELLS] * width), min_size=1, max_size=6))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".parquet", ".xlsx"])
@settings(derandomize=True, max_examples=60, deadline=None)
@given(ROWS)
def test_any_table_survives_reading_and_export(tmp_path_factory, suffix, rows):
    folder = tmp_path_factory.getbasetemp()
    columns = {"id": [f"r{number}" for number in range(len(rows))]}
    columns |= {name: list(cells) for name, cells in zip("wxyz", zip(*rows, strict=True), strict=False)}
    with (folder / "given.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    table = read_table(folder / "given.csv")
    assert table.to_pydict() == columns

    write_table(table, folder / f"written{suffix}")
    if suffix in (".csv", ".tsv"):
        columns = {name: defused(pa.array(cells, TEXT)).to_pylist() for name, cells in columns.items()}
    assert read_table(folder / f"written{suffix}").to_pydict() == columns


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.binary(max_size=40) | st.text('a1,;\t" \r\n\0\ufeffé', max_size=30).map(str.encode))
def test_any_bytes_are_read_or_refused_by_name(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "bytes.csv"
    path.write_bytes(content)
    try:
        table = read_table(path)
    except InputError as error:
        assert "bytes.csv" in str(error)  # noqa: PT017
    else:
        table.validate(full=True)


def test_a_workbooks_preface_and_totals_are_no_records(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Read me").write_column(0, 0, ["Exported from the shop", "Ask Ann"])
        sheet = book.add_worksheet("People")
        for number, row in enumerate([["name", "owed"], ["Ann", 1], ["Bo", 2], ["Total", 3]]):
            sheet.write_row(number, 0, row)
    assert read_table(tmp_path / "book.xlsx").to_pydict() == {"name": ["Ann", "Bo"], "owed": ["1", "2"]}
