import csv
import logging
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from er_pipeline.api.exports import EXPORTS
from er_pipeline.cli import arguments, progress
from er_pipeline.progress import log


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_first_run_gives_every_row_back_and_says_what_it_did(er):
    status, out, err = er("run", "customers.csv", "--id", "id", "--out", "clusters.csv")
    given, written = rows("customers.csv"), rows("clusters.csv")
    entities = len({row["entity_id"] for row in written})

    assert (status, out) == (0, "")
    assert list(written[0]) == ["entity_id", "confidence", "source", "record_id", *given[0]]
    assert [row["record_id"] for row in written] == [row["id"] for row in given]
    assert f"{len(given):,} records in, {entities:,} entities out" in err
    for part in "Columns used:", "Some of the merges:", "Next: `er review`", "`er export golden":
        assert part in err
    assert "dagster" not in err.lower()


def test_init_writes_settings_and_runs_nothing(er):
    summary = er("--project", "mine", "init", "customers.csv", "--id", "id", "--json").json
    assert "id" not in summary["used"]
    assert {path.name for path in Path("mine").iterdir()} <= {"er.toml", ".lock"}
    status = er("status", "--project", "mine", "--json").json
    assert {asset["reason"] for asset in status["assets"].values() if asset["state"] != "off"} == {"not built yet"}
    assert "`er run --project mine` brings" in er("status", "--project", "mine").out


def test_repeating_the_command_changes_nothing(er, project):
    before = Path("er_project/er.toml").read_bytes()
    summary = er("run", "./customers.csv", "--id", "id", "--method", "pairwise", "--json").json
    assert (summary["built"], summary["run"]) == ([], 1)
    assert Path("er_project/er.toml").read_bytes() == before
    assert "Up to date." in er("status").out


def test_the_environment_can_name_the_project(er, project, monkeypatch):
    Path("er_project").rename("moved")
    monkeypatch.setenv("ER_PROJECT", "moved")
    assert er("status", "--json").json["up_to_date"]


def test_ids_only_stays_until_it_is_taken_back(er, project):
    er("run", "--ids-only")
    er("export", "clusters", "--out", "ids.csv")
    assert list(rows("ids.csv")[0]) == ["entity_id", "confidence", "source", "record_id"]
    assert er("status", "--json").json["assets"]["golden_records"]["state"] == "off"
    assert er("export", "golden", "--out", "golden.csv").status == 2
    assert er("run", "--no-ids-only", "--json").json["built"] == ["results"]


def test_exports_agree_with_each_other(er, project):
    assert list(arguments.EXPORTS) == list(EXPORTS)
    for what in EXPORTS:  # links need a second source
        assert er("export", what, "--out", f"{what}.csv").status == (2 if what == "links" else 0)
    entity = {row["record_id"]: row["entity_id"] for row in rows("clusters.csv")}
    assert sorted(row["entity_id"] for row in rows("golden.csv")) == sorted(set(entity.values()))
    pairs = rows("pairs.csv")
    assert {pair["same_entity"] for pair in pairs} == {"true", "false"}
    for pair in pairs:
        assert (pair["same_entity"] == "true") == (entity[pair["left_id"]] == entity[pair["right_id"]])


def test_an_export_is_never_stale(er, project):
    lines = Path("customers.csv").read_bytes().splitlines(keepends=True)
    before = len(rows("customers.csv"))
    Path("customers.csv").write_bytes(b"".join(lines[:-1]))
    assert er("status", "--json").json["assets"]["raw_records"]["reason"] == "the input changed"
    assert er("export", "clusters", "--out", "clusters.csv", "--json").json["rows"] == before - 1


def test_evaluate_accounts_for_every_true_pair(er, project):
    figures = er("evaluate", "--truth", "customers_truth.csv", "--by-component", "--json").json
    fates = figures["true_pairs_by_fate"]
    assert figures["f1"] > 0.85
    assert sum(count for fate, count in fates.items() if fate != "estimated") == figures["true_pairs"]
    assert sum(part["records"] for part in figures["components"]) == figures["records"]
    assert f"{figures['f1']:.4f}" in er("evaluate", "--truth", "customers_truth.csv", "--by-component").out


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        (["--help"], ["numpy", "pyarrow", "pydantic"]),
        (["run", "--out", "clusters.csv"], ["dagster", "numba", "pandas"]),
    ],
)
def test_a_command_with_little_to_do_imports_little(project, command, unwanted):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import er_pipeline.cli.main as m; m.main()"
    )
    done = subprocess.run([sys.executable, "-c", script, *command], capture_output=True, text=True, check=True)
    assert not set(unwanted) & set(done.stdout.splitlines()[-1].split())


def test_long_work_shows_the_step_that_it_is_on(capsys):
    with progress.showing_progress():
        (timer,) = (
            thread
            for thread in threading.enumerate()
            if isinstance(thread, threading.Timer) and not thread.finished.is_set()
        )
        log.info("over before anyone waited")
        log.info("under way")
        assert not capsys.readouterr().err
        timer.function()
        log.info("next")
    assert capsys.readouterr().err == "under way\nnext\n"
    assert log.level == logging.NOTSET


def test_a_reader_that_stops_early_causes_no_complaint(project):
    command = [sys.executable, "-m", "er_pipeline", "status"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
