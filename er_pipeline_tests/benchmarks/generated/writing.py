"""How a source writes values down, and the slips that it makes."""

import re

from anyascii import anyascii

from .vocabulary import ABBREVIATIONS

KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"
SOUND_ALIKES = [("ph", "f"), ("ck", "k"), ("y", "i"), ("ie", "ei"), ("ll", "l"), ("tt", "t"), ("rn", "m"), ("c", "k")]


def slug(text):
    return re.sub("[^a-z0-9]", "", anyascii(text).lower())


class Habits:
    """One source's formats. It strays from them more as noise rises."""

    def __init__(self, dice, noise, locale):
        self.dice, self.noise, self.locale = dice, noise, locale
        self.preferred = {}

    def slips(self, rate):
        """Whether something happens that has this rate under heavy noise."""
        return self.dice.chance(rate * self.noise)

    def pick(self, topic, *options):
        if topic not in self.preferred:
            self.preferred[topic] = self.dice.random()
        return options[int(len(options) * (self.dice.random() if self.slips(0.4) else self.preferred[topic]))]

    def date(self, day):
        usual = "%m/%d/%Y" if self.locale.calling_code == "1" else "%d/%m/%Y"
        # Within a source, dates mostly pass through one program.
        topic = self.preferred.setdefault("date", self.dice.choice(["%Y-%m-%d", "%Y-%m-%d", usual, "%d %b %Y"]))
        return day.strftime(usual if self.slips(0.05) else topic)

    def phone(self, digits):
        a, b, c = digits[:-7], digits[-7:-4], digits[-4:]
        abroad = f"+{self.locale.calling_code} {a.lstrip('0')} {b} {c}"
        return self.pick("phone", digits, f"{a}-{b}-{c}", f"({a}) {b}-{c}", f"{a} {b}{c}", abroad)

    def abbreviated(self, topic, text):
        if self.pick(f"{topic} abbreviated", False, False, True):
            return " ".join(ABBREVIATIONS.get(word, word) for word in text.split()).replace("straße", "str.")
        return text

    def cased(self, text):
        case = self.preferred.setdefault("case", self.dice.choice([str, str, str, str, str.upper, str.lower]))
        text = anyascii(text) if self.pick("accents lost", False, False, True) else text
        return (self.dice.choice([str.upper, str.lower]) if self.slips(0.06) else case)(text)


def mistyped(dice, text):
    """One slip among the letters. Digits and short words stay, as they are often all that tells lookalikes apart."""
    places = [at for word in re.finditer(r"[^\W\d]{4,}", text) for at in range(word.start() + 1, word.end())]
    if not places:
        return text
    at = dice.choice(places)
    before, letter, after = text[:at], text[at], text[at + 1 :]
    key = KEYBOARD.find(letter.lower())
    beside = KEYBOARD[max(key - 1, 0) : key + 2].replace(letter.lower(), "").strip() or letter
    slips = [
        before + after,
        before + letter * 2 + after,
        before[:-1] + letter + before[-1] + after,
        before + dice.choice(beside.upper() if letter.isupper() else beside) + after,
    ]
    alike = [text.replace(old, new, 1) for old, new in SOUND_ALIKES if old in text]
    return dice.choice(slips + alike[:1])


def misdialled(dice, text):
    """One wrong digit, or the last two in the wrong order."""
    places = [at for at, sign in enumerate(text) if sign.isdigit()]
    if len(places) < 4:
        return text
    if dice.chance(0.3) and text[-2:].isdigit():
        return text[:-2] + text[-1] + text[-2]
    at = dice.choice(places[1:])
    return text[:at] + dice.code("#") + text[at + 1 :]
