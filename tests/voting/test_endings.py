"""Every way to end has its own outcome and code, and the payment list says the same."""

import csv
import io
import random
from collections import Counter

import pytest

from arena._store.crowd.people import Identity
from arena._voting import people
from tests.voting.studies import BUTTONS, Room, Visitor, add_items, careful, make_study, stored

CODES = {
    "finished": "DONE",
    "ran_out": "EMPTY",
    "skipped_out": "SKIPS",
    "failed_attention": "FAILED",
    "excluded": "OUT",
    "declined": "NO",
}
ALL_CODES = """
completion_code = "DONE"
ran_out_code = "EMPTY"
skipped_out_code = "SKIPS"
failed_attention_code = "FAILED"
excluded_code = "OUT"
no_consent_code = "NO"
"""
PAID = '[voting]\nvotes_per_person = 4\ncompletion_code = "DONE"\n'


@pytest.fixture
def listed(cli, tmp_path):
    return lambda: list(csv.DictReader(io.StringIO(cli("annotators", "--study", tmp_path).out)))


def careless(screen):
    return next(winner for winner in BUTTONS if winner != careful(screen))


def arrive(room, name, study="s1", session=None):
    visitor = Visitor(room, Identity("prolific", name, study, session or f"{study}-{name}"))
    assert visitor.act("resume")["screen"] == "welcome"
    visitor.act("start")
    return visitor


def test_in_a_crowd_of_two_waves_every_end_screen_agrees_with_the_payment_list(
    tmp_path, database_url, listed
):
    rules = "votes_per_person = 5\nvotes_per_comparison = 2\nmax_skips = 2\nattention_checks = 2"
    folder = make_study(
        tmp_path, f"[voting]\n{rules}{ALL_CODES}", items=10, critics="xyz", database=database_url
    )
    room, luck, crowd, seen = Room(folder), random.Random(1), [], Counter()
    for wave, numbers in ("s1", range(18)), ("s2", range(8, 30)):
        active = []
        for number in numbers:
            visitor = Visitor(room, Identity("prolific", f"p{number}", wave, f"{wave}-{number}"))
            assert visitor.act("resume")["screen"] == "welcome"
            visitor.act("decline" if number % 9 == 4 else "start")
            visitor.habit = ("careful", "careful", "skips", "careless", "leaves", "excluded")[number % 6]
            active.append(visitor)
        crowd += active
        while working := [
            v for v in active if v.task and not (v.habit == "leaves" and v.screen["position"] > 2)
        ]:
            visitor, chance = luck.choice(working), luck.random()
            if visitor.habit == "excluded" and chance < 0.4:
                people.set_excluded(folder.database, [visitor.who.outside_id], True)
                visitor.act("resume")
            elif chance < {"skips": 0.7, "careful": 0.1}.get(visitor.habit, 0):
                visitor.skip()
            else:
                visitor.vote((careless if visitor.habit == "careless" else careful)(visitor.screen))
            if visitor.screen["undo"] and luck.random() < 0.1:
                visitor.undo()

    rows = listed()
    by_session = {row["session_id"]: row for row in rows}
    for visitor in crowd:
        outcome = visitor.screen.get("outcome", "unfinished")
        if outcome != "declined":
            row = by_session[visitor.who.session_id]
            if outcome == "unfinished" and row["excluded"] == "1":  # they have yet to hear of it
                outcome = visitor.act("resume")["outcome"]
                row = {row["session_id"]: row for row in listed()}[visitor.who.session_id]
            assert (row["outcome"], row["code"]) == (outcome, CODES.get(outcome, ""))
            assert bool(row["finished"]) == (outcome != "unfinished")
            assert (outcome == "finished") <= (row["votes"] == "5" and int(row["attention_failed"]) < 2)
            assert (outcome == "ran_out") <= (int(row["votes"]) < 5)
        if outcome != "unfinished":
            assert visitor.screen["code"] == CODES[outcome] == visitor.screen["link"].partition("cc=")[2]
        seen[outcome] += 1
    assert Counter(row["outcome"] for row in rows) == seen and set(seen) == {*CODES, "unfinished"}
    votes = stored(folder, "SELECT rater, item_id, critic_a + critic_b FROM verdicts")
    assert len(set(votes)) == len(votes) == sum(int(row["votes"]) for row in rows)


