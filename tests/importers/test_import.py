"""Importing into a study, on each kind of database."""

import random
import signal
import subprocess
import sys
from collections import Counter

import pytest

from arena import ArenaError
from arena._core.records import CRITIQUES, VERDICTS
from arena._importers.into_study import import_sources
from arena._importers.options import ReadOptions
from arena._store.opening import open_database
from arena._store.participants import register
from arena._store.rows import save
from arena._store.snapshot import snapshot
from tests.importers.made import new_study, write

VOTES = "item_id,critic_a,critic_b,winner,rater\n"
TEXTS = "item_id,critic,critique\n"


class Store:
    def __init__(self, folder, url):
        self.folder, self.database = folder, open_database(folder, url)

    def add(self, *texts, **options):
        paths = [write(self.folder / f"file{number}.csv", text) for number, text in enumerate(texts)]
        return import_sources(self.database, paths, ReadOptions(**options))

    def has(self, table, columns="*"):
        return snapshot(self.database).rows(f"SELECT {columns} FROM {table} ORDER BY ALL")

    def configure(self, role, name, version, kind=None):
        with self.database.write() as writing:
            return register(writing, role, name, version, kind=kind)


@pytest.fixture
def store(tmp_path, database_url):
    store = Store(tmp_path, database_url)
    yield store
    store.database.close()


@pytest.mark.slow
def test_repeats_are_kept_a_second_import_changes_nothing_and_a_grown_file_adds_its_new_rows(store):
    rows = ["1,x,y,a,j\n", "1,x,y,a,j\n", "1,x,y,b,j\n", "2,x,y,invalid,j\n"]
    assert store.add(VOTES + "".join(rows)).added == {"verdicts": 4}
    before = store.has("verdicts")
    again = store.add(VOTES + "".join(rows[::-1]))
    assert (again.added, again.unchanged, store.has("verdicts")) == ({}, {"verdicts": 4}, before)
    assert store.add(VOTES + "1,x,y,a,j\n" + "".join(rows)).added == {"verdicts": 1}
    assert store.has("verdicts WHERE item_id = '1'", "repeat, winner") == [
        (0, "a"),
        (1, "a"),
        (2, "b"),
        (3, "a"),
    ]


def test_a_changed_vote_is_kept_as_a_repeat_with_a_warning(store):
    store.add(VOTES + "1,x,y,a,j\n")
    assert "different result" in store.add(VOTES + "1,x,y,b,j\n").warnings[0]
    assert store.has("verdicts", "winner") == [("a",), ("b",)]


@pytest.mark.slow
def test_a_good_row_replaces_a_failure_and_the_failure_never_returns(store):
    failed = VOTES + "1,x,y,invalid,j\n", TEXTS + "1,x,\n", "item_id,critic,score,rater\n1,x,,j\n"
    store.add(*failed)
    mended = store.add(VOTES + "1,x,y,b,j\n", TEXTS + "1,x,Thin\n", "item_id,critic,score,rater\n1,x,3,j\n")
    assert mended.mended == {"critiques": 1, "verdicts": 1, "scores": 1}
    assert store.add(*failed).added == {}
    assert store.has("verdicts", "repeat, winner") == [(0, "b")]
    assert (store.has("critiques", "critique"), store.has("scores", "score")) == ([("Thin",)], [(3,)])


@pytest.mark.slow
def test_any_run_of_imports_keeps_each_vote_as_often_as_the_file_that_has_it_most(tmp_path):
    store, generator, expected = Store(tmp_path, None), random.Random(0), Counter()
    for _ in range(12):
        rows = [(generator.choice("12345"), generator.choice(["a", "b", "invalid"])) for _ in range(9)]
        text = VOTES + "".join(f"{item},x,y,{winner},j\n" for item, winner in rows)
        expected |= Counter(row for row in rows if row[1] != "invalid")
        store.add(text)
        assert Counter(store.has("verdicts WHERE status = 'ok'", "item_id, winner")) == expected
        again = store.add(text)
        assert (again.added, again.mended) == ({}, {})


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ("item_id,question\n2,New\n1,How?\n", 'file1.csv, line 3: item "1" has a different question'),
        ("item_id,question,level\n1,Why?,4\n", "different level"),
        (TEXTS + "2,x,New\n1,x,Poor\n", 'file1.csv, line 3: the critique of item "1" by "x" differs'),
        ("item_id,critic,score,rater,rater_kind\n1,x,3,j,human\n", "a human in these files and a judge"),
    ],
)
@pytest.mark.slow
def test_an_id_that_returns_with_other_text_is_an_error_and_nothing_is_imported(store, changed, message):
    store.add("item_id,question,level\n1,Why?,3\n", TEXTS + "1,x,Thin\n", VOTES + "1,x,y,a,j\n")
    before = [store.has(table) for table in ("participants", "items", "critiques", "verdicts")]
    with pytest.raises(ArenaError, match=message):
        store.add(VOTES + "5,p,q,a,k\n", changed)
    assert [store.has(table) for table in ("participants", "items", "critiques", "verdicts")] == before


