import pytest

from er_pipeline.settings.fields import FieldSettings
from er_pipeline.standardizing.encoding import standardize
from er_pipeline_tests.standardizing.building import cleaned, raw_records, texts_in


@pytest.mark.parametrize(
    ("type", "cells"),
    [
        ("text", ["N/A", "#N/A", "NULL", "nan", " - ", "?", "Unknown", "not known", "", None]),
        ("person_name", ["n/a", "UNKNOWN", "None", "0"]),
        ("phone", ["0000000000", "999-999-9999", "123-456-7890", "+44 0000 000000", "none", "4.47701E+11"]),
        ("identifier", ["000-00-0000", "99999", "N/A", "XXXX", "123456789"]),
        ("date", ["1900-01-01", "01/01/1900", "0000-00-00", "9999-12-31", "1970-01-01 00:00:00", "NaT", "n/a"]),
        ("email", ["none@example.com", "no-reply@example.co.uk", "unknown"]),
        ("number", ["NaN", "N/A", "-"]),
        ("boolean", ["NA", "unknown"]),
    ],
)
def test_placeholders_are_missing(type, cells):
    assert cleaned(cells, type) == [None] * len(cells)


def test_real_values_that_look_like_placeholders_survive():
    assert cleaned(["Null", "Na", "Blank"], "person_name", role="family_name") == ["null", "na", "blank"]
    assert cleaned(["0", "999999"], "number") == ["0", "999999"]
    assert cleaned(["NA", "ZA", "DE", "N/A"], "category") == ["na", "za", "de", None]
    assert cleaned(["na.li@example.com"], "email") == ["na li example com"]


def test_they_do_not_survive_where_the_column_speaks_against_them():
    assert cleaned(["NULL"] * 5 + ["Lee"], "person_name", role="family_name") == [None] * 5 + ["lee"]
    assert cleaned(["NA", "Mr", "Ms"], "category") == [None, "mr", "ms"]


def test_the_user_names_further_placeholders():
    assert cleaned(["WALK-IN", "walk in", "Lee"], "text", missing=("Walk-in",)) == [None, None, "lee"]
    cells = ["01/02/1911", "1911-01-02", "1911-02-01", "12/25/2001"]
    assert cleaned(cells, "date", missing=("01/02/1911",)) == [None, None, "19110201", "20011225"]


@pytest.mark.parametrize(("strangers", "phone"), [(True, None), (False, "1134960999")])
def test_a_far_too_frequent_value_is_missing_unless_it_is_one_entity_or_merely_common(strangers, phone):
    others = range(150)
    columns = {
        "phone": ["0113 496 0999"] * 200 + [f"0114 496 0{n:03}" for n in others],
        "city": ["Leeds"] * 200 + [f"Town {n}" for n in others],
        "name": [f"Customer {n * strangers}" for n in range(200)] + [f"Other {n}" for n in others],
    }
    fields = {
        "phone": FieldSettings(type="phone"),
        "city": FieldSettings(type="address", role="locality"),
        "name": FieldSettings(type="person_name", role="full_name"),
    }
    result = standardize(raw_records(columns), fields)
    assert (texts_in(result, 0)[0], texts_in(result, 1)[0]) == (phone, "leeds")
