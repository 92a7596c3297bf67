import csv
from pathlib import Path

import pytest

from er_pipeline import Project
from er_pipeline.errors import InputError
from er_pipeline.formats.sources import read_records
from er_pipeline.settings.file import load_settings
from er_pipeline.settings.model import SourceSettings


def save(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture
def halves(workplace):
    """crm.csv has the example's columns. shop.csv has the same people under other headers, with a full name."""
    with Path("customers.csv").open(encoding="utf-8") as file:
        header, *rows = (row[:9] for row in list(csv.reader(file))[:120])
    save("crm.csv", [header, *rows])
    other = [[row[0], row[8], f"{row[1]} {row[2]}", *row[3:8]] for row in rows]
    save("shop.csv", [["ID", "Contact", "Customer name", "DOB", "Address", "Town", "x7", "Tel"], *other])
    return rows


SHOP = {
    "birth_date": ("DOB",),
    "street": ("Address",),
    "city": ("Town",),
    "postcode": ("x7",),
    "phone": ("Tel",),
    "email": ("Contact",),
}


def test_other_names_are_mapped_matched_and_kept(halves, er):
    said = er("init", "crm.csv", "shop.csv", "--id", "id").err
    assert "Read in crm: first_name + last_name as Customer name" in said
    project = Project()
    settings = load_settings(project.folder)
    assert settings.sources["shop"].columns == SHOP
    assert settings.sources["crm"].columns == {"Customer name": ("first_name", "last_name")}
    assert {name for name, field in settings.fields.items() if field.type != "ignore"} == {*SHOP, "Customer name"}

    clusters = project.run().clusters
    crm, shop = (clusters[clusters["source"] == name] for name in ("crm", "shop"))
    assert (crm["entity_id"].to_numpy() == shop["entity_id"].to_numpy()).mean() > 0.97
    assert list(crm["first_name"]) == [row[1] for row in halves]
    assert list(shop["Tel"]) == [row[7] for row in halves]

    _, first, last, born, street, *_ = halves[0]
    as_crm = {"first_name": first, "last_name": last, "birth_date": born, "street": street}
    as_shop = {"Customer name": f"{first} {last}", "dob": born, "Address": street}
    assert [found["entity_id"] for found in project.match([as_crm, as_shop])] == [crm["entity_id"].iloc[0]] * 2


def test_a_source_that_is_added_later_is_mapped_too(halves):
    project = Project()
    project.init("crm.csv", id="id")
    project.init("shop=shop.csv", id="id")
    settings = load_settings(project.folder)
    assert settings.sources["shop"].columns == SHOP
    assert settings.fields["Customer name"].role == "full_name"
    assert settings.fields["DOB"].type == "ignore"


def test_columns_that_are_merely_of_one_type_stay_apart(workplace):
    save("a.csv", [["name", "height", "ordered"], *([f"n{n}", 150 + n, f"2020-01-{n + 1:02}"] for n in range(25))])
    save("b.csv", [["name", "price", "left"], *([f"n{n}", 150 + n, f"2011-03-{n + 1:02}"] for n in range(25))])
    assert Project().init("a.csv", "b.csv")["mapped"] == {}


def test_a_mapping_by_hand_loses_no_cell_and_names_a_lost_column(tmp_path):
    (tmp_path / "a.csv").write_text("Vorname,Name\n Ann ,Lee\n,Roe\n")

    def read(**columns):
        return read_records({"a": SourceSettings(path="a.csv", columns=columns)}, tmp_path).cells.to_pydict()

    assert read(Name=["vorname", "name"]) == {
        "Vorname": [" Ann ", ""],
        "Name_a": ["Lee", "Roe"],
        "Name": ["Ann Lee", "Roe"],
    }
    with pytest.raises(InputError, match=r'\[sources.a\] columns: "first" is made of "Vornme".*"Vorname"'):
        read(first="Vornme")


def test_titles_are_paired_by_their_words(workplace):
    models = [(f"brand{n % 20}", f"kx{n}", ["cordless phone", "steam iron", "desk lamp"][n % 3]) for n in range(40)]
    save("a.csv", [["title"], *([f"{brand} {model} {kind}"] for brand, model, kind in models)])
    save("b.csv", [["x1"], *([f"new {kind} by {brand}, {model}"] for brand, model, kind in models)])
    assert Project().init("a.csv", "b.csv")["mapped"] == {"b": {"title": ["x1"]}}
