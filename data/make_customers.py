"""Make customers.csv and customers_truth.csv: `python data/make_customers.py [FOLDER]`.

Everyone in them is invented. Emails are at the domains reserved for examples, and phone numbers in the ranges that
Ofcom keeps for drama.
"""

import csv
import random
import sys
import unicodedata
from datetime import date, datetime, timedelta
from pathlib import Path

SEED = 7
HOUSEHOLDS = 250


def listed(text):
    return [item.strip() for item in text.split(",")]


GIVEN_NAMES = listed("""
    Aisha, Alan, Alexander, Alice, Amara, Amelia, Andrew, Anita, Anthony, Arjun, Beatrice, Benjamin, Bridget, Callum,
    Carmen, Catherine, Charles, Chloé, Christopher, Claire, Daniel, David, Deborah, Dmitri, Edward, Eleanor, Elizabeth,
    Emeka, Emily, Farah, Fiona, Frances, Gareth, George, Grace, Hannah, Harriet, Hassan, Helen, Imogen, Isabel, Ivan,
    Jacob, James, Jennifer, Joanna, John, José, Joseph, Julia, Karen, Kenji, Kwame, Laura, Leila, Lewis, Lucy, Margaret,
    Marta, Martin, Matthew, Mei, Michael, Miriam, Naomi, Niamh, Nicholas, Oliver, Omar, Patricia, Paul, Peter, Piotr,
    Priya, Rachel, Rebecca, Richard, Robert, Rosa, Samuel, Sarah, Seán, Simon, Sofia, Stephen, Susan, Tariq, Thomas,
    Victoria, William, Yusuf, Zoë""")
NICKNAMES = dict(
    pair.split()
    for pair in listed("""
    Alexander Alex, Andrew Andy, Anthony Tony, Benjamin Ben, Catherine Cath, Charles Charlie, Christopher Chris,
    Daniel Dan, David Dave, Deborah Debbie, Edward Ed, Elizabeth Liz, James Jim, Jennifer Jenny, Joseph Joe,
    Margaret Maggie, Matthew Matt, Michael Mike, Nicholas Nick, Patricia Pat, Rebecca Becky, Robert Rob, Samuel Sam,
    Stephen Steve, Susan Sue, Thomas Tom, Victoria Vicky, William Will""")
)
FAMILY_NAMES = listed("""
    Abbott, Adeyemi, Ahmed, Ainsworth, Arakawa, Ashworth, Atkinson, Bailey, Banerjee, Barlow, Begum, Bennett, Blackwood,
    Bradshaw, Brennan, Brown, Campbell, Carmichael, Chadwick, Chaudhry, Chen, Clarke, Costa, Cunningham, Dalton, Davies,
    Demir, Donnelly, Douglas, Dubois, Edwards, Ellison, Evans, Fairclough, Farrell, Fernández, Fitzgerald, Fletcher,
    Gallagher, Gill, Goodwin, Greenwood, Griffiths, Haddad, Hargreaves, Harrison, Hewitt, Holloway, Hughes, Hussain,
    Ingram, Iqbal, Jackson, Jenkins, Johansson, Jones, Kaur, Kavanagh, Khan, Kirkwood, Kowalski, Lambert, Lloyd-Evans,
    Lockwood, MacDonald, Marsden, McAllister, Mensah, Middleton, Mitchell, Morgan, Müller, Murphy, Nair, Nguyen, Novak,
    O'Brien, O'Connell, Okafor, Osborne, Parkinson, Patel, Pearce, Petrov, Prescott, Quinn, Rahman, Redfern, Reynolds,
    Roberts, Rossi, Rowlands, Sandhu, Shah, Sinclair, Smith, Stanton, Sutherland, Taylor, Thompson, Thornton, Underwood,
    Vaughan, Walker, Walsh, Whitaker, Williams, Wilson, Wong, Wright, Yates, Young""")
STREET_NAMES = listed("""
    Abbey, Acacia, Albion, Alder, Ash, Beacon, Beech, Birch, Bramble, Bridge, Brook, Canal, Castle, Cedar, Chapel,
    Church, Clarence, Cromwell, Elm, Fern, Forge, Foundry, Garden, Granville, Harbour, Hawthorn, Hazel, Heather,
    Highfield, Holly, Kiln, Kingfisher, Larch, Laurel, Manor, Maple, Market, Meadow, Mill, Nelson, Oak, Orchard,
    Park, Priory, Quarry, Queen, Rowan, School, Spring, Station, Tanners, Victoria, Warwick, Wharf, Willow, Windmill""")
