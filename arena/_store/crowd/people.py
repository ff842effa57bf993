"""The people who vote on the site.

Invariants:
- A person's participant name is a random pseudonym. Outside ids are in `people` and `submissions` alone.
- Nothing is stored about a person before they consent.
"""

import secrets
import time
from dataclasses import dataclass
from typing import Literal

from arena._core.played import PLAYED_PREFIX
from arena._core.records import TABLES
from arena._store.database import Database, StoreError, Transaction
from arena._store.participants import find, register

Source = Literal["prolific", "link", "browser", "play"]

#: The value that holds the study's `attention_failures`.
FAILURE_LIMIT = "attention_failures"
#: SQL, over `participants p`, that reports count this person's votes. They leave out whoever is excluded,
#: and whoever failed `attention_failures` attention checks that are at least a quarter of theirs.
COUNTED = f"""p.excluded = 0 AND NOT EXISTS (
    SELECT 1 FROM checks WHERE checks.rater = p.id AND check_kind = 'attention' GROUP BY checks.rater
    HAVING 4 * sum(1 - passed) >= count(*) AND sum(1 - passed) >= (
        SELECT CAST(value AS BIGINT) FROM crowd_values WHERE name = '{FAILURE_LIMIT}'))"""

_PERSONAL = (*(table.name for table in TABLES if "rater" in table.columns), "tasks", "submissions", "people")
#: A visitor to the live arena wrote its items, and all that is said of them may quote their words.
_OF_ITEMS = tuple(table.name for table in TABLES if "item_id" in table.columns)


@dataclass(frozen=True)
class Identity:
    source: Source
    outside_id: str
    study_id: str | None = None
    session_id: str | None = None


@dataclass(frozen=True)
class Person:
    id: int
    pseudonym: str
    source: Source
    excluded: bool


def person(transaction: Transaction, identity: Identity) -> Person | None:
    for rater, name, excluded in transaction.rows(
        "SELECT rater, name, excluded FROM people JOIN participants ON id = rater "
        "WHERE outside_id = ? AND source = ?",
        (identity.outside_id, identity.source),
    ):
        return Person(rater, name, identity.source, bool(excluded))
    return None


def everyone(transaction: Transaction) -> dict[int, tuple[Person, str]]:
    """Each person and their outside id, by rater."""
    rows = transaction.rows(
        "SELECT rater, name, source, excluded, outside_id FROM people JOIN participants ON id = rater"
    )
    return {
        rater: (Person(rater, name, source, bool(excluded)), outside_id)
        for rater, name, source, excluded, outside_id in rows
    }


def add(transaction: Transaction, identity: Identity) -> Person:
    # Random, not a hash of the id: anyone with a list of Prolific ids could reverse a hash.
    while True:
        pseudonym = f"person-{secrets.token_hex(4)}"
        if find(transaction, "rater", pseudonym) is None:
            break
    rater = register(transaction, "rater", pseudonym, kind="human")
    transaction.execute(
        "INSERT INTO people (rater, source, outside_id, consented_at) VALUES (?, ?, ?, ?)",
        (rater, identity.source, identity.outside_id, time.time()),
    )
    return Person(rater, pseudonym, identity.source, excluded=False)


def humans_called(transaction: Transaction, name: str) -> list[tuple[int, str]]:
    """The id and pseudonym of each person with this pseudonym or outside id, imported people included."""
    return transaction.rows(
        "SELECT id, name FROM participants LEFT JOIN people ON rater = id "
        "WHERE role = 'rater' AND kind = 'human' AND (name = ? OR outside_id = ?) ORDER BY id",
        (name, name),
    )


def set_excluded(transaction: Transaction, rater: int, excluded: bool) -> None:
    transaction.execute("UPDATE participants SET excluded = ? WHERE id = ?", (int(excluded), rater))


def is_counted(transaction: Transaction, rater: int) -> bool:
    return bool(transaction.value(f"SELECT 1 FROM participants p WHERE p.id = ? AND {COUNTED}", (rater,)))


def rounds_prefix(pseudonym: str) -> str:
    """What the id of each of this person's rounds in the live arena starts with."""
    return f"{PLAYED_PREFIX}{pseudonym}-"


def erase(transaction: Transaction, rater: int) -> None:
    prefix = rounds_prefix(transaction.value("SELECT name FROM participants WHERE id = ?", (rater,)))
    theirs = f"WHERE substr(item_id, 1, {len(prefix)}) = ?"
    if transaction.value(f"SELECT 1 FROM items {theirs} LIMIT 1", (prefix,)):
        for table in _OF_ITEMS:
            transaction.execute(f"DELETE FROM {table} {theirs}", (prefix,))
    for table in _PERSONAL:
        transaction.execute(f"DELETE FROM {table} WHERE rater = ?", (rater,))
    transaction.execute("DELETE FROM participants WHERE id = ?", (rater,))


def scrub(database: Database) -> None:
    """Rewrite the files, in which deleted rows would linger: free pages, and SQLite's write-ahead log."""
    engine = database.engine
    try:
        engine.rewrite(sorted({*_PERSONAL, *_OF_ITEMS, "participants"}))
    except engine.errors as error:
        raise StoreError(
            f"The rows are deleted, but traces may remain, as {engine.label} could not be rewritten: "
            f"{engine.explain(error)}. Run `arena annotators erase` again with no name."
        ) from error
