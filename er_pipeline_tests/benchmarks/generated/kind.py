"""What a kind of table provides, and the parts that several kinds share."""

from typing import ClassVar

from .vocabulary import LOCALES, words
from .writing import slug

TRADES = [
    "Services",
    "Construction",
    "Engineering",
    "Logistics",
    "Consulting",
    "Manufacturing",
    "Foods",
    "Motors",
    "Pharmacy",
    "Dental",
    "Bakery",
    "Media",
    "Technologies",
    "Insurance",
    "Property Management",
    "Electrical",
    "Plumbing",
    "Travel",
    "Fitness",
    "Printing",
    "Textiles",
    "Energy",
    "Hotel",
    "Cafe",
]
STREET_TYPES = ["Street", "Road", "Avenue", "Drive", "Lane", "Court"]
SYLLABLES = (
    "al an ar bel bri cor da del en fa gen hel in ka lex lu ma mer no nova or pra qui ro sol ta tri ul ve vi zen"
)
ADDRESS_HEADERS = {
    "street": "street|address|address_line_1|street_address|strasse",
    "city": "city|town|locality|ort",
    "postcode": "postcode|zip|postal_code|plz",
    "address": "address|full_address|location|anschrift",
    "phone": "phone|telephone|tel|phone_number|telefon",
}


class Kind:
    """A kind sets `columns`, and has two methods.

    `family()` gives an entity and its lookalikes, as dicts. An entity's "key" must be new to the table, and its
    "keep" names the columns that are never emptied, so that its rows can be told from all others.
    `row(entity, habits)` writes an entity down once, with at least the table's columns.
    """

    headers = ADDRESS_HEADERS  # each column's possible headers
    typed = ()  # columns that get typing slips
    dialled = ()  # columns that get wrong digits
    usual: ClassVar = {}  # the plan of the default table, where it is not the moderate one

    def __init__(self, dice, plan):
        self.dice, self.plan, self.locale = dice, plan, LOCALES[plan.locale]
        self.shuffled = {}
        self.towns = dice.sample(self.words("city"), min(dice.choice([1, 8, 40, 200]), len(self.words("city"))))
        self.postcodes = {town: dice.sample(self.words("postcode"), 2 + 80 // len(self.towns)) for town in self.towns}
        self.columns = self.choose_columns()

    def words(self, provider):
        return words(self.plan.locale, provider)

    def word(self, provider):
        return self.dice.skewed(self.words(provider))

    def english(self, part_of_speech):
        if part_of_speech not in self.shuffled:
            known = words("en_US", "word", part_of_speech)
            self.shuffled[part_of_speech] = self.dice.sample(known, len(known))
        return self.dice.skewed(self.shuffled[part_of_speech]).title()

    def present(self, *columns):
        return [column for column in columns if column in self.columns]

    def one_of(self, *columns):
        """One of these columns that the table has, in a list, or an empty list."""
        present = self.present(*columns)
        return self.dice.sample(present, min(len(present), 1))

    def lookalikes(self, most):
        return range(self.dice.randint(1, most) if self.dice.chance(self.plan.lookalikes) else 0)

    def address_columns(self):
        return self.dice.choice(
            [["street", "city", "postcode"]] * 2 + [["street", "city"], ["street", "postcode"], ["address"]]
        )

    def place(self):
        town = self.dice.skewed(self.towns)
        street = self.word("street_name")
        if self.plan.locale.startswith("en") and self.dice.chance(0.8):
            street = f"{street.split()[0]} {self.dice.skewed(STREET_TYPES)}"
        number = int((5000 if self.plan.locale == "en_US" else 200) ** self.dice.random())
        street = self.locale.address.format(number=number, street=street)
        return {"street": street, "city": town, "postcode": self.dice.choice(self.postcodes[town])}

    def address_cells(self, place, habits):
        street, city, code = habits.abbreviated("street", place["street"]), place["city"], place["postcode"]
        whole = habits.pick("address", f"{street}, {city} {code}", f"{street}, {code} {city}", f"{street} {city}")
        return place | {"street": street, "address": whole}

    def phone(self):
        return self.dice.code(self.locale.phone.format(self.dice.randint(2, 9)))

    def coined(self):
        return "".join(self.dice.some(SYLLABLES.split(), 2, 3)).title()

    def firm_name(self):
        dice, surname = self.dice, self.word("last_name")
        stem = dice.choice(
            [
                surname,
                f"{surname} and {self.word('last_name')}",
                self.coined(),
                self.coined(),
                f"{self.english('adjective')} {self.english('noun')}",
                f"{surname} Brothers",
            ]
        )
        return f"{stem} {dice.skewed(TRADES)}{dice.choice([''] * 6 + [' Group', ' International', ' Associates'])}"

    def domain(self, name):
        return f"{slug(name)[:20]}.{self.locale.domain}"
