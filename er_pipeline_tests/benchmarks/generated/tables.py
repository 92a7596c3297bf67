"""Turning a kind's entities into labelled sources."""

import csv
from dataclasses import dataclass

from .crowds import Crowds
from .customers import Customers
from .dice import Dice
from .firms import Firms, Groups
from .measurements import Measurements
from .payments import Payments
from .people import Contacts, People
from .plan import Plan, draw_plan
from .products import Products
from .ranges import Ranges
from .works import Works
from .writing import Habits, misdialled, mistyped

KINDS = {
    kind.__name__.lower(): kind
    for kind in (People, Contacts, Customers, Firms, Groups, Payments, Products, Ranges, Works, Crowds, Measurements)
}
# A copy of a copy of a copy is as far as errors can pile up and leave a row recognisable.
LONGEST_CHAIN = 3


@dataclass(frozen=True)
class Source:
    header: list[str]  # "id" first
    rows: list[list[str]]
    entities: list[int]  # one per row
    duplicate_free: bool


@dataclass(frozen=True)
class Generated:
    kind: str
    plan: Plan
    columns: list[str]  # what each column after the id holds, whatever its header
    sources: list[Source]


def generate(kind, seed, rows=None, **pins):
    """A labelled table. The seed draws every field of `Plan` that is not pinned by name."""
    dice = Dice(f"{kind} {seed}")
    plan = draw_plan(dice, pins | ({} if rows is None else {"rows": rows}))
    maker = KINDS[kind](dice, plan)
    header = ["id", *_headers(maker, dice, plan.headers)]
    members = _members(maker, dice, plan)
    count = max(entity for source in members for entity in source) + 1
    entities = _entities(maker, dice, count)
    ids, labels = iter(dice.sample(range(plan.rows), plan.rows)), dice.sample(range(count), count)
    sources = []
    for sizes in members:
        clerk = Clerk(maker, dice, plan)
        written = [(row, labels[at]) for at, size in sizes.items() for row in clerk.rows(entities[at], size)]
        dice.shuffle(written)
        cells = [[str(next(ids)), *row.values()] for row, _ in written]
        sources.append(Source(header, cells, [label for _, label in written], len(sizes) == len(written)))
    return Generated(kind, plan, maker.columns, sources)


def write(generated, folder):
    """records.csv, or left.csv and right.csv, and truth.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    sources = generated.sources
    names = ["records"] if len(sources) == 1 else ["left", "right"]
    files = {name: [source.header, *source.rows] for name, source in zip(names, sources, strict=True)}
    truth = [(row[0], entity) for source in sources for row, entity in zip(source.rows, source.entities, strict=True)]
    for stale in {"records", "left", "right"} - set(names):
        (folder / f"{stale}.csv").unlink(missing_ok=True)
    for name, rows in (files | {"truth": [("id", "entity"), *truth]}).items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


def _headers(maker, dice, style):
    if style == "numbered":
        return [f"c{at + 1}" for at in range(len(maker.columns))]
    names = [dice.skewed(maker.headers[column].split("|")) for column in maker.columns]
    return [{"snake": name, "upper": name.upper(), "title": name.replace("_", " ").title()}[style] for name in names]


def _sizes(maker, dice, plan, rows, duplicate_free):
    """How many rows each entity has in one source."""
    if duplicate_free or not plan.duplicates:
        return [1] * rows
    sizes = maker.crowd_sizes(rows) if isinstance(maker, Crowds) else []
    left = round((rows - sum(sizes)) * plan.duplicates)
    while left >= 2:
        extra = {"pairs": 0, "geometric": dice.expovariate(0.8), "long tail": 2 * dice.paretovariate(1.3) - 2}
        sizes.append(min(2 + int(extra[plan.sizes]), 39, left))
        left -= sizes[-1]
    return sizes + [1] * (rows - sum(sizes))


def _members(maker, dice, plan):
    """For each source, its number of rows by entity."""
    if plan.sources == 1:
        return [dict(enumerate(_sizes(maker, dice, plan, plan.rows, False)))]
    split = round(plan.rows * plan.left_share)
    free = plan.duplicate_free
    if isinstance(maker, Crowds) and all(free):
        free = (True, False)  # a register and its mentions: crowds need a source with duplicates
    left, right = _sizes(maker, dice, plan, split, free[0]), _sizes(maker, dice, plan, plan.rows - split, free[1])
    dice.shuffle(left)
    dice.shuffle(right)
    first = len(left) - round(plan.overlap * min(len(left), len(right)))
    return [dict(enumerate(left)), dict(enumerate(right, first))]


def _entities(maker, dice, count):
    found = {}
    while len(found) < count:
        for entity in maker.family():
            found.setdefault(entity["key"], entity)
    return dice.sample(list(found.values()), count)


class Clerk:
    """Writes one source's rows, with its own habits, gaps and slips."""

    def __init__(self, maker, dice, plan):
        self.maker, self.dice, self.plan = maker, dice, plan
        self.habits = Habits(dice, plan.noise * dice.uniform(0.7, 1.2), maker.locale)
        self.gaps = {column: min(0.9, plan.missing * dice.expovariate(1)) for column in maker.columns}
        self.care = {column: dice.uniform(0.4, 1.6) for column in maker.columns}
        self.blank = dice.choice([""] * 8 + ["N/A", "-", "unknown"])

    def rows(self, entity, size):
        dice, made = self.dice, []
        for _ in range(size):
            row, depth = dice.choice(made) if made else (None, LONGEST_CHAIN)
            if made and dice.chance(self.plan.exact_copies):
                made.append((row, depth))
            elif self.plan.chained and depth < LONGEST_CHAIN and dice.chance(0.7):
                made.append((self.damaged(row, entity["keep"]), depth + 1))
            else:
                cells = self.maker.row(entity | {"size": size}, self.habits)
                row = {column: str(cells[column]) for column in self.maker.columns}
                row |= {column: self.habits.cased(row[column]) for column in self.maker.typed if column in row}
                made.append((self.damaged(row, entity["keep"]), 1))
        return [row for row, _ in made]

    def damaged(self, row, keep):
        row = dict(row)
        for column, value in row.items():
            if value in ("", self.blank):
                continue
            if column not in keep and self.dice.chance(self.gaps[column]):
                row[column] = self.blank
            elif column in self.maker.typed and self.habits.slips(0.22 * self.care[column]):
                row[column] = mistyped(self.dice, value)
            elif column in self.maker.dialled and self.habits.slips(0.08 * self.care[column]):
                row[column] = misdialled(self.dice, value)
        return row
