"""Hard cases, planted in ordinary tables."""

import random

import numpy as np
import pytest

from er_pipeline.comparing.edges import VARIANT
from er_pipeline.comparing.features import Comparer
from er_pipeline_tests.examples import PERSON, clusters_of, f1, people, retyped, standardized, with_duplicates, word

HOME, ELSEWHERE = ["12 Quarry Road", "0211223344"], ["7 Linden Close", "0299887766"]
PEOPLE = {
    "relatives": (["Mary", "Okafor", "1961-02-03", *HOME], ["Peter", "Okafor", "1958-07-19", *HOME], False),
    "twins": (["Laura", "Simms", "1983-11-21", *HOME], ["Beth", "Simms", "1983-11-21", *HOME], False),
    "father and son": (["John", "Voss", "1950-04-17", *HOME], ["John", "Voss Jr", "1979-12-02", *HOME], False),
    "moved": (["Ingrid", "Halloran", "1972-05-30", *HOME], ["Ingrid", "Halloran", "1972-05-30", *ELSEWHERE], True),
    "married": (["Noor", "Rashid", "1990-08-14", *HOME], ["Noor", "Whitlock", "1990-08-14", *HOME], True),
    "nickname": (["William", "Thorne", "1966-01-25", *HOME], ["Bill", "Thorne", "1966-01-25", *HOME], True),
}


@pytest.mark.parametrize("case", PEOPLE)
def test_people(case):
    *planted, same = PEOPLE[case]
    cluster = clusters_of(standardized(PERSON, [*planted, *with_duplicates(people(300))[0]])).cluster
    assert (cluster[0] == cluster[1]) == same


def test_a_couple_with_like_names_stays_apart_by_gender():
    rows, entity = with_duplicates(people(300))
    rows = [[*row, "fm"[person % 2]] for row, person in zip(rows, entity, strict=True)]
    couple = [["Daniel", "Simms", "1983-11-21", *HOME, "m"], ["Danielle", "Simms", "", *HOME, "f"]]
    cluster = clusters_of(standardized(PERSON | {"gender": "category gender"}, couple + rows)).cluster
    assert cluster[0] != cluster[1]


def test_a_nickname_in_a_full_name_counts_as_a_slip():
    names = [["Robert Thorne"], ["Bob Thorne"], ["Bob Simms"], ["Tom Thorne"]]
    comparer = Comparer(standardized({"name": "person_name full_name"}, names))
    edit = comparer.compare(np.zeros(3, np.int32), np.arange(1, 4, dtype=np.int32)).edit[:, 0]
    assert edit[0] == VARIANT > max(edit[1:])


def test_a_firms_name_matches_with_and_without_its_legal_form():
    names = ["Norvik Inc", "Norvik", "Haller AG", "Haller", "General Looms Co", "General Mines Co"]
    cluster = clusters_of(standardized({"name": "organisation"}, [[name] for name in names])).cluster
    assert f1(cluster, np.array([0, 0, 1, 1, 2, 3])) == 1


def test_branches_of_one_chain_stay_apart():
    rng = random.Random(0)
    firms = [[f"{word(rng)} {rng.choice(['bakery', 'motors'])}", *row[3:]] for row in people(300)[::3]]
    branches = [["Golden Crust Bakery", *HOME], ["Golden Crust Bakery", *ELSEWHERE]]
    fields = {"name": "organisation", "street": "address street", "phone": "phone"}
    cluster = clusters_of(standardized(fields, [*branches, *with_duplicates(firms)[0]])).cluster
    assert cluster[0] != cluster[1]


def catalogue(rng, count):
    lines = [f"{word(rng)} {word(rng, 2)} {rng.choice(['phone', 'tablet', 'drive'])}" for _ in range(count)]
    return [
        [f"{line} {size} GB", str(size + len(line))] for line in lines for size in rng.sample([32, 64, 128, 256], 2)
    ]


def test_two_sizes_of_one_product_stay_apart():
    rng = random.Random(0)
    rows = catalogue(rng, 150)
    copies = [[title.replace(" GB", "gb") + rng.choice(["", " new"]), price] for title, price in rows[::3]]
    cluster = clusters_of(standardized({"title": "text", "price": "number"}, rows + copies)).cluster
    assert f1(cluster, np.r_[: len(rows), : len(rows) : 3]) > 0.95


def test_two_catalogues_link_without_being_declared_clean_and_keep_a_true_copy():
    rng = random.Random(0)
    rows = catalogue(rng, 150)
    other = [retyped(rng, row[:1]) + row[1:] for row in rows]
    cluster = clusters_of(standardized({"title": "text", "price": "number"}, [*rows, rows[0]], other)).cluster
    assert f1(cluster, np.r_[: len(rows), 0, : len(rows)]) > 0.9
    assert cluster[0] == cluster[len(rows)]


def test_a_table_without_duplicates_is_left_alone():
    cluster = clusters_of(standardized(PERSON, people(500))).cluster
    assert len(set(cluster)) == len(cluster)


def test_identical_rows_are_one_entity():
    assert set(clusters_of(standardized(PERSON, people(1)[:1] * 500)).cluster) == {0}


def test_copies_merge_in_a_table_of_many_columns():
    rng = random.Random(0)
    rows, entity = with_duplicates([[word(rng) for _ in range(50)] for _ in range(150)])
    assert f1(clusters_of(standardized({f"c{at}": "text" for at in range(50)}, rows)).cluster, entity) > 0.99


def test_an_entity_with_two_common_spellings_stays_whole():
    one, other = PEOPLE["nickname"][:2]
    cluster = clusters_of(standardized(PERSON, [one] * 150 + [other] * 150 + with_duplicates(people(200))[0])).cluster
    assert set(cluster[:300]) == {0}
