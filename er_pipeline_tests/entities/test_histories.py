"""Promises over seeded random histories of adds, edits, deletes and judgements, through the whole pipeline."""

import random
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import combinations

import pytest

from er_pipeline import Project
from er_pipeline.entities.changes import changes_table
from er_pipeline.entities.ledger import load_ledger, redirects
from er_pipeline.entities.results import Results
from er_pipeline.errors import InputError
from er_pipeline_tests.entities.test_edits import write
from er_pipeline_tests.examples import PERSON, people, slip, with_duplicates

STEPS = 4


def check_ids(before, after, issued, redirected):
    """`before` and `after` give each row's entity id. `issued` has all ids of earlier runs."""
    parts = defaultdict(Counter)
    for key in before.keys() & after.keys():
        parts[before[key]][after[key]] += 1
    for old, sizes in parts.items():
        heir = redirected.get(old, old)
        assert heir <= old, "the oldest id survives a merge"
        assert sizes[heir] == max(sizes.values()), f"id {old} follows its largest part"
    assert not redirected.keys() & set(after.values())
    assert set(after.values()) & issued <= parts.keys(), "no id goes to another entity"


@pytest.mark.parametrize(("seed", "with_ids"), [(0, True), (1, False)])
def test_a_random_history_keeps_the_promises(workplace, seed, with_ids):
    rng, project = random.Random(seed), Project()
    # `note` tells the test which row is which.
    cells, truth = with_duplicates(people(60, seed), seed)
    pool = [dict(zip(PERSON, row, strict=True)) | {"note": f"n{at}"} for at, row in enumerate(cells)]
    rows, waiting = pool[40:], pool[:40]
    judged, before, issued, named = {}, {}, set(), {}
    for step in range(STEPS):
        rng.shuffle(rows)
        write(f"month{step}.csv", rows)
        project.refresh(f"crm=month{step}.csv", **{"id" if with_ids else "ignore": "note"})
        output = Results(project.folder).clusters().to_pylist()
        assert [{name: row[name] or "" for name in pool[0]} for row in output] == rows

        entity = {row["record_id"]: row["entity_id"] for row in output}
        assert len(entity) == len(rows)
        for (left, right), verdict in judged.items():
            if left in entity and right in entity:
                assert (entity[left] == entity[right]) == (verdict == "same")

        after = {row["note"]: row["entity_id"] for row in output}
        merges = redirects(load_ledger(project.folder)).to_pylist()
        check_ids(before, after, issued, {row["old_entity_id"]: row["entity_id"] for row in merges})
        named = named or entity
        changes = changes_table(project.folder, 1).to_pylist()
        assert {row["old_record_id"]: row["old_entity_id"] for row in changes if row["old_entity_id"]} == named
        assert {row["record_id"]: row["entity_id"] for row in changes if row["entity_id"]} == entity
        before, issued = after, issued | set(after.values())

        person = {row["record_id"]: truth[int(row["note"][1:])] for row in output}
        pairs = list(combinations(sorted(entity), 2))
        mistaken = [(a, b) for a, b in pairs if (person[a] == person[b]) != (entity[a] == entity[b])]
        mates = [(a, b) for a, b in pairs if person[a] == person[b]]
        for a, b in [*rng.sample(mistaken, min(2, len(mistaken))), rng.choice(mates), rng.choice(pairs)]:
            verdict = "same" if person[a] == person[b] else "different"
            with suppress(InputError):  # ids of identical rows shift, and so it may contradict earlier ones
                project.label(a, b, verdict)
                judged[a, b] = verdict
        rows = rows[rng.randint(1, 6) :]
        for row in rows[: rng.randint(1, 6)]:
            name = rng.choice([name for name in PERSON if row[name]])
            row[name] = slip(rng, row[name])
        rows += [waiting.pop() for _ in range(rng.randint(1, 8))]
    assert judged
