"""Imported people's pseudonyms, made so that nobody can confirm a guess at who is behind one.

Files are read with a plain hash of each such name, so that they agree on it. A study stores that hash only
after hashing it again with a random key of its own, which backups keep and exports lack. The id of a vote
that came with no item is a hash of its row, with the name in it, and gets the same treatment.
"""

import hashlib
import re
from typing import TYPE_CHECKING

from arena._core.records import PARTICIPANTS, PLAIN_PSEUDONYM, TABLES, TEXT
from arena._store.crowd.values import random_key
from arena._store.database import Transaction

if TYPE_CHECKING:
    from arena._core.observations import Observations

_ROW_ID = r"r[0-9a-f]{12}-\d+"


def conceal_incoming(writing: Transaction, observations: "Observations") -> None:
    hashed = f"regexp_full_match(name, '{PLAIN_PSEUDONYM}')"
    people = [name for (name,) in observations.rows(f"SELECT name FROM participants WHERE {hashed}")]
    if not people:
        return
    voted = observations.rows(
        f"SELECT DISTINCT item_id FROM verdicts JOIN participants ON name = rater "
        f"WHERE {hashed} AND regexp_full_match(item_id, '{_ROW_ID}')"
    )
    changes = _keyed(writing, [*people, *(item_id for (item_id,) in voted)])
    observations.stage(
        "keyed", {"old": TEXT, "new": TEXT}, [{"old": a, "new": b} for a, b in changes.items()]
    )
    for table in TABLES:
        names = ["name"] if table is PARTICIPANTS else ["rater", *["item_id"] * bool(voted)]
        swaps = [
            f"coalesce((SELECT new FROM keyed WHERE old = {name}), {name}) AS {name}"
            for name in names
            if name in table.columns
        ]
        if swaps and observations.has(table):
            observations.replace(table, f"SELECT * REPLACE ({', '.join(swaps)}) FROM {table.name}")


def conceal_stored(writing: Transaction) -> None:
    """For a study of format 1 or 2, which stored the plain hashes."""
    named = writing.rows("SELECT id, name FROM participants WHERE role = 'rater'")
    people = {rater: name for rater, name in named if re.fullmatch(PLAIN_PSEUDONYM, name)}
    if not people:
        return
    keyed = _keyed(writing, list(people.values()))
    renames = [(keyed[name], rater) for rater, name in people.items()]
    writing.execute_many("UPDATE participants SET name = ? WHERE id = ?", renames)
    voted = writing.rows("SELECT DISTINCT item_id, rater FROM verdicts WHERE item_id LIKE 'r%-%'")
    ids = [item_id for item_id, rater in voted if rater in people and re.fullmatch(_ROW_ID, item_id)]
    changes = [(new, old) for old, new in _keyed(writing, ids).items()]
    for table in (table.name for table in TABLES if "item_id" in table.columns):
        if changes and writing.value(f"SELECT 1 FROM {table} LIMIT 1"):
            writing.execute_many(f"UPDATE {table} SET item_id = ? WHERE item_id = ?", changes)


def _keyed(writing: Transaction, hashes: list[str]) -> dict[str, str]:
    """Each with its 12 digits replaced by 14, so that none is ever keyed twice."""
    key = random_key(writing, "pseudonym_key").encode()

    def again(digits: re.Match[str]) -> str:
        return hashlib.blake2b(digits[0].encode(), key=key, digest_size=7).hexdigest()

    return {text: re.sub("[0-9a-f]{12}", again, text, count=1) for text in hashes}
