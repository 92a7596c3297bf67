import random
import uuid
from pathlib import Path

import pyarrow as pa
import pytest

from er_pipeline.errors import InputError
from er_pipeline.formats.reading import read_table
from er_pipeline.settings.fields import MAX_FIELDS
from er_pipeline.standardizing.profiling import propose_fields

CUSTOMERS = Path(__file__).parents[2] / "data" / "customers.csv"
ROWS = 200


def kinds(cells):
    proposals = propose_fields(cells if isinstance(cells, pa.Table) else pa.table(cells))
    return [p.settings.type + (f"/{p.settings.role}" if p.settings.role else "") for p in proposals.values()]


@pytest.mark.parametrize(
    "headers",
    [
        "id first_name last_name birth_date street city postcode phone email loaded_at",
        "Kundennr Vorname Name Geburtsdatum Straße Ort PLZ Telefon E-Mail Geändert",
        "ID Prénom Nom DateDeNaissance Adresse Ville CodePostal Téléphone Courriel Créé_le",
        "id nombre apellidos fecha_nacimiento dirección ciudad cp móvil correo creado",
        "c0 c1 c2 c3 c4 c5 c6 c7 c8 c9",
    ],
)
def test_customers_are_understood_under_any_headers(headers):
    assert kinds(read_table(CUSTOMERS).rename_columns(headers.split())) == [
        "ignore",
        "person_name/given_name",
        "person_name/family_name",
        "date/birth_date",
        "address/street",
        "address/locality",
        "identifier/postcode",
        "phone",
        "email",
        "ignore",
    ]


@pytest.mark.parametrize(
    ("header", "make", "kind"),
    [
        ("c1", lambda r: f"{r.randint(1950, 2020)}{r.randint(1, 12):02}{r.randint(1, 28):02}", "date"),
        ("c1", lambda r: f"07700900{r.randrange(1000):03}", "phone"),
        ("c1", lambda r: f"{r.randint(200, 999)}-555-01{r.randrange(100):02}", "phone"),
        ("c1", lambda r: str(r.randint(1990, 2020)), "category"),
        ("c1", lambda r: f"{r.randrange(99999):05}", "identifier"),
        ("c1", lambda r: f"900-{r.randint(10, 99)}-{r.randint(1000, 9999)}", "identifier/personal_id"),
        ("c1", lambda r: f"{r.uniform(1, 5000):,.2f} €", "number"),
        ("c1", lambda r: f"{r.uniform(50, 55):.6f}", "number"),
        ("c1", lambda r: str(r.randint(18, 90)), "number"),
        ("c1", lambda r: str(r.randint(1, 5)), "ordinal"),
        ("c1", lambda r: r.choice(["Low", "Medium", "High"]), "ordinal"),
        ("c1", lambda r: r.choice("MF"), "category/gender"),
        ("c1", lambda r: str(uuid.UUID(int=r.getrandbits(128))), "ignore"),
        ("c1", lambda r: "web", "ignore"),
        ("c1", lambda r: r.choice(["", "N/A"]), "ignore"),
        ("email_opt_in", lambda r: r.choice(["Yes", "no"]), "boolean"),
        ("phone_type", lambda r: r.choice(["home", "work", "mobile"]), "category"),
        ("birth_weight", lambda r: f"{r.uniform(2, 5):.1f}", "number"),
        ("market_cap", lambda r: str(r.randint(1, 9000) * 1000), "number"),
        ("house_no", lambda r: str(r.randint(1, 200)), "address"),
        ("ip_address", lambda r: f"192.0.2.{r.randrange(256)}", "identifier"),
        ("paid_at", lambda r: f"2024-05-{r.randint(10, 28)} 10:{r.randint(10, 59)}:07", "date"),
        ("updated", lambda r: str(r.randint(1_600_000_000, 1_700_000_000)), "ignore"),
        ("created_by", lambda r: r.choice(["Anna Smith", "Paul Jones"]), "ignore"),
        ("customer_id", lambda r: f"C{r.getrandbits(40)}", "ignore"),
        ("customer_id", lambda r: f"C{r.randrange(150)}", "identifier"),
        ("name", lambda r: f"{r.choice(['Anna', 'Olu'])} {r.choice(['Smith', 'Voss'])}", "person_name/full_name"),
        ("name", lambda r: f"{r.choice(['Smith', 'Kiln'])} {r.choice(['Ltd', 'GmbH', 'Tools'])}", "organisation"),
        ("name", lambda r: f"Cordless drill {r.randint(10, 99)}V with case", "text"),
        ("notes", lambda r: " ".join(r.choices(["some", "more", "words"], k=40)), "long_text"),
    ],
)
def test_a_column_is_judged_by_header_and_values(header, make, kind):
    rng = random.Random(1)
    other = [f"user{n}@example.com" for n in range(ROWS)]
    assert kinds({header: [make(rng) for _ in range(ROWS)], "other": other})[0] == kind


def test_unfamiliar_names_are_people_where_there_is_a_birth_date():
    names = ["Olu Bankole", "Siti Rahayu"]
    assert kinds({"name": names, "dob": ["1984-03-17", "1990-07-29"]})[0] == "person_name/full_name"


def test_row_numbers_of_several_sources_are_ignored():
    assert kinds({"c1": [str(n) for n in [*range(1, 60), *range(1, 40)]]}) == ["ignore"]


def test_agreement_everywhere_is_evidence_among_few_rows_or_copies():
    assert kinds({"name": ["Anna Voss", "Ana Voss"], "city": ["Leeds"] * 2})[1] == "address/locality"
    assert kinds({"id": [str(n) for n in range(ROWS)], "city": ["Leeds"] * ROWS}) == ["ignore", "address/locality"]


def test_the_order_of_rows_has_no_effect_and_a_sparse_column_is_seen():
    rows = range(20_000)
    cells = pa.table({"a": [f"item {n % 7000}" for n in rows], "b": [None] * 19_999 + ["jo@example.com"]})
    assert propose_fields(cells) == propose_fields(cells.take(random.Random(1).sample(rows, len(rows))))
    assert kinds(cells)[1] == "email"


def test_a_wide_table_keeps_its_most_telling_columns():
    cells = {f"c{n}": ["1.5", "2.5"] for n in range(MAX_FIELDS + 5)} | {"surname": ["Lee", "Voss"]}
    found = kinds(cells)
    assert (found.count("ignore"), found[-1]) == (6, "person_name/family_name")


def test_options_leave_columns_out():
    cells = pa.table({"ref": ["a1"], "city": ["Leeds"], "surname": ["Lee"]})
    proposals = propose_fields(cells, ignore=["city"], ids=["ref"])
    assert [p.settings.type for p in proposals.values()] == ["ignore", "ignore", "person_name"]
    with pytest.raises(InputError, match='Did you mean "city"'):
        propose_fields(cells, ignore=["citty"])
