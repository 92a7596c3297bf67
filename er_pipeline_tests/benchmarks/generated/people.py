"""People in households, and thin lists of contacts."""

from datetime import date, timedelta

from .kind import ADDRESS_HEADERS, Kind
from .vocabulary import NICKNAMES
from .writing import slug

OLDEST = date(1935, 1, 1)
YEAR = 365


class People(Kind):
    headers = ADDRESS_HEADERS | {
        "given": "first_name|given_name|forename|fname|vorname",
        "surname": "last_name|surname|family_name|lname|nachname",
        "name": "name|full_name|customer|contact_name",
        "born": "dob|date_of_birth|birth_date|born|geburtsdatum",
        "sex": "sex|gender",
        "email": "email|e_mail|email_address|mail",
        "number": "national_id|ssn|member_no|tax_id",
        "job": "occupation|job_title|profession",
        "employer": "employer|company|organisation",
        "created": "created_at|signup_date|last_updated",
    }
    typed = ("given", "surname", "name", "street", "city", "address", "email", "employer", "job")
    dialled = ("phone", "number", "postcode")

    def choose_columns(self):
        dice = self.dice
        names = dice.choice([["given", "surname"]] * 3 + [["name"], ["name"], ["name", "given", "surname"]])
        place = self.address_columns() if dice.chance(0.85) else ["city"]
        personal = dice.some(["born", "email", "phone"], 1 if place != ["city"] else 2, 3)
        return names + personal + place + dice.some(["sex", "number", "job", "employer", "created"], 0, 3)

    def person(self, surname, home, born, **fixed):
        dice = self.dice
        sex = fixed.get("sex", dice.randrange(2))
        provider = ("first_name_male", "first_name_female")[sex]
        person = {
            "sex": sex,
            "given": self.word(provider),
            "middle": self.word(provider) if dice.chance(0.4) else "",
            "surname": surname,
            "suffix": "",
            "home": home,
            "born": born,
            "phone": self.phone(),
            "number": dice.code("###-##-####"),
            "job": self.word("job"),
            "employer": self.firm_name(),
            "alone": False,
        } | fixed
        person["email"] = self.email(person)
        person["key"] = (person["given"], surname, home["street"], person["suffix"])
        # One field shows who this is in all of the person's rows. Any other may be missing or out of date.
        lasting = self.one_of("born", "email", "phone", "number", "street", "address") or ["employer"]
        person["keep"] = {"given", "surname", "name", *lasting}
        if lasting == ["born"]:
            person["keep"].update(self.one_of("email", "phone", "street", "address", "city"))
        changes = {"email": self.email(person), "phone": self.phone()}
        person["later"] = {key: new for key, new in changes.items() if key not in person["keep"] and dice.chance(0.15)}
        if not person["keep"] & {"street", "address", "city", "employer"}:
            if dice.chance(0.25):
                person["later"]["home"] = self.place()
            if sex and dice.chance(0.12):
                new = self.word("last_name")
                person["later"]["surname"] = dice.choice([new, new, f"{surname}-{new}"])
        return person

    def email(self, person):
        dice, given, surname = self.dice, slug(person["given"]), slug(person["surname"])
        if "employer" in self.columns and dice.chance(0.5):
            return f"{given}.{surname}@{self.domain(person['employer'])}"
        box = dice.choice([f"{given}.{surname}", given[0] + surname, given + surname[0], f"{surname}_{given}"])
        return f"{box}{dice.code(dice.choice(['#', '##', '##', '19##']))}@{self.word('free_email_domain')}"

    def family(self):
        dice, surname, home = self.dice, self.word("last_name"), self.place()
        head = self.person(surname, home, OLDEST + timedelta(dice.randrange(65 * YEAR)))
        family = [head]
        for _ in self.lookalikes(3):
            role = dice.choice(["partner"] * 4 + ["child"] * 3 + ["twin", "junior", "lodger"])
            young = head["born"] + timedelta(dice.randrange(20 * YEAR, 26 * YEAR))
            peer = head["born"] + timedelta(dice.randrange(-5 * YEAR, 5 * YEAR))
            if role == "junior" and not head["sex"] and len(family) == 1:
                son = self.person(surname, home, young, sex=0, given=head["given"], suffix="Jr.")
                head["suffix"] = "" if "born" in self.columns else "Sr."
                for person in (head, son):
                    person["keep"].add("born")
                family.append(son)
                continue
            born = {"twin": head["born"], "child": young}.get(role, peer)
            other = self.person(self.word("last_name") if role == "lodger" else surname, home, born)
            if all(other["given"][:3] != person["given"][:3] for person in family):
                other |= {key: head[key] for key, rate in (("phone", 0.5), ("email", 0.15)) if dice.chance(rate)}
                family.append(other)
        for person in family:
            person["alone"] = sum(other["given"][0] == person["given"][0] for other in family) == 1
        return family

    def row(self, entity, habits):
        dice = self.dice
        person = entity | entity["later"] if dice.chance(0.4) else entity
        given, surname = person["given"], person["surname"]
        if habits.slips(0.4):
            given = NICKNAMES.get(given, given)
        if person["alone"] and "employer" not in person["keep"] and habits.slips(0.1):
            given = given[0] + dice.choice(["", "."])
        elif person["middle"]:
            given += habits.pick("middle", "", "", f" {person['middle'][0]}.", f" {person['middle']}")
        if person["suffix"] and ("born" not in self.columns or dice.chance(0.4)):
            surname += f" {person['suffix']}"
        plain = f"{given} {surname}"
        titled = f"{self.locale.titles[person['sex']]} {plain}"
        name = habits.pick("name", plain, plain, plain, titled, f"{surname}, {given}", f"{surname} {given}")
        if habits.slips(0.08):
            given, surname = dice.choice([(surname, given), (surname, given), (plain, ""), ("", plain)])
        born = person["born"]
        if "born" not in person["keep"] and habits.slips(0.12):
            swapped = date(born.year, born.day, born.month) if born.day <= 12 else born + timedelta(1)
            born = dice.choice([swapped, date(born.year, 1, 1), date(born.year + 1, born.month, min(born.day, 28))])
        return (
            person
            | self.address_cells(person["home"], habits)
            | {
                "given": given,
                "surname": surname,
                "name": name,
                "born": habits.date(born),
                "sex": habits.pick("sex", "MF", ("male", "female"))[person["sex"]],
                "phone": habits.phone(person["phone"]),
                "number": person["number"].replace("-", habits.pick("number", "-", "")),
                "employer": habits.abbreviated("employer", person["employer"]),
                "created": habits.date(date(2015, 1, 1) + timedelta(dice.randrange(10 * YEAR))),
            }
        )


class Contacts(People):
    def choose_columns(self):
        if self.dice.chance(0.3):
            return ["name", *self.address_columns()]
        return ["name", *self.dice.some(["email", "phone", "employer"], 1, 3)]

    def family(self):
        family = super().family()
        if "employer" in self.columns:
            for _ in self.lookalikes(4):
                fixed = {"employer": family[0]["employer"]} | (
                    {"phone": family[0]["phone"]} if self.dice.chance(0.3) else {}
                )
                family.append(self.person(self.word("last_name"), self.place(), family[0]["born"], **fixed))
        return family
