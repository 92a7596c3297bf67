import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from er_pipeline.standardizing.numbering import numbered


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text("ab\0é ", max_size=9) | st.text(max_size=90)), min_size=1))
def test_agrees_with_arrow(parts):
    parts = [pa.array(["cut off", *texts], pa.large_string())[1:] for texts in parts]
    whole = pa.concat_arrays(parts)
    found, expected = numbered(parts, len(whole), whole.nbytes), whole.dictionary_encode()
    assert found.distinct == expected.dictionary
    assert found.codes.tolist() == expected.indices.to_pylist()
