"""The summary of `er tune` as lines for a person."""

from collections.abc import Iterator
from typing import Any

OUTCOMES = {
    "better": "Proposed, in place of the present [blocking] and [pruning]:",
    "cut_to_budget": "The present settings find more, but exceed the budget. The best found within it:",
    "nothing_better": "No plan within the budget found more true pairs. The present settings stay.",
    "nothing_fits": "No plan found true pairs within the budget, which the present settings exceed. Raise --budget.",
}


def tune_lines(summary: dict[str, Any]) -> Iterator[str]:
    yield (
        f"Searched with {summary['seen_pairs']:,} true pairs. "
        f"Recall is on {summary['unseen_pairs']:,} others, of entities that the search did not see."
    )
    if summary["searched_records"] < summary["records"]:
        yield (
            f"Plans were tried on a sample of {summary['searched_records']:,} records. "
            f"The figures are for all {summary['records']:,}."
        )
    yield f"          recall  pairs per record (budget {summary['budget']:g})"
    for name in ("before", "after") if summary["toml"] is not None else ("before",):
        yield f"  {name:6}  {summary[name]['recall']:.4f}  {summary[name]['pairs_per_record']:.1f}"
    if not summary["truth"]:
        yield "Note: the true pairs are the judgements. Those from `er review` favour the rules that found them."
    yield OUTCOMES[summary["outcome"]]
    if summary["toml"] is not None:
        yield f"\n{summary['toml']}"
        yield (
            "Wrote it to er.toml. The next run uses it."
            if summary["applied"]
            else "er.toml is unchanged. Repeat the command with --apply to write it."
        )
