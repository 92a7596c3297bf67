"""The Dagster UI in a real browser."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

from playwright.sync_api import expect

from er_pipeline.orchestration.assets import PIPELINE

PATIENCE_MS = 180_000  # a first run compiles the kernels


def materialize_all(page, url):
    page.goto(f"{url}/asset-groups")
    for name in PIPELINE.names:
        expect(page.get_by_text(name, exact=True).first).to_be_visible(timeout=PATIENCE_MS)
    with page.expect_response(lambda response: "LaunchPipelineExecution" in response.url) as launch:
        page.get_by_role("button", name="Materialize all").click()
    page.goto(f"{url}/runs/{launch.value.json()['data']['launchPipelineExecution']['run']['id']}")
    outcome = page.get_by_text("Success", exact=True).or_(page.get_by_text("Failure", exact=True)).first
    expect(outcome).to_be_visible(timeout=PATIENCE_MS)
    expect(outcome).to_have_text("Success")


def look_at_the_block_tree(page, url):
    page.goto(f"{url}/assets/quality_report")
    page.get_by_role("row").filter(has_text="Blocking").get_by_text("Show Markdown").click()
    expect(page.get_by_role("img", name="The block tree")).not_to_have_js_property("naturalWidth", 0)


def test_materialize_all_succeeds_under_er_ui(project, browser):
    shutil.rmtree(project.folder / "assets")
    command = [sys.executable, "-m", "er_pipeline", "ui", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            page = browser.new_page(viewport={"width": 1800, "height": 1100})
            page.set_default_timeout(PATIENCE_MS)
            hosts = set()
            page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
            materialize_all(page, url)
            look_at_the_block_tree(page, url)
            page.goto(f"{url}/runs")
            expect(page.get_by_role("link", name="resolve_entities").first).to_be_visible(timeout=PATIENCE_MS)
        finally:
            server.send_signal(signal.SIGTERM)

    assert server.returncode == os.EX_OK
    assert project.status()["up_to_date"]
    assert hosts - {None} == {"127.0.0.1"}
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.1", urlsplit(url).port)) != 0
