"""Firms, the branches of chains, and neighbours in one building."""

from .kind import ADDRESS_HEADERS, TRADES, Kind

LONG_FORMS = {"Inc.": "Incorporated", "Corp.": "Corporation", "Co.": "Company", "Ltd": "Limited", "LLC": "L.L.C."}
NUMERALS = [("Fund I", "Fund II", "Fund III", "Fund IV"), ("No. 1", "No. 2", "No. 3", "No. 4")]


class Firms(Kind):
    headers = ADDRESS_HEADERS | {
        "name": "name|company|business_name|supplier|account_name|firma",
        "website": "website|url|domain|homepage",
        "number": "registration_no|company_number|vat_id|tax_number",
        "trade": "industry|sector|category",
        "staff": "employees|headcount|size",
        "contact": "contact|manager|owner",
    }
    typed = ("name", "street", "city", "address", "contact")
    dialled = ("phone", "number", "postcode")

    def choose_columns(self):
        extras = self.dice.some(["phone", "website", "number"], 0, 3) + self.dice.some(
            ["trade", "staff", "contact"], 0, 2
        )
        return ["name", *self.address_columns(), *extras]

    def firm(self, name, place):
        dice = self.dice
        return {
            "key": (name, place["street"]),
            "keep": {"name", *self.one_of("street", "address", "phone", "number")},
            "name": name,
            "form": dice.skewed(self.locale.legal_forms.split("|")),
            "place": place,
            "phone": self.phone(),
            "website": self.domain(name),
            "number": dice.code("########"),
            "trade": max((trade for trade in TRADES if trade in name), key=len),
            "staff": int(500 ** dice.random()),
            "contact": f"{self.word('first_name')} {self.word('last_name')}",
            "branch": False,
        }

    def family(self):
        first = self.firm(self.firm_name(), self.place())
        if self.dice.chance(0.5):
            return [first, *(self.firm(self.firm_name(), first["place"]) for _ in self.lookalikes(4))]
        chain = [first, *(self.firm(first["name"], self.place()) for _ in self.lookalikes(6))]
        if len(chain) > 1:
            shared = {key: first[key] for key in ["form", *self.dice.some(["phone", "number"], 0, 1)]}
            for branch in chain:
                branch |= shared | {"branch": True, "keep": {"name", "street", "address"}}
        return chain

    def row(self, firm, habits):
        name, form = firm["name"], firm["form"]
        if not firm["branch"] and not firm.get("whole") and name.count(" ") > 1 and habits.slips(0.15):
            name = name.rpartition(" ")[0]
        name = habits.abbreviated("name", name)
        forms = ["", f" {form}", f" {form}", f", {form}", f" {form.replace('.', '')}", f" {LONG_FORMS.get(form, form)}"]
        name += habits.pick("form", *forms)
        if firm["branch"]:
            name += habits.pick("branch", "", "", f" - {firm['place']['city']}")
        place = firm["place"]
        if not firm["keep"] & {"street", "address"} and habits.slips(0.08):
            place = place | {"street": f"PO Box {self.dice.randint(10, 9999)}"}
        return (
            firm
            | self.address_cells(place, habits)
            | {
                "name": name,
                "phone": habits.phone(firm["phone"]),
                "website": habits.pick("website", "{}", "www.{}", "https://www.{}/", "http://{}").format(
                    firm["website"]
                ),
                "number": habits.pick("number", "", "", self.plan.locale[-2:]) + firm["number"],
                "staff": round(firm["staff"] * self.dice.uniform(0.8, 1.3)) if habits.slips(0.8) else firm["staff"],
            }
        )


class Groups(Firms):
    """Sister firms at one desk, each with a numeral and a registration number of its own.

    Without that number, names that differ at one address are in real tables mostly one firm. A network that is taught
    otherwise splits them.
    """

    def choose_columns(self):
        return list(dict.fromkeys([*super().choose_columns(), "number"]))

    def family(self):
        first, numerals = self.firm(self.firm_name(), self.place()), self.dice.choice(NUMERALS)
        if not (sisters := self.lookalikes(3)):
            return [first]
        shared = {key: first[key] for key in ("phone", "website", "contact", "form") if self.dice.chance(0.7)}
        family = [self.firm(f"{first['name']} {numeral}", first["place"]) for numeral in numerals[: len(sisters) + 1]]
        return [firm | shared | {"keep": firm["keep"] | {"number"}, "whole": True} for firm in family]
