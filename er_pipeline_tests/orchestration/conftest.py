import pytest

from er_pipeline.orchestration.instance import open_instance
from er_pipeline.settings.file import load_settings, update_settings
from er_pipeline.settings.model import Settings


@pytest.fixture
def instance(project):
    with open_instance(project.folder) as instance:
        yield instance


@pytest.fixture
def edit(project):
    """Set keys of one section of the project's er.toml."""

    def edit(section, **values):
        settings = load_settings(project.folder).model_dump()
        settings[section] |= values
        update_settings(project.folder, Settings.model_validate(settings))

    return edit


@pytest.fixture
def keep_rows(workplace):
    """Cut customers.csv down to its first rows."""
    path = workplace / "customers.csv"
    lines = path.read_bytes().splitlines(keepends=True)
    return lambda count: path.write_bytes(b"".join(lines[: count + 1]))
