from pathlib import Path

import pytest

from er_pipeline.settings.fields import FieldSettings
from er_pipeline.settings.golden import GoldenSettings
from er_pipeline.standardizing.ambiguity import doubts_in_matching, doubts_in_merging
from er_pipeline_tests.standardizing.building import cleaned, numbers, raw_records


def notes(cells, type, source=None, **settings):
    return doubts_in_matching(raw_records({"x": cells}, source=source), {"x": FieldSettings(type=type, **settings)})


@pytest.mark.parametrize(
    ("cells", "type", "source", "words"),
    [
        (["2001-03-04", "03/04/2001"], "date", [0, 1], ["s1 can be", '"03/04/2001" was read with the day first']),
        (["12/25/2001", "03/04/2001", "03/04/2001"], "date", [0, 0, 1], ["with the month first", "day_first = true"]),
        (["4 March 2001", "03/04/2001"], "date", None, ["fields.x day_first = true", "day_first = false"]),
        (["25/12/2001", "12/26/2001", "03/04/2001"], "date", None, ["mixes the month first and the day first"]),
        (["1234", "1.234"], "number", [0, 1], ["with a decimal point", 'decimal = ","']),
    ],
)
def test_a_column_that_could_be_read_either_way_is_named_with_its_setting(cells, type, source, words):
    (note,) = notes(cells, type, source)
    assert [word for word in words if word not in note] == []


def test_nothing_is_said_where_it_is_settled_or_makes_no_difference():
    assert not notes(["03/04/2001", "04/03/2001", "05/05/2001"], "date")
    assert not notes(["2001-03-04", "03/04/2001", "25/04/2001"], "date", [0, 1, 1])
    assert not notes(["2001-03-04", "03/04/2001"], "date", [0, 1], day_first=False)
    assert not notes(["2001-03-04", *["03/04/2001"] * 3000, "25/04/2001", "03/04/2001"], "date")
    assert not notes(["1,234", "2,500"], "number")


def test_a_rule_that_orders_or_adds_needs_the_right_reading():
    raw = raw_records({"seen": ["03/04/2001", "04/03/2001"], "owed": ["1,234", "2,500"]})
    assert not doubts_in_merging(raw, {}, GoldenSettings(date="seen"))
    owed, seen = doubts_in_merging(raw, {}, GoldenSettings(default="most_recent", date="seen", rules={"owed": "sum"}))
    assert "fields.owed decimal" in owed
    assert "fields.seen day_first" in seen


def test_the_setting_spares_a_source_that_shows_its_own_convention():
    cells = ["03/04/2001", "25/12/2001", "03/04/2001"]
    assert cleaned(cells, "date", source=[0, 0, 1], day_first=False) == ["20010403", "20011225", "20010304"]


def test_the_run_says_so_until_the_setting_is_given(er):
    Path("a.csv").write_text("name,born\nAnn Lee,2001-03-04\nBo Chen,1990-01-02\n")
    Path("b.csv").write_text("name,born\nAnn Lee,03/04/2001\nAl Roe,05/06/1970\n")
    assert "day_first = false" in " ".join(er("run", "a.csv", "b.csv").err.split())
    file = Path("er_project/er.toml")
    file.write_text(file.read_text().replace('type = "date"', 'type = "date", day_first = false'))
    assert "day_first" not in er("run").err


def test_dates_as_people_type_them():
    typed = ["17/03/1984", "3/17/84", "17.3.1984", " 17-Mar-84 ", "March 17, 1984", "17. März 1984", "1984年3月17日"]
    typed += ["17 de marzo de 1984", "١٧/٠٣/١٩٨٤", "30758", "30758.0", "30758.75", "30758,5", "17\u00a0mars\u00a01984"]
    assert cleaned(typed, "date") == ["19840317"] * len(typed)
    assert cleaned(["30758", "30759", "9133"], "date")[2] == "19250101"


def test_numbers_and_answers_as_people_type_them():
    typed = ["1234,5", "1.234,50 €", "$1,234.50", "1 234,5", "1\u202f234,50\u00a0€", "CHF 1'234.50", " £ 1234.5 "]
    typed += ["１２３４.５", "1’234.50", "₹1,234.5"]
    assert numbers(typed, "number") == [1234.5] * len(typed)
    assert numbers(["YES", " yes ", "Y", "True", "nO", "FALSE", "0", "Да", "нет"], "boolean") == [1] * 4 + [0] * 3 + [
        1,
        0,
    ]
