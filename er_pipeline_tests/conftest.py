import compileall
import gc
import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from er_pipeline.cli.arguments import build_parser
from er_pipeline.cli.main import execute
from er_pipeline.cli.startup import COLLECT_AFTER_OBJECTS
from er_pipeline.settings.file import load_settings, update_settings
from er_pipeline.settings.model import Settings

DATA = Path(__file__).parents[1] / "data"


class Answer(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def pytest_configure():
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    # Where Python may not write bytecode, each of the tests' many processes would compile this package again.
    compileall.compile_dir(DATA.with_name("er_pipeline"), quiet=2)


@pytest.fixture(autouse=True)
def no_outside_project(monkeypatch):
    monkeypatch.delenv("ER_PROJECT", raising=False)


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """The current folder, holding customers.csv and customers_truth.csv."""
    for name in "customers.csv", "customers_truth.csv":
        shutil.copy(DATA / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def resolved_once(tmp_path_factory):
    from er_pipeline import Project

    folder = tmp_path_factory.mktemp("resolved")
    Project(folder / "er_project").refresh(shutil.copy(DATA / "customers.csv", folder), id="id")
    return folder


@pytest.fixture
def project(workplace, resolved_once):
    """./er_project in the workplace, after `er run customers.csv --id id`."""
    from er_pipeline import Project

    shutil.copytree(resolved_once, workplace, dirs_exist_ok=True)
    return Project()


@pytest.fixture
def edit(project):
    """Set keys of one section of the project's er.toml."""

    def edit(section, **values):
        settings = load_settings(project.folder).model_dump()
        settings[section] = (settings[section] or {}) | values
        update_settings(project.folder, Settings.model_validate(settings))

    return edit


@pytest.fixture
def browser():
    """Ask for it after any fixture that runs Dagster, which cannot share Playwright's event loop."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def er(workplace, capfd, monkeypatch):
    """Runs a command in this process, in the workplace. A slow machine shows no more progress than a quick one."""
    monkeypatch.setattr("er_pipeline.cli.progress.PATIENCE_SECONDS", 3600)

    def run(*arguments):
        capfd.readouterr()
        return Answer(execute(build_parser().parse_args(map(str, arguments))), *capfd.readouterr())

    return run
