"""PostgreSQL in place of SQLite, for a study that several machines share."""

import getpass
import itertools
import os
import re
import socket
import ssl
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from arena._core.errors import ArenaError, require_extra
from arena._store.database import Row

_EXAMPLE = "postgresql://USER:PASSWORD@HOST:5432/DATABASE"
_WRITE_LOCK = 0x6172656E61  # "arena"; advisory locks are private to a database
#: A machine that vanishes in mid-write must not hold the lock for ever.
_ABANDONED_SECONDS = 120
_CONNECT_SECONDS = 10
#: A firewall may drop an idle connection without a word, and then no answer ever comes.
_PING_SECONDS = 3
#: Options that tune libpq or another driver, and change nothing here.
_IGNORED = re.compile(r"keepalives\w*|tcp_user_timeout|sslsni|sslnegotiation|gssencmode|pgbouncer|supa")
#: As in psql, these variables give the options that an address leaves out.
_VARIABLES = {
    "host": "PGHOST",
    "port": "PGPORT",
    "user": "PGUSER",
    "password": "PGPASSWORD",
    "dbname": "PGDATABASE",
    "sslmode": "PGSSLMODE",
    "sslrootcert": "PGSSLROOTCERT",
    "sslcrl": "PGSSLCRL",
    "channel_binding": "PGCHANNELBINDING",
    "connect_timeout": "PGCONNECT_TIMEOUT",
    "application_name": "PGAPPNAME",
    "options": "PGOPTIONS",
}
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_ROWS_PER_INSERT = 200
_SCRAM_STEPS = (10, 11, 12)
_NUMERIC = 1700  # the type of sum() over integers
_PLAIN_INSERT = re.compile(r"(\s*INSERT .*? VALUES )(\([?, ]+\))((?:(?!DO UPDATE).)*)", re.DOTALL)


class PostgreSQL:
    list_tables = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"

    def __init__(self, url: str, environment: Mapping[str, str] = os.environ) -> None:
        require_extra("postgres", "A study on PostgreSQL", "pg8000")
        from pg8000.exceptions import Error

        self.errors: tuple[type[Exception], ...] = (Error, OSError)
        address = _read_url(url, environment)
        self._address = address
        self.label = f"The database {address.database} on {address.host}:{address.port}"

    def explain(self, error: Exception) -> str:
        fields = error.args[0] if error.args else None
        return str(fields["M"] if isinstance(fields, dict) else error)

    def connect(self) -> "_Connection":
        return _Connection(self._address)

    def is_alive(self, connection: Any) -> bool:
        try:
            connection.ping()
        except self.errors:
            return False
        return True

    @contextmanager
    def begin_read(self, connection: Any) -> Iterator[None]:
        connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield

    @contextmanager
    def begin_write(self, connection: Any, wait: float) -> Iterator[None]:
        connection.execute(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on; "
            f"SET LOCAL idle_in_transaction_session_timeout = '{_ABANDONED_SECONDS}s'; "
            f"SET LOCAL lock_timeout = {max(1, int(wait * 1000))}; "
            f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
        )
        yield

    def back_up(self, version: int) -> None:
        """Copy every table into a schema of its own."""
        with closing(self.connect()) as connection:
            backup = f"arena_format_{version}_backup"
            connection.execute(f"BEGIN; DROP SCHEMA IF EXISTS {backup} CASCADE; CREATE SCHEMA {backup}")
            for (table,) in connection.execute(self.list_tables).fetchall():
                connection.execute(f'CREATE TABLE {backup}."{table}" AS TABLE "{table}"')
            connection.execute("COMMIT")

    def rewrite(self, tables: Sequence[str]) -> None:
        with closing(self.connect()) as connection:
            connection.execute(f"VACUUM FULL {', '.join(tables)}")


@dataclass(frozen=True, repr=False)
class _Address:
    host: str  # a name, or the folder of a Unix socket
    port: int
    user: str
    password: str | None
    database: str
    tls: ssl.SSLContext | bool | None  # None: use it if the server offers it
    needs_binding: bool
    timeout: float | None
    #: Settings for the session, sent on connecting.
    startup: dict[str, str]


def _read_url(url: str, environment: Mapping[str, str]) -> _Address:
    # No message quotes the address: it may hold a password.
    try:
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        in_front = {"host": parts.hostname, "port": parts.port, "user": parts.username}
        in_front |= {"password": parts.password, "dbname": parts.path.lstrip("/")}
        given = {
            name: environment[variable] for name, variable in _VARIABLES.items() if environment.get(variable)
        }
        given |= {name: unquote(str(value)) for name, value in in_front.items() if value} | query
        port, timeout = int(given.get("port", 5432)), int(given.get("connect_timeout", _CONNECT_SECONDS))
    except ValueError:
        raise ArenaError(
            f"The database address cannot be read. Write it as {_EXAMPLE}, and percent-encode the password."
        ) from None
    if parts.scheme not in ("postgresql", "postgres"):
        raise ArenaError(f"The database address must have the form {_EXAMPLE}. Leave it out to use study.db.")
    if not all(name in _VARIABLES or _IGNORED.fullmatch(name) for name in query):
        raise ArenaError(
            f"The database address has an unknown option. Its options are {', '.join(_VARIABLES)}."
        )
    binding = given.get("channel_binding", "prefer")
    if binding not in ("disable", "prefer", "require"):
        raise ArenaError("In the database address, channel_binding must be disable, prefer or require.")
    host, user = given.get("host", "localhost"), given.get("user") or getpass.getuser()
    return _Address(
        host=host,
        port=port,
        user=user,
        password=given.get("password"),
        database=given.get("dbname", user),
        tls=False if host.startswith("/") else _tls(given),
        needs_binding=binding == "require",
        timeout=timeout if timeout > 0 else None,
        startup={name: given[name] for name in ("application_name", "options") if name in given},
    )


