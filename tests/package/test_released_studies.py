"""A study that a release stored keeps every row, and moves to either store."""

import sqlite3
from contextlib import closing

import pytest

import arena
from tests.store.test_formats import NEWEST, restored


@pytest.fixture(params=range(1, NEWEST + 1))
def folder(request, tmp_path):
    return restored(request.param, tmp_path / "study").path


def stored_rows(folder, columns=None):
    """Each table's columns, and its rows. With `columns`, only those tables and columns."""
    with closing(sqlite3.connect(folder / "study.db")) as connection:
        if columns is None:
            tables = connection.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name <> 'meta'"
            )
            columns = {
                table: ", ".join(f'"{row[1]}"' for row in connection.execute(f"PRAGMA table_info({table})"))
                for (table,) in tables.fetchall()
            }
        rows = {
            table: sorted(connection.execute(f"SELECT {names} FROM {table}"), key=repr)
            for table, names in columns.items()
        }
    return columns, rows


def test_every_stored_row_is_still_there_once_the_study_is_opened(folder):
    columns, before = stored_rows(folder)
    assert arena.Study.open(folder).status().items == 3
    assert stored_rows(folder, columns)[1] == before


def test_an_audit_repeats_no_call_that_succeeded(folder):
    estimate = arena.Study.open(folder).audit(sample=1, dry_run=True)
    assert estimate.work.left.sum() == 0 and estimate.calls == estimate.work.failed.sum()


def test_a_restored_study_has_only_its_failures_to_retry(cli, folder, database_url, monkeypatch):
    backup = (folder / "study.db").rename(folder.parent / "backup")
    if database_url:
        monkeypatch.setenv("ARENA_DATABASE", database_url)
    assert cli("restore", backup, "--study", folder).code == 0
    assert arena.Study.open(folder).run(dry_run=True).calls == 2
