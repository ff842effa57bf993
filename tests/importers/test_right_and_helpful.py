"""Known truth, judgements, revisions and criteria: in files, in a study, and out again."""

import json
import sqlite3
from contextlib import closing

import duckdb
import pytest

import arena
from arena._folder import StudyFolder
from arena._store.snapshot import snapshot
from tests.importers.made import got, new_study, refusal, told, write
from tests.store.test_formats import restored


def stored(study, query):
    return snapshot(StudyFolder(study.path).database).rows(query)


@pytest.fixture
def study(tmp_path, database_url):
    config = f'database = "{database_url}"\n' if database_url else ""
    return arena.Study.open(new_study(tmp_path / "study", config))


def test_public_judgements_revisions_and_criteria_read_as_they_are(shared_data):
    caught = "count(*) FILTER (finds_error = 1), count(*)"
    wrong = "judgements JOIN items USING (item_id) WHERE critic = 'gpt-4-0125-preview' AND answer_correct = 0"
    assert got(wrong, caught, shared_data / "realmistake") == [(357, 649)]
    fixed = dict(
        got("revisions GROUP BY critic", "critic, sum(revision_correct)", shared_data / "reflection")
    )
    assert (fixed["no-critique"], fixed["explanation"]) == (41, 90)
    means = dict(
        got("scores WHERE critic = 'GPT4' GROUP BY 1", "criterion, avg(score)", shared_data / "mrbench")
    )
    assert (means["identifies"], means["actionable"]) == pytest.approx((0.9427, 0.4688), abs=1e-4)


def test_yes_or_no_has_three_spellings_and_empty_is_never_no(tmp_path):
    spellings = ["TRUE", "Yes", "1", "1.0", "false", " NO ", "0", "", "NaN"]
    expected = [(value,) for value in (1, 1, 1, 1, 0, 0, 0, None, None)]
    rows = "".join(f"{n},x,{value},{value},{value}\n" for n, value in enumerate(spellings))
    path = write(tmp_path / "t.csv", "item_id,critic,answer_correct,finds_error,revision_correct\n" + rows)
    for table, column in [
        ("items", "answer_correct"),
        ("judgements", "finds_error"),
        ("revisions", "revision_correct"),
    ]:
        assert [row[1:] for row in got(table, f"item_id, {column}", path)] == expected
    assert got("judgements WHERE finds_error IS NULL", "DISTINCT status", path) == [("invalid",)]
    assert "2 rows with no finds_error (first on line 9)" in told(path)


@pytest.mark.parametrize("column", ["answer_correct", "finds_error", "revision_correct"])
@pytest.mark.parametrize("value", ["maybe", "2", "0.5", "-1"])
@pytest.mark.slow
def test_another_value_is_refused_with_its_line(tmp_path, column, value):
    path = write(tmp_path / "t.csv", f"item_id,critic,critique,{column}\n1,x,Thin,yes\n2,x,Thin,{value}\n")
    assert f'line 3: {column} is "{value}". Use true or false' in refusal(path)


def test_items_need_no_text_if_their_truth_is_known(tmp_path):
    path = write(tmp_path / "t.csv", "item_id,answer_correct\n1,no\n")
    assert told(path) == f"{path}: 1 item."


def test_the_control_has_a_revision_but_no_critique_or_judgement(tmp_path):
    path = write(
        tmp_path / "t.csv",
        "question,answer,critic,critique,finds_error,revision,revision_correct\n"
        "2+2?,5,x,It is 4,yes,4,yes\n2+2?,5,No critique,,,5,no\n",
    )
    assert got("critiques", "critic", path) == got("judgements", "critic", path) == [("x",)]
    assert got("revisions", "critic, revision, revision_correct", path) == [
        ("no-critique", "5", 0),
        ("x", "4", 1),
    ]


def test_a_version_number_called_revision_is_no_revision(tmp_path):
    path = write(tmp_path / "t.csv", "question,answer,critic,critique,revision\nWhy?,So,x,Thin,3\n")
    assert got("revisions", "critic", path) == []


@pytest.mark.slow
def test_two_judgements_of_one_critique_must_agree(tmp_path, study):
    header = "item_id,critic,finds_error\n"
    assert got("judgements", "count(*)", write(tmp_path / "t.csv", header + "1,x,yes\n1,x,1\n")) == [(1,)]
    assert "line 3: the finds_error of item" in refusal(
        write(tmp_path / "t.csv", header + "1,x,yes\n1,x,no\n")
    )
    study.import_files(write(tmp_path / "t.csv", header + "1,x,\n2,x,no\n"))
    assert study.import_files(write(tmp_path / "t.csv", header + "1,x,yes\n")).mended == {"judgements": 1}
    with pytest.raises(arena.ArenaError, match='line 2: the judgement of item "2" by "x" differs'):
        study.import_files(write(tmp_path / "t.csv", header + "2,x,yes\n"))


