"""Gzip, xlsx, JSON Lines, patterns and frames, and the limits on them all."""

import gzip
import json
from datetime import date, datetime, time

import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

from er_pipeline import InputError
from er_pipeline.formats import limits, packed
from er_pipeline.formats.frames import write_frame
from er_pipeline.formats.reading import read_sheet, read_table
from er_pipeline.formats.sources import content_hash, last_change, read_records
from er_pipeline.formats.writing import write_table
from er_pipeline.settings.model import SourceSettings


def save(table, path):
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(save(table, path.with_suffix("")).read_bytes(), 1))
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in table.to_pylist()))
    else:
        write_table(table, path)
    return path


@pytest.mark.parametrize("suffix", [".csv.gz", ".tsv.gz", ".jsonl", ".jsonl.gz", ".xlsx"])
def test_the_example_is_the_same_in_every_format(workplace, suffix):
    table = read_table(workplace / "customers.csv")
    assert read_table(save(table, workplace / f"a [1]{suffix}")).equals(table)


def test_cells_are_read_as_the_spreadsheet_shows_them(tmp_path):
    cases = [
        (447700900123, "General", "447700900123"),
        (123456789012.34, "0.00", "123456789012.34"),
        (0.1 + 0.2, "General", "0.3"),
        (1.25e-10, "General", "0.000000000125"),
        (2134, "00000", "02134"),
        (771234567, r"000\-000\-0000", "077-123-4567"),
        (date(1990, 2, 3), "dd/mm/yyyy", "1990-02-03"),
        (datetime(1990, 2, 3, 4, 5, 6), "dd/mm/yyyy hh:mm", "1990-02-03 04:05:06"),
        (time(4, 5), "hh:mm", "04:05:00"),
        (1.5, "[h]:mm", "36:00:00"),
        (True, "General", "TRUE"),
        (" 007 ", "@", " 007 "),
        ("NULL", "@", "NULL"),
    ]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet("Data")
        sheet.write(1, 1, "Our customers")
        sheet.write_row(3, 1, ["kind", "value", "note"])
        for row, (value, code, _) in enumerate(cases, 5):
            sheet.write_row(row, 1, ["a", None, "b"])
            sheet.write(row, 2, value, workbook.add_format({"num_format": code}))
        sheet.write_row(30, 1, ["Total", 12])
    cells, place = read_sheet(tmp_path / "a.xlsx")
    assert cells.column_names == ["kind", "value", "note"]
    assert cells["value"].to_pylist() == [shown for *_, shown in cases]
    assert place(1) == 'row 7 of sheet "Data"'


def test_sheets_are_picked_by_name(er, workplace):
    with xlsxwriter.Workbook("book.xlsx") as workbook:
        workbook.add_worksheet("Empty")
        for name in "Hidden", "North", "South":
            workbook.add_worksheet(name).write_column(0, 0, ["name", f"Ann {name}", f"Bo {name}"])
        workbook.get_worksheet_by_name("Hidden").hide()
    assert read_table(workplace / "book.xlsx")["name"][0].as_py() == "Ann North"
    assert 'Did you mean "South"' in er("init", "book.xlsx", "--sheet", "Suoth").err
    assert er("init", "book.xlsx", "--sheet", "south").status == 0
    assert 'sheet = "south"' in (workplace / "er_project/er.toml").read_text()
    assert read_sheet(workplace / "book.xlsx", "south").cells["name"][0].as_py() == "Ann South"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_values_of_any_type_and_keys_that_come_late(tmp_path, encoding):
    text = '{"z": 12345678901234567890123, "a/b~": "2020-01-01T00:00:00"}\r\n\r\n{}\r\n{"z": "é", "*": {"x": [true]}}'
    (tmp_path / "a.jsonl").write_bytes(text.encode(encoding))
    cells, place = read_sheet(tmp_path / "a.jsonl")
    assert list(cells.to_pydict().items()) == [
        ("z", ["12345678901234567890123", "é"]),
        ("a/b~", ["2020-01-01T00:00:00", None]),
        ("*", [None, '{"x":[true]}']),
    ]
    assert place(1) == "line 4"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"a": 1}\n\n{"a": \n', "line 3: this is not a JSON object"),
        ("a.jsonl", b'{"a": 1}\n[1]\n', "line 2: this is not a JSON object"),
        ("a.jsonl", b"", "is empty"),
        ("a.jsonl", b'{"a": "\xe9"}', "is not in UTF-8"),
        ("a.csv.gz", gzip.compress(b"a,b\n1,2\n")[:-5], "cannot be unpacked"),
        ("a.csv.gz", b"a,b\n1,2\n", "cannot be unpacked"),
        ("a.xlsx", b"a,b\n1,2\n", "cannot be read as a workbook"),
        ("a.xls", b"", "Save the table as .xlsx"),
    ],
    ids=range(8),
)
def test_damaged_files_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)


