"""Why two records are, or are not, one entity."""

import numpy as np

from er_pipeline.blocking.tables import ROOT, Blocks
from er_pipeline.blocking.tree import blocks_of_pair
from er_pipeline.clustering.binding import implied
from er_pipeline.learning.klsh.tables import KlshModel
from er_pipeline.learning.tables import Model
from er_pipeline.reporting.explaining import obstacles
from er_pipeline.reporting.explaining.case import Case, Facts
from er_pipeline.reporting.explaining.evidence import evidence
from er_pipeline.reporting.explaining.links import Links, shared_identifier

SHOWN_STEPS = 20


def explain_pair(case: Case, model: Model | KlshModel, blocks: Blocks, one: int, other: int) -> Facts:
    weighed, same = evidence(case, model, one, other), bool(case.cluster[one] == case.cluster[other])
    rows = blocks_of_pair(blocks, one, other)
    shared = sorted((_block(case, blocks, row) for row in rows.tolist()), key=lambda block: block["records"])
    if same:
        why = _why_together(case, one, other)
    else:
        blocked = not all(block["too_large"] for block in shared)
        why = why_apart(case, one, other, weighed["model_probability"]) or {
            "reason": "pruned" if blocked else "no_shared_block"
        }
    return {
        "records": [case.described(one), case.described(other)],
        "same_entity": same,
        "why": why,
        "probability": case.probability(one, other),
        "threshold": case.threshold,
        **weighed,
        "blocks": shared,
    }


def why_apart(case: Case, one: int, other: int, model_probability: float) -> Facts | None:
    """None for a pair that nothing forbids, and that was lost before scoring."""
    if obstacle := obstacles.between_records(case, one, other):
        return obstacle
    probability = case.probability(one, other)
    if shared_identifier(case, one, other) or (probability or 0) > case.threshold:
        return obstacles.between_entities(case, one, other) or _clustering(case, one, other)
    if probability is None:
        return None
    rival = obstacles.best_rival(case, one, other) if model_probability > case.threshold else None
    return rival or {"reason": "scored_low"}


def _why_together(case: Case, one: int, other: int) -> Facts:
    if implied(case.judged, len(case.cluster), np.array([one]), np.array([other]))[0][0]:
        reason = "judgement"
    elif field := shared_identifier(case, one, other):
        return {"reason": "identifier", "field": field}
    elif (case.probability(one, other) or 0) > case.threshold:
        return {"reason": "score"}
    else:
        reason = "through_others"
    links = Links.around(case, one)
    steps = links.path(one, other)
    if reason == "through_others" and len(steps) == 1:
        reason = "with_the_group"
    chain = [links.described(case, *step) for step in steps[:SHOWN_STEPS]]
    return {"reason": reason, "chain": chain, "chain_length": len(steps)}


def _clustering(case: Case, one: int, other: int) -> Facts:
    scores = case.pairs.probability[case.between(one, other, case.pairs.left, case.pairs.right)]
    return {
        "reason": "clustering",
        "pairs": int(case.size[case.cluster[[one, other]]].prod()),
        "scored_pairs": len(scores),
        "mean_probability": float(scores.sum() / max(len(scores), 1)),
    }


def _block(case: Case, blocks: Blocks, row: int) -> Facts:
    """Its keys run from the root of the tree down to it."""
    tree, keys, at = blocks.blocks, list[Facts](), row
    while at != ROOT:
        rule, text = blocks.rules[blocks.keys.rule[tree.key[at]]], blocks.keys.text[int(tree.key[at])].as_py()
        keys.insert(0, {"rule": rule.name, "fields": list(rule.fields), "key": None if case.ids_only else text})
        at = int(tree.parent[at])
    return {"keys": keys, "records": len(tree.members.row(row)), "too_large": not tree.small[row]}
