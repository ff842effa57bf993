"""An annotator's actions, and what each stores."""

import re

import pytest

from arena._core.errors import ArenaError
from arena._store.crowd.people import Identity
from arena._store.participants import register
from arena._voting.action import InvalidAnswer
from tests.voting.studies import BUTTONS, Room, Visitor, add_item, careful, make_study, stored

CHECKED = """
[voting]
task = "{task}"
votes_per_person = 6
attention_checks = 2
completion_code = "DONE 1"
failed_attention_code = "FAILED"
[[voting.known_answers]]
question = "2 + 2?"
answer = "5"
better = "It is 4."
worse = "Correct."
"""


def test_a_vote_is_a_verdict_in_the_order_shown(tmp_path, database_url):
    visitor = Room(make_study(tmp_path, items=1, database=database_url)).enter("p")
    first = int(visitor.screen["texts"][0].split()[1]) + 1
    visitor.vote("both_bad", "Neither says why.")
    query = "SELECT critic_a, critic_b, winner, reason, ordering, draw_probability, draw_pool FROM verdicts"
    assert stored(visitor.room.folder, query) == [
        (first, 3 - first, "both_bad", "Neither says why.", "shown", pytest.approx(1), 1)
    ]


def test_scores_go_to_the_critics_in_the_order_shown(tmp_path, database_url):
    study = make_study(tmp_path, '[voting]\ntask = "likert"', items=6, critics="xyz", database=database_url)
    visitor = Room(study).enter("p")
    screens = visitor.finish(lambda screen: ",".join(str(int(text[5]) + 5) for text in screen["texts"]))
    assert len({tuple(text[5] for text in screen["texts"]) for screen in screens}) > 1
    query = "SELECT critic, score, count(*) FROM scores GROUP BY critic, score ORDER BY critic"
    assert stored(study, query) == [(1, 5, 6), (2, 6, 6), (3, 7, 6)]
    visitor.undo()
    assert stored(study, "SELECT count(*) FROM scores") == [(15,)]


@pytest.mark.parametrize(
    ("task", "verb", "answer"),
    [
        *(("pairwise", "answer", answer) for answer in ("", "invalid", "1,2")),
        *(("likert", "answer", answer) for answer in ("a", "3", "1,2,3", "0,8", "1,2.5")),
        ("pairwise", "skip", ""),
    ],
)
def test_an_answer_that_the_task_does_not_offer_is_refused(tmp_path, task, verb, answer):
    visitor = Room(make_study(tmp_path, f'[voting]\ntask = "{task}"')).enter("p")
    with pytest.raises(InvalidAnswer):
        visitor.act(verb, task=visitor.task, answer=answer)
    assert visitor.act("show")["position"] == 1


def test_a_vote_that_is_sent_twice_counts_once(tmp_path):
    visitor = Room(make_study(tmp_path)).enter("p")
    task, after = visitor.task, visitor.vote("a")
    assert visitor.act("answer", task=task, answer="a") == after
    assert "first answer stands" in visitor.act("answer", task=task, answer="b")["notice"]
    assert stored(visitor.room.folder, "SELECT winner FROM verdicts") == [("a",)]


def test_nobody_can_answer_or_undo_anothers_task(tmp_path):
    room = Room(make_study(tmp_path))
    owner, other = room.enter("p"), room.enter("q")
    other.act("answer", task=owner.task, answer="a")
    assert stored(room.folder, "SELECT * FROM verdicts") == []
    other.act("undo", task=owner.vote("b")["undo"])
    assert stored(room.folder, "SELECT winner FROM verdicts") == [("b",)]


