"""People answer the criteria in the same task as the overall question."""

import json

import pytest

from arena._core.records import NO_CRITIQUE
from arena._store import criteria
from arena._voting.action import InvalidAnswer
from tests.voting.studies import Room, make_study, stored

CRITERIA = '[criteria]\nlocates = "Which finds the error?"\nfixes = "Which shows the fix?"\n[voting]\n'


def test_a_task_is_one_vote_for_the_quota_an_undo_and_the_payment_list(tmp_path, database_url, cli):
    folder = make_study(
        tmp_path, f'{CRITERIA}votes_per_person = 1\nrender = "markdown"', database=database_url
    )
    visitor = Room(folder).enter("p")
    given = {"locates": "b", "fixes": "tie"}
    assert visitor.act("answer", task=visitor.task, answer="a", criteria=given)["outcome"] == "finished"
    assert stored(folder, "SELECT criterion, winner FROM verdicts ORDER BY winner") == [
        ("", "a"),
        ("locates", "b"),
        ("fixes", "tie"),
    ]
    assert ",1,0,0,0," in cli("annotators", "--study", tmp_path).out
    assert cli("export", tmp_path / "out", "--study", tmp_path).code == 0
    exported = [json.loads(line) for line in (tmp_path / "out" / "verdicts.jsonl").read_text().splitlines()]
    assert [row["sent"] for row in exported] == [{"render": "markdown"}] * 3
    assert visitor.undo()["undone"] == {"answer": "a", "criteria": given}
    assert stored(folder, "SELECT * FROM verdicts") == []


def test_scores_on_a_criterion_go_to_the_critics_in_the_order_shown(tmp_path):
    visitor = Room(make_study(tmp_path, f'{CRITERIA}task = "likert"', items=1, critics="xyz")).enter("p")
    by_critic = ",".join(str(int(text[5]) + 1) for text in visitor.screen["texts"])
    visitor.act("answer", task=visitor.task, answer="7,7,7", criteria={"fixes": by_critic})
    query = "SELECT critic, score FROM scores WHERE criterion = 'fixes' ORDER BY 1"
    assert stored(visitor.room.folder, query) == [(1, 1), (2, 2), (3, 3)]


@pytest.mark.parametrize(
    "fields", [{"criteria": {"other": "a"}}, {"criteria": {"fixes": "7"}}, {"wording": "of another day"}]
)
def test_answers_to_questions_that_the_study_does_not_ask_are_refused(tmp_path, fields):
    visitor = Room(make_study(tmp_path, CRITERIA)).enter("p")
    with pytest.raises(InvalidAnswer):
        visitor.act("answer", task=visitor.task, answer="a", **fields)


def test_a_criterion_reworded_by_a_run_is_not_pooled_with_the_wording_on_the_page(tmp_path):
    folder = make_study(tmp_path, CRITERIA)
    visitor = Room(folder).enter("p")
    with folder.database.write() as writing:
        criteria.settle(writing, folder.config.criteria)
        criteria.settle(writing, {"fixes": "Which is kinder?"})
    visitor.act("answer", task=visitor.task, answer="a", criteria={"locates": "a", "fixes": "b"})
    [(name,)] = stored(folder, "SELECT criterion FROM verdicts WHERE winner = 'b'")
    assert name.startswith("fixes@")
    with folder.database.write() as writing:
        criteria.settle(writing, folder.config.criteria)
    assert stored(folder, "SELECT criterion FROM verdicts WHERE winner = 'b'") == [("fixes",)]


def test_the_control_is_never_offered(tmp_path):
    folder = make_study(tmp_path, CRITERIA, items=1, critics=["x", "y", NO_CRITIQUE])
    Room(folder)
    assert stored(folder, "SELECT critics FROM subjects") == [("1,2",)]
