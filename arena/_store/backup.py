"""Whole copies of a study's database. Unlike exports, they keep people's ids and the site's state.

A backup is one SQLite file in the format of study.db, whichever database it was made from.
"""

import sqlite3
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from arena._core.errors import ArenaError
from arena._core.records import PARTICIPANTS, TABLES
from arena._core.text import counted, listed
from arena._core.whole_files import draft_folder, not_written
from arena._store.copies import copy_file
from arena._store.database import Database, Row, SQLite, StoreError, Transaction, marks
from arena._store.migrate import migrate

#: The format's number is the target's own, and claims belong to runs on the source.
_NOT_COPIED = ("meta", "workers", "work_claims")
_DATA = ("people", *(table.name for table in TABLES if table is not PARTICIPANTS))


def back_up(database: Database, path: Path) -> dict[str, int]:
    """Write a snapshot of the study to a new file, and return the number of rows in each table."""
    if path.exists():
        raise ArenaError(f"{path} exists, and a backup replaces nothing. Name a new file.")
    try:
        with draft_folder(path.parent) as scratch:
            draft = scratch / "backup"
            # Closing folds its log into the file, unless the disk is full.
            with closing(Database(SQLite(draft, label=str(path)))) as target:
                migrate(target)
                counts = _copy(database, target)
            if Path(f"{draft}-wal").exists():
                raise not_written(path, "the disk is full")
            draft.chmod(0o600)
            draft.replace(path)
    except OSError as error:
        raise not_written(path, error.strerror or str(error)) from None
    return counts


def restore(path: Path, database: Database, work_in: Path) -> dict[str, int]:
    """Fill an empty study from a backup or a study.db, and return the number of rows in each table."""
    if not path.is_file():
        raise ArenaError(f"{path}: there is no such file. Name one that `arena backup` wrote.")
    # An older format is migrated in a copy, so the backup itself stays as it is.
    with draft_folder(work_in) as scratch, closing(copy_file(path, scratch)) as source:
        _check_backup(path, source)
        source.engine.label = f"The working copy of {path} in {work_in}"
        migrate(source)
        return _copy(source, database)


def _check_backup(path: Path, source: Database) -> None:
    try:
        with source.read() as reading:
            problem = reading.value("PRAGMA quick_check(1)")
            if ("people",) not in reading.rows(source.engine.list_tables):
                problem = "it holds no study"
    except StoreError as error:
        if isinstance(error.__cause__, sqlite3.OperationalError | OSError):  # the disk's fault
            raise StoreError(f"A working copy of {path} could not be made: {error.__cause__}.") from None
        problem = error.__cause__
    if problem != "ok":
        raise ArenaError(
            f"{path} is damaged, or is no backup ({' '.join(str(problem).split())}). "
            "Name one that `arena backup` wrote. For an export, use `arena import`."
        )


def holds_data(transaction: Transaction) -> bool:
    return any(transaction.value(f"SELECT 1 FROM {table} LIMIT 1") for table in _DATA)


def contents(counts: dict[str, int]) -> str:
    """Such as "14 items, 42 critiques and 3 voters"."""
    tables = ("items", "critiques", "verdicts", "scores", "judgements", "revisions")
    nouns = {name: name.removesuffix("s") for name in tables}
    nouns["people"] = "voter"
    found = [counted(counts[table], noun) for table, noun in nouns.items() if counts[table]]
    return listed(found, most=7) or "no data"


def _copy(source: Database, target: Database) -> dict[str, int]:
    with target.write() as writing:
        if holds_data(writing):
            raise ArenaError(
                f"{target.engine.label} holds a study already, and nothing was changed. Restore into a new "
                "study or an empty database. To add one study's data to another, export and import it."
            )
        tables = {name for (name,) in writing.rows(target.engine.list_tables)}.difference(_NOT_COPIED)
        counts: dict[str, int] = {}
        with closing(_rows(source, tables)) as rows:
            for table, batch in rows:
                if batch:
                    counts[table] += writing.execute_many(
                        f"INSERT INTO {table} VALUES {marks(batch[0])}", batch
                    )
                else:
                    writing.execute(f"DELETE FROM {table}")
                    counts[table] = 0
    return counts


def _rows(source: Database, tables: set[str]) -> Generator[tuple[str, list[Row]], None, None]:
    """For each table, an empty batch and then its rows.

    The reading is done in here, so that its errors name the source, and the writer's errors do not.
    """
    with source.read() as reading:
        # A PostgreSQL database may hold other programs' tables too.
        for table in sorted(tables & {name for (name,) in reading.rows(source.engine.list_tables)}):
            yield table, []
            for batch in reading.batches(f"SELECT * FROM {table}"):
                yield table, batch
