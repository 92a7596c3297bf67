"""Tables for tests of the matching stages, made by the real readers and standardiser."""

import csv
import random
import tempfile
from pathlib import Path

import numpy as np

from er_pipeline.blocking.graph import build_graph
from er_pipeline.blocking.pruning import prune
from er_pipeline.blocking.tree import build_blocks
from er_pipeline.clustering.tables import Judged
from er_pipeline.comparing.edges import compare_edges
from er_pipeline.formats.sources import read_records
from er_pipeline.learning.fitting import fit_model
from er_pipeline.learning.grouping import group_records
from er_pipeline.learning.scoring import score_edges
from er_pipeline.orchestration.assets import PIPELINE
from er_pipeline.settings.blocking import BlockingSettings, PruningSettings
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.fields import FieldSettings
from er_pipeline.settings.model import ModelSettings, SourceSettings
from er_pipeline.standardizing.encoding import standardize

USUAL = [name for name in PIPELINE.routine if name != "database_tables"]  # which is off by default

PERSON = {
    "given": "person_name given_name",
    "family": "person_name family_name",
    "born": "date birth_date",
    "street": "address street",
    "phone": "phone",
}


def standardized(fields, *sources, duplicate_free=()):
    """`fields` maps each column to "type" or "type role". Records are numbered through the sources, in order."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {}
        for number, rows in enumerate(sources):
            path = Path(folder, f"s{number}.csv")
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([["id", *fields], *([at, *row] for at, row in enumerate(rows))])
            settings[path.stem] = SourceSettings(path=path.name, id="id", duplicate_free=number in duplicate_free)
        raw = read_records(settings, Path(folder))
    declared = {name: dict(zip(("type", "role"), kind.split(), strict=False)) for name, kind in fields.items()}
    return standardize(raw, {name: FieldSettings(**kind) for name, kind in declared.items()})


def graph_of(table, **blocking):
    return build_graph(build_blocks(table, BlockingSettings(**blocking)))


def clusters_of(table, judgements=()):
    judged = Judged.of(judgements)
    features = compare_edges(prune(graph_of(table), PruningSettings()), table)
    model = fit_model(features, table, judged, ModelSettings())
    return group_records(score_edges(model, features, table), model, table, judged, ClusteringSettings()).records


def pairs_in(edges):
    return set(zip(edges.left.tolist(), edges.right.tolist(), strict=True))


def f1(cluster, entity):
    def pairs(*labels):
        sizes = np.unique(np.stack(labels), axis=1, return_counts=True)[1]
        return (sizes * (sizes - 1)).sum()

    return 2 * pairs(cluster, entity) / (pairs(cluster) + pairs(entity))


def word(rng, syllables=3):
    return "".join(rng.choice("bcdfghklmnprstvz") + rng.choice("aeiou") for _ in range(syllables))


def slip(rng, text):
    at = rng.randrange(len(text))
    return text[:at] + rng.choice("0123456789" if text[at].isdigit() else "aeinrst") + text[at + 1 :]


def people(homes, seed=0):
    """Distinct people in households of one to three, with the columns of PERSON."""
    rng, rows = random.Random(seed), []
    for _ in range(homes):
        family, street, phone = word(rng), f"{rng.randint(1, 99)} {word(rng)} road", f"02{rng.randrange(10**8):08}"
        for _ in range(rng.choice([1, 1, 2, 3])):
            born = f"{rng.randint(1940, 2005)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            rows.append([word(rng), family, born, street, phone])
    return rows


def retyped(rng, row):
    return ["" if rng.random() < 0.08 else slip(rng, cell) if rng.random() < 0.15 else cell for cell in row]


def with_duplicates(rows, seed=0, copies=(1, 1, 2, 3)):
    """The rows retyped one or more times each, and every new row's entity."""
    rng = random.Random(seed)
    entity = [number for number in range(len(rows)) for _ in range(rng.choice(copies))]
    rng.shuffle(entity)
    return [retyped(rng, rows[number]) for number in entity], np.array(entity)