def test_the_completion_code_is_only_for_those_who_did_the_work(tmp_path):
    room = Room(make_study(tmp_path, f"{PAID}attention_checks = 1\nattention_failures = 1", items=60))
    skipper, careless_one, excluded = (arrive(room, name) for name in "pqr")
    skipper.vote(careful(skipper.screen))
    while skipper.task:
        skipper.skip()
    careless_one.finish(careless)
    people.set_excluded(room.folder.database, ["r"], True)
    excluded.act("resume")
    assert [
        (v.screen["outcome"], v.screen["code"], v.screen["link"]) for v in (skipper, careless_one, excluded)
    ] == [
        (outcome, None, "https://app.prolific.com/")
        for outcome in ("skipped_out", "failed_attention", "excluded")
    ]
    assert stored(room.folder, "SELECT count(*) FROM tasks WHERE state = 'skipped'") == [(11,)]


@pytest.mark.parametrize(
    ("votes", "skips", "outcome", "code"),
    [(2, 1, "ran_out", "DONE"), (1, 2, "skipped_out", None), (0, 0, "ran_out", None)],
)
def test_running_out_of_tasks_pays_only_for_votes(tmp_path, votes, skips, outcome, code):
    visitor = arrive(Room(make_study(tmp_path, PAID, items=votes + skips)), "p")
    for _ in range(skips):
        visitor.skip()
    visitor.finish()
    assert (visitor.screen["outcome"], visitor.screen["code"]) == (outcome, code)


def test_an_address_with_the_completion_code_in_it_is_not_given_for_other_outcomes(tmp_path):
    address = "https://app.prolific.com/submissions/complete?cc=DONE"
    room = Room(make_study(tmp_path, f'{PAID}max_skips = 0\nreturn_url = "{address}"', items=5))
    assert arrive(room, "p").skip()["link"] == "https://app.prolific.com/"
    done = arrive(room, "q")
    done.finish()
    assert done.screen["link"] == address


def test_an_include_takes_back_an_ending_and_an_undo_keeps_what_was_earned(tmp_path, listed):
    room = Room(make_study(tmp_path, f'{PAID}excluded_code = "OUT"', items=9))
    undoer, excluded = arrive(room, "p"), arrive(room, "q")
    undoer.finish()
    people.set_excluded(room.folder.database, ["p", "q"], True)
    assert [undoer.act("show")["code"], excluded.act("show")["code"]] == ["DONE", "OUT"]
    people.set_excluded(room.folder.database, ["p", "q"], False)
    undoer.act("resume")
    earned = listed()[0]
    undoer.undo()
    assert earned["outcome"] == "finished" and listed()[0] == earned
    assert (listed()[1]["outcome"], listed()[1]["code"], listed()[1]["finished"]) == ("unfinished", "", "")
    assert undoer.act("resume")["undone"]  # a reload shows the task, and not the ending
    assert undoer.vote("b")["code"] == "DONE" and listed()[0] == earned


def test_a_reload_keeps_a_code_and_asking_for_more_tasks_gives_them(tmp_path, listed):
    room = Room(make_study(tmp_path, PAID, items=1))
    visitor = arrive(room, "p")
    visitor.vote()
    add_items(room.folder, [1], ["heron", "ibis"])
    room.pool.refresh()
    assert visitor.act("resume")["code"] == listed()[0]["code"] == "DONE"
    assert visitor.act("show")["question"] == "question 1" and listed()[0]["code"] == "DONE"
    assert visitor.vote()["answered"] == 2 and listed()[0]["votes"] == "2"


def test_each_submission_has_its_own_quota_and_checks_and_no_comparison_comes_twice(tmp_path, listed):
    room = Room(make_study(tmp_path, f"{PAID}attention_checks = 1\nattention_failures = 1", items=10))
    first = arrive(room, "p")
    first.finish(careless)
    for study, session in ("s2", "b"), ("s2", "c"):
        arrive(room, "p", study, session).finish(careful)
    assert first.act("resume")["outcome"] == "failed_attention"
    assert [(row["session_id"], row["votes"], row["outcome"]) for row in listed()] == [
        ("s1-p", "4", "failed_attention"),
        ("b", "4", "finished"),
        ("c", "2", "ran_out"),
    ]
    assert stored(room.folder, "SELECT count(DISTINCT item_id), count(DISTINCT rater) FROM verdicts") == [
        (10, 1)
    ]
    people.erase(room.folder.database, ["p"])
    assert stored(room.folder, "SELECT * FROM submissions") == []