def test_undo_takes_back_the_last_vote_alone_and_keeps_the_next_task(tmp_path, database_url):
    visitor = Room(make_study(tmp_path, items=20, database=database_url)).enter("p")
    earlier = visitor.task
    second = visitor.vote("tie")
    third = visitor.vote("a", "hmm")
    visitor.act("undo", task=earlier)
    back = visitor.undo()
    assert (back["texts"], back["position"], back["comment"], back["undo"]) == (
        second["texts"],
        2,
        "hmm",
        None,
    )
    visitor.act("undo", task=second["task"])
    visitor.act("answer", task=second["task"], answer="a")  # a delayed copy of the undone vote
    assert stored(visitor.room.folder, "SELECT winner FROM verdicts") == [("tie",)]
    assert visitor.vote("b")["task"] == third["task"]
    assert stored(visitor.room.folder, "SELECT winner FROM verdicts ORDER BY 1") == [("b",), ("tie",)]


def test_a_skip_is_no_verdict_and_frees_the_pair_for_others_only(tmp_path):
    room = Room(make_study(tmp_path, '[voting]\nvotes_per_comparison = 1\ncompletion_code = "C"', items=1))
    skipper = room.enter("p")
    last = skipper.act("skip", task=skipper.task, answer="unclear")
    assert (last["screen"], last["code"]) == ("exhausted", None)
    assert stored(room.folder, "SELECT * FROM verdicts") == []
    assert room.enter("q").task
    assert skipper.undo()["notice"] == "Nothing was undone: that task is no longer open."


def test_nothing_is_stored_without_consent(tmp_path):
    room = Room(make_study(tmp_path, '[voting]\nno_consent_code = "NO"'))
    visitor = Visitor(room, Identity("prolific", "p"))
    assert visitor.act("show") == visitor.vote() == {"screen": "welcome"}
    assert visitor.act("decline")["link"] == "https://app.prolific.com/submissions/complete?cc=NO"
    assert stored(room.folder, "SELECT * FROM people") == stored(room.folder, "SELECT * FROM tasks") == []


@pytest.mark.parametrize("task", ["pairwise", "likert"])
def test_checks_look_like_tasks_but_are_never_votes(tmp_path, database_url, task):
    room = Room(
        make_study(tmp_path, CHECKED.format(task=task), items=20, critics="wxyz", database=database_url)
    )
    visitor = room.enter("p", "prolific")
    screens = visitor.finish(careful)
    assert [(screen["position"], screen["total"]) for screen in screens] == [(n, 9) for n in range(1, 10)]
    assert len({(*screen, len(screen["texts"])) for screen in screens}) == 1
    assert stored(room.folder, "SELECT count(*), sum(passed) FROM checks") == [(3, 3)]
    votes = "SELECT (SELECT count(*) FROM verdicts) + (SELECT count(DISTINCT item_id) FROM scores)"
    assert stored(room.folder, votes) == [(6,)]
    assert visitor.screen["link"] == "https://app.prolific.com/submissions/complete?cc=DONE%201"


@pytest.mark.parametrize(("lapses", "code"), [(1, "DONE 1"), (2, "FAILED")])
def test_only_two_failed_attention_checks_change_the_code(tmp_path, lapses, code):
    visitor = Room(make_study(tmp_path, CHECKED.format(task="pairwise"), items=20)).enter("p")
    left = [True] * lapses

    def answer(screen):
        slips = "It is 4." in screen["texts"] or ("attention" in screen["texts"][0] and left and left.pop())
        return next(winner for winner in BUTTONS if winner != careful(screen)) if slips else careful(screen)

    visitor.finish(answer)
    assert stored(visitor.room.folder, "SELECT sum(passed) FROM checks") == [(2 - lapses,)]
    assert (visitor.screen["screen"], visitor.screen["code"], visitor.screen["link"]) == (
        "finished",
        code,
        None,
    )


def until_a_check(visitor):
    while "attention check" not in visitor.screen["texts"][0]:
        visitor.vote(careful(visitor.screen))


