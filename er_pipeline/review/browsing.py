"""Entities as they now stand, least certain first, a page at a time."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import xxhash

from er_pipeline.arrays import Ints
from er_pipeline.errors import InputError
from er_pipeline.formats.lookup import find_references
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import TEXT
from er_pipeline.learning.session import Session
from er_pipeline.review.searching import Search
from er_pipeline.review.showing import Display, Json

PAGE_SIZE = 20


class Browser:
    def __init__(self, raw: RawRecords, session: Session, display: Display) -> None:
        self._raw, self._session, self._display, self._search = raw, session, display, Search(raw)
        self._found = lru_cache(maxsize=1)(self._find)  # so that turning a page does not search again

    def page(self, query: str, page: int, rows: int) -> Json:
        """An entity is as certain as its least certain record. That of a record whose id is the query comes first."""
        cluster, (matching, named) = self._session.cluster, self._found(query)
        certainty = np.ones(len(cluster), self._session.confidence.dtype)
        np.minimum.at(certainty, cluster, self._session.confidence)
        certainty[cluster[named]] = -1
        wanted = np.zeros(len(cluster), np.bool_)
        wanted[cluster[matching] if query else cluster] = True
        entities = np.flatnonzero(wanted)
        pages = max(-(-len(entities) // PAGE_SIZE), 1)
        page = min(page, pages - 1)
        shown = entities[np.argsort(certainty[entities], kind="stable")][page * PAGE_SIZE :][:PAGE_SIZE]
        return {"total": len(entities), "page": page, "pages": pages} | self.holding(shown.tolist(), query, rows)

    def holding(self, records: Sequence[int], query: str, rows: int) -> Json:
        """The entities of these records, each once, with `rows` of their records: matching, then least certain."""
        matching, named = self._found(query)
        cluster, confidence, entities = self._session.cluster, self._session.confidence, []
        for record in dict.fromkeys(cluster[list(records)].tolist()):
            members = np.flatnonzero(cluster == record)
            order = np.lexsort((confidence[members], ~np.isin(members, matching), ~np.isin(members, named)))
            seen = {"record": record, "digest": _digest(members)}
            shown = self._display.entity(members[order[:rows]], confidence)
            entities.append({"seen": seen, "size": len(members)} | shown)
        return {"entities": entities}

    def members(self, record: int, digest: str) -> list[int]:
        """Those of an entity that the page has shown. A judgement must not reach records that have joined since."""
        members = np.flatnonzero(self._session.cluster == self._session.cluster[record])
        if _digest(members) != digest:
            raise InputError("That entity has changed since it was shown. Look at it again.")
        return [int(member) for member in members]

    def _find(self, query: str) -> tuple[Ints, Ints]:
        """The records that match, and the one that the query names, if any."""
        if not query:
            return np.empty(0, np.int32), np.empty(0, np.int32)
        named = find_references(self._raw, pa.array([query], TEXT))
        return np.concatenate([self._search.matching(query), named[named >= 0]]), named[named >= 0]


def _digest(members: Ints) -> str:
    return xxhash.xxh3_64_hexdigest(members.tobytes())
