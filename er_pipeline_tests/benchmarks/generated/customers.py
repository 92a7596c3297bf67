"""Customers with namesakes: as a list, an address book typed by hand, or the orders that they have placed."""

from datetime import date, timedelta

from .people import OLDEST, YEAR, People
from .vocabulary import NICKNAMES

STATUSES = ["paid", "shipped", "returned", "open"]


class Customers(People):
    headers = People.headers | {
        "placed": "order_date|date|invoice_date",
        "item": "product|item|article",
        "quantity": "qty|quantity",
        "total": "total|amount|order_value",
        "status": "status|order_status",
        "notes": "notes|comment|remarks",
    }

    def choose_columns(self):
        dice = self.dice
        self.items = [f"{self.english('adjective')} {self.english('noun')}" for _ in range(dice.choice([5, 30, 300]))]
        if dice.chance(0.3):
            return ["name", "email", "phone", *dice.some(["city", "notes", "employer"], 1, 3)]
        own = [column for column in super().choose_columns() if column != "created"]
        if dice.chance(0.4):
            return own
        own = [column for column in own if column not in ("born", "sex", "number", "job") or dice.chance(0.2)]
        if not {"street", "address", "email", "phone"} & set(own):
            own.append("email")
        return own + dice.some(["placed", "item", "quantity", "total", "status"], 2, 5)

    def family(self):
        dice, family = self.dice, super().family()
        head = family[0]
        for _ in self.lookalikes(2):
            born = OLDEST + timedelta(dice.randrange(65 * YEAR))
            family.append(self.person(head["surname"], self.place(), born, sex=head["sex"], given=head["given"]))
        return family

    def row(self, entity, habits):
        dice = self.dice
        if dice.chance(0.3):
            entity = entity | {"given": NICKNAMES.get(entity["given"], entity["given"])}
        row = super().row(entity, habits)
        if "street" not in self.columns and habits.slips(0.3):
            row["city"] = "".join(word[0] for word in row["city"].split()) if " " in row["city"] else row["city"][:3]
        return row | {
            "notes": " ".join(self.english(part).lower() for part in dice.some(["verb", "adjective", "noun"], 0, 3)),
            "placed": habits.date(date(2024, 1, 1) + timedelta(dice.randrange(2 * YEAR))),
            "item": dice.skewed(self.items),
            "quantity": dice.skewed([1, 2, 3, 4, 6, 10]),
            "total": f"{dice.lognormvariate(4, 0.8):.2f}",
            "status": dice.skewed(STATUSES),
        }
