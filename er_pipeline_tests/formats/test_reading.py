import csv
import datetime
import io

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from er_pipeline.errors import InputError
from er_pipeline.formats.frames import write_frame
from er_pipeline.formats.reading import read_sheet, read_table

ROWS = [
    ["id", "name", "address", "phone"],
    ["007", "Zoë Lindqvist", "3, Harbour View", "029 2018 0733"],
    ["8", "Tomás Ferreira", 'The "Kiln"\nSecond floor', "NULL"],
    ["9", " Renée O'Neill ", "a;b|c\\", ""],
]


def saved(rows, separator=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(rows)
    return text.getvalue()


def rows_of(table):
    return [table.column_names, *(list(row.values()) for row in table.to_pylist())]


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "people.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_separator_and_encoding_do_not_matter(file, separator, encoding):
    assert rows_of(read_table(file(saved(ROWS, separator), encoding))) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        saved(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL),
        saved(ROWS).rstrip(),
        "Customers\n" + saved(ROWS),
        "\n\nCustomers,,,\nExported,2026-01-31,,\n,,,\n" + saved(ROWS),
        '"Customers\nof the shop"\r\n\r\n' + saved(ROWS),
        "sep=;\n" + saved(ROWS, ";"),
        saved([*ROWS[:2], [], [""] * 4, [" "], [""] * 9, *ROWS[2:], [""] * 4]),
        saved([*ROWS[:2], ROWS[0], *ROWS[2:]]),
        saved([[*row, "", ""] for row in ROWS]),
        saved([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
        saved([*ROWS[:3], ROWS[3][:3]]),
    ],
    ids=[
        "old Mac",
        "no last line break",
        "title",
        "padded titles",
        "title of two lines",
        "separator hint",
        "empty rows",
        "header again",
        "padding columns",
        "trailing separators",
        "short row",
    ],
)
def test_what_surrounds_the_records_does_not_matter(file, text):
    assert rows_of(read_table(file(text))) == ROWS


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,A,a_2, b ,\n1,2,3,4,5\n", ["a", "A_3", "a_2", "b", "column_5"]),
        (",name\n0,Ann\n1,Bo\n", ["column_1", "name"]),
        ("id,name,,\n1,Ann,x,y\n2,Bo,x,y\n", ["id", "name", "column_3", "column_4"]),
        ("name,2023,2024-01-31\nAnn,1500,12\nBo,1700,14\n", ["name", "2023", "2024-01-31"]),
        ("full name\nAnn Lee\nBo Chen\n", ["full name"]),
        ("name,city\n", ["name", "city"]),
    ],
)
def test_every_column_gets_a_name_of_its_own(file, text, names):
    table = read_table(file(text))
    assert (table.column_names, table.num_rows) == (names, text.count("\n") - 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + saved([*ROWS, ["10", "Lee", "4", "Elm Road", ""]]), "line 8: 5 cells.*line 3 has 4"),
        ("name\nLee, Ann\nChen, Bo\nRoe, Al\n", "line 2: 2 cells"),
        ('id,name,city\n1,Ann,York\n2,"Bo,Hull\n3,Al,Bath\n', "line 3: .*not closed"),
        ('id,name,city\n1,"Ann,York\n2,"Bo",Hull\n3,Al,Bath\n', "line 2: .*not closed"),
        ("1,Ann,1984-03-17\n2,Bo,1990-07-29\n", 'line 1: "1984-03-17" looks like a value'),
        ("\n,,\n", "is empty"),
        ("PK\x03\x04\x14\0\0\0\x08\0\x01\x02" * 20, "not a text file"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(file, text, message):
    with pytest.raises(InputError, match=message):
        read_table(file(text))


@pytest.mark.parametrize("separator", [";", "\t"])
@pytest.mark.parametrize(
    ("title", "header"), [("Customers, March\n", "address"), ("", "number, street, city, country")]
)
def test_commas_in_every_address_are_not_separators(file, separator, title, header):
    rows = [["id", header], *([str(number), f"{number}, Elm Road, York, UK"] for number in range(60))]
    assert rows_of(read_table(file(title + saved(rows, separator)))) == rows


@pytest.mark.parametrize("word", ["Straße", "O’Brien"])
def test_a_single_windows_character_is_read_rightly(file, word):
    rows = [["name", "city"], [f"{word} Smith", "Leeds"], ["Dmitri Halloran", "Bristol"]]
    assert rows_of(read_table(file(saved(rows), "cp1252"))) == rows


def test_a_row_is_placed_by_its_line_in_the_file(file):
    sheet = read_sheet(file("Title\n\n" + saved([*ROWS[:3], [""] * 4, ROWS[0], ROWS[3]])))
    assert [sheet.place(row) for row in range(3)] == ["line 4", "line 5", "line 9"]


def test_a_late_accent_a_nul_and_a_huge_cell_survive(file):
    rows = [["name", "note"], ["A\0nn", "x" * 1_000_000], ["Bo", "y"], ["Renée Müller", "café crème"]]
    assert rows_of(read_table(file(saved(rows)))) == rows


def test_a_missing_file_is_named_with_its_neighbour(file):
    with pytest.raises(InputError, match=r'peple.csv does not exist. Did you mean "people.csv"'):
        read_table(file("a\n1\n").with_name("peple.csv"))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(st.text("ab1 ,;|\t\"'\n\\", max_size=6), min_size=2, max_size=2), min_size=1, max_size=5))
