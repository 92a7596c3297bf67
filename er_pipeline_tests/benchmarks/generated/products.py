"""Products as different shops list them."""

from typing import ClassVar

from .kind import Kind

# Category: its names, its usual price, its sizes' unit, its sizes, its features.
CATEGORIES = {
    "TV": ("LED TV|Television|Smart TV", 500, '"| inch|-in', (32, 43, 50, 55, 65), "4K|HDR|Wi-Fi|120Hz|Slim Bezel"),
    "Storage": ("SSD|Solid State Drive", 80, "GB| GB", (128, 256, 512, 960), "Portable|USB-C|NVMe|Encrypted|Rugged"),
    "Phones": ("Smartphone|Mobile Phone", 400, "GB| GB", (64, 128, 256, 512), "5G|Dual SIM|Unlocked|OLED|NFC"),
    "Kitchen": ("Kettle|Electric Kettle", 40, "L| litre| l", (1, 1.2, 1.5, 1.7), "Stainless|Cordless|Rapid Boil|Quiet"),
    "Tools": ("Drill|Drill Driver", 110, "V| Volt|-Volt", (12, 18, 20, 36), "Cordless|Brushless|Compact|2-Speed"),
    "Audio": ("Speaker|Loudspeaker", 90, "W| Watt", (10, 20, 40, 60), "Wireless|Portable|Waterproof|Bluetooth"),
    "Outdoor": ("Backpack|Rucksack", 70, "L| litre", (20, 28, 35, 50), "Lightweight|Waterproof|Padded|Hiking"),
    "Beauty": ("Shampoo|Hair Shampoo", 9, "ml| ml| mL", (100, 250, 400, 750), "Vegan|Repair|Volume|Sensitive"),
    "Laundry": ("Washing Machine|Washer", 450, "kg| kg", (7, 8, 9, 10), "Front Load|Steam|Inverter|1400rpm"),
    "Footwear": ("Running Shoes|Trainers", 85, " EU|EU", (38, 40, 42, 44), "Cushioned|Trail|Breathable|Wide Fit"),
}
COLOURS = ["Black", "White", "Silver", "Blue", "Red", "Green", "Pink"]
PITCHES = ["Free delivery.", "2 year warranty.", "Ideal for everyday use.", "In stock now.", "Our best seller."]


class Products(Kind):
    headers: ClassVar = {
        "title": "title|name|product|product_name|item",
        "brand": "brand|manufacturer|make",
        "model": "model|mpn|part_number",
        "price": "price|list_price|cost",
        "description": "description|details|features",
        "category": "category|department",
        "barcode": "ean|gtin|barcode",
        "sku": "sku|listing_no|item_code",
    }
    typed = ("title", "description")
    usual: ClassVar = {"sources": 2}

    def choose_columns(self):
        dice = self.dice
        self.categories = dice.some(list(CATEGORIES), 1, len(CATEGORIES))
        patterns = ["??-####", "???-?###", "?##-??##", "??-###?"]
        self.brands = [(self.coined(), dice.choice(patterns)) for _ in range(dice.choice([8, 30, 120]))]
        rates = {
            "brand": 0.5,
            "model": 0.3,
            "price": 0.85,
            "description": 0.5,
            "category": 0.3,
            "barcode": 0.15,
            "sku": 0.2,
        }
        return ["title", *(column for column, rate in rates.items() if dice.chance(rate))]

    def family(self):
        dice = self.dice
        category, (brand, pattern) = dice.skewed(self.categories), dice.skewed(self.brands)
        _, price, _, sizes, features = CATEGORIES[category]
        line, model = dice.choice([self.coined(), self.english("noun")]), dice.code(pattern)
        features, price = dice.sample(features.split("|"), 3), price * dice.lognormvariate(0, 0.4)
        variants = dice.sample(
            [(size, colour) for size in sizes for colour in dice.sample(COLOURS, 2)], 1 + len(self.lookalikes(4))
        )
        return [
            {
                "key": (brand, line, category, size, colour),
                "keep": {"title"},
                "category": category,
                "brand": brand,
                "line": line,
                "model": f"{model}{sizes.index(size) + 1}{colour[0]}{colour[-1].upper()}",
                "measure": size,
                "colour": colour,
                "features": features,
                "price": price * (1 + 0.25 * sizes.index(size)),
                "barcode": dice.code("50###########"),
                "has_variants": len(variants) > 1,
            }
            for size, colour in variants
        ]

    def row(self, product, habits):
        dice, category = self.dice, product["category"]
        nouns, _, units, _, _ = CATEGORIES[category]
        noun = habits.pick(category, *nouns.split("|"))
        size = f"{product['measure']}{habits.pick('unit', *units.split('|'))}"
        model = product["model"].replace("-", habits.pick("model", "-", "-", "", " "))
        parts = product | {"noun": noun, "size": size, "model": model}
        parts["features"] = " ".join(dice.some(product["features"], 0, 2))
        # A title needs the model number, or else the line with the size and colour of a variant.
        if habits.pick("model in title", True, True, False):
            parts |= {
                part: ""
                for part in ("line", "size", "colour")
                if habits.slips(0.2) and (part == "line" or not product["has_variants"]) and "model" in self.columns
            }
        else:
            parts["model"] = ""
        if "brand" in self.columns and habits.pick("brand left out", False, False, False, True):
            parts["brand"] = ""
        layout = habits.pick(
            "title",
            "{brand} {line} {model} {size} {features} {noun} {colour}",
            "{brand} {line} {size} {colour} {features} {noun} - {model}",
            "{noun} {brand} {line} {model}, {size}, {colour}",
            "{brand} {model} {line} {features} {noun} ({colour}, {size})",
        )
        title = " ".join(layout.format_map(parts).split()).replace(" ,", ",").replace("(, ", "(").replace(", )", ")")
        title = title.replace("()", "").replace(",,", ",").strip(" -,") + (
            dice.choice([" NEW", " - Free Shipping"]) if habits.slips(0.15) else ""
        )
        features = dice.some(product["features"], 1, 3)
        prose = f"The {product['line']} {noun.lower()} from {product['brand']}: {', '.join(features).lower()}."
        price = product["price"] * (dice.lognormvariate(0, 0.04 + 0.12 * habits.noise) if dice.chance(0.7) else 1)
        return product | {
            "title": habits.abbreviated("title", title),
            "model": model,
            "price": habits.pick("price", f"{price:.2f}", f"{int(price)}.99", f"{price:.0f}"),
            "description": habits.pick(
                "description",
                " ".join([prose, *dice.some(PITCHES, 0, 3)]),
                " / ".join([size, *features, product["colour"]]),
            ),
            "sku": dice.code("#######"),
        }
