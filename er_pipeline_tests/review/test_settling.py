import pytest

from er_pipeline.review.settling import WINDOW, Effect, describe_settling

QUIET = [Effect(0, 0.45)] * WINDOW


@pytest.mark.parametrize(
    ("effects", "records", "stage"),
    [
        (QUIET[1:], 1000, "early"),
        ([Effect(90, 0.01), *QUIET], 1000, "settled"),
        ([Effect(1, 0.5)] * WINDOW, 1000, "changing"),
        ([*QUIET, Effect(40, 0.5)], 1_000_000, "changing"),
        ([*QUIET, Effect(0, 0.05), Effect(0, 0.1)], 1000, "changing"),
    ],
)
def test_it_is_settled_only_after_a_quiet_window(effects, records, stage):
    assert describe_settling(effects, records)["stage"] == stage
