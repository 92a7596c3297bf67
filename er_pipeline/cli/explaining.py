"""The summary of `er explain` as lines for a person."""

from collections.abc import Iterator
from typing import Any

from er_pipeline.cli.lines import aligned, clipped, counted, wrapped

type Facts = dict[str, Any]

VALUE_WIDTH, NAME_WIDTH, SHOWN_BLOCKS, NAMED_FIELDS = 32, 20, 6, 2
SIGNS = {"equal": "=", "different": "≠", "missing": ""}
TOGETHER = {
    "score": "Their score is above the threshold.",
    "judgement": "They were judged the same:",
    "identifier": "They have the same {field}, which is among clustering.identifiers.",
    "through_others": "They are joined through other records:",
    "with_the_group": "Their score is under the threshold, but a small group needs less to join an established one:",
}
STAGES = {
    "judgement": "kept apart by a judgement",
    "duplicate_free": "of one duplicate-free source",
    "rule": "kept apart by clustering.{setting} on {field}",
    "no_shared_block": "no shared block",
    "pruned": "pruned",
    "scored_low": "scored low",
    "rival": "beaten by a rival",
    "clustering": "kept apart by clustering",
}


def explain_lines(summary: Facts) -> Iterator[str]:
    return _pair(summary) if "same_entity" in summary else _record(summary)


def _pair(summary: Facts) -> Iterator[str]:
    (one, other), why = summary["records"], summary["why"]
    names = f"{one['record']} and {other['record']}"
    if summary["same_entity"]:
        yield from wrapped(f"{names} are the same entity: {_entity(one)}.")
        yield from wrapped(TOGETHER[why["reason"]].format_map(why))
        yield from _links(why.get("chain", []), why.get("chain_length", 0))
    else:
        yield from wrapped(f"{names} are different entities: {_entity(one)} and {_entity(other)}.")
        stage = STAGES[why["reason"]].format_map(why)
        yield from wrapped(f"{stage[0].upper()}{stage[1:]}: {_obstacle(why, summary)}")
    yield ""
    yield from wrapped(_score(summary))
    yield from _fields(summary)
    yield ""
    yield from _blocks(summary["blocks"])


def _obstacle(why: Facts, summary: Facts) -> str:
    a, b = why.get("records", ("", ""))
    match why["reason"]:
        case "judgement":
            return f"{a} and {b} were judged different."
        case "duplicate_free":
            return f"no entity takes two records of {why['source']}."
        case "rule":
            return f"it is missing in {' and '.join(why['lacking'])}." if why["lacking"] else f"{a} and {b} differ."
        case "no_shared_block":
            large = " that is small enough to search" * bool(summary["blocks"])
            return f"no rule under [blocking] gave them a common block{large}."
        case "pruned":
            return "they share a block, but too little to pass the limits under [pruning] and [blocking]."
        case "rival":
            outcome = f"the entity of {a} has {b}" if why["won"] else f"{b} also competes for {a}"
            score = "" if why["probability"] is None else f" ({_probability(why['probability'])})"
            return f"an entity takes one record of {why['source']}, and {outcome}{score}."
        case "clustering":
            return (
                f"their entities as a whole are not alike enough. Of {counted(why['pairs'], 'pair')} between them, the "
                f"{why['scored_pairs']:,} that were scored have a mean of {_probability(why['mean_probability'])}."
            )
    return "their score is not above the threshold."


def _score(summary: Facts) -> str:
    own, threshold = _probability(summary["model_probability"]), f"the threshold is {summary['threshold']:.4g}"
    if summary["probability"] is None:
        return f"The pair was never scored. The model would give it {own}; {threshold}."
    final = _probability(summary["probability"])
    return f"Score {final}; {threshold}." + f" The model alone gives {own}." * (own != final)


