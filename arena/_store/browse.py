"""What the researcher's pages read from the store itself. All the rest comes from a snapshot."""

import sqlite3
import threading
from collections.abc import Hashable
from dataclasses import dataclass

from arena._core.records import TABLES
from arena._store.crowd.people import COUNTED
from arena._store.database import Database, SQLite, StoreError, Transaction
from arena._store.participants import participants

#: Each row of PostgreSQL carries the number of the transaction that last wrote it.
_WRITERS = " UNION ALL ".join(
    f"SELECT '{table.name}', count(*), sum(hashtext(xmin::text)) FROM {table.name}" for table in TABLES
)


class Watch:
    """Tells whether the observations may have changed. Safe to share between threads."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._asking = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def stamp(self) -> Hashable:
        """It differs after any change, by any process."""
        engine = self._database.engine
        if not isinstance(engine, SQLite):
            with self._database.read() as reading:
                return frozenset(reading.rows(_WRITERS))
        with self._asking:
            try:
                # The version means something only within one connection.
                self._connection = self._connection or engine.connect()
                return int(self._connection.execute("PRAGMA data_version").fetchone()[0])
            except engine.errors as error:
                raise StoreError(f"{engine.label} could not be read: {engine.explain(error)}") from error


@dataclass(frozen=True)
class Skip:
    person: str
    item_id: str | None  # None for a check
    reason: str
    comment: str | None


@dataclass(frozen=True)
class Filling:
    """The votes cast on the site by people whom reports count."""

    tasks: int
    votes: int
    #: The tasks with any vote, and the votes that count towards the number wanted for each task.
    begun: int
    towards_target: int


def filling(reading: Transaction, votes_per_task: int) -> Filling:
    [(votes, begun, towards_target)] = reading.rows(
        f"""
        SELECT sum(n), count(*), sum(CASE WHEN n > ? THEN ? ELSE n END) FROM (
            SELECT count(*) AS n FROM tasks JOIN subjects USING (item_id, pair)
            JOIN participants p ON p.id = rater WHERE state = 'done' AND {COUNTED} GROUP BY item_id, pair
        ) AS voted
        """,
        (votes_per_task, votes_per_task),
    )
    return Filling(reading.value("SELECT count(*) FROM subjects"), votes or 0, begun, towards_target or 0)


def skips(reading: Transaction) -> list[Skip]:
    """The latest first. Those of practice tasks are left out."""
    rows = reading.rows(
        "SELECT name, CASE WHEN pair IS NOT NULL THEN item_id END, answer, comment "
        "FROM tasks JOIN participants p ON p.id = rater WHERE state = 'skipped' AND practice = 0 "
        "ORDER BY drawn_at DESC"
    )
    return [Skip(*row) for row in rows]


def failed_replies(reading: Transaction, item_id: str) -> list[tuple[str, str, str]]:
    """Who replied, the status and the reply, for each call on the item whose reply could not be used."""
    names = {participant.id: participant.shown_name for participant in participants(reading)}
    return [
        (names[owner], status, reply)
        for table in TABLES
        if "reply" in table.columns
        for owner, status, reply in reading.rows(
            f"SELECT {table.owner}, status, reply FROM {table.name} "
            f"WHERE item_id = ? AND status <> 'ok' AND reply <> '' ORDER BY {', '.join(table.key)}",
            (item_id,),
        )
    ]
