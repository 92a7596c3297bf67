import json
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

import pytest

from er_pipeline.storage.lock import project_lock
from er_pipeline_tests.cli.test_commands import rows

FROM_LABELS = ["labels", "optimized_weights", "pair_scores", "clusters", "label_queue", "golden_records", "results"]


def entities(project):
    return project.run().clusters.set_index("record_id")["entity_id"]


def test_judgements_bind_the_results_and_redo_only_what_follows(er, project):
    before = entities(project)
    twins = before[before == before[before.duplicated()].iloc[0]].index
    assert er("label", twins[0], twins[1], "different").status == 0
    assert er("label", "1001", "customers:1002", "same").status == 0
    status = er("status", "--json").json
    assert [name for name, asset in status["assets"].items() if asset["state"] == "stale"] == FROM_LABELS
    assert status["assets"]["labels"]["reason"] == "the judgements changed"
    assert status["labels"] == {"same": 1, "different": 1, "unsure": 0, "absent": 0}

    assert er("run", "--json").json["built"] == FROM_LABELS
    after = entities(project)
    assert after[twins[0]] != after[twins[1]]
    assert after["1001"] == after["1002"] != before["1002"]


def test_a_slip_and_its_withdrawal_leave_everything_fresh(er, project):
    er("label", 1001, 1002, "same")
    assert er("label", 1002, 1001, "withdraw", "--json").json["withdrawn"] == 1
    assert project.status()["up_to_date"]


def test_labelling_waits_for_no_run(project):
    with ThreadPoolExecutor(1) as other, project_lock(project.folder):
        assert other.submit(project.label, 1001, 1002, "same").result(timeout=60)["recorded"] == 1


def test_judgements_before_the_first_run_outlast_their_record(er):
    er("init", "customers.csv", "--id", "id")
    Path("mine.csv").write_text("left_id,right_id,verdict\n1002,1001,same\n1001,1003,same\n")
    assert er("label", "--from", "mine.csv", "--who", "ann", "--json").json["recorded"] == 2
    header, _, *rest = Path("customers.csv").read_bytes().splitlines(keepends=True)
    Path("customers.csv").write_bytes(b"".join([header, *rest]))

    assert "a record has left the input: 2" in er("status").out
    assert "a record has left the input: 2" in er("run", "--out", "clusters.csv").err
    assert len({row["entity_id"] for row in rows("clusters.csv") if row["record_id"] in ("1002", "1003")}) == 1
    er("export", "labels", "--out", "labels.csv")
    assert [(row["who"], row["in_input"]) for row in rows("labels.csv")] == [("ann", "false")] * 2


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("label 1001 1002", "Write either"),
        ("label 1001 1002 same --from customers.csv", "Write either"),
        ("label 1001 1001 same", "on both sides"),
        ("label 1001 1002 withdraw", "no judgement on 1001 and 1002"),
        ("label --from customers.csv", 'no column "verdict"'),
        ("export labels --out customers.csv", "is an input"),
        ("simulate --truth customers_truth.csv --labels 5 --out customers_truth.csv", "is an input"),
        ("simulate --truth customers_truth.csv --labels 5 --out curve.gif", ".png"),
        ("simulate --truth customers_truth.csv --labels 5 --strategy tre", 'Did you mean "tree"'),
    ],
)
def test_refusals(er, project, command, message):
    status, _, err = er(*command.split())
    assert status == 2
    assert message in err


def test_a_simulation_neither_uses_nor_touches_judgements_and_results(er, project):
    command = "simulate", "--truth", "customers_truth.csv", "--labels", 6, "--strategy", "tree"
    unlabelled = er(*command, "--out", "curve.csv", "--json").json
    assert [float(row["f1"]) for row in rows("curve.csv")] == [point["f1"] for point in unlabelled["curve"]]

    project.label(1001, 1002, "same")
    Path("er_project/assets/pair_features.duckdb").unlink()
    kept = {
        path: path.read_bytes() for path in [Path("er_project/results.duckdb"), *Path("er_project/state").iterdir()]
    }
    printed = er(*command, "--out", "curve.svg").out
    assert f"{unlabelled['curve'][-1]['f1']:.4f}" in printed
    assert unlabelled["rules"].splitlines()[1] in printed
    assert "<svg" in Path("curve.svg").read_text()
    assert all(path.read_bytes() == content for path, content in kept.items())


def test_a_run_with_trees_shows_their_rules(er, project):
    before = entities(project)
    project.label(*before[before == before[before.duplicated()].iloc[0]].index[:2], "same")
    project.label(1001, 1002, "different")
    with Path("er_project/er.toml").open("a") as settings:
        settings.write('\n[model.alias]\nclassifier = "tree"\n')
    assert "same if " in er("run").err


def test_review_serves_until_it_is_stopped_and_leaves_the_project_free(project):
    command = [sys.executable, "-m", "er_pipeline", "review", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            with urlopen(json.loads(server.stdout.readline())["url"]) as page:
                assert page.headers.get_content_type() == "text/html"
            assert project.refresh()["built"] == []
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0


def test_a_rerun_on_new_judgements_gives_the_scores_of_a_fresh_run(er, project):
    for verdict in "same", "different":
        er("label", "1118", "1486", verdict)
        assert er("export", "pairs", "--out", "reused.csv").status == 0
    shutil.rmtree(project.folder / "assets")
    assert er("export", "pairs", "--out", "fresh.csv").status == 0
    assert Path("reused.csv").read_bytes() == Path("fresh.csv").read_bytes()
