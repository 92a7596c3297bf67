import runpy
from pathlib import Path

DATA = Path(__file__).parents[1] / "data"


def test_the_example_is_what_its_script_makes(tmp_path):
    runpy.run_path(str(DATA / "make_customers.py"))["main"](tmp_path)
    for name in "customers.csv", "customers_truth.csv":
        made, kept = ((folder / name).read_text(encoding="utf-8") for folder in (tmp_path, DATA))
        assert kept == made, "Run: python data/make_customers.py"