def test_a_pattern_is_one_source_that_follows_its_files(tmp_path):
    (folder := tmp_path / "data [new]").mkdir()
    sources = {"all": SourceSettings(path="20*.csv", id="id")}
    with pytest.raises(InputError, match="No file matches"):
        content_hash(sources, folder)
    (folder / "2025.csv").write_text("id,name\n1,Ann\n")
    before = content_hash(sources, folder)
    (folder / "2026.csv").write_text("NAME;id\nBo;2\n")
    assert content_hash(sources, folder) != before
    assert last_change(sources, folder) == (folder / "2026.csv").stat().st_mtime
    assert read_records(sources, folder).cells.to_pydict() == {"id": ["1", "2"], "name": ["Ann", "Bo"]}
    (folder / "2027.csv").write_text("id,name\n3,Cy\n2,Bo\n")
    with pytest.raises(InputError, match=r'line 3 of 2027.csv: id "2" is also on line 2 of 2026.csv'):
        read_records(sources, folder)


def test_an_output_may_not_become_input(er):
    assert "would become input" in er("run", "*s.csv", "--out", "clusters.csv").err
    assert list(er("init", "customer?.csv", "--json").json["sources"]) == ["customer"]


def test_polars_and_arrow_frames(tmp_path):
    frame = pl.DataFrame(
        {"name": ["Ann", None], "kind": pl.Series(["a", "b"], dtype=pl.Categorical), "born": [date(1990, 2, 3), None]}
    ).with_columns(tags=pl.Series([["x"], []]), nothing=None)
    for given in frame, frame.lazy(), pa.table(frame), pa.table(frame).to_reader():
        write_frame(given, tmp_path / "a.parquet")
        assert [list(row.values()) for row in read_table(tmp_path / "a.parquet").to_pylist()] == [
            ["Ann", "a", "1990-02-03", '["x"]', None],
            [None, "b", None, "[]", None],
        ]
    with pytest.raises(InputError, match="A Series is not a table"):
        write_frame(frame["name"], tmp_path / "a.parquet")


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".jsonl", ".parquet"])
def test_wide_tables_and_long_cells_pass_up_to_the_limits(tmp_path, suffix):
    def table(columns, length):
        return pa.table({f"c{n}": ["a", "b", "word " * (length // 5) if n == 1 else "c"] for n in range(columns)})

    path = tmp_path / f"a{suffix}"
    assert read_table(save(table(300, 1 << 20), path)).to_pydict() == table(300, 1 << 20).to_pydict()
    with pytest.raises(InputError, match="has 2,001 columns, and the limit is 2,000"):
        read_table(save(table(2001, 5), path))
    with pytest.raises(InputError, match=r'(line|row) \d: the cell in column "c1" has 9,000,000 bytes'):
        read_table(save(table(3, 9_000_000), path))


def test_a_row_beyond_the_parser_is_refused_in_plain_words(tmp_path, monkeypatch):
    monkeypatch.setattr("er_pipeline.formats.delimited.BLOCK_BYTES", 1000)
    (tmp_path / "a.csv").write_text(f"a,b\n1,x\n2,{'y' * 5000}\n3,z\n")
    with pytest.raises(InputError, match="has a row that is too long"):
        read_table(tmp_path / "a.csv")


@pytest.mark.parametrize("suffix", [".csv.gz", ".xlsx"])
def test_the_unpacked_size_is_limited(workplace, monkeypatch, suffix):
    path = save(read_table(workplace / "customers.csv"), workplace / f"a{suffix}")
    monkeypatch.setattr(packed, "TRUSTED_BYTES", 100)
    assert len(read_table(path)) == 616
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 40_000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_table(path)


def test_a_stray_cell_in_the_far_corner_is_refused_but_a_stray_format_is_not(tmp_path):
    def book(value):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_column(0, 0, ["name", "Ann"])
            sheet.write("XFD20000", value, workbook.add_format({"bold": True}))
        return tmp_path / "a.xlsx"

    assert read_table(book(None)).to_pydict() == {"name": ["Ann"]}
    with pytest.raises(InputError, match="reaches to column XFD and row 20,000"):
        read_table(book("x"))
