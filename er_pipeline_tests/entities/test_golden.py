import duckdb

from er_pipeline.entities.golden import merge_records
from er_pipeline.entities.publishing import publish
from er_pipeline.entities.results import Results
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.standardizing.encoding import standardize

PEOPLE = """id,group,name,phone,city,Source
4,a,A. Lee,0113 496 0101,,N/A
3,b,Bo Chen,0000000000,,
2,a,Ann Lee,0000000000,York,-
1,a,Lee,,,fair
5,a,Ann LEE,,York,web
6,c,AL ROE,,Hull,
7,c,Al Roe,,Hull,
"""
FIELDS = {"name": FieldSettings(type="person_name"), "phone": FieldSettings(type="phone")}


def test_the_fullest_record_has_its_gaps_filled_and_each_value_names_its_record(resolved, tmp_path):
    raw, clusters = resolved(PEOPLE)
    publish(tmp_path, raw, clusters, merge_records(raw, standardize(raw, FIELDS), clusters), "one")

    golden = Results(tmp_path).golden().drop_columns(["id", "group", "source"])
    assert golden.column_names == ["entity_id", "record_count", "record_id", "name", "phone", "city", "Source_input"]
    assert [tuple(row.values()) for row in golden.to_pylist()] == [
        (1, 4, "5", "Ann LEE", "0113 496 0101", "York", "web"),
        (2, 1, "3", "Bo Chen", "0000000000", "", ""),
        (3, 2, "6", "AL ROE", "", "Hull", ""),
    ]
    with duckdb.connect(tmp_path / "results.duckdb", read_only=True) as connection:
        assert connection.sql("FROM filled_values").fetchall() == [(1, "phone", "people", "4")]


def test_the_output_is_the_input_in_its_order_after_four_columns(resolved, tmp_path):
    raw, clusters = resolved(PEOPLE)
    publish(tmp_path, raw, clusters, merge_records(raw, standardize(raw, FIELDS), clusters), "one")

    out = Results(tmp_path).clusters()
    assert out.column_names[:4] == ["entity_id", "confidence", "source", "record_id"]
    assert out.columns[4:] == raw.cells.columns
    assert out["entity_id"].to_pylist() == [1, 2, 1, 1, 1, 3, 3]
    assert set(out["confidence"].to_pylist()) == {0.9}
    assert Results(tmp_path).sample_merges(5)["record_id"].to_pylist() == ["1", "2", "4", "6", "7"]
