import random

import numpy as np
import pandas as pd
import pytest

from er_pipeline_tests.examples import f1, people

OCCASIONAL = ["order_date", "product", "total"]


@pytest.fixture
def orders(workplace):
    rng, customers = random.Random(0), people(120)
    entity = np.array([rng.randrange(len(customers)) for _ in range(600)])
    rows = [
        {
            "order_date": f"2025-{rng.randint(1, 12)}-{rng.randint(13, 28)}",
            "contact name": f"{given} {family}",
            "email": f"{given}.{family}@example.com" * (rng.random() < 0.8),
            "street": street,
            "segment": ["trade", "retail", "staff"][ord(given[0]) % 3],
            "product": rng.choice(["Mug", "Lamp", "Cable"]),
            "total": rng.randint(500, 20_000) / 100,
        }
        for given, family, _, street, _ in map(customers.__getitem__, entity)
    ]
    return pd.DataFrame(rows), entity


def test_the_orders_of_one_customer_are_one_entity_with_or_without_the_email(er, orders):
    table, entity = orders
    table.to_csv("orders.csv", index=False)
    assert er("run", "orders.csv", "--out", "out.csv", "--json").json["ignored"] == OCCASIONAL
    assert f1(pd.read_csv("out.csv")["entity_id"].to_numpy(), entity) > 0.99


def test_a_cell_of_spaces_is_as_empty_as_an_empty_one(er, orders):
    table = orders[0]
    padding = pd.Series([" " * (row % 7) for row in table.index])
    table.assign(segment=table["segment"].mask(table.index % 3 > 0, padding)).to_csv("orders.csv", index=False)
    assert er("init", "orders.csv", "--json").json["ignored"] == OCCASIONAL


def test_orders_that_are_linked_to_others_keep_their_columns(er, orders):
    for name in "shop.csv", "bank.csv":
        orders[0].to_csv(name, index=False)
    assert er("init", "shop.csv", "bank.csv", "--one-to-one", "--json").json["ignored"] == []


def test_orders_that_were_entered_twice_keep_their_columns(er, orders):
    table, entity = orders
    once = table[~pd.Series(entity).duplicated()]
    pd.concat([once, once]).to_csv("orders.csv", index=False)
    assert er("init", "orders.csv", "--json").json["ignored"] == []
