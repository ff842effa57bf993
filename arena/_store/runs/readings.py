"""Stored replies and what was read from them. A new reading leaves the reply and its cost as they are."""

from collections.abc import Collection, Mapping
from typing import Any

from arena._core.records import Table
from arena._store.database import Transaction, marks


def items_with_replies(
    reading: Transaction, table: Table, owner: int, statuses: Collection[str]
) -> list[str]:
    query = f"SELECT DISTINCT item_id {_with_replies(table, statuses)}"
    return [item_id for (item_id,) in reading.rows(query, [owner, *statuses])]


def replies(
    reading: Transaction, table: Table, owner: int, item_id: str, statuses: Collection[str]
) -> list[dict[str, Any]]:
    columns = [*table.key, "status", "reply", "sent", *table.values]
    query = f"SELECT {', '.join(columns)} {_with_replies(table, statuses)} AND item_id = ?"
    return [dict(zip(columns, row, strict=True)) for row in reading.rows(query, [owner, *statuses, item_id])]


def differs(table: Table, stored: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
    return any(stored[column] != values.get(column) for column in table.values)


def replace_reading(
    writing: Transaction, table: Table, stored: Mapping[str, Any], values: Mapping[str, Any]
) -> None:
    """It changes nothing if another run has stored a new reply meanwhile."""
    read = ("status", "error", "reason", "details", *table.values)
    columns = [column for column in read if column in table.columns]
    matched = [*table.key, "reply"]
    writing.execute(
        f"UPDATE {table.name} SET {', '.join(f'{column} = ?' for column in columns)} "
        f"WHERE {' AND '.join(f'{column} = ?' for column in matched)}",
        [*(values.get(column) for column in columns), *(stored[column] for column in matched)],
    )


def _with_replies(table: Table, statuses: Collection[str]) -> str:
    return f"FROM {table.name} WHERE {table.owner} = ? AND status IN {marks(statuses)} AND reply IS NOT NULL"
