"""Seeded draws."""

import random
import string


class Dice(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def skewed(self, values):
        """Zipf-like. The offset flattens the head, so that the commonest of 1,000 names has about 2%."""
        offset = 1 + len(values) / 80
        return values[int(offset * (1 + len(values) / offset) ** self.random() - offset)]

    def code(self, pattern):
        """The pattern with a digit for each # and a capital for each ?."""
        alphabets = {"#": string.digits, "?": "ABCDEFGHJKLMNPRSTUVWXZ"}
        return "".join(self.choice(alphabets[sign]) if sign in alphabets else sign for sign in pattern)

    def some(self, values, least, most):
        return self.sample(values, self.randint(least, most))
