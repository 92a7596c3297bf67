"""The names of firms and institutions, spelt one way."""

import pyarrow as pa

from er_pipeline.standardizing.rewording import Glossary
from er_pipeline.standardizing.text import rewrite, rewrite_distinct, words

# Short forms are the standard, so that the words which many names share take up little of each.
_LEGAL_FORMS = {
    "ltd": "limited|l t d",
    "inc": "incorporated|incorp",
    "corp": "corporation|corpn",
    "co": "company|compagnie|cie|compania|cia",
    "llc": "l l c|limited liability company|limited liability co",
    "llp": "l l p|limited liability partnership",
    "lp": "limited partnership",
    "plc": "p l c|public limited company",
    "pty": "proprietary",
    "pvt ltd": "private limited|private ltd",
    "gmbh": "g m b h|ges m b h|gesmbh|gesellschaft mit beschrankter haftung",
    "ag": "aktiengesellschaft",
    "kg": "kommanditgesellschaft",
    "ev": "eingetragener verein",
    "sa": "societe anonyme|sociedad anonima",
    "sarl": "s a r l|societe a responsabilite limitee",
    "sl": "sociedad limitada",
    "spa": "societa per azioni",
    "bv": "besloten vennootschap",
    "nv": "naamloze vennootschap",
    "ab": "aktiebolag",
}
_COMMON_WORDS = {
    "": "^the|and|und",
    "intl": "international|internatl",
    "natl": "national",
    "ctr": "center|centre|cntr",
    "assoc": "association|associates|assn|assocs",
    "bros": "brothers",
    "dept": "department",
    "univ": "university",
    "inst": "institute",
    "acad": "academy",
    "sch": "school",
    "elem": "elementary",
    "hosp": "hospital",
    "med": "medical",
    "mfg": "manufacturing",
    "mgmt": "management|mgt",
    "svcs": "services|service|svc",
    "sys": "systems",
    "tech": "technology|technologies",
    "eng": "engineering|engr",
    "dev": "development",
    "ind": "industries|inds",
    "ins": "insurance",
    "labs": "laboratories|laboratory|lab",
    "grp": "group",
    "hldgs": "holdings|holding|hldg",
    "fdn": "foundation|fndn",
    "soc": "society",
    "govt": "government",
    "st": "saint|street",
    "mt": "mount",
}
_GLOSSARY = Glossary.of(_LEGAL_FORMS | _COMMON_WORDS)
# People write a firm's name with its legal form as often as without. A spa is more often a bath than an Italian firm.
_ENDINGS = "|".join(form for form in _LEGAL_FORMS if form != "spa") + "|sas|srl|ltda|oy|hb|pte|vof|sp zoo|sp z oo"


def standard_organisations(typed: pa.Array) -> pa.Array:
    """`The J.P. Smith and Sons Company, Limited` becomes `jp smith sons`."""
    names = rewrite_distinct(_GLOSSARY.reword(words(typed)), r"\b[a-z](?: [a-z])+\b", lambda run: run.replace(" ", ""))
    return rewrite(names, rf"(?: (?:{_ENDINGS}))+$", "")
