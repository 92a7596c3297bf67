import re
from collections import Counter
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from er_pipeline.errors import InputError
from er_pipeline.settings.fields import MAX_FIELDS, FieldSettings, FieldType
from er_pipeline.standardizing.encoding import standardize
from er_pipeline.standardizing.tables import MISSING
from er_pipeline_tests.standardizing.building import raw_records, texts_in

TYPES = [name for name in get_args(FieldType.__value__) if name != "ignore"]
TEXT = FieldSettings(type="text")
CELLS = st.none() | st.text(max_size=8) | st.text("0123456789 .,-/+e$", max_size=24) | st.sampled_from(["a b a", "B"])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=12), st.randoms())
def test_the_tables_keep_their_declarations_for_any_cells_in_any_order(rows, random):
    columns = {name: [row[index % 2] for row in rows] for index, name in enumerate(TYPES)}
    fields = {name: FieldSettings(type=name) for name in TYPES}
    result = standardize(raw_records(columns), fields)
    text, words, codes = result.values.text.to_pylist(), result.tokens.text.to_pylist(), result.records.codes

    assert all(re.fullmatch("[a-z0-9]+( [a-z0-9]+)*", value) for value in text)
    for field, column in zip(result.fields, codes.T, strict=True):
        assert list(dict.fromkeys(column[column != MISSING])) == list(range(field.start, field.stop))
        assert len(set(text[field.start : field.stop])) == field.stop - field.start
    assert result.values.records.tolist() == np.bincount(codes[codes != MISSING]).tolist()
    assert [" ".join(words[token] for token in result.values.tokens.row(row)) for row in range(len(text))] == text
    assert words == list(dict.fromkeys(" ".join(text).split()))
    held = Counter(word for row in codes for word in {w for code in row[row != MISSING] for w in text[code].split()})
    assert result.tokens.records.tolist() == [held[word] for word in words]

    shuffled = standardize(raw_records(columns, input_order=random.sample(range(len(rows)), len(rows))), fields)
    assert shuffled.values.text.to_pylist() == text
    np.testing.assert_array_equal(shuffled.records.codes, codes)
    np.testing.assert_array_equal(shuffled.values.number, result.values.number)


def test_fields_may_be_all_missing():
    raw = raw_records({"empty": [None], "name": ["Lee"], "id": ["1"]})
    result = standardize(raw, {"empty": TEXT, "id": FieldSettings(type="ignore"), "name": TEXT})
    assert [(field.name, field.start, field.stop) for field in result.fields] == [("empty", 0, 0), ("name", 0, 1)]
    assert texts_in(standardize(raw, {"empty": TEXT})) == [None]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": FieldSettings(type="ignore")}, "No column is left"),
        ({"nmae": TEXT}, 'no source has a column "nmae". Did you mean "name"'),
        ({f"c{n}": TEXT for n in range(MAX_FIELDS + 1)}, "the limit is 64"),
    ],
)
def test_unusable_fields_are_refused(fields, message):
    raw = raw_records({"name": ["Lee"]} | {f"c{n}": ["x"] for n in range(MAX_FIELDS + 1)})
    with pytest.raises(InputError, match=message):
        standardize(raw, fields)
