import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from er_pipeline.standardizing.numbering import numbered


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("abé ", max_size=3) | st.text(max_size=90)), st.randoms())
def test_agrees_with_arrow(texts, rng):
    column, order = (
        pa.array(texts, pa.large_string()),
        np.array(rng.sample(range(len(texts)), len(texts) // 2), np.int32),
    )
    for found, rows in (numbered(column), column), (numbered(column, order), column.take(order)):
        expected = rows.dictionary_encode()
        assert found.distinct == expected.dictionary
        assert found.codes.tolist() == expected.indices.to_pylist()
