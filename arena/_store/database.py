"""Transactions on a study's database, which is SQLite or PostgreSQL.

Invariants:
- One writer at a time, across threads, processes and machines. So code inside `write()` may read,
  decide and write with no race, on either database.
- When `write()` returns, the change is on disk. If it raises, nothing changed.
- `read()` sees one moment, and never holds up a writer.
- SQL is written once, with `?` placeholders, and runs on both databases.
"""

import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

from filelock import FileLock, Timeout

from arena._core.errors import ArenaError

Row = tuple[Any, ...]

#: Long enough to wait out the import of a very large file.
WRITE_WAIT_SECONDS = 300.0
#: A study holds voters' ids and the site's keys.
_PRIVATE = 0o600

_MENDING = (
    "Nothing was changed. Put a whole copy in its place, or move it away and fill the study from a backup "
    "with `arena restore`, or from an export with `arena import`."
)


class StoreError(ArenaError):
    """The database could not be read or written. The transaction changed nothing."""


class Damaged(sqlite3.DatabaseError):
    """Damage that SQLite itself would not notice."""


class Transaction:
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> int:
        """Run a statement, and return how many rows it changed."""
        return int(self._connection.execute(sql, parameters).rowcount)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> int:
        return int(self._connection.executemany(sql, rows).rowcount)

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self.execute_many(f"INSERT INTO {table} ({', '.join(columns)}) VALUES {marks(columns)}", rows)

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        return list(self._connection.execute(sql, parameters).fetchall())

    def value(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        """The first column of the first row, or None if there is no row."""
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def batches(self, sql: str, parameters: Sequence[object] = (), size: int = 50_000) -> Iterator[list[Row]]:
        cursor = self._connection.execute(sql, parameters)
        while batch := cursor.fetchmany(size):
            yield batch


def marks(values: Sized) -> str:
    """A placeholder for each value, such as "(?, ?)"."""
    return f"({', '.join('?' * len(values))})"


class Engine(Protocol):
    """What differs between the two databases."""

    label: str  # for messages, so never with a password
    errors: tuple[type[Exception], ...]
    list_tables: str

    def explain(self, error: Exception) -> str: ...
    def connect(self) -> Any: ...
    def is_alive(self, connection: Any) -> bool: ...
    def begin_read(self, connection: Any) -> AbstractContextManager[None]: ...
    def begin_write(self, connection: Any, wait: float) -> AbstractContextManager[None]: ...
    def back_up(self, version: int) -> None: ...
    def rewrite(self, tables: Sequence[str]) -> None: ...


class SQLite:
    errors: tuple[type[Exception], ...] = (sqlite3.Error, OSError)
    list_tables = "SELECT name FROM sqlite_master WHERE type = 'table'"

    def __init__(self, path: Path, label: str | None = None) -> None:
        self.path = path
        self.label = label or str(path)
        # SQLite's own lock waits longer after each try, so a busy run would starve the voters.
        self._file_lock = FileLock(f"{path}.lock", thread_local=False)

    def explain(self, error: Exception) -> str:
        code = getattr(error, "sqlite_errorname", "")
        if isinstance(error, Damaged) or code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return f"it is damaged ({error}). {_MENDING}"
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return f"{error}. Check that the disk has room."
        return str(error)

    def connect(self) -> sqlite3.Connection:
        if not self.path.exists() or not self.path.stat().st_size:
            self._create()
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        try:
            mode = connection.execute("PRAGMA journal_mode").fetchone()[0]
            self.check_length(connection)
            if mode != "wal":
                with FileLock(f"{self.path}.lock", timeout=30):
                    connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = FULL")
        except BaseException:
            connection.close()
            raise
        return connection

    def _create(self) -> None:
        """Under the lock, a new file gets its first page at once. So an empty file has lost its contents."""
        with FileLock(f"{self.path}.lock", timeout=30):
            if self.path.exists():
                if not self.path.stat().st_size:
                    raise Damaged("the file is empty")
                return
            try:
                self.path.touch(_PRIVATE)  # SQLite gives its log the same mode
                with closing(sqlite3.connect(self.path)) as connection:
                    connection.execute("PRAGMA journal_mode = WAL")
            except BaseException:
                self.path.unlink(missing_ok=True)
                raise

    def check_length(self, connection: sqlite3.Connection) -> None:
        """SQLite notices missing pages, but reads the missing end of a page as zeros."""
        if self.path.stat().st_size % connection.execute("PRAGMA page_size").fetchone()[0]:
            # A full disk can leave half a page, which the log still holds whole.
            log = Path(f"{self.path}-wal")
            logged = log.exists() and log.stat().st_size
            if not logged or connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise Damaged("the file is cut short")

    def is_alive(self, connection: Any) -> bool:
        return True

    @contextmanager
    def begin_read(self, connection: Any) -> Iterator[None]:
        connection.execute("BEGIN")
        yield

    @contextmanager
    def begin_write(self, connection: Any, wait: float) -> Iterator[None]:
        try:
            self._file_lock.acquire(timeout=wait, poll_interval=0.001)
        except Timeout:
            raise _busy(self.label, wait) from None
        try:
            connection.execute(f"PRAGMA busy_timeout = {int(wait * 1000)}")
            connection.execute("BEGIN IMMEDIATE")
            yield
        finally:
            self._file_lock.release()

    def back_up(self, version: int) -> None:
        backup = Path(f"{self.path}.format-{version}.backup")
        backup.unlink(missing_ok=True)
        backup.touch(_PRIVATE)
        with closing(self.connect()) as connection:
            connection.execute("VACUUM INTO ?", (str(backup),))

    def rewrite(self, tables: Sequence[str]) -> None:
        """All tables share one file, so all are rewritten."""
        with closing(self.connect()) as connection:
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise OSError("another program kept reading it")


class Database:
    """Safe to share between threads."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.read_only = False
        self._idle: list[Any] = []
        self._writer = threading.Lock()
        # A Study has no close(). Not at exit, where a forked child would close its parent's connections.
        weakref.finalize(self, _close_all, self._idle).atexit = False

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self._connection("read") as connection, self.engine.begin_read(connection):
            yield Transaction(connection)
            connection.execute("ROLLBACK")

    @contextmanager
    def write(self, wait: float = WRITE_WAIT_SECONDS) -> Iterator[Transaction]:
        if self.read_only:
            raise StoreError(
                f"{self.engine.label} could not be written: it or its folder is read-only. "
                "Allow writing, or work on a copy."
            )
        if not self._writer.acquire(timeout=wait):
            raise _busy(self.engine.label, wait)
        try:
            with self._connection("written") as connection, self.engine.begin_write(connection, wait):
                try:
                    yield Transaction(connection)
                except BaseException:
                    with suppress(*self.engine.errors):
                        connection.execute("ROLLBACK")
                    raise
                connection.execute("COMMIT")
        finally:
            self._writer.release()

    def close(self) -> None:
        _close_all(self._idle)

    def _idle_connection(self) -> Any:
        """One that still works, or None. Hosted servers close connections that have been idle."""
        try:
            connection = self._idle.pop()
        except IndexError:
            return None
        if self.engine.is_alive(connection):
            return connection
        connection.close()
        self.close()  # the others have been idle for longer
        return None

    @contextmanager
    def _connection(self, verb: str) -> Iterator[Any]:
        try:
            connection = self._idle_connection() or self.engine.connect()
            try:
                yield connection
            except BaseException:
                connection.close()  # its state is unknown, so it is not used again
                raise
            self._idle.append(connection)
        except self.engine.errors as error:
            self.close()  # if the server restarted, the idle connections are dead too
            cause = " ".join(self.engine.explain(error).split())
            raise StoreError(f"{self.engine.label} could not be {verb}: {cause}") from error


def _close_all(connections: list[Any]) -> None:
    with suppress(IndexError):
        while True:
            connections.pop().close()


def _busy(label: str, wait: float) -> StoreError:
    return StoreError(f"{label} could not be written: another writer held it for {wait:g} s. Try again.")
