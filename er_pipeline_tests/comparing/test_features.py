import itertools
import math
import random

import jellyfish
import numpy as np
import pytest
from rapidfuzz.distance import OSA, Prefix

from er_pipeline.comparing.features import MEASURES, WHOLE_MEASURES, Comparer
from er_pipeline_tests.examples import standardized


def measured(fields, rows):
    """The measures of each row against the next."""
    comparer = Comparer(standardized(fields, rows))
    features = comparer.full(comparer.compare(np.arange(len(rows) - 1), np.arange(1, len(rows))))
    return {
        (field, measure): features[:, row, column]
        for row, field in enumerate([*fields, "whole"])
        for column, measure in enumerate(WHOLE_MEASURES if field == "whole" else MEASURES)
    }


def test_edit_similarity_and_prefix_agree_with_rapidfuzz():
    rng = random.Random(0)
    texts = ["q" + "".join(rng.choices("abc", k=rng.choice([2, 4, 9, 63]))) for _ in range(500)]
    found = measured({"text": "text"}, [[text] for text in texts])
    pairs = list(itertools.pairwise(texts))
    assert found["text", "edit"] == pytest.approx([OSA.normalized_similarity(a, b) for a, b in pairs], abs=0.004)
    prefixes = [Prefix.similarity(*pair) / min(map(len, pair)) for pair in pairs]
    assert found["text", "prefix"] == pytest.approx(prefixes, abs=0.004)


def grams(text):
    text = f"^{text.replace(' ', '')}^"
    return {text[at : at + 3] for at in range(len(text) - 2)}


@pytest.mark.parametrize(("kind", "terms_of"), [("word", lambda text: set(text.split())), ("gram", grams)])
def test_set_measures_agree_with_plain_sets(kind, terms_of):
    rng = random.Random(1)
    words = ["".join(rng.choices("abcd19", k=rng.randint(2, 6))) for _ in range(40)]
    rows = [[" ".join(rng.choices(words, k=rng.randint(2, 6))) for _ in range(2)] for _ in range(300)]
    found = measured({"a": "text", "b": "text"}, rows)
    whole = [terms_of(a) | terms_of(b) for a, b in rows]
    idf = {term: math.log(301 / sum(term in held for held in whole)) for term in set().union(*whole)}
    for field, sets in (("b", [terms_of(b) for _, b in rows]), ("whole", whole)):
        totals = [[sum(map(idf.get, terms)) for terms in (a, b, a & b)] for a, b in itertools.pairwise(sets)]
        assert found[field, f"{kind}_cosine"] == pytest.approx([c / math.sqrt(a * b) for a, b, c in totals], abs=1e-4)
        assert found[field, f"{kind}_containment"] == pytest.approx([c / min(a, b) for a, b, c in totals], abs=1e-4)


def test_missing_is_never_agreement():
    found = measured({"name": "text", "phone": "phone"}, [["ann", ""], ["ann", "N/A"], ["bob", "020 7946 0101"]])
    assert not any(found["phone", measure].any() for measure in MEASURES)


def test_a_value_in_the_wrong_column_is_found():
    found = measured({"given": "text", "family": "text"}, [["marta", "voss"], ["voss", "marta"]])
    assert found["given", "gram_cosine"] == 0
    assert found["given", "found_anywhere"] == pytest.approx(1)


def test_soundex_agrees_with_jellyfish():
    rng = random.Random(2)
    names = ["t" + "".join(rng.choices("aebpdthwkslm", k=rng.randint(1, 5))) for _ in range(800)]
    expected = [jellyfish.soundex(a) == jellyfish.soundex(b) for a, b in itertools.pairwise(names)]
    assert sum(expected) > 20
    assert measured({"name": "text"}, [[name] for name in names])["name", "same_sound"].tolist() == expected


@pytest.mark.parametrize(
    ("kind", "one", "variant", "stranger"),
    [("person_name given_name", "Bill", "William", "Gillian"), ("date", "1990-03-11", "1990-11-03", "1990-02-24")],
)
def test_a_nickname_or_a_swapped_date_counts_as_a_slip(kind, one, variant, stranger):
    close, far = measured({"field": kind}, [[variant], [one], [stranger]])["field", "edit"]
    assert far < 0.7 < 0.85 < close


def test_names_that_changed_columns_agree():
    names = {"given": "person_name given_name", "family": "person_name family_name"}
    found = measured(names, [["Marta", "Voss"], ["Voss", "Marta"]])
    assert found["given", "edit"] == found["family", "edit"] > 0.99
