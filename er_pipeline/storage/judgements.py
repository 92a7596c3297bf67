"""The judgement store: an append-only log in SQLite, which any number of processes may write at once."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

import xxhash

from er_pipeline.errors import InputError
from er_pipeline.storage.state import creating_state, flush, state_folder

type Verdict = Literal["same", "different", "unsure", "withdraw"]
type Name = tuple[str, str]  # a record's source and id
type Pair = tuple[Name, Name]  # the lower name first

VERDICTS: tuple[Verdict, ...] = ("same", "different", "unsure", "withdraw")
NO_DIGEST = "0" * 32
PATIENCE_SECONDS = 120  # for another writer; the longest is an import of millions of rows

SCHEMA = """
PRAGMA journal_mode = WAL;
-- One row per transaction. Equal digests mean that the same judgements were in force after it.
CREATE TABLE writes (version INTEGER PRIMARY KEY, given_at TEXT NOT NULL, digest TEXT NOT NULL);
-- A pair's last row is in force, unless it says 'withdraw'.
CREATE TABLE judgements (
    number INTEGER PRIMARY KEY,
    version INTEGER NOT NULL REFERENCES writes,
    left_source TEXT NOT NULL, left_id TEXT NOT NULL, right_source TEXT NOT NULL, right_id TEXT NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('same', 'different', 'unsure', 'withdraw')),
    who TEXT NOT NULL
);
CREATE INDEX judgements_by_version ON judgements (version);
CREATE TRIGGER no_update BEFORE UPDATE ON judgements BEGIN SELECT RAISE(ABORT, 'judgements are append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON judgements BEGIN SELECT RAISE(ABORT, 'judgements are append-only'); END;
"""
BETWEEN_VERSIONS = """
SELECT left_source, left_id, right_source, right_id, verdict, who, given_at FROM judgements JOIN writes USING (version)
WHERE version > ? AND version <= ? ORDER BY version, number
"""


class Judgement(NamedTuple):
    left: Name
    right: Name
    verdict: Verdict
    who: str
    given_at: str = ""  # ISO 8601, UTC; empty until it is stored

    @property
    def pair(self) -> Pair:
        return (self.left, self.right) if self.left < self.right else (self.right, self.left)


class Write(NamedTuple):
    version: int = 0
    given_at: str = ""
    digest: str = NO_DIGEST


def store_path(project: Path) -> Path:
    return state_folder(project) / "judgements.sqlite"


def last_write(project: Path) -> Write:
    """Costs the same however many judgements there are."""
    if not store_path(project).exists():
        return Write()
    with _opened(project) as connection:
        return _last_write(connection)


class JudgementLog:
    """The judgements in force as of `write`, in the order in which they were given. Not for several threads."""

    def __init__(self, project: Path) -> None:
        self.project = project
        self.write = Write()
        self.in_force: dict[Pair, Judgement] = {}
        self.about: dict[Name, dict[Name, Judgement]] = {}  # the same, by either record and then the other

    def catch_up(self, digest: str | None = None) -> None:
        """Read on to the last write, or to the last one that had this digest."""
        if store_path(self.project).exists():
            with _opened(self.project) as connection:
                self._read_to(connection, _last_write(connection, digest))

    def append(self, judgements: Sequence[Judgement], check: Callable[[list[Judgement]], object]) -> list[Judgement]:
        """Store those that change anything, and give them. They are on disk when this returns.

        `check` gets them while this log is up to date and nobody else can write. If it raises, nothing is stored.
        """
        _create(self.project)
        with _opened(self.project) as connection:
            connection.execute("BEGIN IMMEDIATE")
            self._read_to(connection, _last_write(connection))
            latest = {judgement.pair: judgement for judgement in judgements}
            changes = [new for pair, new in latest.items() if new.verdict != self.verdict_on(pair)]
            check(changes)
            if changes:
                self._insert(connection, changes)
            connection.execute("COMMIT")
        return changes

    def verdict_on(self, pair: Pair) -> Verdict:
        """The one in force, or "withdraw" if there is none."""
        return self.in_force[pair].verdict if pair in self.in_force else "withdraw"

    def _insert(self, connection: sqlite3.Connection, changes: list[Judgement]) -> None:
        version, digest = self.write.version + 1, int(self.write.digest, 16)
        for new in changes:
            digest ^= _hash(new.pair, self.verdict_on(new.pair)) ^ _hash(new.pair, new.verdict)
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        connection.execute("INSERT INTO writes VALUES (?, ?, ?)", (version, now, f"{digest:032x}"))
        rows = ((version, *new.left, *new.right, new.verdict, new.who) for new in changes)
        connection.executemany("INSERT INTO judgements VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)

    def _read_to(self, connection: sqlite3.Connection, write: Write) -> None:
        for row in connection.execute(BETWEEN_VERSIONS, (self.write.version, write.version)):
            judgement = Judgement(row[:2], row[2:4], *row[4:])
            left, right = pair = judgement.pair
            if self.in_force.pop(pair, None):
                del self.about[left][right], self.about[right][left]
            if judgement.verdict != "withdraw":
                self.in_force[pair] = judgement
                self.about.setdefault(left, {})[right] = self.about.setdefault(right, {})[left] = judgement
        self.write = write


def _hash(pair: Pair, verdict: Verdict) -> int:
    """The digest is the XOR of these, so that it forgets a judgement's order and what was withdrawn."""
    return 0 if verdict == "withdraw" else xxhash.xxh3_128_intdigest("\0".join((*pair[0], *pair[1], verdict)).encode())


def _last_write(connection: sqlite3.Connection, digest: str | None = None) -> Write:
    query = "SELECT * FROM writes WHERE digest = coalesce(?, digest) ORDER BY version DESC LIMIT 1"
    return Write(*connection.execute(query, (digest,)).fetchone() or ())


def _create(project: Path) -> None:
    """Under another name first, so that nobody opens a store without its tables."""
    path = store_path(project)
    if path.exists():
        return
    with creating_state(project):
        if not path.exists():
            temporary = path.with_suffix(".tmp")
            for leftover in path.parent.glob(f"{path.stem}.*"):
                leftover.unlink()
            with closing(sqlite3.connect(temporary, autocommit=True)) as connection:
                connection.executescript(SCHEMA)
            temporary.replace(path)
            flush(path.parent)


@contextmanager
def _opened(project: Path) -> Iterator[sqlite3.Connection]:
    """Closing it rolls back whatever was not committed."""
    path = store_path(project)
    try:
        with closing(sqlite3.connect(path, timeout=PATIENCE_SECONDS, autocommit=True)) as connection:
            connection.execute("PRAGMA synchronous = FULL")
            yield connection
    except sqlite3.OperationalError as error:  # such as a full disk
        raise OSError(f"{path} cannot be used: {error}. No judgement was added or lost.") from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged: {error}. Restore it from a backup.") from None
