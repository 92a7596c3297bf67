"""Records as the page shows them: a pair side by side, an entity as a table, a chain of judgements."""

from collections import Counter
from typing import Any

from er_pipeline.arrays import Floats, Ints
from er_pipeline.entities.labelling import Contradiction, Labeller
from er_pipeline.formats.lookup import UNKNOWN
from er_pipeline.review.differences import mark_differences
from er_pipeline.settings.model import Settings
from er_pipeline.standardizing.tables import MISSING, Standardized

type Json = dict[str, Any]

TITLE_CELLS = 2
SUMMARY_CELLS = 5
SUMMARY_LETTERS = 140
SHOWN_LINKS = 50


class Display:
    def __init__(self, labeller: Labeller, table: Standardized, settings: Settings) -> None:
        self._labeller, self._raw, self._codes = labeller, labeller.raw, table.records.codes
        self._evidence = {field.name: number for number, field in enumerate(table.fields)}
        ids = [settings.sources[source.name].id for source in self._raw.sources]
        self._id_columns = [None if column in self._evidence else column for column in ids]

    def name(self, record: int) -> str:
        return self._labeller.shown(self._labeller.name_of(record))

    def pair(self, left: int, right: int) -> Json:
        one, other = self._cells(left), self._cells(right)
        rows = {
            column: self._compared(column, left, right, one[column], other[column])
            for column in one
            if one[column] or other[column]
        }
        return {
            "pair": {"left": left, "right": right},
            "names": [f"Record {self.name(left)}", f"Record {self.name(right)}"],
            "evidence": [row for column, row in rows.items() if column in self._evidence],
            "carried": [row for column, row in rows.items() if column not in self._evidence],
            "empty": [column for column in one if column in self._evidence and column not in rows],
        }

    def entity(self, members: Ints, confidence: Floats) -> Json:
        """Evidence comes first. A value is marked unless most of these records agree on it."""
        records: list[int] = members.tolist()
        rows = [self._cells(record) for record in records]
        used = [column for column in rows[0] if any(row[column] for row in rows)]
        columns = sorted(used, key=lambda column: column not in self._evidence)
        odd = {column: self._odd_ones(members, column) for column in columns}
        return {
            "title": self._summary(int(members[confidence[members].argmax()]), TITLE_CELLS, " ") or "Empty record",
            "columns": columns,
            "evidence": sum(column in self._evidence for column in columns),
            "members": [
                {
                    "record": record,
                    "name": self.name(record),
                    "confidence": float(confidence[record]),
                    "cells": [(row[column], record in odd[column]) for column in columns],
                }
                for record, row in zip(records, rows, strict=True)
            ],
        }

    def chain(self, contradiction: Contradiction) -> Json:
        def end(record: int) -> Json:
            if record == UNKNOWN:
                return {"name": "A record that has left the input", "summary": ""}
            return {"name": self.name(record), "summary": self._summary(record, SUMMARY_CELLS, " · ")}

        links = [
            {
                "left": end(left),
                "right": end(right),
                "verdict": verdict,
                "pair": None if UNKNOWN in (left, right) else {"left": left, "right": right},
            }
            for left, right, verdict in contradiction.chain[:SHOWN_LINKS]
        ]
        return {"fault": str(contradiction).splitlines()[0], "links": links, "length": len(contradiction.chain)}

    def _cells(self, record: int) -> dict[str, str]:
        """Without the id, which is shown as the record's name."""
        id_column = self._id_columns[self._raw.records.source[record]]
        (row,) = self._raw.cells.slice(int(self._raw.records.row[record]), 1).to_pylist()
        return {column: "" if column == id_column else (text or "").strip() for column, text in row.items()}

    def _summary(self, record: int, cells: int, separator: str) -> str:
        texts = [text for column, text in self._cells(record).items() if text and column in self._evidence]
        return separator.join(texts[:cells])[:SUMMARY_LETTERS]

    def _compared(self, column: str, left: int, right: int, one: str, other: str) -> Json:
        codes = self._codes[[left, right], self._evidence[column]].tolist() if column in self._evidence else [0, 1]
        # Two placeholders read alike, but are no agreement.
        if not one or not other or MISSING in codes:
            comparison = "missing"
        else:
            comparison = "equal" if one == other else "alike" if codes[0] == codes[1] else "differs"
        if comparison == "differs" and column in self._evidence:
            spans = mark_differences(one, other)
        else:
            spans = [(one, False)] if one else [], [(other, False)] if other else []
        return {"column": column, "comparison": comparison, "left": spans[0], "right": spans[1]}

    def _odd_ones(self, members: Ints, column: str) -> set[int]:
        if column not in self._evidence:
            return set()
        codes = self._codes[members, self._evidence[column]]
        known = Counter(codes[codes != MISSING].tolist())
        usual = [code for code, times in known.items() if 2 * times > known.total()]
        return {int(record) for record, code in zip(members, codes, strict=True) if code not in (MISSING, *usual)}
