"""What a column's header suggests, in English, German, French, Spanish, Italian, Portuguese, Dutch and a few more."""

import re
from typing import Literal

from er_pipeline.standardizing.text import texts_of, words

type Hint = Literal[
    "load_user",
    "load_time",
    "row_number",
    "category",
    "email",
    "phone",
    "birth_year",
    "locality",
    "birth_date",
    "year",
    "date",
    "gender",
    "personal_id",
    "postcode",
    "house_number",
    "address_extra",
    "web",
    "key",
    "identifier",
    "full_name",
    "given_name",
    "family_name",
    "other_name",
    "region",
    "street",
    "ordinal",
    "number",
    "person",
    "organisation",
    "people",
    "long_text",
    "title",
    "name",
]

# The first that matches wins, so "email address" is no street and "company phone" no organisation. A pattern matches
# whole words of the cleaned header; a space in it is optional, and * stands for any letters.
_HINTS: dict[Hint, str] = {
    "load_user": "(created|updated|modified|entered|imported|loaded) by|(erstellt|geandert) von|source file",
    "load_time": "creat(ed|ion|e)*|updat*|modif*|last mod*|load(ed)?|load (date|time|ts)|import(ed)?|export(ed)?"
    "|ingest*|insert*|extract*|sync*|etl|scraped|fetched|snapshot|erstellt*|angelegt*|geandert*|aktualisiert*"
    "|mise a jour|maj|cree|creacion|creado|actualiza*|aggiorna*|criado|gewijzigd|aangemaakt",
    "row_number": r"^(row (id|no|num|number|nr|index)?|index|idx|line (no|number)?|seq|unnamed \d*|lfd nr|zeile|)$",
    "category": "(type|status|kind|category|class|flag|segment|typ|tipo|kategorie|categorie|categoria|prefix|suffix)$"
    "|salutation|anrede|civilite|honorific",
    "email": "*e mail*|^mail$|mail add*|courriel|correo|pochta",
    "phone": "*phone*|tel|tele?fon*|mobil*|cell|fax|handy*|portable|movil|celular|cellulare|telefoon*|rufnummer|msisdn"
    "|contact (no|number)|dian hua",
    "birth_year": "birth year|year (of )?birth|yob|geburtsjahr|annee (de )?naissance|ano (de )?nacimiento",
    "locality": "city|*town|suburb|village|locality|municipality|birth place|place (of )?birth|ort|wohnort|geburtsort"
    "|stadt|ville|commune|lieu|ciudad|localidad|municipio|poblacion|lugar|citta|comune|luogo|cidade|*plaats|gorod|miasto",
    "birth_date": "dob|d o b|birth|birth (date|day|dt)|date of birth|born|bday|geburts(datum|tag)|geb (datum|dat)?"
    "|geboren|*naissance|*nacimiento|fecha nac|*nascita|*nascimento|geboortedatum|rozhdeniya|urodzenia|chu sheng",
    "year": "year|yr|*jahr|annee|anno|ano|jaar|god",
    "date": "date|dt|day|time|timestamp|since|*datum|fecha|data|(at|on)$",
    "gender": "gender|sex|geschlecht|sexe|sexo|sesso|genero|geslacht|pol|plec|xing bie",
    "personal_id": "ssn|soc sec*|social security*|national (id*|insurance*)|nino|nhs|passport*"
    "|(drivers?|driving) licen[cs]e*|personal (id|number)|steuer id|*ausweis*|sozialversicherung*|nir|dni|nie|curp|cpf"
    "|codice fiscale|bsn|pesel|personnummer|aadhaar",
    "postcode": "zip|zip code|zip[0-9]|post(al)? code|postal|plz|postleitzahl|cod(e|igo) postal|^(cp|cap)$|cep|pin code"
    "|postnummer|indeks|kod pocztowy",
    "house_number": "(house|street|building|flat|door) (no|nr|num|number)|haus (nr|nummer)|huisnummer|civico"
    "|apt|apartment|suite",
    "address_extra": "(address|addr|street|adresse) (line )?[2-9]|adresszusatz|complement*",
    "web": "url|website|web|homepage|domain|ip|user name|login|handle",
    "key": "(id|key|pk|uuid|guid)$|^id|mrn",
    "identifier": "code|sku|upc|ean|gtin|isbn|issn|doi|asin|mpn|vin|iban|vat|ein|duns|lei|npi|siren|siret|cnpj|ref"
    "|reference|serial|barcode|(no|nr|num|number)$|*nummer|*nr|numero|codigo|codice|model",
    "full_name": "full name|(first|given|fore) (name)? (and)? (last|sur|family)*|nom complet|nom (et)? prenom"
    "|nombre completo|nombre y apellidos?|nome completo|nome e cognome|fio|xing ming",
    "given_name": "name (first|given)|(first|given|fore|christian|f) names?|^(first|given)$"
    "|vorname|prenoms?|primer nombre|primeiro nome|voornaam|fornamn|imya|imie",
    "family_name": "name (last|family)|(last|family|sur|l) name|^last$|nachname|familienname"
    "|nom de famille|apellidos?|cognome|sobrenome|apelido|achternaam|efternamn|familiya|nazwisko",
    "other_name": "(middle|maiden|nick|m) name|^middle$|initials?|geburtsname|otchestvo",
    "region": "state|province|county|country|region|district|nationality|*land|pays|pais|provincia|estado|strana",
    "street": "street|address*|addr[0-9]?|road|stra(ss|s)e|str|anschrift|adres*|rue|voie|calle|direccion|domicilio"
    "|indirizzo|endereco|rua|straat|ulitsa|ulica|di zhi",
    "ordinal": "rating|grade|level|rank|quality|stars|tier|priority|severity|size",
    "number": "price|amount|amt|cost|total|balance|salary|income|revenue|qty|quantity|count|weight|height|width|length"
    "|age|lat|latitude|lon|lng|longitude|value|fee|score|*preis|*betrag|menge|prix|montant|precio|importe|prezzo|valor",
    "person": "(person|contact|patient|employee|student) name|^(person|contact|patient|employee)$",
    "organisation": "company*|organi[sz]ation*|org|business*|employer|firm|vendor|supplier|merchant|manufacturer|brand"
    "|publisher|institution|school|hospital|agency|store|shop|site|facility|firm(a|en)*|unternehmen*|hersteller"
    "|societe|entreprise|raison sociale|empresa|razon social|azienda|ragione sociale|bedrijf*",
    "people": "authors?|editors?|inventors?|directors?|autor(en|es)?|auteurs?",
    "long_text": "description|desc|notes?|comments?|remarks?|abstract|summary|beschreibung|bemerkung*|descripcion",
    "title": "title|product*|item|article|titel|titre|titulo|titolo|produkt*|produit|artikel*|bezeichnung",
    "name": "*name|nom|nombre|nome|naam|navn|namn|customer|client|kunde|cliente|payee|payer",
}


def _compile(pattern: str) -> re.Pattern[str]:
    letters = re.sub(r"(?<!\\d)\*", "[a-z]*", pattern).replace(" ", " ?")
    return re.compile(rf"(?<![a-z])(?:{letters})(?![a-z])")


def _cleaned(header: str) -> str:
    unjoined = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return str(words(texts_of([unjoined]))[0].as_py())


def header_has(header: str, pattern: str) -> bool:
    """The pattern is written like those of the hints."""
    return bool(_compile(pattern).search(_cleaned(header)))


def header_hint(header: str) -> Hint | None:
    cleaned = _cleaned(header)
    return next((hint for hint, pattern in _HINTS.items() if _compile(pattern).search(cleaned)), None)