def test_a_skipped_check_is_not_failed(tmp_path):
    visitor = Room(make_study(tmp_path, CHECKED.format(task="pairwise"), items=20)).enter("p")
    for _ in range(2):
        until_a_check(visitor)
        visitor.skip("upsetting")
    visitor.finish(careful)
    assert visitor.screen["outcome"] == "finished"
    assert stored(visitor.room.folder, "SELECT check_kind, passed FROM checks") == [("known_answer", 1)]


def test_a_failed_check_cannot_be_taken_again(tmp_path):
    visitor = Room(make_study(tmp_path, CHECKED.format(task="pairwise"), items=20)).enter("p")
    until_a_check(visitor)
    after = visitor.vote("a" if careful(visitor.screen) == "b" else "b")
    assert "was a check" in visitor.undo()["notice"] and visitor.task == after["task"]
    assert stored(visitor.room.folder, "SELECT passed FROM checks WHERE check_kind = 'attention'") == [(0,)]


def test_an_undo_goes_back_or_says_why_not_and_never_loses_a_vote_for_good(tmp_path):
    room = Room(make_study(tmp_path, items=9))
    visitor = room.enter("p")
    stale = visitor.vote("a")["undo"]
    last = visitor.vote("b")["undo"]
    assert "out of date" in visitor.act("undo", task=stale)["notice"]
    assert visitor.act("undo", task=last) == visitor.act("undo", task=last)  # its reply was lost
    assert (visitor.screen["position"], visitor.screen["notice"]) == (2, None)
    visitor.vote("tie")
    with room.folder.database.write() as writing:
        register(writing, "critic", "heron", "new-settings")
    room.pool.refresh()
    assert "no longer open" in visitor.undo()["notice"]
    assert stored(room.folder, "SELECT winner FROM verdicts ORDER BY 1") == [("a",), ("tie",)]


@pytest.mark.parametrize("task", ["pairwise", "likert"])
def test_practice_comes_first_explains_itself_and_counts_for_nothing(tmp_path, task):
    toml = CHECKED.format(task=task).replace("known_answers", "practice") + 'explanation = "2 + 2 is 4."'
    visitor = Room(make_study(tmp_path, toml, items=9)).enter("p")
    practice = visitor.screen
    assert (practice["practice"], practice["position"], practice["total"]) == (True, 1, 1)
    assert "2 + 2 is 4." not in str(practice)
    first = visitor.vote(careful(practice))
    better = "ab"[practice["texts"].index("It is 4.")]
    assert first["feedback"] == {"right": True, "expected": better, "why": "2 + 2 is 4."}
    assert (first["practice"], first["position"], first["total"], first["undo"]) == (False, 1, 8, None)
    for table in ("verdicts", "scores", "checks"):
        assert stored(visitor.room.folder, f"SELECT * FROM {table}") == []


def test_the_screen_has_the_context_and_only_what_the_study_allows(tmp_path):
    def screen(name, toml):
        folder = make_study(tmp_path / name, toml, items=0)
        with folder.database.write() as writing:
            hidden = {"category": "SECRET", "reference_critique": "SECRET", "answer_model": "SECRET"}
            add_item(writing, 0, {1: "x", 2: "y"}, context="C", reference_answer="R", **hidden)
        shown = Room(folder).enter("p").screen
        assert not re.search("SECRET|heron|ibis|item-0", str(shown))
        return shown["context"], shown["answer"], shown["reference"]

    assert screen("plain", "") == ("C", "answer 0", None)
    assert screen("reference", "[voting]\nshow_reference = true") == ("C", "answer 0", "R")
    assert screen("answers", 'compare = "answers"') == ("C", None, None)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('return_url = "javascript:alert(1)"', "https://"),
        ('failed_attention_code = "F"', "nobody could get"),
        ("votes_per_comparison = 0", "greater than or equal to 1"),
    ],
)
def test_settings_that_cannot_work_are_refused(tmp_path, line, complaint):
    with pytest.raises(ArenaError, match=complaint):
        make_study(tmp_path, f"[voting]\n{line}")
