"""PostgreSQL behind a real PgBouncer in transaction mode, which also serves TLS."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from arena import ArenaError
from arena._store.opening import open_database
from tests.needs import lacking
from tests.run.studies import wait_until
from tests.stores import new_postgres_database

pytestmark = pytest.mark.slow

SETTINGS = """
[databases]
study = {server}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 1
client_tls_sslmode = allow
client_tls_cert_file = {folder}/ours.crt
client_tls_key_file = {folder}/ours.key
"""


def program(name):
    return shutil.which(name) or shutil.which(name, path="/usr/sbin") or lacking(f"the program {name}")


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@pytest.fixture(scope="module")
def pooler():
    """Its port, and a folder with its certificate, for localhost, and an unrelated one."""
    with new_postgres_database() as url, tempfile.TemporaryDirectory() as name:
        folder, parts = Path(name), urlsplit(url)
        for whose in ("ours", "unrelated"):
            words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost"
            words += f" -addext subjectAltName=DNS:localhost -keyout {whose}.key -out {whose}.crt"
            subprocess.run([program("openssl"), *words.split()], cwd=folder, check=True, capture_output=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        server = {"host": parts.hostname, "port": parts.port, "user": parts.username}
        server |= {"password": parts.password, "dbname": parts.path[1:], **dict(parse_qsl(parts.query))}
        words = " ".join(f"{key}={value}" for key, value in server.items() if value)
        (folder / "pooler.ini").write_text(SETTINGS.format(server=words, port=port, folder=folder))
        for file in (folder, *folder.iterdir()):
            file.chmod(0o755)  # it does not run as root
        command = [program("pgbouncer"), *(["-u", "nobody"] if os.geteuid() == 0 else []), "pooler.ini"]
        with subprocess.Popen(command, cwd=folder) as process:
            try:
                wait_until(lambda: process.poll() is not None or is_listening(port))
                assert process.poll() is None
                yield port, folder
            finally:
                process.kill()


@pytest.mark.parametrize("in_a_statement", [False, True])
def test_an_import_works_after_one_that_was_interrupted(pooler, tmp_path, monkeypatch, in_a_statement):
    def interrupt(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    def rows(stop):
        for number in range(500):
            if number == stop and in_a_statement:
                monkeypatch.setattr("pg8000.core.CoreConnection.send_EXECUTE", interrupt)
            elif number == stop:
                interrupt()
            yield f"i{number}", number

    def store(stop):
        database = open_database(tmp_path, f"postgresql://me@127.0.0.1:{pooler[0]}/study")
        with closing(database), database.write() as writing:
            writing.execute("DELETE FROM items")
            writing.insert("items", ["item_id", "ordinal"], rows(stop))
            return writing.value("SELECT count(*) FROM items")

    with pytest.raises(KeyboardInterrupt):
        store(450)
    assert store(None) == 500


@pytest.mark.parametrize(
    ("host", "options", "variables", "connects"),
    [
        ("localhost", "sslmode=require", {}, True),
        ("localhost", "sslmode=require&sslrootcert=unrelated.crt", {}, False),
        ("127.0.0.1", "sslmode=require&sslrootcert=ours.crt", {}, True),
        ("localhost", "sslmode=require&sslrootcert=missing.crt", {}, True),
        ("localhost", "sslmode=require", {"PGSSLROOTCERT": "unrelated.crt"}, False),
        ("localhost", "sslrootcert=unrelated.crt", {}, True),
        ("localhost", "sslmode=verify-ca", {}, False),
        ("localhost", "sslmode=verify-ca&sslrootcert=missing.crt", {}, False),
        ("localhost", "", {"PGSSLMODE": "verify-full"}, False),
        ("localhost", "", {"PGSSLMODE": "verify-full", "PGSSLROOTCERT": "ours.crt"}, True),
        ("127.0.0.1", "", {"PGSSLMODE": "verify-full", "PGSSLROOTCERT": "ours.crt"}, False),
        ("localhost", "sslmode=disable", {"PGSSLMODE": "verify-full"}, True),
        ("localhost", "", {"PGCHANNELBINDING": "require"}, False),
    ],
)
def test_a_server_is_trusted_exactly_where_psql_trusts_it(
    pooler, tmp_path, monkeypatch, host, options, variables, connects
):
    port, folder = pooler
    monkeypatch.chdir(folder)
    for name, value in {"HOME": str(tmp_path), **variables}.items():
        monkeypatch.setenv(name, value)
    url = f"postgresql://me@{host}:{port}/study?{options}"
    by_psql = subprocess.run([program("psql"), url, "-Xwc", "SELECT 1"], capture_output=True).returncode == 0
    by_us = False
    with suppress(ArenaError):
        open_database(tmp_path, url).close()
        by_us = True
    assert by_us == by_psql == connects
