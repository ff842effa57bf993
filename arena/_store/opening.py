"""Opening a study's database."""

import os
import stat
import tempfile
import weakref
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from arena._core.whole_files import draft_folder
from arena._store.copies import read_only_copy
from arena._store.database import Database, SQLite
from arena._store.migrate import migrate

FILE_NAME = "study.db"


def open_database(
    folder: Path, url: str | None = None, environment: Mapping[str, str] = os.environ
) -> Database:
    """The study's database in the newest format: `study.db` in its folder, or PostgreSQL at `url`."""
    if url is None:
        path = folder / FILE_NAME
        if path.exists() and not (os.access(folder, os.W_OK) and os.access(path, os.W_OK)):
            return _open_read_only(path)
        _make_private(folder)
        database = Database(SQLite(path))
    else:
        from arena._store.postgres import PostgreSQL

        database = Database(PostgreSQL(url, environment))
    migrate(database)
    return database


def _make_private(folder: Path) -> None:
    """The database holds voters' ids. A group that has been allowed to write to it keeps its access."""
    for file in folder.glob(f"{FILE_NAME}*"):
        with suppress(OSError):  # it is another user's, or has just gone
            mode = file.stat().st_mode
            if mode & stat.S_IROTH and file.suffix != ".lock" and not file.is_symlink():
                file.chmod(mode & (0o770 if mode & stat.S_IWGRP else 0o700))


def _open_read_only(path: Path) -> Database:
    """Through a private copy: even to read, SQLite writes beside the file, and the format may be old."""
    with ExitStack() as stack:
        scratch = stack.enter_context(draft_folder(Path(tempfile.gettempdir())))
        database = read_only_copy(path, scratch)
        weakref.finalize(database, stack.pop_all().close)
    return database
