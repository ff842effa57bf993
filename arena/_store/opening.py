"""Opening a study's database."""

from pathlib import Path

from arena._store.database import Database, SQLite
from arena._store.migrate import migrate

FILE_NAME = "study.db"


def open_database(folder: Path, url: str | None = None) -> Database:
    """The study's database in the newest format: `study.db` in its folder, or PostgreSQL at `url`."""
    if url is None:
        database = Database(SQLite(folder / FILE_NAME))
    else:
        from arena._store.postgres import PostgreSQL

        database = Database(PostgreSQL(url))
    migrate(database)
    return database
