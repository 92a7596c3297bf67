import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from er_pipeline.review.differences import MAX_WORDS, mark_differences


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("0161 496 0667", "0161 496 0687", ("0161 496 06[6]7", "0161 496 06[8]7")),
        ("39 Forge Ave", "39 FORGE Avenue", ("39 Forge Ave", "39 FORGE Ave[nue]")),
        ("138 Orchard St", "140 Larch Rd", ("[138 Orchard St]", "[140 Larch Rd]")),
        ("Edward Redfern", "Zoe Redfern", ("[Edward] Redfern", "[Zoe] Redfern")),
        ("Andre\u0301a Roy", "Andrea Roy", ("Andr[e\u0301]a Roy", "Andr[e]a Roy")),
        ("東京都港区芝公園", "東京都北区芝公園", ("東京都[港]区芝公園", "東京都[北]区芝公園")),
    ],
)
def test_marks_fall_where_a_reader_would_put_them(left, right, expected):
    marked = ("".join(f"[{text}]" if mark else text for text, mark in side) for side in mark_differences(left, right))
    assert tuple(marked) == expected


@settings(derandomize=True, max_examples=60)
@given(st.text(), st.text(), st.sampled_from(["", "word " * MAX_WORDS]))
def test_no_text_is_lost_and_what_is_unmarked_agrees(left, right, start):
    sides = mark_differences(start + left, start + right)
    assert ["".join(text for text, _ in side) for side in sides] == [start + left, start + right]
    assert len({"".join(text for text, mark in side if not mark).casefold() for side in sides}) == 1
