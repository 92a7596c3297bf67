"""What tables of every kind vary in."""

from dataclasses import dataclass, replace

from .vocabulary import LOCALES


@dataclass(frozen=True)
class Plan:
    rows: int
    locale: str
    headers: str  # "snake", "title", "upper" or "numbered"
    noise: float  # 0 is clean, 1 is heavy
    missing: float  # the mean share of empty cells in a column that may have any
    duplicates: float  # the share of a source's rows that have a duplicate in it, unless it is duplicate-free
    sizes: str  # of entities with duplicates: "pairs", "geometric" or "long tail"
    exact_copies: float  # the share of duplicates that repeat another row
    chained: bool  # whether duplicates are copied from one another, errors included
    lookalikes: float  # the chance that an entity comes with relatives, branches, sequels and the like
    sources: int
    duplicate_free: tuple[bool, bool]  # with two sources
    overlap: float  # the share of the smaller source's entities that the other has too
    left_share: float  # of the rows


MODERATE = {
    "locale": "en_US",
    "headers": "snake",
    "noise": 0.4,
    "missing": 0.1,
    "duplicates": 0.5,
    "sizes": "geometric",
    "exact_copies": 0.05,
    "chained": False,
    "lookalikes": 0.2,
    "sources": 1,
    "duplicate_free": (True, True),
    "overlap": 0.7,
    "left_share": 0.5,
}


def draw_plan(rng, pins):
    """Everything is drawn, pinned or not, so that a pin changes no other setting."""
    drawn = Plan(
        rows=round(300 * (5000 / 300) ** rng.random()),
        locale=rng.choice(["en_US", "en_US", "en_GB", *LOCALES]),
        headers=rng.choice(["snake", "snake", "title", "title", "upper", "numbered"]),
        noise=rng.uniform(0.03, 1),
        missing=rng.choice([0, 0.03, 0.1, 0.2, 0.35]),
        duplicates=rng.choice([0, 0.02, 0.1, 0.1, 0.5, 0.5, 0.95]),
        sizes=rng.choice(["pairs", "geometric", "long tail"]),
        exact_copies=rng.choice([0, 0, 0.05, 0.2, 0.6]),
        chained=rng.random() < 0.35,
        lookalikes=rng.choice([0.02, 0.1, 0.25, 0.5]),
        sources=rng.choice([1, 1, 1, 2, 2]),
        duplicate_free=rng.choice([(True, True), (True, True), (True, False), (False, True), (False, False)]),
        overlap=rng.choice([0.05, 0.2, 0.5, 0.8, 1]),
        left_share=rng.choice([0.15, 0.35, 0.5, 0.5, 0.7]),
    )
    return replace(drawn, **pins)
