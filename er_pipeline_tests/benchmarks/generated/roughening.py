"""Damage that spares nothing. Real tables have it, so that some of their true pairs can hardly be recognised."""

from dataclasses import replace

from .dice import Dice
from .writing import mistyped


def roughened(generated, seed):
    """The same records with values lost, cut, padded, replaced and mistyped, and perhaps a redundant column."""
    dice, force = Dice(f"rough {generated.kind} {seed}"), Dice(f"force {generated.kind} {seed}").uniform(0.3, 1.3)
    width = len(generated.sources[0].header)
    rates = [[force * most * dice.random() for most in (0.22, 0.2, 0.1, 0.12, 0.12)] for _ in range(width)]
    inherited, joined = dice.choice([0, 0.5, 0.9]), width > 3 and dice.chance(0.3)
    sources = []
    for source in generated.sources:
        rows, earlier = [], {}
        for row, entity in zip(source.rows, source.entities, strict=True):
            if entity in earlier and dice.chance(inherited):
                row = [row[0], *dice.choice(earlier[entity][:12])[1:]]
            others = (dice.choice(source.rows)[at] for at in range(1, width))
            row = [row[0], *(_damaged(dice, *cell) for cell in zip(row[1:], others, rates[1:], strict=True))]
            earlier.setdefault(entity, []).append(row)
            rows.append([*row, f"{row[1]} {row[2]}".strip()] if joined else row)
        sources.append(replace(source, header=[*source.header, "display name"] if joined else source.header, rows=rows))
    return replace(generated, sources=sources)


def _damaged(dice, value, other, rates):
    lost, cut, padded, replaced, typed = map(dice.chance, rates)
    words = value.split()
    if lost or not words:
        return ""
    if replaced:
        return other
    if cut and len(words) > 1:
        start = dice.choice([0, 0, dice.randrange(len(words))])
        words = words[start : start + dice.randint(max(len(words) // 2, 1), len(words) - 1)]
    if padded and len(words) > 1:
        words += [word for word in other.split() if word.isalpha()][-dice.randint(1, 3) :]
    return mistyped(dice, " ".join(words)) if typed else " ".join(words)
