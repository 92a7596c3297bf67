import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from er_pipeline_tests.standardizing.building import cleaned

FULL, STREET = ("person_name", "full_name"), ("address", "street")
FIRM, TEXT, PHONE, EMAIL = (("organisation", None), ("text", None), ("phone", None), ("email", None))


@pytest.mark.parametrize(
    ("kind", "expected", "spellings"),
    [
        (FULL, "john smith", ["Smith, John", "Prof. Dr. John Smith", "Smith, Mr John", "John Smith, Ph.D."]),
        (FULL, "john smith jr", ["John Smith, Jr.", "Smith, John, Jnr", "Smith Jr., John", "Smith, John Junior"]),
        (FULL, "john smith jr", ["Smith, Jr., John", "John Smith Junior, MD", "John Smith Jr. Esq."]),
        (FULL, "john smith iii", ["John Smith 3rd", "John Smith the 3rd", "Smith, John III"]),
        (FULL, "ann senior", ["Ann Senior", "Senior, Ann"]),
        (FULL, "junior silva", ["Sr. Junior Silva", "Silva, Junior"]),
        (FULL, "anna herr", ["Herr, Anna", "Frau Anna Herr"]),
        (("person_name", "given_name"), "miss", ["Miss"]),
        (("person_name", "family_name"), "smith sr", ["Smith Senior", "Smith, Snr."]),
        (FIRM, "jp lee sons", ["The J.P. Lee and Sons Company, Limited", "JP Lee & Sons Co. Ltd"]),
        (FIRM, "acme intl", ["Acme Int'l L.L.C.", "Acme International Limited Liability Company"]),
        (FIRM, "bau", ["Bau G.m.b.H.", "Bau Gesellschaft mit beschränkter Haftung", "Bau GmbH & Co. KG", "Bau"]),
        (FIRM, "ltd edition spa", ["Limited Edition Spa"]),
        (FIRM, "ag", ["AG", "A.G. Ltd"]),
        (FIRM, "the", ["The"]),
        (FIRM, None, ["N/K", "n/a"]),
        (STREET, "12 n 5th street apt 4", ["12 North Fifth St. #4", "12 N 5th Street, Apt #4", "12 N. 5th St Flat 4"]),
        (STREET, "3 saint johns road", ["3 St. John's Rd", "3 Saint Johns Road"]),
        (STREET, "9 21st avenue nw", ["9 Twenty-First Ave N.W.", "#9 21st Av Northwest"]),
        (STREET, "haupt street 5", ["Hauptstraße 5", "Hauptstr. 5", "Haupt-Str.5"]),
        (STREET, "calle mayor 2", ["C/ Mayor, 2", "Calle Mayor 2"]),
        (("address", "locality"), "saint albans", ["St. Albans", "Saint Albans"]),
        (EMAIL, "jolee gmail com", ["Jo.Lee+shop@gmail.com", "jolee@GoogleMail.com"]),
        (EMAIL, "jo lee example com", ["jo.lee+a@example.com", "Lee, Jo <jo.lee@example.com>"]),
        (EMAIL, "a example com b example org", ["b@example.org; a@example.com", "A <a@example.com>,b@example.org"]),
        (EMAIL, "a example com", ["a@example.com|A@example.com", "none@example.com, a@example.com"]),
        (PHONE, "1134960101 7700900123", ["07700 900123; 0113 496 0101", "+44 113 496 0101 / 07700900123"]),
        (PHONE, "1134960101", ["0113/4960101", "0113 496 0101/02", "0113 496 0101, ext. 2", "0000000000|01134960101"]),
        (TEXT, "cola 1500ml", ["Cola 1.5 L", "cola 1,5l", "Cola 1500 ml", "Cola 1,500ml", "Cola 150cl"]),
        (TEXT, "cola 15000ml", ["Cola 15 L"]),
        (TEXT, "kxtg6700b 16gb", ["KX-TG6700B 16 GB", "KXTG6700B, 16GB"]),
        (TEXT, "32 in tv", ['32" TV', "32 inch TV", "32-Inch TV", "32” TV"]),
        (TEXT, "apollo 13 pp 10 34 1994 l lee", ['"Apollo 13", pp. 10-34, 1994 L. Lee']),
        (TEXT, "2 in 1 3 year plan", ["2-in-1 3-year plan", "2 in 1 3 year plan"]),
    ],
)
def test_known_variants_come_out_equal(kind, expected, spellings):
    assert cleaned(spellings, kind[0], role=kind[1]) == [expected] * len(spellings)


PIECES = [*'0159 ,.;/-#@+"\x01', "st", "str", "the ", " and", "dr ", " jr", "l", "kg", "5550142", ",000", "é"]


@pytest.mark.parametrize("kind", [FULL, STREET, FIRM, TEXT, PHONE, EMAIL])
@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=20))
def test_any_cell_becomes_words_with_single_spaces(kind, cells):
    for text in filter(None, cleaned(cells, kind[0], role=kind[1])):
        assert all(word.isascii() and word.isalnum() for word in text.split(" "))
