"""A rename changes the store and arena.toml together, or neither."""

import os
import signal
import sqlite3

import pytest

from arena import ArenaError, Study, _folder
from arena._store.database import Database
from tests.forks import start_process
from tests.run.studies import exit_code, imported, make_study, query
from tests.voting import studies as voting

FUNCTION = '[critics.c]\nfunction = "c.py:write"\n'


def written(path, top=""):
    make_study(path, top + FUNCTION)
    (path / "c.py").write_text("def write(item):\n    return 'Wrong.'\n")
    assert Study.open(path).run().complete
    return path


def assert_named(path, name):
    assert Study.open(path).run(dry_run=True).complete
    assert query(path, "SELECT name FROM participants") == [(name,)]
    assert f"[critics.{name}]" in (path / "arena.toml").read_text()
    assert not (path / "study.db.renaming").exists()


def rename_and_die(path, writes, when):
    write = _folder.write_whole

    def dying(target, text):
        if target.name == writes and when == "before":
            os.kill(os.getpid(), signal.SIGKILL)
        write(target, text)
        if target.name == writes:
            os.kill(os.getpid(), signal.SIGKILL)

    _folder.write_whole = dying
    Study.open(path).rename("c", "new")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("writes", "when", "name"),
    [("study.db.renaming", "after", "c"), ("arena.toml", "before", "new"), ("arena.toml", "after", "new")],
)
def test_a_kill_at_any_step_renames_both_or_neither(study, database_url, writes, when, name):
    written(study, f'database = "{database_url}"\n' if database_url else "")
    assert exit_code(start_process(rename_and_die, str(study), writes, when)) == -signal.SIGKILL
    assert_named(study, name)


def test_a_disk_that_is_full_at_the_commit_renames_nothing(study, monkeypatch):
    class Full:
        def __init__(self, connection):
            self.connection = connection

        def __getattr__(self, name):
            return getattr(self.connection, name)

        def execute(self, sql, *parameters):
            if sql == "COMMIT":
                raise sqlite3.OperationalError("database or disk is full")
            return self.connection.execute(sql, *parameters)

    opened = Study.open(written(study))
    with monkeypatch.context() as patch, pytest.raises(ArenaError, match="disk is full"):
        patch.setattr(Database, "_idle_connection", lambda self: Full(self.engine.connect()))
        opened.rename("c", "new")
    assert (study / "arena.toml").read_text() == FUNCTION
    assert_named(study, "c")


def test_a_rename_that_could_not_write_arena_toml_is_finished_later_and_keeps_edits(study, monkeypatch):
    def full(target, text, write=_folder.write_whole):
        if target.name == "arena.toml":
            raise ArenaError("No space left on device.")
        write(target, text)

    opened = Study.open(written(study))
    with monkeypatch.context() as patch, pytest.raises(ArenaError, match="next command will finish"):
        patch.setattr(_folder, "write_whole", full)
        opened.rename("c", "new")
    (study / "arena.toml").write_text(f"# Edited since.\n{FUNCTION}")
    assert_named(study, "new")
    assert "# Edited since." in (study / "arena.toml").read_text()


@pytest.mark.parametrize("new", ["sparrow ", " sparrow", "Sparrow", "spar\u200brow", "sparrow\u00a0", "a\nb"])
def test_a_name_that_looks_like_another_is_refused(study, new):
    opened = Study.open(make_study(study, "", critiques=imported(["sparrow", "heron"])))
    with pytest.raises(ArenaError, match=r"case or spacing|cannot be a name"):
        opened.rename("heron", new)
    opened.rename("sparrow", "Sparrow")
    assert set(opened.critiques.critic) == {"Sparrow", "heron"}


def test_a_retired_critic_that_is_renamed_while_people_vote_stays_retired(study):
    folder = voting.make_study(study, 'retired = ["wren"]', critics=("heron", "ibis", "wren"))
    room = voting.Room(folder)
    Study.open(study).rename("wren", "old")
    voting.add_items(folder, [3], ("heron", "ibis", "old"))
    room.pool.refresh()
    voter = room.enter("ann")
    while voter.task:
        voter.vote()
    votes = Study.open(study).verdicts
    assert (len(votes), {*votes.critic_a, *votes.critic_b}) == (4, {"heron", "ibis"})