def test_the_same_file_with_a_kind_corrects_the_default(store):
    store.add(VOTES + "1,x,y,a,ann\n")
    assert store.add(VOTES + "1,x,y,a,ann\n", kind="human").added == {}
    assert store.has("participants WHERE role = 'rater'", "kind") == [("human",)]
    with pytest.raises(ArenaError, match="add --kind human"):
        store.add(VOTES + "1,x,y,a,ann\n")


def test_a_raters_scores_keep_one_direction(store):
    store.add("item_id,critic,score,rater\n1,x,3,wer\n")
    with pytest.raises(ArenaError, match='"wer" differ in higher_is_better'):
        store.add("item_id,critic,score,rater,higher_is_better\n1,x,3,wer,false\n")


@pytest.mark.slow
def test_gaps_in_an_item_are_filled_and_never_conflict(store):
    store.add("item_id,critic_a,critic_b,winner,category\n1,x,y,a,maths\n")
    store.add('item_id,question,level\n1,"Why\nso?",3\n')
    assert store.add('item_id,question,answer,source\n1,"Why\r\nso? ",So,web\n').mended == {"items": 1}
    assert store.add('item_id,question\n1,"Why\nso?"\n').unchanged == {"items": 1}
    assert store.has("items", "question, answer, category, metadata") == [
        ("Why\nso?", "So", "maths", '{"level": "3", "source": "web"}')
    ]


def test_imported_rows_never_pool_with_a_configured_critic_or_judge(store):
    x, y = (store.configure("critic", name, "v1") for name in "xy")
    judge = store.configure("rater", "j", "v1", "judge")
    with store.database.write() as writing:
        save(writing, CRITIQUES, {"item_id": "1", "critic": x, "critique": "Own", "status": "ok"})
        verdict = {"critic_a": x, "critic_b": y, "rater": judge, "winner": "a", "ordering": "paired"}
        save(writing, VERDICTS, {"item_id": "1", "status": "ok", **verdict})
    assert '"x@imported"' in store.add(TEXTS + "1,x,Other\n").warnings[0]
    store.add(VOTES + "1,x,y,a,j\n")
    assert store.has("critiques", "critic, critique") == [("x", "Own"), ("x@imported", "Other")]
    assert store.has("verdicts", "critic_a, rater") == [("x", "j"), ("x", "j@imported")]


@pytest.mark.slow
def test_old_votes_imported_again_do_not_move_to_a_critics_new_version(store):
    store.configure("critic", "x", "v1")
    store.add(VOTES + "1,x,y,a,ann\n")
    store.configure("critic", "x", "v2")
    store.add(VOTES + "1,x,y,a,ann\n2,x,y,b,ann\n")
    assert store.has("verdicts", "item_id, critic_a") == [("1", "x@v1"), ("2", "x")]


def test_a_name_takes_the_spelling_that_the_study_has(store):
    store.add(TEXTS + "1,GPT-4,Thin\n")
    store.add(VOTES + "1,gpt-4,y,a,j\n")
    assert store.has("verdicts", "critic_a") == [("GPT-4",)]
    apart = VOTES + "2,gpt-4,y,a,j\n"
    store.add(apart, keep_case=True)
    assert store.add(apart).added == {}  # the study has both spellings now, and each stays itself


KILLED_AFTER_ITS_LAST_WRITE = """
import os, signal, sys
from arena._cli.main import main
from arena._store.database import Transaction

insert = Transaction.execute_many
def insert_and_die(self, sql, rows):
    insert(self, sql, rows)
    if sql.startswith("INSERT INTO verdicts"):
        os.kill(os.getpid(), signal.SIGKILL)
Transaction.execute_many = insert_and_die
main(sys.argv[1:])
"""


@pytest.mark.slow
def test_a_killed_import_leaves_the_study_as_it_was(tmp_path):
    store = Store(new_study(tmp_path / "study"), None)
    store.add(VOTES + "1,x,y,a,j\n")
    before = store.has("verdicts"), store.has("participants")
    votes = write(tmp_path / "more.csv", VOTES + "".join(f"{n},p,q,a,k\n" for n in range(30_000)))
    command = [sys.executable, "-c", KILLED_AFTER_ITS_LAST_WRITE, "import", votes, "--study", store.folder]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    assert (store.has("verdicts"), store.has("participants")) == before
    assert store.add(VOTES + "2,x,y,a,j\n").added == {"verdicts": 1}
