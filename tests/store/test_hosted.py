"""PostgreSQL as hosted services offer it."""

import os
from contextlib import closing

import pytest

from arena import ArenaError
from arena._store.opening import open_database
from arena._store.postgres import PostgreSQL
from tests.voting.studies import Room, make_study, stored


def with_options(url, options):
    return f"{url}{'&' if '?' in url else '?'}{options}"


def test_the_options_of_hosted_addresses_take_effect(tmp_path, postgres_url):
    options = "channel_binding=prefer&connect_timeout=1&application_name=mine&options=-c%20work_mem%3D5MB"
    database = open_database(tmp_path, with_options(postgres_url, f"{options}&keepalives=1"))
    with closing(database), database.read() as reading:
        assert (reading.value("SHOW application_name"), reading.value("SHOW work_mem")) == ("mine", "5MB")


@pytest.mark.parametrize(
    ("options", "cause"),
    [("channel_binding=require&sslmode=disable", "does not offer it"), ("sslrootcert=system", "SSL")],
)
def test_a_server_that_cannot_prove_itself_is_refused_where_the_address_asks(
    tmp_path, postgres_url, options, cause
):
    with pytest.raises(ArenaError, match=cause):
        open_database(tmp_path, with_options(postgres_url, options))


def test_a_vote_is_kept_after_the_server_closes_idle_connections(tmp_path, postgres_url):
    folder = make_study(tmp_path / "study", database=postgres_url)
    voter = Room(folder).enter("ann")
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    with closing(PostgreSQL(postgres_url).connect()) as server:
        for _ in range(2):
            assert server.execute(f"SELECT pg_terminate_backend(pid, 5000) {others}").fetchall()
            voter.vote()
    assert stored(folder, "SELECT count(*) FROM verdicts") == [(2,)]


def test_a_server_that_the_study_chose_is_named_before_it_gets_pgpassword(
    cli, tmp_path, postgres_url, monkeypatch
):
    monkeypatch.setenv("PGPASSWORD", os.environ.get("PGPASSWORD", "mine"))
    (tmp_path / "arena.toml").write_text(f'database = "{postgres_url}"')
    first = cli("run", "--dry-run", "--study", tmp_path).err.splitlines()[0]
    assert first.startswith(f"{PostgreSQL(postgres_url).label} gets PGPASSWORD")
