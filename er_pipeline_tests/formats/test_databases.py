import os
import shutil
import time
from typing import NamedTuple

import pyarrow as pa
import pytest

from er_pipeline import InputError, Project
from er_pipeline.formats.databases.opening import opened
from er_pipeline.formats.databases.outputs import tables_stand, write_tables
from er_pipeline.formats.reading import read_table
from er_pipeline.formats.sources import content_hash, last_change, read_source
from er_pipeline.settings.model import SourceSettings
from er_pipeline_tests import postgres

ODD = 'it\'s "odd"; DROP TABLE x --'
ROWS = pa.table({"entity_id": [1, 2], "confidence": [0.5, 1.0], ODD: [ODD, None], "ü" * 20: ["=1+1\n", ""]})


class Database(NamedTuple):
    url: str
    folder: object

    def run(self, *statements):
        with opened(self.url, self.folder, write=True) as engine:
            return [engine.run(statement) for statement in statements][-1]


@pytest.fixture(scope="module")
def server():
    if not postgres.BINARIES:
        pytest.skip("PostgreSQL is not installed: apt-get install postgresql")
    with postgres.server() as running:
        yield running


@pytest.fixture
def pg(server, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PGPASSWORD", server[1])
    database = Database(server[0], tmp_path)
    database.run("DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
    return database


@pytest.fixture(params=["duckdb", "sqlite", "postgresql"])
def db(request, tmp_path):
    if request.param == "postgresql":
        return request.getfixturevalue("pg")
    return Database(f"{request.param}:///{tmp_path}/it's #1.db", tmp_path)


def test_values_are_read_as_a_person_would_type_them(db):
    db.run(
        'CREATE TABLE "Our People" (id BIGINT, zip TEXT, phone DOUBLE PRECISION, born DATE, paid DECIMAL(9, 2))',
        "INSERT INTO \"Our People\" VALUES (9007199254740993, '007', 447700900123, '1990-02-03', 1.25), "
        "(2, NULL, NULL, NULL, NULL), (NULL, NULL, NULL, NULL, NULL)",
    )
    cells = read_source(SourceSettings(path=db.url, table="our people"), db.folder).cells
    assert [list(row.values()) for row in cells.to_pylist()] == [
        ["9007199254740993", "007", "447700900123", "1990-02-03", "1.25"],
        ["2", None, None, None, None],
    ]
    for table, message in (None, "with --table: Our People"), ("our peple", 'Did you mean "Our People"'):
        with pytest.raises(InputError, match=message):
            read_source(SourceSettings(path=db.url, table=table), db.folder)


def test_only_a_change_to_the_table_itself_counts(db):
    db.run("CREATE TABLE t (t TEXT, b TEXT)", "INSERT INTO t VALUES ('x', 'y'), ('z', NULL)")
    sources = {"t": SourceSettings(path=db.url, table="t")}

    def state():
        return content_hash(sources, db.folder), last_change(sources, db.folder)

    before = state()
    assert abs(before[1] - time.time()) < 60
    db.run("CREATE TABLE other (a TEXT)")
    assert state() == before
    for change in "UPDATE t SET b = '' WHERE b IS NULL", "DELETE FROM t WHERE b = 'y'", "ALTER TABLE t RENAME b TO c":
        time.sleep(0.02)
        db.run(change)
        after = state()
        assert after[0] != before[0]
        assert after[1] > before[1]
        before = after


def test_writing_again_replaces_the_rows_and_keeps_views_and_indexes(db):
    write_tables(db.url, {"out": ROWS.slice(1)}, db.folder, "1")
    db.run("CREATE VIEW mine AS SELECT * FROM out", "CREATE INDEX quick ON out (entity_id)")
    for _ in range(2):
        write_tables(db.url, {"out": ROWS}, db.folder, "2")
    assert db.run("SELECT * FROM mine ORDER BY 1") == [tuple(row.values()) for row in ROWS.to_pylist()]
    assert [tables_stand(db.url, ["out"], db.folder, version) for version in "12"] == [False, True]
    db.run("DROP INDEX quick", "DROP VIEW mine")
    write_tables(db.url, {"out": ROWS.select([0])}, db.folder, "3")
    assert db.run("SELECT * FROM out") == [(1,), (2,)]


def test_a_failure_in_the_second_table_leaves_the_first(db):
    write_tables(db.url, {"out": ROWS}, db.folder, "1")
    with pytest.raises(InputError, match="cannot be written"):
        write_tables(db.url, {"out": ROWS.slice(1), "two": pa.table([[1], [2]], ["a", "a"])}, db.folder, "2")
    assert db.run("SELECT count(*) FROM out") == [(2,)]
    assert tables_stand(db.url, ["out"], db.folder, "1")


def test_the_tables_of_others_are_refused(db):
    other = db.folder / "other"
    other.mkdir()
    write_tables(db.url, {"theirs": ROWS, "remade": ROWS}, other, "1")
    db.run("DROP TABLE remade", "CREATE TABLE remade (a TEXT)", "INSERT INTO remade VALUES ('kept')")
    with pytest.raises(InputError, match='"theirs" that another project wrote'):
        write_tables(db.url, {"new": ROWS, "theirs": ROWS}, db.folder, "1")
    with pytest.raises(InputError, match='"remade" that er-pipeline did not write'):
        write_tables(db.url, {"remade": ROWS}, other, "2")
    assert db.run("SELECT * FROM remade") == [("kept",)]
    write_tables(db.url, {"theirs": ROWS}, other.rename(db.folder / "moved"), "2")


def test_a_project_reads_from_a_server_and_writes_back(pg, er, workplace, monkeypatch):
    write_tables(pg.url, {"public.customers": read_table(workplace / "customers.csv")}, workplace, "")
    assert er("init", f"crm={pg.url}", "--table", "customers", "--id", "id").status == 0
    with (workplace / "er_project/er.toml").open("a") as file:
        file.write(f'[database]\nurl = "{pg.url}"\ntable = "resolved"\ngolden_table = "public.golden"\n')
    summary = er("run", "--json").json
    counts = "SELECT count(*), count(DISTINCT entity_id), (SELECT count(*) FROM golden) FROM resolved"
    assert pg.run(counts) == [(616, summary["entities"], summary["entities"])]
    assert er("run", pg.url, "--table", "customers", "--json").json["built"] == []
    assert f'Source crm: {pg.url}, table "customers"' in er("status").out
    assert "--table crm:golden" in er("run", "--table", "golden").err

    pg.run("DROP TABLE golden")
    assert er("run", "--json").json["built"] == ["database_tables"]
    pg.run("DELETE FROM customers WHERE id = '1118'")
    assert Project().status()["assets"]["raw_records"]["reason"] == "the input changed"

    password = os.environ["PGPASSWORD"]
    assert not [file for file in workplace.rglob("*") if file.is_file() and password.encode() in file.read_bytes()]
    monkeypatch.setenv("PGPASSWORD", "mistaken")
    refused = er("run")
    assert (refused.status, "PGPASSWORD" in refused.err, "mistaken" in refused.err) == (2, True, False)


@pytest.mark.parametrize("tail", ["er:hunter2@{}", "er:a/hunter2@b@{}", "er@{}?password=hunter2"])
def test_a_password_in_a_url_is_refused_and_not_repeated(pg, er, workplace, tail):
    url = "postgresql://" + tail.format(pg.url.partition("@")[2])
    answers = [er("init", source, "--table", "t") for source in (url, f"crm={url}")]
    assert all("PGPASSWORD" in answer.err for answer in answers)
    assert not (workplace / "er_project").exists()
    (workplace / "er_project").mkdir()
    for line in f'database = {{ url = "{url}", table = "t" }}', f'database = "{url}"', f"database = {url}":
        (workplace / "er_project/er.toml").write_text(f"sources = {{}}\nfields = {{}}\n{line}\n")
        answers.append(er("status"))
    assert [(answer.status, "hunter2" in answer.err + answer.out) for answer in answers] == [(2, False)] * 5


def test_two_tables_of_one_file_are_two_sources(er, workplace):
    rows = read_table(workplace / "customers.csv")
    write_tables("sqlite:///crm.db", {"old": rows[:50], "new": rows[50:99]}, workplace, "")
    assert "with --table: old, new" in er("init", "crm.db").err
    assert "no source is one" in er("init", "customers.csv", "--table", "old").err
    summary = er("init", "a=crm.db", "b=sqlite:///crm.db", "--table", "a:old", "--table", "b:new", "--json").json
    assert summary["sources"] == {"a": f'{workplace}/crm.db, table "old"', "b": f'{workplace}/crm.db, table "new"'}
    shutil.copy("customers.csv", "a.csv")
    assert er("init", "a=a.csv", "--json").json["sources"]["a"] == f"{workplace}/a.csv"


def test_the_projects_own_files_are_no_destination(tmp_path):
    with pytest.raises(InputError, match="project's own files"):
        write_tables("duckdb:///results.duckdb", {"out": ROWS}, tmp_path, "1")
