"""Common words by which a column gives away what it holds. They serve profiling only, never matching."""

from er_pipeline.standardizing.text import word_set

GIVEN_NAMES = word_set("""
    aaron abdul adam adrian ahmed aisha alan albert alberto alejandro aleksandr aleksey alessandro alex alexander alfred
    ali alice alicia amanda amelia amit amy ana andrea andreas andrew andrey angela anil ann anna anne anthony antonio
    arthur ashley barbara ben benjamin bernard betty bill bob brenda brian bruno carl carlos carmen carol caroline
    catherine charles charlotte chloe chris christian christine christopher claire claudia cynthia daniel david deborah
    dennis diana diego dieter dmitri dmitriy donald donna dorothy edward elena elizabeth ella emily emma eric erik eva
    fatima felix fernando francesca francesco francis francisco francois frank frederick gabriel gary george giovanni
    giulia giuseppe grace hannah hans harry hassan heike helen helga henry hiroshi hugo ian ibrahim ingrid irina isabel
    isabella ivan jack jacob jacques james jan jane janet jason javier jean jeffrey jennifer jessica jim joan joao joe
    johann john jonas jonathan jorge jose joseph joshua juan julia julie jurgen karen karl kate katherine kenji kenneth
    kevin kimberly klaus lars laura lea leon liam linda lisa louis louise luca lucas lucia lucy luis lukas luke manuel
    marco margaret maria marie mario mariya mark marta martha mary matthew max mehmet melissa mia michael michel
    michelle miguel mike mohamed mohammed monika muhammad nancy natalia nathalie nathan nicholas nicolas nicole noah
    olga oliver olivia omar pablo paolo patricia patrick paul paula pedro peter petra philip philippe pierre piotr priya
    rachel rafael rahul raj rebecca richard robert roberto ronald rosa ruth ryan sabine sam samantha samuel sandra sara
    sarah sebastian sergey sharon simon sofia sophia sophie stefan stephanie stephen steve steven susan susanne sven
    tatyana thomas tim timothy tom tomas ursula uwe victor vladimir walter william wolfgang yuki yusuf zoe
    """)
FAMILY_NAMES = word_set("""
    adams allen anderson bailey baker bauer becker bell bianchi brown campbell carter chen clark clarke collins cook
    cooper costa davies davis diaz dubois durand edwards esposito evans fernandez ferrari ferreira fischer garcia gomez
    gonzalez green gupta hall hansen harris hernandez hill hoffmann huang hughes ivanov jackson jansen jensen johnson
    jones kelly khan kim king koch kowalski kumar lee lefebvre leroy lewis li liu lopez martin martinez meyer miller
    mitchell moore moreau morgan morris muller murphy nelson nguyen nielsen novak oliveira parker patel pereira perez
    petit phillips ramirez richter roberts robinson rodriguez rossi russo sanchez santos sato schmidt schneider schulz
    scott sharma silva singh smith stewart suzuki tanaka taylor thompson torres tran turner wagner walker wang ward
    watson weber white williams wilson wood wright wu yang yilmaz young zhang
    """)
PLACES = word_set("""
    amsterdam angeles atlanta barcelona beijing belfast berlin birmingham boston bradford brisbane bristol brooklyn
    brussels cambridge cardiff chicago dallas delhi denver dresden dublin edinburgh francisco frankfurt glasgow hamburg
    houston istanbul koln leeds leicester leipzig lisboa liverpool london lyon madrid manchester marseille melbourne
    miami milano montreal moskva mumbai munchen napoli newcastle nottingham oxford paris perth philadelphia phoenix
    porto reading roma rotterdam seattle sevilla shanghai sheffield stuttgart sydney tokyo torino toronto toulouse
    valencia vancouver vegas warszawa wien york zurich
    """)

# RE2 patterns over cleaned text.
PLACE_FORM = (
    r"(?:ville|burgh?|borough|bury|chester|cester|mouth|bridge|field|ford|pool|shire|town|stadt|dorf|hausen|heim)$"
    r"|\b(?:north|south|east|west|upper|lower|new|san|santa|saint|port|fort|mount|lake|bad|upon|sur|beach|bay|city"
    r"|heights|springs|valley|creek)\b"
)
STREET_WORD = (
    r"\b(?:street|st|road|rd|avenue|ave|av|lane|ln|drive|dr|boulevard|blvd|way|court|ct|place|pl|close|crescent|circuit"
    r"|terrace|square|highway|hwy|parkway|po box|rue|chemin|allee|calle|avenida|carrer|plaza|via|viale|piazza|corso|rua"
    r"|ul|ulitsa|ulica|prospekt)\b|(?:strasse|str|weg|platz|gasse|straat|laan|gatan|vej)\b"
)
ORGANISATION_WORD = (
    r"\b(?:inc|ltd|limited|llc|llp|plc|corp|corporation|company|co|gmbh|ag|kg|sa|sarl|sas|srl|spa|bv|nv|ab|oy|pty|ooo"
    r"|group|holdings?|partners|associates|services|solutions|systems|industries|technologies|bank|university|college"
    r"|school|academy|institute|hospital|clinic|cent(?:er|re)|church|foundation|association|society|council|club|hotel"
    r"|restaurant|ristorante|cafe|grill|bar|bistro|bakery|store|shop|press|publishers|publishing|verlag)\b"
)
# Scales whose order goes without saying, lowest first.
SCALES = (
    ("very low", "low", "medium", "high", "very high"),
    ("xxs", "xs", "s", "m", "l", "xl", "xxl"),
    ("small", "medium", "large"),
    ("very poor", "poor", "fair", "good", "very good", "excellent"),
    ("bronze", "silver", "gold", "platinum"),
)