def test_a_lower_skip_limit_stops_only_those_who_skip_again(tmp_path):
    room = Room(make_study(tmp_path, PAID, items=20))
    voter, skipper = arrive(room, "p"), arrive(room, "q")
    for visitor in voter, skipper:
        for _ in range(3):
            visitor.skip()
        visitor.vote()
    voter.room = skipper.room = Room(make_study(tmp_path, f"{PAID}max_skips = 1", items=0))
    assert voter.undo()["position"] == 1
    voter.finish()
    assert (voter.screen["outcome"], skipper.skip()["outcome"]) == ("finished", "skipped_out")
    assert skipper.act("show")["outcome"] == "skipped_out"


def test_someone_who_comes_back_to_no_task_is_told_before_they_consent(tmp_path):
    room = Room(make_study(tmp_path, PAID, items=2))
    arrive(room, "saw-all").finish()
    arrive(room, "excluded")
    arrive(room, "saw-one")
    people.set_excluded(room.folder.database, ["excluded"], True)
    warned = {
        name: "notice" in Visitor(room, Identity("prolific", name, "s2", "again")).act("resume")
        for name in ("saw-all", "excluded", "saw-one", "new")
    }
    assert warned == {"saw-all": True, "excluded": True, "saw-one": False, "new": False}


@pytest.mark.parametrize(
    ("votes", "skips", "excluded", "code", "outcome"),
    [
        (4, 11, False, "DONE", "finished"),  # nobody had told them of a limit
        (4, 0, True, "DONE", "finished"),
        (2, 0, True, "DONE", "excluded"),
        (1, 11, False, "DONE", "skipped_out"),
        (4, 0, False, "FAILED", "failed_attention"),
    ],
)
def test_an_ending_from_format_1_keeps_its_code_and_gets_a_fair_outcome(
    tmp_path, listed, votes, skips, excluded, code, outcome
):
    toml = f'{PAID}attention_checks = 2\nfailed_attention_code = "FAILED"\n'
    visitor = arrive(Room(make_study(tmp_path, f"{PAID}max_skips = 99", items=20)), "p")
    for _ in range(skips):
        visitor.skip()
    for _ in range(votes):
        visitor.vote()
    visitor.room = Room(make_study(tmp_path, toml, items=0))
    people.set_excluded(visitor.room.folder.database, ["p"], excluded)
    with visitor.room.folder.database.write() as writing:  # as the migration leaves it
        writing.execute("UPDATE submissions SET finished_at = 1, outcome = NULL, code = ?", (code,))
    for told in visitor.act("resume"), listed()[0]:
        assert (told["outcome"], told["code"]) == (outcome, code)


def test_a_refusal_is_counted_once_with_no_id_and_goes_if_they_consent(tmp_path, listed):
    visitor = Visitor(Room(make_study(tmp_path)), Identity("prolific", "outside-id-77", "s1", "session-77"))
    for _ in range(2):
        visitor.act("decline", browser="f" * 32)
    assert [(row["outcome"], row["study_id"]) for row in listed()] == [("declined", "s1")]
    assert b"-77" not in b"".join(path.read_bytes() for path in tmp_path.glob("study.db*"))
    visitor.act("start", browser="f" * 32)
    assert [row["outcome"] for row in listed()] == ["unfinished"]


def test_the_lists_for_prolific_name_who_is_due_what_in_one_study(tmp_path, cli):
    room = Room(make_study(tmp_path, PAID, items=10))
    for name, study in ("p", "s1"), ("q", "s1"), ("x,99", "s1"), ("p", "s2"):
        arrive(room, name, study).finish()
    arrive(room, "left").vote()
    room.enter("not-from-prolific").finish()

    def run(*words):
        return cli("annotators", *words, "--study", tmp_path)

    assert run("approvals").code == 2 and "s1 and s2" in run("approvals").err
    approved = run("approvals", "--study-id", "s1")
    assert approved.out == "p\nq\n" and "1 finished and 1 unfinished" in approved.err
    assert run("bonuses", "--study-id", "s2", "--per-vote", "0.125").out == "p,0.50\n"
    assert (
        run("bonuses", "--study-id", "s1", "--per-vote", "0.125", "--outcome", "unfinished").out
        == "left,0.13\n"
    )
    for wrong in ["bonuses"], ["bonuses", "--per-vote", "nan"], ["approvals", "--study-id", "s9"]:
        assert run(*wrong).code == 2
    arrive(room, "p", "s2", "again").vote()
    assert run("approvals", "--study-id", "s2").out == "s2-p\n"
