import re

import pytest

from er_pipeline.entities.guards import NO_RUNAWAY, NO_SHRINKING
from er_pipeline.entities.limits import RefusedChange, guard_changes
from er_pipeline.entities.publishing import publish
from er_pipeline.entities.tables import NO_LABELS
from er_pipeline.settings.unattended import ChecksSettings


@pytest.fixture
def run(resolved, tmp_path):
    """Publish entities of these sizes. Records are numbered through them."""

    def run(sizes, **checks):
        groups = (group for group, size in enumerate(sizes) for _ in range(size))
        raw, clusters = resolved("id,group\n" + "".join(f"{id},{group}\n" for id, group in enumerate(groups)))
        guard_changes(tmp_path, raw, clusters, NO_LABELS.judged, ChecksSettings(**checks))
        return publish(tmp_path, raw, clusters, None, "")

    return run


@pytest.mark.parametrize(
    "history",
    [
        pytest.param([[3000]], id="identical rows on a first run"),
        pytest.param([[1] * 50, [1] * 50 + [400, 700]], id="new entities of hundreds"),
        pytest.param([[3000] + [1] * 60, [3100]], id="a large entity takes in strays"),
        pytest.param([[300, 400, 500], [1200]], id="a few large entities merge"),
        pytest.param([[1] * 12, [1]], id="a short list is cut"),
        pytest.param([[1] * 200, [1] * 150], id="a quarter leaves"),
    ],
)
def test_ordinary_data_is_not_refused(run, history):
    assert [run(sizes).records for sizes in history] == [sum(sizes) for sizes in history]


@pytest.mark.parametrize(
    ("before", "after", "checks", "check", "finding"),
    [
        ([2] * 80, [130] + [2] * 15, {}, NO_RUNAWAY, "people:0 would have 130 records, from 65 entities"),
        ([2] * 10, [2] * 10 + [1500], {}, NO_RUNAWAY, "people:20 would have 1,500 records, over the limit of 1,000"),
        ([2] * 10, [6] + [2] * 7, {"max_entity_size": 5}, NO_RUNAWAY, "over the limit of 5"),
        ([1] * 200, [1] * 120, {}, NO_SHRINKING, "from 200 records to 120"),
    ],
)
def test_a_sudden_change_needs_its_code_once(run, before, after, checks, check, finding):
    run(before)
    with pytest.raises(RefusedChange, match=finding) as refusal:
        run(after, **checks, accept="another")
    assert list(refusal.value.failures) == [check]
    assert run(after, **checks, accept=re.search(r'accept = "(\w+)"', str(refusal.value))[1]).run == 2
    assert run(after, **checks).run == 3


def test_a_limit_of_the_users_holds_on_a_first_run(run):
    with pytest.raises(RefusedChange, match="over the limit of 5"):
        run([6], max_entity_size=5)
