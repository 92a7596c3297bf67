import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from er_pipeline.standardizing.text import texts_of, words
from er_pipeline_tests.standardizing.building import cleaned, numbers


@pytest.mark.parametrize(
    ("type", "expected", "spellings"),
    [
        (
            "person_name",
            "zoe obrien",
            ["Zoë O'Brien", " ZOE  O’BRIEN ", "Zoe\u0308 O´Brien", "Zo&euml;\xa0O&#39;Brien"],
        ),
        ("person_name", "giorgos papadakis", ["Γιώργος Παπαδάκης", "ΓΙΩΡΓΟΣ ΠΑΠΑΔΑΚΗΣ"]),
        ("person_name", "andrey", ["Андрей", "АНДРЕЙ", "Андреи\u0306"]),
        ("person_name", "isik", ["Işık", "IŞIK", "İŞİK"]),
        ("person_name", "wang xiao ming", ["王小明"]),
        ("address", "haupt street 5", ["Hauptstraße 5", "HAUPTSTRASSE, 5."]),
        ("organisation", "smith notary", ["Smith&notary", "Smith &amp; Notary", "<b>Smith</b><br/><Notary>"]),
        ("phone", "1134960101", ["0113 496 0101", "+44 (0)113 496 0101", "0044 113 4960101", "441134960101"]),
        ("phone", "3125550142", ["(312) 555-0142", "1-312-555-0142", "+1 312.555.0142 ext. 12", "3125550142.0"]),
        ("phone", "639981234", ["06 39 98 12 34", "0639981234", "+33 6 39 98 12 34", "33639981234"]),
        ("phone", "9165550142", ["8 (916) 555-01-42", "+7 916 555 01 42"]),
        ("identifier", "ab123c", ["AB-123 c", "ab.123/C"]),
        ("identifier", "2134", ["02134", "2134", "2134.0"]),
        ("email", "jo lee example com", ["Jo.Lee@Example.com ", "mailto:jo.lee@example.com", "J <jo.lee@example.com>"]),
        ("date", "19840317", ["1984-03-17", "17/03/1984", "3/17/84", "17.3.1984", "19840317", "17031984", "30758"]),
        ("date", "19840317", ["17 March 1984", "Sat, Mar 17th, 1984", "17MAR84", "17. März 1984", "1984年3月17日"]),
        ("date", "19840317", ["1984-03-17T23:10:00+02:00", "3/17/1984 9:05 PM", "17 de marzo de 1984"]),
        ("number", "1250p5", ["1250.5", "$1,250.50", "1.250,50 €", "EUR 1 250,5", "1'250.50", "+1.2505E3", "£1250.5"]),
        ("number", "m12", ["-12", "(12.00)", "12-", "−12", "-$12", "$-12"]),
        ("number", "0", ["0", "-0.0", "0,00"]),
        ("boolean", "1", ["Yes", "TRUE", "1", "1.0", "ja", "Sí"]),
    ],
)
def test_spellings_of_one_value_come_out_equal(type, expected, spellings):
    assert cleaned(spellings, type) == [expected] * len(spellings)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text(st.characters(codec="ascii", exclude_characters="&")), min_size=1))
def test_words_agree_with_a_plain_reference(cells):
    cells = [f"{cell}zz{cell}" for cell in cells]
    assert words(texts_of(cells)).to_pylist() == [
        " ".join(re.findall("[a-z0-9]+", re.sub("['`]", "", c.lower()))) for c in cells
    ]


def test_long_text_is_cut():
    assert cleaned(["abc " * 300_000, "é" * 5000], "long_text") == [("abc " * 250).strip(), "e" * 1000]


def test_the_column_decides_between_day_and_month():
    assert cleaned(["03/04/2001", "25/12/2001"], "date")[0] == "20010403"
    assert cleaned(["03/04/2001", "12/25/2001"], "date")[0] == "20010304"
    assert cleaned(["03/04/2001", "12/25/2001"], "date", day_first=True) == ["20010403", "20011225"]
    assert cleaned(["03/04/2001"], "date", day_first=False) == ["20010304"]


def test_each_source_may_have_its_own_convention():
    cells = ["03/04/2001", "25/12/2001", "26/12/2001", "03/04/2001", "12/25/2001", "03/04/2001"]
    dates = cleaned(cells, "date", source=[0, 0, 0, 1, 1, 2])
    assert [dates[0], dates[3], dates[5]] == ["20010403", "20010304", "20010403"]


def test_a_mistyped_date_keeps_its_digits_but_has_no_number():
    cells = ["1984-03-17", "31/02/1984", "19841317", "1984-0317-1", "spring 1984"]
    assert cleaned(cells, "date") == ["19840317", "19840231", "19841317", "198403171", "spring 1984"]
    assert numbers(cells, "date") == [(date(1984, 3, 17) - date(1970, 1, 1)).days, None, None, None, None]


def test_nobody_is_born_in_the_2040s():
    assert cleaned(["17/03/45"], "date", role="birth_date") == ["19450317"]


def test_the_column_decides_the_decimal_sign():
    assert numbers(["1,250", "3.5"], "number") == [1250, 3.5]
    assert numbers(["1,250", "1.250", "3,5"], "number") == [1.25, 1250, 3.5]
    assert numbers(["1.250"], "number", decimal=",") == [1250]
    assert numbers(["5 kg", "5"], "number") == [None, 5]


def test_ordinals_have_ranks():
    assert numbers(["3", "0"], "ordinal") == [3, 0]
    assert numbers(["High.", "none", "odd"], "ordinal", order=("none", "low", "high")) == [2, 0, None]
    assert numbers(["A+", "a", "B"], "ordinal", order=("B", "A", "A+")) == [2, 1, 0]


def test_genders_are_spelt_one_way():
    assert cleaned(["Male", "M", "female", "W", "X", "U"], "category", role="gender") == ["m", "m", "f", "f", "x", None]
