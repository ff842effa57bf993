"""Critics, raters and answering models. Each version of a name is a participant of its own.

Of the versions that share a role and a name, at most one is current.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from arena._core.records import Kind, Role, shown_name
from arena._store.database import Transaction

#: The key in a renamed critic's settings that holds the name it had at first.
_FIRST_NAME = "first_name"


@dataclass(frozen=True)
class Participant:
    id: int
    role: Role
    name: str
    version: str
    kind: Kind | None
    settings: str | None  # JSON
    excluded: bool
    current: bool

    @property
    def shown_name(self) -> str:
        return shown_name(self.name, self.version, current=self.current)


def participants(transaction: Transaction, role: Role | None = None) -> list[Participant]:
    rows = transaction.rows(
        "SELECT id, role, name, version, kind, settings, excluded, is_current FROM participants "
        f"{'WHERE role = ? ' if role else ''}ORDER BY id",
        (role,) if role else (),
    )
    return [Participant(*row[:6], bool(row[6]), bool(row[7])) for row in rows]  # type: ignore[call-arg]


def find(transaction: Transaction, role: Role, name: str, version: str = "") -> int | None:
    found: int | None = transaction.value(
        "SELECT id FROM participants WHERE role = ? AND name = ? AND version = ?", (role, name, version)
    )
    return found


def register(
    transaction: Transaction,
    role: Role,
    name: str,
    version: str = "",
    *,
    kind: Kind | None = None,
    settings: Mapping[str, object] | None = None,
    make_current: bool = True,
) -> int:
    """The id of this participant, which is added if new. Settings that are given replace the stored ones.

    The first version of a name is current, whatever `make_current` says.
    """
    participant = find(transaction, role, name, version)
    if participant is None:
        participant = int(transaction.value("SELECT coalesce(max(id), 0) + 1 FROM participants"))
        namesake = transaction.value("SELECT 1 FROM participants WHERE role = ? AND name = ?", (role, name))
        transaction.execute(
            "INSERT INTO participants (id, role, name, version, kind, is_current) VALUES (?, ?, ?, ?, ?, ?)",
            (participant, role, name, version, kind, int(namesake is None)),
        )
    if settings is not None:
        kept = {
            key: value for key, value in _settings(transaction, participant).items() if key == _FIRST_NAME
        }
        _set_settings(transaction, participant, {**kept, **settings})
    if make_current:
        transaction.execute(
            "UPDATE participants SET is_current = CASE WHEN id = ? THEN 1 ELSE 0 END "
            "WHERE role = ? AND name = ?",
            (participant, role, name),
        )
    return participant


def rename(writing: Transaction, participant: Participant, name: str, *, current: bool) -> None:
    """Its rows refer to it by id, so they follow it."""
    writing.execute(
        "UPDATE participants SET name = ?, is_current = ? WHERE id = ?", (name, int(current), participant.id)
    )
    if participant.role == "critic" and name != participant.name:
        settings = {_FIRST_NAME: participant.name, **_settings(writing, participant.id)}
        _set_settings(writing, participant.id, settings)


def first_names(reading: Transaction) -> dict[int, str]:
    """By id, for the critics that were renamed."""
    settings = {critic.id: json.loads(critic.settings or "{}") for critic in participants(reading, "critic")}
    return {critic: its[_FIRST_NAME] for critic, its in settings.items() if _FIRST_NAME in its}


class FollowedNames:
    """Critics' names that were read from arena.toml earlier, followed through later renames."""

    def __init__(self, reading: Transaction, names: Iterable[str]) -> None:
        ids = {critic.name: critic.id for critic in participants(reading, "critic") if critic.current}
        self._ids = {name: ids.get(name) for name in names}

    def now(self, reading: Transaction) -> list[str]:
        names = {critic.id: critic.name for critic in participants(reading, "critic")} if self._ids else {}
        return [name if critic is None else names.get(critic, name) for name, critic in self._ids.items()]


def _settings(reading: Transaction, participant: int) -> dict[str, Any]:
    return dict(
        json.loads(reading.value("SELECT settings FROM participants WHERE id = ?", [participant]) or "{}")
    )


def _set_settings(writing: Transaction, participant: int, settings: Mapping[str, object]) -> None:
    text = json.dumps(settings, sort_keys=True)
    writing.execute("UPDATE participants SET settings = ? WHERE id = ?", (text, participant))