def _tls(given: Mapping[str, str]) -> ssl.SSLContext | bool | None:
    """As psql: under `require` too, the server's certificate is checked if there is an authority's file."""
    mode, named = given.get("sslmode", "prefer"), given.get("sslrootcert")
    if mode not in _SSL_MODES:
        raise ArenaError("sslmode must be disable, prefer, require, verify-ca or verify-full.")
    if named == "system":  # anyone can get a certificate from these, so the host's name must match
        return ssl.create_default_context()
    if mode in ("disable", "allow", "prefer"):
        return False if mode == "disable" else None
    authority = Path(named or os.path.expanduser("~/.postgresql/root.crt"))  # noqa: PTH111 (there may be no home)
    if not authority.is_file():
        if mode == "require":
            return True
        if mode == "verify-full" and not named:
            return ssl.create_default_context()
        raise ArenaError(
            f"sslmode={mode} needs the certificate of the server's authority, but there is no {authority}. "
            "Name its file with sslrootcert, or use sslrootcert=system."
        )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = mode == "verify-full"
    revoked = Path(given.get("sslcrl") or authority.with_name("root.crl"))
    try:
        context.load_verify_locations(authority)
        if revoked.is_file():
            context.load_verify_locations(revoked)
            context.verify_flags |= ssl.VERIFY_CRL_CHECK_CHAIN
    except OSError as error:
        raise ArenaError(
            f"{authority} could not be read as certificates ({error}). Check sslrootcert."
        ) from None
    return context


class _Result:
    def __init__(self, rows: Iterable[Sequence[object]], rowcount: int) -> None:
        self._rows = map(tuple, rows)
        self.rowcount = rowcount

    def fetchmany(self, size: int) -> list[Row]:
        return list(itertools.islice(self._rows, size))

    def fetchall(self) -> list[Row]:
        return list(self._rows)


class _Connection:
    """pg8000, behaving as a `sqlite3.Connection` does."""

    def __init__(self, address: _Address) -> None:
        place: dict[str, object]
        if address.host.startswith("/"):
            place = {"unix_sock": f"{address.host}/.s.PGSQL.{address.port}", "ssl_context": False}
            place["timeout"] = address.timeout
        else:
            sock = socket.create_connection((address.host, address.port), address.timeout)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            place = {"sock": sock, "host": address.host, "ssl_context": address.tls}
        startup = dict(address.startup)
        self._native = _driver(needs_binding=address.needs_binding)(
            address.user,
            password=address.password,
            database=address.database,
            application_name=startup.pop("application_name", None),
            startup_params=startup,
            **place,
        )
        # pg8000 has one timeout for connecting and for waiting on a lock, so it is changed on its socket.
        self._socket = self._native._usock
        self._socket.settimeout(None)
        self._native.register_in_adapter(_NUMERIC, lambda text: float(text) if "." in text else int(text))

    def ping(self) -> None:
        self._socket.settimeout(_PING_SECONDS)
        self._native.run("SELECT 1")
        self._socket.settimeout(None)

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> _Result:
        """No statement has a name. Behind a pooler, one would outlast its client and meet the next."""
        values = [int(value) if isinstance(value, bool) else value for value in parameters]
        try:
            if not values:
                return _Result(self._native.run(sql) or (), self._native.row_count)
            done = self._native.execute_unnamed(_numbered(sql), values)
        except KeyboardInterrupt:
            self.close()  # it may be in mid-message, and a ROLLBACK would then wait for ever
            raise
        return _Result(done.rows or (), done.row_count)

    def executemany(self, sql: str, rows: Iterable[Sequence[object]]) -> _Result:
        insert = _PLAIN_INSERT.fullmatch(sql)
        if insert is None:
            return _Result((), sum(self.execute(sql, row).rowcount for row in rows))
        # Many rows to a statement, since each statement is a round trip.
        head, values, tail = insert.groups()
        inserted, remaining = 0, iter(rows)
        while batch := list(itertools.islice(remaining, _ROWS_PER_INSERT)):
            many = f"{head}{', '.join([values] * len(batch))}{tail}"
            inserted += self.execute(many, list(itertools.chain.from_iterable(batch))).rowcount
        return _Result((), inserted)

    def close(self) -> None:
        from pg8000.exceptions import Error

        with suppress(Error, OSError):  # the server may have gone already
            self._native.close()


def _driver(*, needs_binding: bool) -> Any:
    """pg8000 binds the channel where the server offers that, but cannot insist on it."""
    from pg8000.exceptions import InterfaceError
    from pg8000.native import Connection

    class Bound(Connection):  # type: ignore[misc]
        proven = False

        def handle_AUTHENTICATION_REQUEST(self, data: bytes, context: object) -> None:
            step = int.from_bytes(data[:4])
            if step in _SCRAM_STEPS:
                super().handle_AUTHENTICATION_REQUEST(data, context)
                self.proven = step == _SCRAM_STEPS[-1]
            if not (step in _SCRAM_STEPS or self.proven) or not self.auth.mechanism_name.endswith("-PLUS"):
                raise InterfaceError(
                    "the address has channel_binding=require, and the server does not offer it. "
                    "It takes TLS and a SCRAM password."
                )

    return Bound if needs_binding else Connection


@lru_cache(maxsize=64)
def _numbered(sql: str) -> str:
    numbers = itertools.count(1)
    return re.sub(r"('[^']*')|\?", lambda match: match[1] or f"${next(numbers)}", sql)
