"""Bad input gets one clear message and exit status 2, and nothing is written."""

import shutil
import socket
from pathlib import Path

import pytest

from er_pipeline import InputError


@pytest.fixture
def refused(er, workplace):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in workplace.rglob("*")}

    def run(command):
        before = contents()
        status, out, err = er(*command.split())
        assert (status, out) == (2, ""), err
        assert len(err.splitlines()) <= 3
        assert contents() == before
        return err

    shutil.copy("customers.csv", "other.csv")
    Path("twice.csv").write_text("id,name\n1,Ann Lee\n2,Bo Chan\n1,Cy Dunn\n")
    Path("bare.csv").write_text("id,name\n1,\n2,\n")
    return run


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run nowhere.csv", "nowhere.csv does not exist"),
        ("run customers.csv --id idd", 'Did you mean "id"?'),
        ("init customers.csv --ignore colour", '"colour"'),
        ("run twice.csv --id id", 'line 4: id "1" is also on line 2'),
        ("run customers.csv --out ./customers.csv", "is an input"),
        ("run customers.csv --out clusters.doc", ".parquet"),
        ("run bare.csv --id id", "No column is left"),
        ("run customers.csv --one-to-one", "second source"),
        ("run customers.csv other.csv --reference others", 'Did you mean "other"?'),
        ("run customers.csv other.csv --id id --id name", "SOURCE:COL"),
        ("run customers.csv copy=customers.csv", "Name it once"),
        ("run customers.csv customers=other.csv", "NAME="),
        ("run customers.csv --method magic", "pairwise"),
        ("init customers.csv --project other.csv", "is a file"),
        ("run", "There is no project"),
        ("status", "There is no project"),
        ("ui", "There is no project"),
    ],
)
def test_without_a_project(refused, command, message):
    assert message in refused(command)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run other.csv", "NAME=FILE: er run customers=other.csv"),
        ("run nowhere.csv", "nowhere.csv does not exist"),
        ("run customers=nowhere.csv", "nowhere.csv does not exist"),
        ("run customers=twice.csv", "is also on line 2"),
        ("run customers=other.csv --out customers.csv", "is an input"),
        ("run --ids-only --id idd", 'Did you mean "id"?'),
        ("run --ignore colour", '"colour"'),
        ("export clusters --out customers.csv", "is an input"),
        ("evaluate --truth nowhere.csv", "nowhere.csv does not exist"),
    ],
)
def test_with_a_project(project, refused, command, message):
    assert message in refused(command)


def test_a_field_that_no_source_has_is_named_with_the_nearest_column(project, refused):
    settings = project.folder / "er.toml"
    column = next(iter(project.status()["used"]))
    settings.write_text(settings.read_text().replace(f"\n{column} ", f"\n{column}x ", 1))
    assert f'"{column}x". Did you mean "{column}"?' in refused("run")


@pytest.mark.parametrize(
    ("section", "values", "message"),
    [
        ("clustering", {"must_agree": ["emial"]}, 'Did you mean "email"?'),
        ("clustering", {"identifiers": ["id"]}, "not a field that is used"),
        ("golden", {"rules": {"emial": "longest"}}, 'Did you mean "email"?'),
        ("golden", {"rules": {"email": "longst"}}, 'Did you mean "longest"?'),
        ("golden", {"sources": ["costumers"]}, 'Did you mean "customers"?'),
    ],
)
def test_a_wrong_name_for_a_late_stage_is_refused_before_any_work(project, edit, refused, section, values, message):
    edit(section, **values)
    assert message in refused("run")
    shutil.rmtree(project.folder / "assets")
    assert message in refused("run")


def test_a_port_that_is_taken(project):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        project.ui(taken.getsockname()[1])


def test_a_fault_of_the_program_ends_the_command_with_its_traceback(er, monkeypatch):
    monkeypatch.setattr("er_pipeline.blocking.pruning.prune", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        er("run", "customers.csv")
