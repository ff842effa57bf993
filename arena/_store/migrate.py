"""The format version, and the steps from each version to the next.

The files in `migrations/` that share a number are one step. Once released, a step never changes:
a change to the schema is a new number.
"""

import re
from pathlib import Path

from arena._core.errors import ArenaError
from arena._core.items import columns_in
from arena._store.database import Database, Transaction
from arena._store.pseudonyms import conceal_stored

MIGRATIONS = Path(__file__).parent / "migrations"


def migrate(database: Database, folder: Path = MIGRATIONS) -> None:
    """Bring the database to the newest format, in one transaction, after a backup."""
    scripts = [(int(path.name.split("_")[0]), path) for path in sorted(folder.glob("*.sql"))]
    newest = scripts[-1][0]
    with database.read() as reading:
        if _version(database, reading, newest) == newest:
            return
    with database.write() as writing:
        # Asked again under the lock: another process may have migrated meanwhile.
        version = _version(database, writing, newest)
        if version == newest:
            return
        if version:
            database.engine.back_up(version)
        else:
            writing.execute("CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL)")
            writing.execute("INSERT INTO meta VALUES ('format_version', '0')")
        for number, path in scripts:
            if number > version:
                for statement in _statements(path):
                    writing.execute(statement)
        if version in (1, 2):
            _fill_item_columns(writing)
            conceal_stored(writing)
        writing.execute("UPDATE meta SET value = ? WHERE name = 'format_version'", (str(newest),))


def _fill_item_columns(writing: Transaction) -> None:
    """Their values also stay among the metadata, where a prompt or a scorer may read them."""
    rows = writing.rows(
        "SELECT item_id, metadata FROM items WHERE lower(metadata) LIKE '%correct%' OR lower(metadata) LIKE "
        "'%cluster%'"
    )
    for item_id, metadata in rows:
        for name, value in columns_in(metadata).items():
            writing.execute(
                f"UPDATE items SET {name} = coalesce({name}, ?) WHERE item_id = ?", (value, item_id)
            )


def _version(database: Database, transaction: Transaction, newest: int) -> int:
    if ("meta",) not in transaction.rows(database.engine.list_tables):
        return 0
    stated = transaction.value("SELECT value FROM meta WHERE name = 'format_version'")
    if not str(stated).isdecimal():
        raise ArenaError(
            f"{database.engine.label} is another program's. Give the study a database of its own."
        )
    version = int(stated)
    if version > newest:
        raise ArenaError(
            f"{database.engine.label} has format {version}, and this Critique Arena reads formats up to "
            f"{newest}. Upgrade Critique Arena. The study was not changed."
        )
    return version


def _statements(path: Path) -> list[str]:
    script = re.sub(r"--.*", "", path.read_text(encoding="utf-8"))
    return [statement for statement in script.split(";") if statement.strip()]
