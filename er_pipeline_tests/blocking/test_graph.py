import random
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from er_pipeline.blocking.graph import build_graph, share_a_block
from er_pipeline.blocking.pruning import connected, prune
from er_pipeline.blocking.tree import blocks_of_pair, build_blocks
from er_pipeline.settings.blocking import BlockingSettings, PruningSettings
from er_pipeline_tests.examples import PERSON, f1, graph_of, pairs_in, people, standardized, with_duplicates

TWO = {"name": "text", "town": "text"}


@pytest.mark.parametrize("seed", range(5))
def test_weights_count_shared_blocks(seed):
    rng = random.Random(seed)
    rows = [[" ".join(rng.sample("abcdefghijklmnop", 3)), rng.choice("xyz")] for _ in range(60)]
    edges = graph_of(standardized(TWO, rows), rules=[{"rule": "tokens", "fields": ["name"]}], max_neighbours=60).edges
    shared = {(a, b): len({*rows[a][0].split()} & {*rows[b][0].split()}) for a, b in combinations(range(60), 2)}
    assert dict(zip(zip(edges.left, edges.right, strict=True), edges.weight, strict=True)) == +Counter(shared)


def test_a_nested_rule_pairs_only_within_both_keys():
    table = standardized(TWO, [["ann", "york"], ["ann", "york"], ["ann", "hull"], ["bob", "hull"]])
    rule = {"rule": "exact", "fields": ["name"], "then": [{"rule": "exact", "fields": ["town"]}]}
    blocks = build_blocks(table, BlockingSettings(rules=[rule]))
    assert pairs_in(build_graph(blocks).edges) == {(0, 1)}
    rows = blocks_of_pair(blocks, 0, 1)
    assert blocks.keys.text.take(blocks.blocks.key[rows]).to_pylist() == ["ann", "york"]
    assert (blocks.blocks.level[rows].tolist(), blocks.blocks.parent[rows[1]]) == ([1, 2], rows[0])
    assert share_a_block(blocks, np.array([0, 0]), np.array([1, 2])).tolist() == [True, False]


@pytest.mark.parametrize("rules", [[], [{"rule": "exact", "fields": ["name"]}]])
def test_a_block_over_the_cap_is_split_by_another_field(rules):
    rows = [[f"name{number % 20}", f"town{number // 20}"] for number in range(400)]
    graph = graph_of(standardized(TWO, [*rows, rows[137]]), rules=rules, max_block_size=5)
    assert (137, 400) in pairs_in(prune(graph, PruningSettings(neighbours=5)).edges)


@pytest.mark.parametrize("rules", [[], [{"rule": "everything", "fields": ["name"]}]])
def test_identical_rows_stay_connected_by_few_edges(rules):
    count = 20_000
    components = prune(graph_of(standardized(TWO, [["ann", "york"]] * count), rules=rules), PruningSettings())
    assert len(components.edges) < 10 * count
    assert not components.records.component.any()


def test_a_duplicate_free_source_is_never_paired_with_itself():
    rows = [["ann", "york"], ["ann", "york"]]
    pairs = pairs_in(graph_of(standardized(TWO, rows, rows, duplicate_free=[0])).edges)
    assert pairs == set(combinations(range(4), 2)) - {(0, 1)}


def test_the_automatic_plan_finds_the_true_pairs():
    rows, entity = with_duplicates(people(1000))
    edges = prune(graph_of(standardized(PERSON, rows)), PruningSettings(neighbours=5)).edges
    true = entity[edges.left] == entity[edges.right]
    assert f1(connected(len(rows), edges.left[true], edges.right[true]), entity) > 0.995
    assert len(edges) <= 5 * len(rows)


def test_pruning_by_weight_splits_components():
    table = standardized(TWO, [["a b", "x"], ["a b c", "x"], ["c d", "x"]])
    graph = graph_of(table, rules=[{"rule": "tokens", "fields": ["name"]}])
    assert prune(graph, PruningSettings()).records.component.tolist() == [0, 0, 0]
    assert prune(graph, PruningSettings(min_weight=2)).records.component.tolist() == [0, 0, 2]


@pytest.mark.parametrize("seed", range(5))
def test_components_agree_with_networkx(seed):
    graph = nx.gnm_random_graph(300, 220, seed=seed)
    lowest = {node: min(component) for component in nx.connected_components(graph) for node in component}
    left, right = np.array(graph.edges, np.int32).T.copy()
    assert connected(300, left, right).tolist() == [lowest[node] for node in range(300)]
