"""People or organisations that come up hundreds of times, in a few settled spellings each."""

from typing import ClassVar

from .firms import Firms
from .people import People
from .writing import Habits


class Crowds:
    """Writes the rows of another kind, but reuses a crowd's spellings as its clerks would."""

    usual: ClassVar = {"duplicates": 0.3}

    def __init__(self, dice, plan):
        self.dice, self.base = dice, dice.choice([People, Firms])(dice, plan)
        self.spellings = {}

    def __getattr__(self, name):
        return getattr(self.base, name)

    def crowd_sizes(self, rows):
        """Between half and 85% of the rows, in crowds of 100 to 600 where the table has room."""
        sizes, left = [], int(rows * self.dice.uniform(0.5, 0.85))
        while left >= 100 or not sizes:
            sizes.append(max(1, min(left, int(100 * 6 ** self.dice.random()))))
            left -= sizes[-1]
        return sizes

    def row(self, entity, habits):
        if entity["size"] < 40:
            return self.base.row(entity, habits)
        key = (entity["key"], habits)
        if key not in self.spellings:
            clerks = [Habits(self.dice, 0.5 + habits.noise, habits.locale) for _ in range(self.dice.randint(3, 9))]
            self.spellings[key] = [self.base.row(entity, clerk) for clerk in clerks]
        fresh = self.base.row(entity, habits)
        if habits.slips(0.3):
            return fresh
        return self.dice.skewed(self.spellings[key]) | {"created": fresh.get("created")}