STREET_KINDS = {"Road": "Rd", "Street": "St", "Avenue": "Ave", "Lane": "Ln", "Close": "Cl", "Drive": "Dr"}
# Each city's postcode area, and the start of its phone numbers for drama.
CITIES = {
    "Leeds": ("LS", "0113 496"),
    "Sheffield": ("S", "0114 496"),
    "Nottingham": ("NG", "0115 496"),
    "Leicester": ("LE", "0116 496"),
    "Bristol": ("BS", "0117 496"),
    "Birmingham": ("B", "0121 496"),
    "Glasgow": ("G", "0141 496"),
    "Manchester": ("M", "0161 496"),
}
DOMAINS = ["example.com", "example.org", "example.net"]
PLACEHOLDERS = {
    "birth_date": ["1900-01-01"],
    "phone": ["0000000000", "N/A"],
    "email": ["none@example.com", "unknown"],
    "postcode": ["N/A"],
}
GAPS = {"birth_date": 0.1, "phone": 0.15, "email": 0.2, "postcode": 0.06}

rng = random.Random(SEED)


def chance(probability):
    return rng.random() < probability


def plain(text):
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def new_home():
    # The shop is in Leeds, and so are many of its customers.
    city = "Leeds" if chance(0.3) else rng.choice(list(CITIES))
    area, exchange = CITIES[city]
    letters = "".join(rng.choices("ABDEFGHJLNPQRSTUWXYZ", k=2))
    return {
        "street": f"{rng.randint(1, 180)} {rng.choice(STREET_NAMES)} {rng.choice(list(STREET_KINDS))}",
        "city": city,
        "postcode": f"{area}{rng.randint(1, 20)} {rng.randint(1, 9)}{letters}",
        "phone": f"{exchange} 0{rng.randrange(1000):03}",
    }


def new_email(given, family):
    given, family = (plain(name).lower().replace("'", "") for name in (given, family))
    local = rng.choice([f"{given}.{family}", f"{given[0]}{family}", f"{given}{family[0]}", f"{family}.{given[0]}"])
    return f"{local}{rng.randint(1, 99) if chance(0.6) else ''}@{rng.choice(DOMAINS)}"


def new_people():
    """Households: relatives share a home and its phone, and mostly a family name."""
    mobiles = rng.sample(range(1000), 1000)
    for _ in range(HOUSEHOLDS):
        home, household_name = new_home(), rng.choice(FAMILY_NAMES)
        for given in rng.sample(GIVEN_NAMES, rng.choices([1, 2, 3], [62, 28, 10])[0]):
            family = household_name if chance(0.85) else rng.choice(FAMILY_NAMES)
            born = date(1945, 1, 1) + timedelta(days=rng.randrange(60 * 365))
            person = {"first_name": given, "last_name": family, "birth_date": born.isoformat(), **home}
            if chance(0.5):
                person["phone"] = f"07700 900{mobiles.pop():03}"
            yield person | {"email": new_email(given, family)}


def later(person):
    """The same person some time on."""
    if chance(0.12):
        home = new_home()
        return person | home | ({"phone": person["phone"]} if person["phone"].startswith("07") else {})
    if chance(0.03):
        return person | {"last_name": rng.choice(FAMILY_NAMES)}
    if chance(0.1):
        return person | {"email": new_email(person["first_name"], person["last_name"])}
    return person


def mistyped(text):
    at = rng.randrange(1, len(text) - 1)
    dropped, doubled = text[:at] + text[at + 1 :], text[:at] + text[at] + text[at:]
    return rng.choice([dropped, doubled, text[:at] + text[at + 1] + text[at] + text[at + 2 :]])


def as_typed(person):
    """One visit, as a clerk or a web form took it down."""
    row = dict(person)
    if chance(0.3):
        row["first_name"] = NICKNAMES.get(row["first_name"], plain(row["first_name"]))
    elif chance(0.04):
        row["first_name"] = row["first_name"][0] + "."
    if chance(0.35):
        start, kind = row["street"].rsplit(" ", 1)
        row["street"] = f"{start} {STREET_KINDS[kind]}"
    for column in "first_name", "last_name", "street", "city":
        if len(row[column]) > 3 and chance(0.07):
            row[column] = mistyped(row[column])
    if chance(0.25):
        row["birth_date"] = "/".join(reversed(row["birth_date"].split("-")))
    if chance(0.4):
        row["phone"] = rng.choice([row["phone"].replace(" ", ""), "+44 " + row["phone"][1:]])
    if chance(0.15):
        row["postcode"] = row["postcode"].replace(" ", "").lower()
    if chance(0.08):
        row = {column: value.upper() for column, value in row.items()}
    for column, share in GAPS.items():
        if chance(share):
            row[column] = rng.choice(PLACEHOLDERS[column]) if chance(0.35) else ""
    return row


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main(folder):
    visits = []
    for entity, person in enumerate(new_people(), 1):
        for _ in range(rng.choices([1, 2, 3, 4], [58, 27, 11, 4])[0]):
            visits.append((entity, as_typed(person)))
            person = later(person)
    rng.shuffle(visits)

    customers, truth = [], []
    loaded = datetime(2025, 1, 6, 9)
    for number, (entity, row) in enumerate(visits, 1001):
        loaded += timedelta(seconds=rng.randrange(60, 90_000))
        customers.append({"id": number, **row, "loaded_at": loaded.isoformat(" ")})
        truth.append({"id": number, "entity": entity})
    write(folder / "customers.csv", customers)
    write(folder / "customers_truth.csv", truth)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
