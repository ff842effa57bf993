"""`arena backup` and `arena restore`."""

import sqlite3
from contextlib import closing

import pytest

from arena._folder import StudyFolder
from tests.store.test_formats import NEWEST, restored
from tests.voting.studies import Room, make_study, stored

TOML = '[voting]\nvotes_per_person = 2\ncompletion_code = "C1"\n'


def everything(path):
    with closing(sqlite3.connect(path)) as connection:
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: set(connection.execute(f"SELECT * FROM {name}")) for (name,) in tables}


def empty_study(path, database=None):
    return make_study(path, TOML, items=0, critics=(), database=database)


def test_a_crowd_goes_on_where_it_was_after_a_move(tmp_path, database_url, cli):
    room = Room(make_study(tmp_path / "old", TOML))
    room.enter("paid-77", "prolific").finish()
    halfway = room.enter("halfway")
    before = halfway.vote("b")
    payments = cli("annotators", "--study", tmp_path / "old").out

    assert "3 verdicts and 2 voters" in cli("backup", tmp_path / "b", "--study", tmp_path / "old").out
    new = empty_study(tmp_path / "new", database_url)
    assert cli("restore", tmp_path / "b", "--study", new.path).code == 0

    assert "paid-77" in payments and cli("annotators", "--study", new.path).out == payments
    halfway.room = Room(new)
    assert halfway.act("show") == before
    assert halfway.vote()["code"] == "C1"
    assert stored(new, "SELECT count(*), count(DISTINCT rater) FROM verdicts") == [(4, 2)]


@pytest.mark.parametrize("version", range(1, NEWEST + 1))
def test_every_row_survives_the_way_there_and_back(tmp_path, database_url, cli, version):
    old = restored(version, tmp_path / "old")
    new = empty_study(tmp_path / "new", database_url)
    assert cli("restore", old.path / "study.db", "--study", new.path).code == 0
    assert cli("backup", tmp_path / "back", "--study", new.path).code == 0
    old.status()  # brings it to the newest format
    original = everything(old.path / "study.db")
    assert original["people"] and original["probes"] and everything(tmp_path / "back") == original


def test_neither_command_replaces_anything(tmp_path, database_url, cli):
    folder = make_study(tmp_path / "study", database=database_url)
    cli("backup", tmp_path / "b", "--study", folder.path)
    saved = (tmp_path / "b").read_bytes()
    Room(folder).enter("later").vote()

    again = cli("backup", tmp_path / "b", "--study", folder.path)
    assert again.code == 1 and "replaces nothing" in again.err
    over = cli("restore", tmp_path / "b", "--study", folder.path)
    assert over.code == 1 and "holds a study already" in over.err
    assert (tmp_path / "b").read_bytes() == saved
    assert stored(StudyFolder(folder.path), "SELECT count(*) FROM verdicts") == [(1,)]


@pytest.mark.parametrize("contents", [None, b"", b"item_id,question\n1,Why?\n"])
def test_what_is_no_backup_is_refused(tmp_path, cli, contents):
    if contents is not None:
        (tmp_path / "b").write_bytes(contents)
    refused = cli("restore", tmp_path / "b", "--study", empty_study(tmp_path / "new").path)
    assert refused.code == 1 and "Name one that `arena backup` wrote" in refused.err


def test_a_backup_of_a_damaged_study_blames_the_study(tmp_path, cli):
    make_study(tmp_path / "old").database.close()
    path = tmp_path / "old" / "study.db"
    with closing(sqlite3.connect(path)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'critiques'").fetchone()
        (size,) = connection.execute("PRAGMA page_size").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    finished = cli("backup", tmp_path / "copy", "--study", tmp_path / "old")
    assert f"{path} could not be read: it is damaged" in finished.err
    assert not (tmp_path / "copy").exists()
