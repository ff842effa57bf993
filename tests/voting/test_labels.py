"""`task = "label"`: one text, and one yes-or-no question."""

import json
from collections import Counter

import pytest

from arena._core.errors import ArenaError
from arena._voting import people
from arena._voting.action import InvalidAnswer
from arena._web.voting.service import VoteService
from tests.voting.studies import Room, add_item, careful, make_study, stored

LABEL = '[voting]\ntask = "label"\n'
KNOWN = '[[voting.known_answers]]\nquestion = "2 + 2?"\nanswer = "5"\nbetter = "It is 4."\nworse = "Right."\n'


def of_first_critic(screen):
    return "yes" if screen["texts"][0].startswith(("text 0", "answer 0")) else "no"


@pytest.mark.parametrize(
    ("label", "table", "query", "expected"),
    [
        ("critique", "scores", "critic, score", [(1, 1), (1, 1), (2, 0), (2, 0)]),
        ("finds_error", "human_judgements", "critic, finds_error", [(1, 1), (1, 1), (2, 0), (2, 0)]),
        ("answer", "answer_scores", "item_id, score", [("item-0", 1), ("item-1", 0)]),
    ],
)
def test_labels_are_stored_undone_and_erased_like_votes(
    tmp_path, database_url, label, table, query, expected
):
    folder = make_study(tmp_path, f'{LABEL}label = "{label}"', items=2, database=database_url)
    visitor = Room(folder).enter("p")
    assert len(visitor.screen["texts"]) == 1 and (visitor.screen["answer"] is None) == (label == "answer")
    with pytest.raises(InvalidAnswer):
        visitor.vote("a")
    visitor.vote(of_first_critic(visitor.screen), "a comment")
    visitor.vote("yes")
    assert visitor.undo()["undone"]["answer"] == "yes"
    [(chance, among, comment)] = stored(folder, f"SELECT draw_probability, draw_pool, reason FROM {table}")
    assert (chance, among, comment) == (1 / len(expected), len(expected), "a comment")
    visitor.finish(of_first_critic)
    assert sorted(stored(folder, f"SELECT {query} FROM {table}")) == expected
    assert visitor.screen["answered"] == len(expected) and stored(folder, "SELECT * FROM verdicts") == []
    people.erase(folder.database, ["p"])
    assert stored(folder, f"SELECT * FROM {table}") == []


def test_labels_have_quotas_checks_and_pay_and_are_spread_evenly_over_the_critics(tmp_path, cli):
    rules = 'votes_per_person = 12\nvotes_per_comparison = 1\nattention_checks = 2\ncompletion_code = "OK"\n'
    folder = make_study(tmp_path, LABEL + rules + KNOWN, items=40, critics="xyz")
    room = Room(folder)
    for name in "pqr":
        visitor = room.enter(name, "prolific")
        assert len(visitor.finish(careful)) == 15 and visitor.screen["code"] == "OK"
    assert stored(folder, "SELECT count(*), sum(passed) FROM checks") == [(9, 9)]
    labelled = stored(folder, "SELECT critic, item_id FROM scores")
    counts = Counter(critic for critic, _ in labelled).values()
    assert len(set(labelled)) == 36 and max(counts) - min(counts) <= 3
    assert cli("annotators", "approvals", "--study", tmp_path).out.split() == ["p", "q", "r"]


def test_yes_or_no_is_never_pooled_with_scores_of_one_to_seven(tmp_path):
    Room(make_study(tmp_path, '[voting]\ntask = "likert"')).enter("p").vote("7,2")
    with pytest.raises(ArenaError, match="another scale"):
        VoteService(make_study(tmp_path, LABEL))
    assert not VoteService(make_study(tmp_path, f'{LABEL}label = "finds_error"')).pool.empty


@pytest.mark.parametrize(("language", "word"), [("en", "Step"), ("ar", "الخطوة")])
def test_steps_are_shown_numbered_from_one(tmp_path, language, word):
    folder = make_study(tmp_path, f'[voting]\nlanguage = "{language}"', items=0)
    with folder.database.write() as writing:
        add_item(writing, 0, {1: "Step 2 is off.", 2: "Fine."}, steps=json.dumps(["6 x 7", "= 48"]))
    assert Room(folder).enter("p").screen["answer"] == f"{word} 1: 6 x 7\n\n{word} 2: = 48"