def _fields(summary: Facts) -> Iterator[str]:
    klsh, (one, other) = summary["method"] == "klsh", summary["records"]
    measure, form = ("distance", ".3f") if klsh else ("effect", "+z.1f")
    rows = [["field", clipped(one["record"], VALUE_WIDTH), "", clipped(other["record"], VALUE_WIDTH), measure]]
    for field in sorted(summary["fields"], key=lambda field: -abs(field[measure])):
        a, b = (_value(field, end) for end in range(2))
        rows.append([clipped(field["field"], NAME_WIDTH), a, SIGNS[field["agreement"]], b, f"{field[measure]:{form}}"])
    if klsh:
        rows.append(["(whole record)", "", "", "", f"{summary['whole_record_distance']:.3f}"])
    yield from aligned(rows, "<<<<>")
    if klsh:
        yield f"The squared distance is {summary['distance']:.3f}. The odds are even at {summary['reach']:.3f}."
    else:
        yield f"The log odds are {summary['log_odds']:+z.1f}. An effect is what they would lose with that field blank."


def _value(field: Facts, end: int) -> str:
    if field["values"] is None:
        return ""
    text = field["values"][end].strip()
    return clipped(text if field["cleaned"][end] else f"(missing) {text}".strip(), VALUE_WIDTH)


def _blocks(blocks: list[Facts]) -> Iterator[str]:
    yield f"They share {counted(len(blocks), 'block')}, the smallest first:" if blocks else "They share no block."
    for block in blocks[:SHOWN_BLOCKS]:
        keys = " and ".join(map(_key, block["keys"]))
        yield clipped(f"  {counted(block['records'], 'record'):>11}{', too many' * block['too_large']}: {keys}")
    yield from _more(len(blocks) - SHOWN_BLOCKS)


def _key(key: Facts) -> str:
    if key["rule"] == "everything":
        return "everything: any two records with a value"
    text = f' "{key["key"]}"' if key["key"] else ""
    fields = key["fields"]
    return f"{key['rule']}{text} in {', '.join(fields) if len(fields) <= NAMED_FIELDS else f'{len(fields)} fields'}"


def _record(summary: Facts) -> Iterator[str]:
    confidence = _probability(summary["confidence"])
    yield from wrapped(f"{summary['record']} is in entity {_entity(summary)}, with a confidence of {confidence}.")
    if summary["values"] is not None:
        yield from (clipped(f"  {_row(member)}") for member in summary["members"])
        yield from _more(summary["entity_size"] - len(summary["members"]))
    if summary["links"]:
        yield f"\nThe links that hold it together, weakest first (the threshold is {summary['threshold']:.4g}):"
        yield from _links(summary["links"], summary["link_count"])
    yield "\nThe nearest outsiders:" if summary["outsiders"] else "\nIt was compared with no record of another entity."
    for outsider in summary["outsiders"]:
        stage = STAGES[outsider["why"]["reason"]].format_map(outsider["why"])
        yield clipped(f"  {_row(outsider)}")
        yield clipped(f"    {_probability(outsider['probability'])} with {outsider['nearest']}: {stage}")
    if summary["links"] or summary["outsiders"]:
        yield "\n`er explain A B` shows one pair field by field."


def _links(links: list[Facts], count: int) -> Iterator[str]:
    def strength(link: Facts) -> str:
        if link["by"] == "score":
            return _probability(link["probability"])
        return "judged the same" if link["by"] == "judgement" else f"the same {link['field']}"

    if links:
        yield from aligned([[link["records"][0], "-", link["records"][1], strength(link)] for link in links], "<<<<")
    yield from _more(count - len(links))


def _row(record: Facts) -> str:
    return f"{record['record']}  {' | '.join(filter(None, (record['values'] or {}).values()))}".rstrip()


def _entity(record: Facts) -> str:
    return f"{record['entity_id']} ({counted(record['entity_size'], 'record')})"


def _probability(probability: float) -> str:
    return f"{probability:.3f}"


def _more(count: int) -> list[str]:
    return [f"  and {count:,} more"] * (count > 0)
