import csv
import re
import shlex
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"```{language}\n(.*?)```", README, re.DOTALL)[1]


def test_the_commands_resolve_the_rows_as_shown(er, workplace):
    shutil.copytree(ROOT / "data", workplace / "data", ignore=shutil.ignore_patterns("er_project"))
    for line in block("sh").splitlines():
        assert er(*shlex.split(line.removeprefix("uv run er "))).status == 0, line
    with Path("clusters.csv").open(encoding="utf-8-sig") as file:
        entity = {row["record_id"]: row["entity_id"] for row in csv.DictReader(file)}
    shown = dict(re.findall(r"^\| (\d+) \|.*\| ([A-Z]) \|$", README, re.MULTILINE))
    together = {(letter, entity[record]) for record, letter in shown.items()}
    assert len(together) == len(set(shown.values())) == len({found for _, found in together}) > 1


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(block("python"))
    assert "entity_id" in capsys.readouterr().out


def test_every_docs_page_is_listed():
    assert set(re.findall(r"\]\(docs/([\w-]+\.md)\)", README)) == {page.name for page in (ROOT / "docs").glob("*.md")}
