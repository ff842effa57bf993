"""What the live arena stores. A round is an item with two critiques, and the verdicts on them."""

import json
import secrets
from collections.abc import Mapping, Sequence

from arena._core.played import IS_OWN_ITEM, PLAYED_SOURCE
from arena._core.records import Table
from arena._store.crowd import people, values
from arena._store.crowd.people import Person
from arena._store.database import Row, Transaction
from arena._store.rows import save

_SPENT = "play_spent"
_LONGEST_EXAMPLE = 300


def add(writing: Transaction, visitor: Person, question: str, answer: str | None) -> str:
    """Returns the round's item id."""
    item_id = people.rounds_prefix(visitor.pseudonym) + secrets.token_hex(4)
    ordinal = writing.value("SELECT coalesce(max(ordinal), -1) + 1 FROM items")
    row = (item_id, ordinal, question, answer, json.dumps({"source": PLAYED_SOURCE}))
    writing.insert("items", ["item_id", "ordinal", "question", "answer", "metadata"], [row])
    return item_id


def add_rows(writing: Transaction, item_id: str, table: Table, rows: Sequence[Mapping[str, object]]) -> bool:
    """False, and nothing is stored, if the round has been erased meanwhile."""
    if not writing.value("SELECT 1 FROM items WHERE item_id = ?", (item_id,)):
        return False
    for row in rows:
        save(writing, table, {**row, "item_id": item_id})
    return True


def spent(transaction: Transaction) -> float:
    """In dollars, on all of the study's servers. It is kept apart from the rows, which can be erased."""
    return float(values.get(transaction, _SPENT) or 0)


def spend(writing: Transaction, dollars: float) -> None:
    if dollars:
        values.put(writing, _SPENT, repr(spent(writing) + dollars))


def votes(reading: Transaction) -> list[Row]:
    """The names of the critics shown first and second, and the winner, of each visitor's vote."""
    return reading.rows(
        "SELECT a.name, b.name, winner FROM verdicts JOIN participants p ON p.id = rater "
        "JOIN participants a ON a.id = critic_a JOIN participants b ON b.id = critic_b "
        f"WHERE item_id IN (SELECT item_id FROM items WHERE NOT {IS_OWN_ITEM}) "
        "AND p.kind = 'human' AND p.excluded = 0"
    )


def examples(reading: Transaction, most: int) -> list[Row]:
    """The question and answer of the study's first items that are short and need no context."""
    return reading.rows(
        f"SELECT question, answer FROM items WHERE {IS_OWN_ITEM} AND context IS NULL AND steps IS NULL "
        "AND length(question) + length(coalesce(answer, '')) <= ? ORDER BY ordinal LIMIT ?",
        (2 * _LONGEST_EXAMPLE, most),
    )
