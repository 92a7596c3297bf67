import itertools
import tomllib
from pathlib import Path

import numpy as np
import pytest

from er_pipeline import Project
from er_pipeline.blocking import plan
from er_pipeline.blocking.pruning import prune
from er_pipeline.blocking.tables import Components
from er_pipeline.settings.blocking import BlockingSettings, PruningSettings, RuleSettings
from er_pipeline.settings.file import load_settings, update_settings
from er_pipeline.storage.assets import asset_path, load_asset
from er_pipeline.tuning import proposal
from er_pipeline.tuning.candidates import candidate_rules
from er_pipeline.tuning.holding_out import halves, sample_of_entities
from er_pipeline.tuning.rule_search import Space, search
from er_pipeline.tuning.screening import shortlist
from er_pipeline.tuning.trials import Bench, are_true, best_pruning, count_true_pairs
from er_pipeline_tests.examples import PERSON, graph_of, people, standardized, with_duplicates

SHARED = Path(__file__).parents[3] / "shared" / "data"
TRUTH = ("--truth", "customers_truth.csv")


def start_from_the_publication(project, field):
    path = project.folder / "er.toml"
    rule = f'[[blocking.rules]]  # mine\nrule = "phonetic_combination"  # sounds\nfields = [\n"{field}", # one\n]\n'
    text = path.read_text().replace("[pruning]", f"{rule}\n# above pruning\n[pruning]", 1)
    path.write_text(text.replace("# min_weight = 1", "min_weight = 2  # as published"))
    return path


def candidates_of_a_run():
    with Project().up_to_date(until="pruned_components"):
        return len(load_asset(asset_path(Project().folder, "pruned_components"), Components).edges)


@pytest.fixture
def weak(project):
    return start_from_the_publication(project, next(iter(project.init()["used"])))


def test_it_proposes_and_writes_only_when_told_to(weak, er):
    text, arguments = weak.read_text(), ("tune", *TRUTH, "--calls", 12, "--budget", 5)
    shown = er(*arguments)
    assert weak.read_text() == text
    tuned = er(*arguments, "--apply", "--json").json
    assert tuned["toml"] in shown.out
    assert tomllib.loads(tuned["toml"]) == tuned["settings"]
    assert tuned["before"]["recall"] + 0.05 < tuned["after"]["recall"]
    for comment in "# mine", "# sounds", "# one", "# above pruning", "# as published", "# Keep an edge only":
        assert comment in weak.read_text()
    compared = candidates_of_a_run()
    assert compared == round(tuned["after"]["pairs_per_record"] * tuned["records"]) <= 5 * tuned["records"]


@pytest.mark.parametrize("proposed", [BlockingSettings(), BlockingSettings(max_neighbours=9, keep_automatic=True)])
def test_comments_outlive_the_rules_that_they_were_on(weak, proposed):
    settings = load_settings(weak.parent).model_copy(update={"blocking": proposed, "pruning": PruningSettings()})
    update_settings(weak.parent, settings)
    for comment in "# mine", "# sounds", "# one", "# above pruning", "# as published":
        assert weak.read_text().count(comment + "\n") == 1


def test_a_worse_plan_is_not_proposed(project, er):
    path = project.folder / "er.toml"
    text = path.read_text()
    answer = er("tune", *TRUTH, "--calls", 1, "--no-automatic", "--apply", "--json").json
    assert answer["after"]["recall"] >= answer["before"]["recall"]
    assert (answer["outcome"], answer["applied"], path.read_text()) == ("nothing_better", False, text)


def test_a_sample_is_searched_and_the_whole_table_measured(weak, monkeypatch):
    monkeypatch.setattr(proposal, "SAMPLE_RECORDS", 200)
    tuned = Project().tune("customers_truth.csv", calls=4, apply=True)
    assert (tuned["searched_records"], tuned["outcome"]) == (200, "better")
    assert candidates_of_a_run() == round(tuned["after"]["pairs_per_record"] * 616)


