"""Which of a study's participants each incoming name means."""

from dataclasses import astuple

from arena._core.errors import ArenaError
from arena._core.observations import Observations
from arena._core.records import SCORES, TEXT, VERDICTS, plain_name
from arena._store.database import Transaction
from arena._store.participants import Participant, participants


def merge_participants(
    writing: Transaction, observations: Observations, warnings: list[str]
) -> dict[int, tuple[str, str]]:
    """Add those who are new. Returns the raters whose kind it changed, for `check_corrected`.

    It leaves two DuckDB tables in `observations`:

    `merge_ids(role, name, id)` for the incoming names, and `merge_versions(stored, id)`, which lets a row
    that names a critic with no version match a stored row about any version of that critic.
    """
    everyone = participants(writing)
    by_identity = {(p.role, p.name, p.version): p for p in everyone}
    by_shown_name = {(p.role, p.shown_name): p for p in everyone}
    authors = {name for (name,) in observations.rows("SELECT DISTINCT critic FROM critiques")}
    incoming = observations.rows(
        "SELECT role, name, version, kind, settings, coalesce(excluded, 0) FROM participants ORDER BY ALL"
    )
    ids, unversioned, added = [], {}, []
    corrected: dict[int, tuple[str, str]] = {}
    reworded: dict[str, str] = {}
    next_id = max((p.id for p in everyone), default=0) + 1
    for role, shown, version, kind, settings, excluded in incoming:
        refers = version is None and role == "critic" and shown not in authors
        name = plain_name(shown, version or "")
        found = (refers and by_shown_name.get((role, shown))) or by_identity.get((role, name, version or ""))
        if not found:
            current = shown == name and (role, name) not in by_shown_name
            found = Participant(next_id, role, name, version or "", kind, settings, bool(excluded), current)
            next_id += 1
            added.append(found)
            if shown == name and not current:
                warnings.append(
                    f'The study has its own "{name}", so this one is kept apart as "{found.shown_name}".'
                )
        elif found.kind == "judge" != kind and version is None:
            # "judge" is only the default, so the same file with --kind may correct it.
            writing.execute("UPDATE participants SET kind = ? WHERE id = ?", (kind, found.id))
            corrected[found.id] = (shown, kind)
            warnings.append(f'"{shown}" was imported as a judge before, and is now a {kind}.')
        elif found.kind != kind:
            raise _two_kinds(shown, kind, found.kind)
        elif settings is not None and found.settings is None:
            writing.execute("UPDATE participants SET settings = ? WHERE id = ?", (settings, found.id))
        if role == "criterion" and found.shown_name != shown:
            reworded[shown] = found.shown_name
        if excluded and not found.excluded:
            warnings.append(
                f'"{shown}" is excluded in these files but not in the study, where the votes count.'
            )
        ids.append({"role": role, "name": shown, "id": found.id})
        if version is None and role == "critic" and shown == name:
            unversioned[name] = found.id
    columns = ("id", "role", "name", "version", "kind", "settings", "excluded", "is_current")
    rows = [(*astuple(p)[:-2], int(p.excluded), int(p.current)) for p in added]
    writing.insert("participants", columns, rows)
    if reworded:  # the study knows these wordings under other names
        observations.stage(
            "reworded", {"old": TEXT, "new": TEXT}, [{"old": a, "new": b} for a, b in reworded.items()]
        )
        renamed = "coalesce((SELECT new FROM reworded WHERE old = criterion), criterion) AS criterion"
        for table in (VERDICTS, SCORES):
            observations.replace(table, f"SELECT * REPLACE ({renamed}) FROM {table.name}")
    incoming_ids = {row["id"] for row in ids}
    other_versions = [
        {"stored": p.id, "id": unversioned[p.name]}
        for p in everyone
        if p.role == "critic" and p.name in unversioned and p.id not in incoming_ids
    ]
    observations.stage("merge_ids", {"role": "TEXT", "name": "TEXT", "id": "BIGINT"}, ids)
    observations.stage("merge_versions", {"stored": "BIGINT", "id": "BIGINT"}, other_versions)
    return corrected


def check_corrected(
    writing: Transaction, observations: Observations, corrected: dict[int, tuple[str, str]]
) -> None:
    """Refuse to change a judge's kind if the study has rows of theirs that the files lack."""
    for rater, (name, kind) in corrected.items():
        for table in (VERDICTS, SCORES):
            query = f"SELECT count(*) FROM {table.name} WHERE rater = ?"
            if writing.value(query, [rater]) > observations.rows(query, [name])[0][0]:
                raise _two_kinds(name, kind, "judge")


def _two_kinds(name: str, incoming: str, stored: str | None) -> ArenaError:
    return ArenaError(
        f'"{name}" is a {incoming} in these files and a {stored} in the study. '
        f"If they are the same rater, add --kind {stored}. If not, give this one another name."
    )
