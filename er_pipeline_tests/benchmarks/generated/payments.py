"""Payments as a ledger and a bank record them."""

from datetime import date, timedelta
from typing import ClassVar

from .kind import Kind


class Payments(Kind):
    headers: ClassVar = {
        "date": "date|booking_date|posted|value_date|datum",
        "amount": "amount|total|value|gross|betrag",
        "payee": "payee|description|counterparty|merchant|narrative",
        "reference": "reference|invoice_no|memo|ref",
        "method": "method|type|channel",
        "currency": "currency|ccy",
        "account": "account|card|account_no",
    }
    typed = ("payee",)
    usual: ClassVar = {"sources": 2}

    def choose_columns(self):
        dice = self.dice
        firms = dice.choice([0.8, 0.8, 0.1])
        self.payees = [
            self.firm_name() if dice.chance(firms) else f"{self.word('first_name')} {self.word('last_name')}"
            for _ in range(max(20, self.plan.rows // dice.choice([3, 10, 30])))
        ]
        self.start, self.days = date(dice.randint(2015, 2025), 1, 1), dice.choice([90, 365, 730])
        self.lag, self.fees = dice.choice([0, 1, 3, 3]), dice.choice([0, 0, 0.1, 0.3])
        self.pattern = dice.choice(["INV-######", "??#######", "####/#####"])
        self.accounts = [dice.code("****####") for _ in range(dice.randint(2, 8))]
        self.booked = {}
        words = dice.choice([["payee", "reference"]] * 3 + [["payee"], ["payee"], ["reference"]])
        return ["date", "amount", *words, *dice.some(["method", "currency", "account"], 0, 2)]

    def family(self):
        dice = self.dice
        cents = int(dice.lognormvariate(9.3, 1.3)) + 300
        cents = dice.choice([cents, cents, cents, cents // 100 * 100 - 1, max(1000, round(cents, -3))])
        first = {
            "payee": dice.skewed(self.payees),
            "cents": cents,
            "method": dice.skewed(["Card", "Transfer", "Direct debit", "Cheque"]),
            "account": dice.skewed(self.accounts),
        }
        start, every = dice.randrange(self.days), dice.choice([14, 30, 30, 30])
        family = []
        for turn in range(1 + len(self.lookalikes(11))):
            day = (start + turn * every) % self.days
            booked = self.booked.setdefault(first["payee"], [])
            # Nobody could tell apart two payments to one payee that are close in both amount and date.
            if any(abs(day - then) <= 2 * self.lag + 1 and abs(cents - paid) <= cents * 0.06 for then, paid in booked):
                continue
            booked.append((day, cents))
            reference = dice.code(self.pattern)
            keep = {"date", "amount", *self.one_of("payee", "reference")}
            family.append(first | {"key": reference, "keep": keep, "day": day, "reference": reference})
        return family

    def row(self, payment, habits):
        dice, cents, payee, reference = self.dice, payment["cents"], payment["payee"], payment["reference"]
        if dice.chance(self.fees / 2):
            cents -= min(dice.choice([25, 150, cents * 29 // 1000]), cents * 3 // 100)
        lag = dice.randint(0, self.lag) if dice.chance(0.6) else 0
        short = habits.abbreviated("payee", payee).upper()
        prefix = {"Card": "POS", "Transfer": "TRF", "Direct debit": "DD", "Cheque": "CHQ"}[payment["method"]]
        texts = [
            payee,
            payee,
            short[:18].strip(),
            f"{prefix} {short} {dice.code('####')}",
            f"{prefix}*{short.replace(' ', '')[:14]}",
        ]
        bare = "".join(filter(str.isalnum, reference))
        grouping = habits.preferred.setdefault("amount", dice.choice([".2f", ".2f", ",.2f"]))
        amount = format(cents / 100, grouping)
        if not self.plan.locale.startswith("en") and grouping == ",.2f":
            amount = amount.translate(str.maketrans(",.", ".,"))
        currencies = {"en_US": "USD", "en_GB": "GBP", "pl_PL": "PLN", "pt_BR": "BRL", "sv_SE": "SEK"}
        return payment | {
            "date": habits.date(self.start + timedelta(payment["day"] + lag)),
            "amount": amount,
            "payee": habits.pick("payee", *texts),
            "reference": habits.pick("reference", reference, reference, bare, f"Payment {reference}", bare[-6:]),
            "currency": currencies.get(self.plan.locale, "EUR"),
        }
