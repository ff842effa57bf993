"""Writing one observation at a time, as runs and voters do."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from arena._core.records import KEY_DEFAULTS, POINTS, Table
from arena._core.text import storable
from arena._store.database import Transaction, marks

_SPENT = ("prompt_tokens", "completion_tokens", "cost", "attempts")


def save(transaction: Transaction, table: Table, row: Mapping[str, Any]) -> bool:
    """Store an observation, with participants given by id. False if a good one already had its key.

    It replaces a stored failure, and what the failure cost stays counted. It never replaces a good row.
    A reading for `POINTS` gives `points`: each point's text, with the ids of the errors that it matches.
    """
    if table is not POINTS:
        return _save(transaction, table, row)
    call = {name: value for name, value in row.items() if name != "points"}
    first, *rest = _entries(row.get("points") or ())
    if not _save(transaction, table, call | first):
        return False
    reading = {name: call[name] for name in (*table.key, "status") if name in call}
    for entry, point in enumerate(rest, 1):
        _save(transaction, table, {**reading, **point, "entry": entry})
    return True


def _entries(points: Sequence[tuple[str, Sequence[str]]]) -> list[dict[str, object]]:
    return [
        {"point_number": number, "point": text, "error_id": error_id}
        for number, (text, matched) in enumerate(points, 1)
        for error_id in list[str | None](dict.fromkeys(matched)) or [None]
    ] or [{}]


def _save(transaction: Transaction, table: Table, row: Mapping[str, object]) -> bool:
    defaults = {name: value for name, value in KEY_DEFAULTS.items() if name in table.key}
    values = {**defaults, "created_at": time.time(), **row}
    unknown = values.keys() - table.columns.keys()
    if unknown:
        raise KeyError(f"{table.name} has no column {sorted(unknown)}")
    updates = ", ".join(
        f"{column} = {_sum(table, column) if column in _SPENT else f'excluded.{column}'}"
        for column in table.columns
        if column not in table.key
    )
    return bool(
        transaction.execute(
            f"INSERT INTO {table.name} ({', '.join(values)}) VALUES {marks(values)} "
            f"ON CONFLICT ({', '.join(table.key)}) DO UPDATE SET {updates} "
            f"WHERE {table.name}.status <> 'ok'",
            [storable(value) if isinstance(value, str) else value for value in values.values()],
        )
    )


def _sum(table: Table, column: str) -> str:
    old, new = f"{table.name}.{column}", f"excluded.{column}"
    return f"coalesce({old} + {new}, {old}, {new})"
