"""Each locale's words, drawn from Faker once, and its ways of writing."""

from dataclasses import dataclass
from functools import cache

from faker import Faker

# Enough to exhaust most of Faker's lists of names, in a few hundredths of a second each.
DRAWS = 1500


@dataclass(frozen=True)
class Locale:
    calling_code: str
    phone: str
    domain: str
    address: str
    titles: tuple[str, str]  # a man's, a woman's
    legal_forms: str


LOCALES = {
    "en_US": Locale("1", "{}#########", "com", "{number} {street}", ("Mr.", "Ms."), "Inc.|LLC|Corp.|Co."),
    "en_GB": Locale("44", "0{}#########", "co.uk", "{number} {street}", ("Mr", "Mrs"), "Ltd|PLC|LLP"),
    "de_DE": Locale("49", "0{}#########", "de", "{street} {number}", ("Herr", "Frau"), "GmbH|AG|GmbH & Co. KG|KG"),
    "fr_FR": Locale("33", "0{}########", "fr", "{number} {street}", ("M.", "Mme"), "SARL|SAS|S.A."),
    "es_ES": Locale("34", "{}########", "es", "{street}, {number}", ("Sr.", "Sra."), "S.L.|S.A."),
    "it_IT": Locale("39", "{}#########", "it", "{street} {number}", ("Sig.", "Sig.ra"), "S.r.l.|S.p.A."),
    "nl_NL": Locale("31", "0{}########", "nl", "{street} {number}", ("Dhr.", "Mevr."), "B.V.|N.V.|V.O.F."),
    "pl_PL": Locale("48", "{}########", "pl", "ul. {street} {number}", ("Pan", "Pani"), "Sp. z o.o.|S.A."),
    "pt_BR": Locale("55", "{}##########", "com.br", "{street}, {number}", ("Sr.", "Sra."), "Ltda.|S.A.|ME"),
    "sv_SE": Locale("46", "0{}########", "se", "{street} {number}", ("Herr", "Fru"), "AB|HB"),
}


def pairs(text):
    return dict(pair.split("=") for pair in text.split())


NICKNAMES = pairs(
    """Robert=Bob William=Bill Richard=Rick James=Jim Michael=Mike David=Dave Thomas=Tom Christopher=Chris Joseph=Joe
    Daniel=Dan Matthew=Matt Anthony=Tony Andrew=Andy Steven=Steve Stephen=Steve Charles=Charlie Edward=Ted Joshua=Josh
    Timothy=Tim Nicholas=Nick Benjamin=Ben Kenneth=Ken Ronald=Ron Jeffrey=Jeff Gregory=Greg Samuel=Sam Alexander=Alex
    Elizabeth=Liz Margaret=Peggy Jennifer=Jenny Katherine=Kate Patricia=Pat Susan=Sue Deborah=Debbie Rebecca=Becky
    Kimberly=Kim Jessica=Jess Amanda=Mandy Victoria=Vicky Barbara=Barb Cynthia=Cindy Stephanie=Steph Pamela=Pam
    Johannes=Hans Josef=Sepp Wolfgang=Wolf Ursula=Uschi Gabriele=Gabi Francisco=Paco José=Pepe Dolores=Lola
    Giuseppe=Beppe Giovanni=Gianni Katarzyna=Kasia Małgorzata=Gosia Tomasz=Tomek Cornelis=Kees Lars=Lasse"""
)
ABBREVIATIONS = pairs(
    """Street=St Avenue=Ave Road=Rd Drive=Dr Lane=Ln Court=Ct Place=Pl Boulevard=Blvd North=N South=S East=E West=W
    Suite=Ste Calle=C/ Avenida=Av. avenue=av. boulevard=bd chemin=ch. rue=r. Rua=R. Piazza=P.za Viale=V.le
    International=Intl Services=Svcs Manufacturing=Mfg Associates=Assoc. Management=Mgmt Engineering=Eng. Group=Grp
    Brothers=Bros Construction=Constr. Technologies=Tech National=Natl Center=Ctr University=Univ. Institute=Inst.
    Association=Assn Department=Dept. and=& Journal=J. Conference=Conf. Transactions=Trans. Proceedings=Proc.
    Black=Blk White=Wht Wireless=WL Stainless=SS Portable=Port."""
)


@cache
def words(locale, provider, *arguments):
    """The distinct values of a Faker provider. Where Faker knows frequencies, common values tend to come first."""
    faker = Faker(locale)
    faker.seed_instance(0)
    draw = getattr(faker, provider)
    values = list(dict.fromkeys(draw(*arguments) for _ in range(DRAWS)))
    # Faker's Italian towns come from a set, whose order differs between processes.
    return (
        sorted(faker.provider("faker.providers.address").cities)[::10]
        if (locale, provider) == ("it_IT", "city")
        else values
    )
