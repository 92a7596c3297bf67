import csv
import re
import shutil
from base64 import b64decode
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from er_pipeline import Project
from er_pipeline.clustering.tables import PairScores
from er_pipeline.comparing.features import Comparer
from er_pipeline.learning.scoring import Scorer
from er_pipeline.learning.tables import Model
from er_pipeline.reporting import effects
from er_pipeline.reporting.tables import QualityReport
from er_pipeline.standardizing.tables import Standardized
from er_pipeline.storage.assets import asset_path, load_asset
from er_pipeline_tests.conftest import DATA

MARKUP = """<img src=x onerror="document.title='run'">"""
HEADER = "$\\frac$ <b>{{7*7}}\x07名"


def words(path="report.html"):
    """Of the page and of its pictures, each of which must be well-formed."""
    page = Path(path).read_text()
    pictures = [ElementTree.fromstring(b64decode(data)) for data in re.findall(r'svg\+xml;base64,([^"]+)', page)]
    text = unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.DOTALL))
    return " ".join(text.split()), " ".join(" ".join(picture.itertext()) for picture in pictures)


def write_csv(name, rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def test_accuracy_comes_from_a_truth_and_never_from_judgements(project, er):
    project.label(1001, 1002, "different")
    assert er("report", "--out", "report.html", "--json").json == {"out": "report.html"}
    text, drawn = words()
    assert "No figure is drawn from the 1 judgement" in text
    assert "precision" not in text
    assert "616 records" in drawn
    assert project.status()["up_to_date"]

    project.report("report.html", truth="customers_truth.csv")
    figures, text = project.evaluate("customers_truth.csv"), words()[0]
    assert f"pairwise {figures['precision']:.4f} {figures['recall']:.4f} {figures['f1']:.4f}" in text
    assert f"within one entity {figures['found_pairs']:,}" in text
    assert "not the accuracy overall" not in text
    records = project.run().clusters
    doubtful = records.loc[records.confidence.idxmin()]
    shown = re.search(rf" {doubtful.record_id} {doubtful.entity_id} (0\.\d\d) ", text)
    assert float(shown[1]) == pytest.approx(doubtful.confidence, abs=0.0051)

    Path("some.csv").write_text("".join(Path("customers_truth.csv").read_text().splitlines(True)[:101]))
    project.report("report.html", truth="some.csv")
    assert "The truth covers 100 of 616 records" in words()[0]


def test_the_report_is_no_part_of_being_up_to_date(project):
    assert project.status()["assets"]["quality_report"]["state"] == "on request"
    assert project.status()["up_to_date"]
    project.label(1001, 1002, "different")
    summary = project.refresh()
    assert "quality_report" not in summary["built"] + summary["skipped"]
    assert not asset_path(project.folder, "quality_report").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "customers.csv"], "ends in .html"),
        (["--out", "nowhere/report.html"], "there is no folder"),
        (["--out", "report.html", "--truth", "lost.csv"], "lost.csv"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(project, er, arguments, message):
    answer = er("report", *arguments)
    assert (answer.status, message in answer.err) == (2, True)
    assert not asset_path(project.folder, "quality_report").exists()


def test_a_field_is_tried_out_on_the_very_scorer_that_was_fitted(project):
    kinds = {"optimized_weights": Model, "standardized_features": Standardized, "pair_scores": PairScores}
    model, table, scores = (load_asset(asset_path(project.folder, name), kind) for name, kind in kinds.items())
    left, right = scores.pairs.left[:50], scores.pairs.right[:50]
    rows = np.concatenate([left, right, right, right])
    unedited = effects.edited_logits(model, Comparer(table), rows, table.records.codes[rows], len(rows) // 4)
    assert unedited[:50] == pytest.approx(Scorer(model, Comparer(table)).examine(left, right)[1], abs=1e-3)

    of = dict(zip((f.name for f in table.fields), effects.field_effects(model, table, scores.pairs), strict=True))
    assert of["birth_date"][0] > max(of["city"][0], 1)
    assert of["birth_date"][1] < -1


@pytest.fixture
def marked_up(workplace):
    with Path("customers.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    rows = [[f"<i>{row[0]}", *row[1:], f"=1+{row[2]} {MARKUP}"] for row in rows]
    write_csv("<u>'a&b\".csv", [[*header, HEADER], *rows])
    Project().refresh("<u>'a&b\".csv", id="id")
    Project().report("report.html")
    return workplace / "report.html"


def test_text_stays_text_and_the_page_loads_nothing(marked_up, browser):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(marked_up.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [marked_up.as_uri()]
    assert page.locator("h1").inner_text() == "<u>'a&b\""
    assert MARKUP in page.locator("main").inner_text()
    assert page.locator("script, b, u, img[onerror], bdi *").count() == 0
    assert page.evaluate("document.images.length > 7 && [...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert "$\\frac$ <b>{{7*7}} 名" in words()[1]


def test_linking_under_ids_only_shows_no_value(workplace):
    header, *rows = Path("customers.csv").read_text().splitlines(True)
    Path("a.csv").write_text("".join([header, *rows[::2]]))
    Path("b.csv").write_text("".join([header, *rows[1::2]]))
    Project().refresh("a.csv", "b.csv", id="id", one_to_one=True, ids_only=True)
    Project().report("report.html")
    text, drawn = words()
    assert f"possible {308 * 308:,}" in text
    assert "linked to another source" in text
    assert re.search(r"\b[ab]:1\d\d\d\b", text)
    surnames = {row.split(",")[2].lower() for row in rows} | {"leeds", "example"}
    assert not surnames & set(re.findall(r"[a-z]{4,}", f"{text} {drawn}".lower()))


def test_the_pianos_get_the_publications_pictures(workplace):
    project = Project(shutil.copytree(DATA / "pianos", "pianos"))
    project.report("report.html")
    text, drawn = words()
    assert "The model was fitted on this truth" in text
    assert "All 16 records" in text
    assert "knee: k =" in drawn
    pages = load_asset(asset_path(project.folder, "quality_report"), QualityReport).pages
    assert re.findall(r"!\[(.*?)]", pages["The graph"] + pages["Component 1"]) == [
        *("Before pruning", "After pruning", "The entity graph"),
        *("Elbow", "Silhouette", "Cosine similarity", "Feature importances", "Features by cluster"),
    ]


@pytest.mark.parametrize(("method", "count"), [("pairwise", 1), ("pairwise", 2), ("klsh", 2)])
def test_a_tiny_table_without_duplicates(workplace, method, count):
    write_csv("tiny.csv", [("name", "city"), ("Ann Lee", "Leeds"), ("Bo Katz", "York")][: count + 1])
    Project().refresh("tiny.csv", method=method)
    Project().report("report.html")
    assert "The largest entity has 1 record." in words()[0]
