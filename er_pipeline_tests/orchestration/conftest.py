import pytest

from er_pipeline.orchestration.instance import open_instance


@pytest.fixture
def instance(project):
    with open_instance(project.folder) as instance:
        yield instance


@pytest.fixture
def keep_rows(workplace):
    """Cut customers.csv down to its first rows."""
    path = workplace / "customers.csv"
    lines = path.read_bytes().splitlines(keepends=True)
    return lambda count: path.write_bytes(b"".join(lines[: count + 1]))