def test_judgements_serve_once_there_are_enough(weak, er):
    refused = er("tune")
    assert (refused.status, "--truth" in refused.err) == (2, True)
    rows = sorted(line.split(",")[1::-1] for line in Path("customers_truth.csv").read_text().splitlines()[1:])
    same = [f"{a[1]},{b[1]},same" for a, b in itertools.pairwise(rows) if a[0] == b[0]]
    Path("same.csv").write_text("\n".join(["left_id,right_id,verdict", *same]))
    assert er("label", "--from", "same.csv").status == 0
    tuned = er("tune", "--calls", 3, "--json").json
    assert (tuned["truth"], tuned["outcome"]) == (None, "better")
    assert tuned["seen_pairs"] + tuned["unseen_pairs"] == sum(a[0] == b[0] for a, b in itertools.combinations(rows, 2))


def test_the_projects_truth_serves_without_an_argument(weak, er):
    weak.write_text(weak.read_text().replace("# truth = ...", 'truth = "../customers_truth.csv"'))
    assert er("tune", "--calls", 1, "--json").json["truth"].endswith("customers_truth.csv")


@pytest.mark.parametrize("bad", [("--budget", 0), ("--budget", "nan"), ("--calls", 0), ("--seed", -1)])
def test_bad_arguments_are_refused(er, bad):
    answer = er("tune", *bad)
    assert (answer.status, bad[0] in answer.err) == (2, True)


def test_the_best_pruning_is_the_best_of_all_real_prunings():
    rows, entity = with_duplicates(people(80))
    graph = graph_of(standardized(PERSON, rows), max_neighbours=6)
    kept = [prune(graph, PruningSettings(min_weight=w, neighbours=n)).edges for w in range(1, 31) for n in range(1, 7)]
    trial = best_pruning(BlockingSettings(), graph, entity, 0.6)
    assert trial.found == max(are_true(edges, entity).sum() for edges in kept if len(edges) <= 0.6 * len(rows))
    assert trial.found == are_true(prune(graph, trial.pruning).edges, entity).sum()


def test_rules_are_nested_where_no_field_tells_alone():
    rows = [[f"a{a}", f"b{b}"] for a in range(25) for b in range(25) for _ in range(2)]
    table, entity = standardized({"a": "category", "b": "category"}, rows), np.arange(len(rows)) // 2
    bench = Bench(table, entity, plan.automatic_rules(table))
    screened = shortlist(bench, candidate_rules(table, len(rows)), 0)
    assert screened[0].nested
    present = BlockingSettings(rules=(RuleSettings(rule="exact", fields=("a",)),))
    trials = search(bench, Space(bench, present, screened, False, 30), 0.5, 3, 0)
    assert trials[0].found == count_true_pairs(entity)


def test_halves_and_samples_hold_whole_entities():
    entity = np.concatenate([np.repeat(np.arange(40), 2), np.full(5000, -1)])
    seen, unseen = halves(entity, 0)
    assert count_true_pairs(seen) == count_true_pairs(unseen) == 20
    assert not set(seen) & set(unseen) - {-1}
    records = sample_of_entities(entity, seen, 100, 0)
    assert (len(records), count_true_pairs(seen[records])) == (100, 20)


@pytest.mark.skipif(not SHARED.exists(), reason="../shared is absent")
@pytest.mark.parametrize(("name", "field"), [("febrl3", "surname"), ("childcare", "Site name")])
def test_the_publications_rule_is_tuned_to_find_nearly_every_pair(tmp_path, name, field):
    project = Project(tmp_path)
    project.init(SHARED / name / "records.csv", id="id")
    start_from_the_publication(project, field)
    tuned = project.tune(SHARED / name / "truth.csv", calls=4, automatic=False)
    assert tuned["before"]["recall"] < 0.85
    assert tuned["after"]["recall"] >= 0.97
    assert tuned["after"]["pairs_per_record"] <= 20
