"""Whole runs on small files of the kinds that trip tools up. Faults in a file's layout are in formats/."""

import csv
from pathlib import Path

import duckdb
import fastexcel
import pytest

HEADER = ["name", "address", "city", "phone", "born"]
PEOPLE = [
    ["Nadia Okonkwo", "18 Birch Road", "Derby", "01632 960101", "1981-04-19"],
    ["Pavel Lindgren", "204 Sorrel Street", "Exeter", "01632 960822", "1973-10-25"],
    ["Nadia Okonkow", "18 Birch Rd", "Derby", "01632 960101", "1981-04-19"],
    ["Chloé Marchetti", "6 Quay View", "Truro", "01632 960733", "1992-06-28"],
    ["Idris Vantongeren", "91 Coopers Lane", "Perth", "01632 960344", "1964-02-15"],
    ["PAVEL LINDGREN", "204 Sorrel St", "Exeter", "", "1973-10-25"],
    ["Mei Thackeray", "57 Abbey Close", "Ripon", "01632 960955", "1996-08-31"],
]
ENTITIES = [0, 1, 0, 3, 4, 1, 6]
STRANGERS = ["Osric Dunmore", "Li Fairweather", "Yara Belmonte", "Quentin Abara", "Sunniva Rook", "Teo Wrzesien"]
SCRIPTS = [
    ["Ольга Смирнова", "улица Лесная 7", "Тверь", "555 0111", "1980-05-14"],
    ["张伟强", "人民路12号", "苏州", "555 0733", "1969-12-21"],
    ["Ελένη Νικολάου", "Αθηνάς 40", "Βόλος", "555 0455", "1991-08-27"],
    ["Ольга Смирнва", "улица Лесная 7", "Тверь", "", "1980-05-14"],
    ["ليلى منصور", "شارع الزيتون 9", "صيدا", "", ""],
    ["ΕΛΕΝΗ ΝΙΚΟΛΑΟΥ", "Αθηνάς 40", "Βόλος", "555 0455", ""],
]


def save(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def load(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def grouping(rows):
    entities = [row[0] for row in rows]
    return [entities.index(entity) for entity in entities]


KINDS = {
    "blanks, placeholders and identical rows": (
        [
            *PEOPLE,
            *([name, "", " ", "", ""] for name in STRANGERS[:3]),
            *([name, "N/A", "unknown", "0000000000", "1900-01-01"] for name in STRANGERS[3:]),
            *[PEOPLE[4]] * 2,
        ],
        [*ENTITIES, 7, 8, 9, 10, 11, 12, 4, 4],
    ),
    "empty and one-value columns": (
        [[*row[:2], "", row[3] * (at == 3), row[4]] for at, row in enumerate(PEOPLE)],
        ENTITIES,
    ),
    "no duplicates": (PEOPLE[2:], [0, 1, 2, 3, 4]),
    "one row": (PEOPLE[:1], [0]),
    "two alike": ([PEOPLE[0], PEOPLE[2]], [0, 0]),
    "two strangers": (PEOPLE[:2], [0, 1]),
    "other scripts": (SCRIPTS, [0, 1, 2, 0, 4, 2]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_rows_are_grouped_rightly_and_come_back_unchanged(er, kind):
    rows, entities = KINDS[kind]
    save("in.csv", [HEADER, *rows])
    assert er("run", "in.csv", "--out", "out.csv").status == 0
    _, *out = load("out.csv")
    assert (grouping(out), [row[4:] for row in out]) == (entities, rows)


def test_long_ids_may_repeat_across_files(er):
    ids = [f"00{10**20 + number}" for number in (0, 1, 0, 1, 2, 3, 4)]
    rows = [[id, *row] for id, row in zip(ids, PEOPLE, strict=True)]
    save("a.csv", [["id", *HEADER], *rows[:2]])
    save("b.csv", [["id", *HEADER], *rows[2:]])
    assert er("run", "a.csv", "b.csv", "--id", "id", "--out", "out.csv").status == 0
    _, *out = load("out.csv")
    assert (grouping(out), [row[3] for row in out]) == (ENTITIES, ids)


def test_text_stays_text_in_sql_csv_and_xlsx(er):
    odd = ['x"; DROP TABLE records; --', "it's $1 {0} %s ?", "<img src=x>", "=1+1", "select"]
    file = "=a'); --\"<b>.csv"
    rows = [[*row, *odd] for row in PEOPLE]
    save(file, [[*odd, "entity_id", "a.b", "[c]", "d\\", "`e`"], *rows])
    names = [*odd, "entity_id_input", "a.b", "[c]", "d\\", "`e`"]
    source = Path(file).stem

    assert er("run", file, "--out", "out.csv").status == 0
    header, *out = load("out.csv")
    defused = [[f"'{cell}" if cell.startswith("=") else cell for cell in row] for row in [names, *rows]]
    assert [row[4:] for row in [header, *out]] == defused
    assert (grouping(out), out[0][2]) == (ENTITIES, f"'{source}")

    with duckdb.connect("er_project/results.duckdb", read_only=True) as results:
        records = results.sql("FROM records")
        assert records.columns[4:] == names
        assert [[row[2], *row[4:]] for row in records.fetchall()] == [[source, *row] for row in rows]

    for what, first in ("clusters", PEOPLE[0][0]), ("golden", PEOPLE[6][0]):
        assert er("export", what, "--out", "out.xlsx").status == 0
        sheet = fastexcel.read_excel("out.xlsx").load_sheet(0).to_arrow().to_pydict()
        assert first in sheet[odd[0]]
        assert [set(sheet[name]) for name in names[5:]] == [{cell} for cell in odd]


def test_bad_input_leaves_a_project_as_it_was(project, er):
    def kept():
        files = [project.folder / "er.toml", project.folder / "results.duckdb", *project.folder.glob("assets/*")]
        return {file: file.read_bytes() for file in files if file.is_file()}

    before, good = kept(), Path("customers.csv").read_bytes()
    header, first, *_ = good.splitlines(keepends=True)
    spoilt = [b"", header, good + first, good + b'9,"open\n10,x\n', good + b"9" + b",x" * 20, bytes(range(256)) * 9]
    for content in [*spoilt, b"other,columns\n1,2\n", good.replace(b"last_name", b"surname")]:
        Path("next.csv").write_bytes(content)
        answer = er("run", "customers=next.csv")
        assert (answer.status, "Traceback" in answer.err) == (2, False), answer.err
        assert kept() == before
