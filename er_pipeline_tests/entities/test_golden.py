import duckdb
import pytest

from er_pipeline.entities.golden import merge_records
from er_pipeline.entities.layout import origins_table
from er_pipeline.entities.publishing import publish
from er_pipeline.entities.results import Results
from er_pipeline.errors import InputError
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.settings.golden import GoldenSettings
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
        assert connection.sql("FROM filled_values").fetchall() == [(1, "phone", "people", "4", "most_frequent")]


def test_the_output_is_the_input_in_its_order_after_four_columns(resolved, tmp_path):
    raw, clusters = resolved(PEOPLE)
    publish(tmp_path, raw, clusters, merge_records(raw, standardize(raw, FIELDS), clusters), "one")

    out = Results(tmp_path).clusters()
    assert out.column_names[:4] == ["entity_id", "confidence", "source", "record_id"]
    assert out.columns[4:] == raw.cells.columns
    assert out["entity_id"].to_pylist() == [1, 2, 1, 1, 1, 3, 3]
    assert set(out["confidence"].to_pylist()) == {0.9}
    assert Results(tmp_path).sample_merges(5)["record_id"].to_pylist() == ["1", "2", "4", "6", "7"]


ACCOUNTS = """id,group,first,last,street,postcode,updated,balance,deceased,tag
1,a,Ann,Lee,1 Old Rd,LS1 1AA,13/01/2020,"£1,200.10",no,red
2,a,Ann,Lee,1 Old Road,LS1 1AA,02/03/2024 9:00 am,-0.2,N,N/A
3,a,Annabel,Roe,9 New St,N/A,02/03/2024 1:00 pm,90,Yes,green
4,a,,,,YO1 1AA,01/01/2025,unknown,,N/A
5,b,Bo,Chen,,,01/01/1900,7,no,N/A
6,b,Bo,Chen,,,05/05/2021,,FALSE,blue
"""
ACCOUNT_FIELDS = {
    "first": FieldSettings(type="person_name", role="given_name"),
    "last": FieldSettings(type="person_name", role="family_name"),
    "street": FieldSettings(type="address", role="street"),
    "postcode": FieldSettings(type="identifier", role="postcode"),
    "deceased": FieldSettings(type="ignore"),
}


@pytest.fixture
def merged(resolved):
    def merged(text=ACCOUNTS, **settings):
        raw, clusters = resolved(text)
        table = standardize(raw, ACCOUNT_FIELDS)
        return merge_records(raw, table, clusters, ACCOUNT_FIELDS, GoldenSettings(**settings))

    return merged


@pytest.mark.parametrize(
    ("column", "rule", "expected"),
    [
        ("first", "most_frequent", ["Ann", "Bo"]),
        ("first", "longest", ["Annabel", "Bo"]),
        ("tag", "most_frequent", ["red", "blue"]),
        ("tag", "most_recent", ["green", "blue"]),
        ("tag", "all", ["red | green", "blue"]),
        ("balance", "minimum", ["-0.2", "7"]),
        ("balance", "maximum", ["£1,200.10", "7"]),
        ("balance", "sum", ["1289.9", "7"]),
        ("updated", "minimum", ["13/01/2020", "05/05/2021"]),
        ("deceased", "any", ["Yes", "FALSE"]),
    ],
)
def test_each_rule(merged, column, rule, expected):
    assert merged(rules={column: rule}, date="updated").values[column].to_pylist() == expected


def test_an_address_and_a_name_come_whole_from_one_record(merged):
    row = merged(rules={"street": "most_recent", "first": "longest"}, date="updated").values.to_pylist()[0]
    assert [row[name] for name in ("first", "last", "street", "postcode")] == ["Annabel", "Roe", "9 New St", None]
    parted = merged(default="most_recent", date="updated", together={"address": []}).values.to_pylist()[0]
    assert (parted["street"], parted["postcode"]) == ("9 New St", "YO1 1AA")


def test_initials_do_not_outvote_a_name(merged):
    assert merged(ACCOUNTS.replace("Ann,", "A.,").replace("Roe", "Lee")).values["first"][0].as_py() == "Annabel"


def test_a_yes_is_not_outvoted(merged, resolved):
    golden, (raw, clusters) = merged(), resolved(ACCOUNTS)
    assert golden.values["deceased"].to_pylist() == ["conflict: no | Yes", "FALSE"]
    conflicts = origins_table(raw, clusters.records.cluster, golden, conflicts_only=True)
    assert conflicts.select(["value", "record_id"]).to_pydict() == {"value": ["no", "Yes"], "record_id": ["1", "3"]}


def test_records_without_duplicates_are_copied(merged):
    text = "\n".join(ACCOUNTS.splitlines()[::5])
    golden = merged(text, default="most_recent", date="updated", rules={"balance": "sum"})
    assert golden.values["balance"].to_pylist() == ["7"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rules": {"tag": "longst"}}, 'Did you mean "longest"'),
        ({"rules": {"balanse": "sum"}}, 'Did you mean "balance"'),
        ({"rules": {"tag": "sum"}}, "holds no number"),
        ({"default": "most_recent"}, "needs a column of dates"),
        ({"default": "source_priority"}, "needs an order"),
        ({"rules": {"street": "longest", "postcode": "most_frequent"}}, "different rules"),
    ],
)
def test_bad_rules_are_refused(merged, settings, message):
    with pytest.raises(InputError, match=message):
        merged(**settings)
