"""Papers, songs or films, as catalogues list them."""

from .kind import Kind
from .vocabulary import words

SEQUELS = {
    "papers": [": Part II", ": Part III", " Revisited"],
    "songs": [" (Live)", " (Club Remix)", " (Acoustic)"],
    "films": [" 2", " 3", " Returns"],
}
NOTES = {"papers": [".", " [PDF]"], "songs": [" [Explicit]", " (Album Version)"], "films": [" (DVD)", " [HD]"]}
HEADERS = {
    "papers": {"people": "authors|author|by", "venue": "venue|journal|published_in", "length": "pages|pp"},
    "songs": {"people": "artist|performer", "venue": "album|release", "length": "length|duration|time"},
    "films": {"people": "cast|actors|starring", "venue": "studio|distributor", "length": "runtime|length"},
}
GENRES = {
    "papers": ["article", "conference paper", "review"],
    "songs": ["Pop", "Rock", "Hip-Hop", "Country", "Jazz", "Electronic"],
    "films": ["Drama", "Comedy", "Action", "Thriller", "Horror", "Documentary"],
}


class Works(Kind):
    typed = ("title", "people", "venue")

    def choose_columns(self):
        dice = self.dice
        self.form = dice.choice(list(SEQUELS))
        self.headers = {"title": "title|name", "year": "year|date|released", "genre": "genre|type"} | HEADERS[self.form]
        self.people = [
            (self.word("first_name"), self.word("last_name"))
            for _ in range(10 + self.plan.rows // dice.choice([1, 4, 10]))
        ]
        self.venues = [self.venue() for _ in range(dice.choice([5, 30, 100]))]
        self.albums = {}
        return ["title", "people", *dice.some(["venue", "year", "length", "genre"], 1, 4)]

    def venue(self):
        if self.form == "films":
            return f"{self.coined()} {self.dice.choice(['Pictures', 'Films', 'Studios'])}"
        series = self.dice.choice(["Journal of", "International Conference on", "Transactions on"])
        return (
            f"{series} {self.english('noun')} {self.dice.choice(['Systems', 'Engineering', 'Research', 'Management'])}"
        )

    def title(self):
        dice = self.dice
        if self.form == "papers":
            topic, aim = dice.choice(words("en_US", "catch_phrase")), dice.choice(words("en_US", "bs"))
            subject = aim.partition(" ")[2]
            return dice.choice(
                [
                    f"{topic} for {subject}",
                    f"How to {aim}",
                    f"{self.coined()}: {topic}",
                    f"On {topic.lower()} in {subject}",
                ]
            )
        noun, other, adjective = self.english("noun"), self.english("noun"), self.english("adjective")
        return dice.choice(
            [
                noun,
                f"The {adjective} {noun}",
                f"{noun} of the {other}",
                f"{adjective} {noun}",
                f"{self.english('verb')} My {noun}",
                f"{noun} and {other}",
            ]
        )

    def family(self):
        dice, title = self.dice, self.title()
        count = 1 if self.form == "songs" else dice.randint(1, 4)
        people = list(dict.fromkeys(dice.skewed(self.people) for _ in range(count)))
        venue, year = dice.skewed(self.venues), 2023 - int(dice.expovariate(0.1)) % 60
        if self.form == "songs":
            venue, year = self.albums.setdefault((people[0], dice.randrange(3)), (self.title(), year))
        genre = dice.skewed(GENRES[self.form])
        endings = ["", *(SEQUELS[self.form][turn] for turn in self.lookalikes(3))]
        return [
            {
                "key": (title + ending, people[0]),
                "keep": {"title", *(["people"] if title.count(" ") < 4 else [])},
                "title": title + ending,
                "people": people,
                "venue": venue,
                "year": year + turn * dice.randint(self.form == "films", 2),
                "length": dice.randint(80, 170) if self.form == "films" else dice.randint(120, 420),
                "genre": genre,
            }
            for turn, ending in enumerate(endings)
        ]

    def row(self, work, habits):
        dice, title, length = self.dice, work["title"], work["length"]
        if title.startswith("The ") and habits.slips(0.4):
            title = dice.choice([title[4:], f"{title[4:]}, The"])
        if habits.pick("plain title", False, False, True):
            title = (
                title.replace(" (", " - ")
                .replace(")", "")
                .replace("Part III", "Part 3")
                .replace("Part II", "Part 2")
                .replace(" and ", " & ")
            )
        if habits.slips(0.2):
            title += dice.choice(NOTES[self.form])
        styles = ["{0} {1}", "{0} {1}", "{1}, {0}"] + (["{0[0]}. {1}", "{1} {0[0]}"] if self.form == "papers" else [])
        style = habits.pick("people", *styles)
        people = [style.format(*person) for person in work["people"]]
        if len(people) > 2 and habits.slips(0.25):
            people = [f"{people[0]} et al."] if self.form == "papers" else dice.sample(people, len(people) - 1)
        venue = habits.abbreviated("venue", work["venue"])
        if self.form == "papers":
            venue = habits.pick("acronym", venue, venue, "".join(filter(str.isupper, work["venue"])))
            end = length + 5 + length % 17
            lengths = [f"{length}-{end}", f"pp. {length}--{end}"]
        else:
            length += dice.randint(-2, 2) if habits.slips(0.8) else 0
            lengths = [length, f"{length // 60}:{length % 60:02}" if self.form == "songs" else f"{length} min"]
        return work | {
            "title": title,
            "people": ("; " if "," in style else habits.pick("separator", ", ", ", ", " and ")).join(people),
            "venue": venue,
            "year": work["year"] + (dice.choice([-1, 1]) if habits.slips(0.08) else 0),
            "length": habits.pick("length", *lengths),
        }
