import pytest

from er_pipeline.errors import InputError
from er_pipeline.reporting.curves import plot_curve

CURVE = [{"labels": n, "precision": 0.9, "recall": f1, "f1": f1, "f1_unjudged": f1} for n, f1 in ((0, 0.8), (10, 0.9))]
# As a formula, this name would not even parse.
RESULT = {"strategy": r"$\nothing{$ <b>", "seed": 0, "wrong": 0.1, "curve": CURVE}


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")])
def test_a_plot_is_the_same_each_time_in_the_format_named(tmp_path, name, start):
    images = []
    for _ in range(2):
        plot_curve(RESULT, tmp_path / name)
        images.append((tmp_path / name).read_bytes())
    assert images[0] == images[1]
    assert images[0].startswith(start)


@pytest.mark.parametrize(("name", "message"), [("a.doc", "Use one of .png"), ("absent/a.png", "cannot be written")])
def test_a_bad_path_is_explained(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        plot_curve(RESULT, tmp_path / name)
