"""Things known by a shared model name and by what was measured, which differs a little each time."""

from datetime import date, timedelta

from .kind import Kind

QUANTITIES = ["weight", "length", "height", "area", "volume", "power", "mileage", "price", "depth", "age"]


class Measurements(Kind):
    typed = ("name",)

    def choose_columns(self):
        dice = self.dice
        self.names = [self.coined() for _ in range(2 + self.plan.rows // dice.choice([3, 10, 30]))]
        self.scales = {name: 10 ** dice.uniform(0, 4) for name in dice.some(QUANTITIES, 3, 6)}
        self.error = {name: dice.choice([0, 0.002, 0.01, 0.04]) for name in self.scales}
        self.places = {
            name: max(dice.choice([2, 3, 5]) - len(str(int(scale))), 0) for name, scale in self.scales.items()
        }
        columns = ["name", *self.scales, *dice.some(["built", "grade", "active"], 0, 3)]
        self.headers = {column: column for column in columns} | {"name": "name|model|species|type"}
        return columns

    def family(self):
        dice, name = self.dice, self.dice.skewed(self.names)
        family = []
        for _ in range(1 + len(self.lookalikes(2))):
            sizes = {quantity: scale * dice.lognormvariate(0, 0.6) for quantity, scale in self.scales.items()}
            facts = {"built": date(1990, 1, 1) + timedelta(dice.randrange(12_000)), "grade": dice.randint(1, 8)}
            key = (name, *sizes.values())
            family.append(
                sizes
                | facts
                | {"name": name, "active": dice.randrange(2), "key": key, "keep": {"name", *list(sizes)[:2]}}
            )
        return family

    def row(self, thing, habits):
        dice, cells = self.dice, dict(thing)
        for quantity, error in self.error.items():
            value = thing[quantity] * dice.lognormvariate(0, error if habits.slips(1.2) else 0)
            value *= dice.choice([0.1, 10, 0.5, 1.5]) if habits.slips(0.15) else 1
            cells[quantity] = f"{value:.{self.places[quantity]}f}"
        late = dice.choice([1, 3, 30, 365]) * dice.choice([-1, 1]) if habits.slips(0.7) else 0
        return cells | {
            "built": habits.date(thing["built"] + timedelta(late)),
            "grade": thing["grade"] + (dice.choice([-1, 1]) if habits.slips(0.3) else 0),
            "active": habits.pick("active", "01", ("no", "yes"))[thing["active"] ^ habits.slips(0.1)],
        }
