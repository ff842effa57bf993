"""Nobody can confirm from an export or a report that a guessed address voted."""

import hashlib
import sqlite3
from contextlib import closing

import pytest

import arena
from tests.importers.made import got, new_study, write
from tests.store.test_formats import restored

ADDRESS = "arena_user_203.0.113.7"
PLAIN = f"person-{hashlib.sha256(ADDRESS.encode()).hexdigest()[:12]}"


@pytest.fixture(params=["question_id", ""], ids=["with items", "with ids made from the rows"])
def votes(tmp_path, request):
    return write(
        tmp_path / "t.csv", f"{request.param},model_a,model_b,winner,judge\nq1,x,y,model_a,{ADDRESS}\n"
    )


@pytest.mark.slow
def test_each_study_has_its_own_pseudonyms_and_keeps_to_them(tmp_path, votes, cli, database_url):
    one = arena.Study.open(
        new_study(tmp_path / "one", f'database = "{database_url}"\n' if database_url else "")
    )
    two, restored_copy = (arena.Study.open(new_study(tmp_path / name)) for name in ("two", "three"))
    for study in (one, two):
        study.import_files(votes)
    assert len({one.verdicts.rater[0], two.verdicts.rater[0], PLAIN}) == 3
    assert one.verdicts.item_id[0] == "q1" or one.verdicts.item_id[0] != two.verdicts.item_id[0]
    cli("backup", tmp_path / "b", "--study", one.path)
    cli("restore", tmp_path / "b", "--study", restored_copy.path)
    exported = one.export(tmp_path / "out")
    assert one.import_files(votes).added == one.import_files(*exported).added == {}
    assert restored_copy.import_files(votes).added == {}


def test_a_report_on_files_numbers_its_people(votes):
    assert got("verdicts", "rater", votes) == [("person-1",)]


def test_an_older_study_loses_its_plain_hashes_and_still_knows_its_votes(tmp_path, votes):
    study = restored(2, tmp_path / "old")
    row = "\x1f".join(("x", "y", PLAIN, "a")).encode()
    item_id = "q1" if "question_id" in votes.read_text() else f"r{hashlib.md5(row).hexdigest()[:12]}-1"
    with closing(sqlite3.connect(study.path / "study.db")) as connection, connection:
        everyone = [(91, "critic", "x", None), (92, "critic", "y", None), (93, "rater", PLAIN, "human")]
        connection.executemany("INSERT INTO participants VALUES (?, ?, ?, '', ?, NULL, 0, 1)", everyone)
        columns = "item_id, critic_a, critic_b, rater, repeat, winner, ordering, status"
        connection.execute(
            f"INSERT INTO verdicts ({columns}) VALUES (?, 91, 92, 93, 0, 'a', 'shown', 'ok')", [item_id]
        )
    exported = "".join(path.read_text() for path in study.export(tmp_path / "out"))
    assert PLAIN not in exported and (item_id == "q1" or item_id not in exported)
    assert study.import_files(votes).added == {}
