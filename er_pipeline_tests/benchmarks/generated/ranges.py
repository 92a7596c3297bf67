"""Products in ranges: one article in many sizes and colours, or one device in several tiers, without model numbers."""

from itertools import product
from typing import ClassVar

from .kind import Kind
from .products import COLOURS

# Article: its usual price, and its sizes. Those sold in tiers have them as a third.
ARTICLES = {
    "T-Shirt": (25, "XS|S|M|L|XL"),
    "Rain Jacket": (80, "S|M|L|XL|XXL"),
    "Jumper": (50, "Small|Medium|Large"),
    "Jeans": (60, "30|32|34|36"),
    "Boots": (90, "7|8|9|10|11"),
    "Duvet Cover": (35, "Single|Double|King"),
    "Wall Paint": (20, "1L|2.5L|5L"),
    "Phone": (600, "128GB|256GB|512GB", "|Plus|Pro|Pro Max|Mini"),
    "Tablet": (400, "64GB|256GB", "|Air|Pro|Lite"),
    "Watch": (250, "40mm|44mm", "|Ultra|Classic|Sport"),
}


class Ranges(Kind):
    headers: ClassVar = {
        "title": "title|name|product|item",
        "brand": "brand|manufacturer",
        "colour": "colour|color",
        "measure": "size",
        "price": "price|list_price",
    }
    typed = ("title",)

    def choose_columns(self):
        dice = self.dice
        self.articles = dice.some(list(ARTICLES), 1, len(ARTICLES))
        self.brands = [self.coined() for _ in range(dice.choice([5, 30]))]
        return ["title", *(column for column in ("brand", "colour", "measure", "price") if dice.chance(0.55))]

    def family(self):
        dice = self.dice
        article, brand, line = dice.skewed(self.articles), dice.skewed(self.brands), self.english("noun")
        price, sizes, tiers = (*ARTICLES[article], "")[:3]
        tiers = dice.sample(tiers.split("|"), dice.randint(1, tiers.count("|") + 1))
        price, colours = price * dice.lognormvariate(0, 0.3), dice.some(COLOURS, 1, 3)
        every = list(product(tiers, sizes.split("|"), colours))
        stocked = dice.some(every, 1, len(every)) if dice.chance(2 * self.plan.lookalikes) else [dice.choice(every)]
        return [
            {
                "key": (brand, line, article, tier, size, colour),
                "keep": {"title"},
                "brand": brand,
                "line": f"{line} {article} {tier}".strip(),
                "measure": size,
                "colour": colour,
                "price": price * (1 + 0.2 * (tiers.index(tier) + sizes.split("|").index(size)) * (len(tiers) > 1)),
            }
            for tier, size, colour in stocked
        ]

    def row(self, article, habits):
        layout = habits.pick(
            "title",
            "{brand} {line} {colour} {measure}",
            "{brand} {line} - {colour}, Size {measure}",
            "{line} ({measure}) - {colour} by {brand}",
            "{brand} {line}, {measure}, {colour}",
        )
        price = article["price"] * (self.dice.lognormvariate(0, 0.05) if habits.slips(0.8) else 1)
        return article | {"title": habits.abbreviated("title", layout.format_map(article)), "price": f"{int(price)}.99"}
