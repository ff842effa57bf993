"""What a run reads and writes of known errors, and of the twins that have one planted."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from arena._core.records import ERRORS, ITEMS
from arena._core.text import storable
from arena._store.database import Transaction, marks

_TWIN = "-twin"
#: The id of a twin's one known error.
PLANTED = "planted"
#: The ids of the errors that are made from an item's columns, where it has no others.
STEP, REFERENCE = "(first wrong step)", "(reference critique)"

_STAND_INS = f"('{STEP}', '{REFERENCE}')"
#: An error that stood in for known ones, which have been imported since.
_SUPERSEDED = (
    f"error_id IN {_STAND_INS} AND item_id IN (SELECT item_id FROM errors WHERE error_id NOT IN {_STAND_INS})"
)


def twin_id(item_id: str) -> str:
    return item_id + _TWIN


def original_id(item_id: str) -> str:
    return item_id.removesuffix(_TWIN)


def having_twins(reading: Transaction, ids: Sequence[str]) -> set[str]:
    rows = reading.rows(f"SELECT item_id FROM items WHERE item_id IN {marks(ids)}", [*map(twin_id, ids)])
    return {original_id(item_id) for (item_id,) in rows}


def twin_row(original: Mapping[str, Any], changed: Mapping[str, Any]) -> dict[str, Any]:
    """What is said of the original's answer, such as its reference critique, is not true of the twin's."""
    metadata = json.loads(original["metadata"] or "{}")
    metadata.pop("reference_critiques", None)
    return {
        **original,
        **{column: changed.get(column) for column in ("answer", "steps", "error_step")},
        "item_id": twin_id(original["item_id"]),
        "answer_correct": 0,
        "answer_model": None,
        "reference_critique": None,
        "metadata": json.dumps(metadata, ensure_ascii=False) if metadata else None,
        "cluster_id": original["cluster_id"] or original["item_id"],
        "planted_from": original["item_id"],
    }


def save_twin(writing: Transaction, row: Mapping[str, Any], planted: str) -> None:
    ordinal = writing.value("SELECT max(ordinal) + 1 FROM items")
    values = [{**row, "ordinal": ordinal}[column] for column in ITEMS.columns]
    values = [storable(value) if isinstance(value, str) else value for value in values]
    columns = ", ".join(ITEMS.columns)
    if writing.execute(
        f"INSERT INTO items ({columns}) VALUES {marks(values)} ON CONFLICT DO NOTHING", values
    ):
        save_error(writing, row["item_id"], PLANTED, planted)


def save_error(writing: Transaction, item_id: str, error_id: str, text: str) -> None:
    sql = f"INSERT INTO {ERRORS.name} (item_id, error_id, error) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    writing.execute(sql, (item_id, error_id, storable(text)))


def known_errors(reading: Transaction, ids: Sequence[str]) -> dict[str, dict[str, str]]:
    """By item and id, in the same order on every database."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    sql = f"SELECT item_id, error_id, coalesce(error, '') FROM errors WHERE item_id IN {marks(ids)}"
    for item_id, error_id, text in sorted(reading.rows(sql, ids)):
        found[item_id][error_id] = text
    return found


def outdated_readings(reading: Transaction) -> list[tuple[str, int, int]]:
    """The item, critic and reader of each reading that was made before the item gained a known error."""
    known = defaultdict(set)
    for item_id, error_id in reading.rows(
        f"SELECT item_id, error_id FROM errors WHERE error_id NOT IN {_STAND_INS}"
    ):
        known[item_id].add(error_id)
    outdated = []
    sql = "SELECT item_id, critic, reader, sent FROM points WHERE status = 'ok' AND sent IS NOT NULL"
    for item_id, critic, reader, sent in reading.rows(sql):
        settings = json.loads(sent)
        shown = (settings[0] if isinstance(settings, list) else settings).get("errors")
        if shown is not None and not known[item_id].issubset(shown):
            outdated.append((item_id, critic, reader))
    return outdated


def withdraw(writing: Transaction, readings: Sequence[tuple[str, int, int]]) -> None:
    """Turn these readings into failures, to be made again. Their replies and their cost stay."""
    its = "item_id = ? AND critic = ? AND reader = ?"
    writing.execute_many(f"DELETE FROM points WHERE {its} AND entry > 0", readings)
    writing.execute_many(
        "UPDATE points SET status = 'error', error = 'The item has since gained a known error.', "
        f"point_number = NULL, point = NULL, error_id = NULL WHERE {its}",
        readings,
    )
    writing.execute(f"DELETE FROM errors WHERE {_SUPERSEDED}")