def test_any_cells_are_read_unchanged(tmp_path_factory, cells):
    rows = [["id", "name", "note"], *([str(number), *row] for number, row in enumerate(cells))]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(saved(rows).encode())
    assert rows_of(read_table(path)) == rows


def test_a_frame_reads_as_the_text_that_a_person_would_type(tmp_path):
    frame = pd.DataFrame(
        {
            "phone": [447700900123456.0, None],
            "born": [datetime.datetime(1984, 3, 17), datetime.datetime(1990, 7, 29, 8, 30)],
            "mixed": [1, "two"],
            "kind": pd.Categorical(["a", None]),
            "tags": [["x"], None],
            5: [0.1, 2.0],
        },
        index=pd.Index([10, 20], name="key"),
    )
    write_frame(frame, tmp_path / "frame.parquet")
    assert rows_of(read_table(tmp_path / "frame.parquet")) == [
        ["key", "phone", "born", "mixed", "kind", "tags", "5"],
        ["10", "447700900123456", "1984-03-17", "1", "a", '["x"]', "0.1"],
        ["20", None, "1990-07-29 08:30:00", "two", None, None, "2"],
    ]


def test_an_arrow_table_is_a_frame_and_a_list_is_not(tmp_path):
    write_frame(pa.table({"name": ["Ann"]}), tmp_path / "frame.parquet")
    assert rows_of(read_table(tmp_path / "frame.parquet")) == [["name"], ["Ann"]]
    with pytest.raises(InputError, match="list is not a table"):
        write_frame([1], tmp_path / "frame.parquet")


@pytest.mark.parametrize(
    "footer",
    [
        "Total,,60",
        ",Grand total:,£60.00",
        ",,60",
        "(3 rows affected)",
        "\nTOTAL,3,60\nExported on 3 March, 2026",
        "```",
    ],
)
def test_a_footer_is_no_record_and_is_named(file, caplog, footer):
    rows = [["name", "city", "owed"], ["Ann", "York", "10"], ["Total", "", "20"], ["Bo", "Hull", "30"]]
    padded = [[*row, "x", "y"] for row in rows]
    assert rows_of(read_table(file(saved(padded) + footer))) == padded
    assert "left out as a footer" in caplog.text


@pytest.mark.parametrize("last", [["Total", "Paris", "5"], ["Total Tools", "", "5"], ["Page", "", ""], ["", "", "7"]])
def test_a_last_record_is_no_footer(file, last):
    rows = [["name", "city", "owed"], ["Ann", "York", "10"], ["Al", "Bath", "20"], ["Bo", "Hull", "30"], last]
    assert rows_of(read_table(file(saved(rows)))) == rows


@pytest.mark.parametrize("separator", [";", "\t", "|"])
@pytest.mark.parametrize("title", ["Customers, March\n", "Customers, March\nLeeds, York, Hull\n\n"])
def test_commas_in_title_header_and_rows_are_not_separators(file, separator, title):
    rows = [["id", "name, first name", "owed"], *([str(number), "Lee, Ann", f"{number},50"] for number in range(9))]
    assert rows_of(read_table(file(title + saved(rows, separator)))) == rows


@pytest.mark.parametrize("title", ["", "Customers, March\n\n"])
def test_a_list_in_every_row_is_not_separators(file, title):
    rows = [["id", "name", "tags", "city"], *([str(number), "Ann", "new;vip", "York"] for number in range(9))]
    assert rows_of(read_table(file(title + saved(rows)))) == rows


@pytest.mark.parametrize("word", ["Muñoz", "Inês", "Éric", "Hélène", "Loïc", "Zoë", "£5"])
def test_a_lone_accent_is_never_misread_in_silence(file, caplog, word):
    cell = read_table(file(f"name,city\n{word},Leeds\nDmitri Halloran,Bristol\n", "cp1252"))["name"][0].as_py()
    assert (cell == word) != ("save the file as UTF-8" in caplog.text)