@pytest.mark.slow
def test_a_revisions_text_and_correctness_may_come_in_different_files(tmp_path, study):
    texts = write(tmp_path / "texts.csv", "item_id,critic,revision\n1,x,Four\n")
    grades = write(tmp_path / "grades.csv", "item_id,critic,revision_correct\n1,x,yes\n")
    assert got("revisions", "revision, revision_correct", texts, grades) == [("Four", 1)]
    study.import_files(texts)
    assert study.import_files(grades).mended == {"revisions": 1}
    assert study.import_files(texts).unchanged == {"revisions": 1}
    assert stored(study, "SELECT revision, revision_correct FROM revisions") == [("Four", 1)]
    with pytest.raises(arena.ArenaError, match="differs"):
        study.import_files(write(grades, "item_id,critic,revision_correct\n1,x,no\n"))


@pytest.fixture
def files(tmp_path):
    texts = {
        "work": "item_id,question,answer_correct,critic,critique,finds_error,revision_correct\n"
        "1,Why?,no,x,Thin,yes,yes\n1,Why?,no,y,Fine,,\n1,Why?,no,no-critique,,,no\n",
        "votes": "item_id,critic_a,critic_b,winner,criterion\n1,x,y,a,\n1,x,y,b,tone\n1,x,y,b,depth\n",
        "grades": "item_id,critic,score,criterion\n1,x,3,Overall\n1,x,3,tone\n",
    }
    return [write(tmp_path / f"{name}.csv", text) for name, text in texts.items()]


@pytest.mark.slow
def test_importing_again_or_restoring_a_backup_adds_nothing(tmp_path, study, files, cli):
    first = study.import_files(*files)
    assert first.added == {
        "items": 1,
        "critiques": 2,
        "verdicts": 3,
        "scores": 2,
        "judgements": 2,
        "revisions": 3,
    }
    assert stored(study, "SELECT criterion, repeat FROM scores ORDER BY 1") == [("", 0), ("tone", 0)]
    assert "2 judgements and 3 revisions" in cli("backup", tmp_path / "b", "--study", study.path).out
    copy = arena.Study.open(new_study(tmp_path / "copy"))
    cli("restore", tmp_path / "b", "--study", copy.path)
    assert study.import_files(*files).unchanged == copy.import_files(*files).unchanged == first.added


@pytest.mark.slow
def test_exports_that_have_no_criterion_column_hold_the_overall_question_alone(tmp_path, files):
    study = arena.Study.open(new_study(tmp_path / "study"))
    study.import_files(*files[:2])
    for format, column, expected in [("battles", "winner", "model_a"), ("preferences", "chosen_critic", "x")]:
        with pytest.warns(UserWarning, match="Only the overall question"):
            [path] = study.export(tmp_path / f"{format}.json", format=format)
        assert [row[column] for row in json.loads(path.read_text())] == [expected]
    with duckdb.connect(study.export(tmp_path / "out.duckdb")[0]) as db:
        assert db.sql("SELECT winner FROM battles").fetchall() == [("model_a",)]
        assert db.sql("SELECT outcome FROM comparisons WHERE rater = 'votes'").fetchall() == [(1,)]
        assert db.sql("SELECT count(DISTINCT criterion) FROM verdicts_with_texts").fetchall() == [(2,)]


def test_truth_that_format_1_kept_as_metadata_becomes_the_column(tmp_path):
    study = restored(1, tmp_path / "old")
    with closing(sqlite3.connect(study.path / "study.db")) as connection, connection:
        for ordinal, value in enumerate(["TRUE", False, "partly"]):
            metadata = json.dumps({"answer_correct": value})
            connection.execute("UPDATE items SET metadata = ? WHERE ordinal = ?", (metadata, ordinal))
    assert stored(study, "SELECT answer_correct FROM items ORDER BY ordinal") == [(1,), (0,), (None,)]
    export = [{"item_id": "1", "question": "Why?", "metadata": {"answer_correct": "no"}, "arena_export": 1}]
    assert got("items", "answer_correct", write(tmp_path / "items.jsonl", export)) == [(0,)]


def test_each_reviser_in_a_file_is_set_against_its_own_control(tmp_path):
    rows = "1,x,1,big\n1,no-critique,1,big\n1,x,1,small\n1,no-critique,0,small\n"
    path = write(tmp_path / "r.csv", f"item_id,critic,revision_correct,reviser\n{rows}")
    study = arena.Study.create(tmp_path / "study")
    study.import_files(path)
    for report in (arena.analyze(path), study.report()):
        assert dict(report.utility.query("critic == 'x'")[["reviser", "lift"]].values) == {
            "big": 0,
            "small": 1,
        }
