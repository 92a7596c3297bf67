from itertools import product

import pandas as pd
import pytest

from er_pipeline.settings.file import load_settings


def shirts(colours=("Black", "Navy", "Red"), sizes=("S", "M", "L", "XL")):
    rows = product(["Alder Oxford Shirt", "Brenta Rain Jacket"], colours, sizes)
    return pd.DataFrame([{"title": " ".join(row), "colour": row[1], "size": row[2]} for row in rows])


def test_variants_stay_apart_and_their_copies_merge(er, workplace):
    table = shirts()
    pd.concat([table, table[:3].map(str.upper)]).to_csv("shirts.csv", index=False)
    said = er("run", "shirts.csv", "--out", "out.csv").err
    assert "Records stay apart if they differ in colour or size" in said
    entity = pd.read_csv("out.csv")["entity_id"].tolist()
    assert len(set(entity)) == len(table)
    assert entity[-3:] == entity[:3]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (shirts(colours=("Black", "Blk", "Red")), ("size",)),
        (shirts(sizes=("S", "Small", "L", "Large")), ("colour",)),
        (shirts(sizes=("XS", "XXS", "XL", "XXL")), ("colour", "size")),
        (shirts().assign(size=[f"{at} x {at + 3} cm" for at in range(24)]), ("colour",)),
        (shirts().assign(email=[f"buyer{at % 9}@example.com" for at in range(24)]), ()),
        (shirts().drop(columns="colour").rename(columns={"title": "company"}), ()),
    ],
    ids=["abbreviated colours", "abbreviated sizes", "like sizes", "free text", "orders", "firms"],
)
def test_the_rule_is_proposed_only_for_a_catalogues_listed_values(er, workplace, table, expected):
    table.to_csv("table.csv", index=False)
    assert er("init", "table.csv").status == 0
    assert load_settings(workplace / "er_project").clustering.never_conflict == expected


def test_a_rule_that_the_user_has_removed_stays_away(er, workplace):
    shirts().to_csv("shirts.csv", index=False)
    er("init", "shirts.csv")
    settings = workplace / "er_project" / "er.toml"
    settings.write_text(settings.read_text().replace('never_conflict = ["colour", "size"]', ""))
    assert er("run", "--json").json["never_conflict"] == []
