"""Who gets which task. Tests that take `database_url` run on SQLite and on PostgreSQL."""

import time
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from arena._store.crowd import pool
from arena._store.participants import register
from arena._voting import people
from tests.voting.studies import Room, add_items, careful, make_study, stored

THREE = ("heron", "ibis", "stork")


def voting(**keys):
    return "[voting]\n" + "".join(f"{key} = {value!r}\n" for key, value in keys.items())


@pytest.fixture
def later(monkeypatch):
    def advance(minutes):
        moment = time.time() + 60 * minutes
        monkeypatch.setattr(time, "time", lambda: moment)

    return advance


def test_a_lone_person_gets_every_comparison_once(tmp_path, database_url):
    room = Room(make_study(tmp_path, items=4, critics=THREE, database=database_url))
    visitor = room.enter("p")
    screens = visitor.finish()
    assert len({frozenset(screen["texts"]) for screen in screens}) == 12
    assert [(screen["position"], screen["total"]) for screen in screens] == [(n, 12) for n in range(1, 13)]
    assert visitor.screen["screen"] == "exhausted"
    drawn = stored(room.folder, "SELECT draw_pool, draw_probability FROM verdicts ORDER BY created_at")
    assert [pool for pool, _ in drawn[:2]] == [12, 9]  # the first item's other two wait a turn
    assert (drawn[0][1], drawn[-1][1]) == pytest.approx((1 / 12, 1))


def test_a_question_does_not_come_twice_running(tmp_path):
    room = Room(make_study(tmp_path, voting(votes_per_person=12, attention_checks=2), critics="vwxyz"))
    for name in "pqr":
        questions = [screen["question"] for screen in room.enter(name).finish()]
        assert len(questions) == 14 and all(one != after for one, after in pairwise(questions))


def test_the_counter_keeps_its_total_when_others_take_the_tasks(tmp_path):
    room = Room(make_study(tmp_path, voting(votes_per_comparison=1), items=8))
    slow, quick = room.enter("slow"), room.enter("quick")
    for _ in range(3):
        quick.vote()
    assert [(screen["position"], screen["total"]) for screen in slow.finish()] == [
        (n, 8) for n in range(1, 5)
    ]


def test_each_comparison_gets_its_set_number_of_votes_on_balanced_sides(tmp_path, database_url):
    room = Room(make_study(tmp_path, voting(votes_per_comparison=2), critics=THREE, database=database_url))
    crowd = [room.enter(str(number)) for number in range(5)]
    while waiting := [visitor for visitor in crowd if visitor.task]:
        waiting[room.rng.integers(len(waiting))].vote()
    votes = stored(room.folder, "SELECT item_id, critic_a, critic_b, rater FROM verdicts")
    assert len(votes) == len({vote[:3] for vote in votes}) == 18
    assert len({(item, frozenset(pair), rater) for item, *pair, rater in votes}) == 18


def test_random_draws_are_balanced_over_pairs_and_sides_with_some_overlap(tmp_path):
    room = Room(make_study(tmp_path, voting(votes_per_person=30), items=100, critics=THREE))
    for name in "pqrst":
        assert len(room.enter(name).finish()) == 30
    votes = stored(room.folder, "SELECT item_id, critic_a, critic_b FROM verdicts")
    distinct = {(item, frozenset(pair)) for item, *pair in votes}
    assert np.ptp(list(Counter(pair for _, pair in distinct).values())) <= 3
    assert 12 <= len(votes) - len(distinct) <= 38  # a fifth of the last four people's 120 draws is 24
    sides = Counter((a, b) for _, a, b in votes)
    assert all(abs(count - sides[b, a]) <= 4 for (a, b), count in sides.items())


def test_a_repeat_goes_to_a_comparison_as_often_as_its_recorded_chance_says(tmp_path):
    room = Room(make_study(tmp_path, voting(overlap=0.0), items=2))
    for name in "pqr":  # one comparison now has two takers, and the other has one
        room.enter(name).vote()
        with room.folder.database.write() as writing:
            writing.execute("UPDATE tasks SET held_until = 0")
    for number in range(300):
        room.enter(str(number))
        with room.folder.database.write() as writing:  # put it back, so that all draws are alike
            writing.execute("UPDATE tasks SET held_until = 0")
    chances = Counter(stored(room.folder, "SELECT draw_probability FROM tasks ORDER BY drawn_at")[-300:])
    assert set(chances) == {(0.2,), (0.8,)} and chances[0.8,] / 300 == pytest.approx(0.8, abs=0.07)


def test_a_task_survives_a_reload_and_a_restart(tmp_path):
    first = Room(make_study(tmp_path, items=9)).enter("p")
    again = Room(make_study(tmp_path, items=9), seed=1).enter("p")
    assert again.screen == first.screen == first.act("show")


def test_an_abandoned_task_goes_back_to_the_pool(tmp_path, database_url, later):
    room = Room(make_study(tmp_path, voting(votes_per_comparison=1), items=1, database=database_url))
    absent, waiting = room.enter("absent"), room.enter("waiting")
    assert waiting.screen["screen"] == "exhausted"
    later(16)
    assert waiting.act("show")["screen"] == "pairwise"
    assert absent.act("show")["screen"] == "exhausted"


def test_a_late_vote_is_kept(tmp_path, later):
    room = Room(make_study(tmp_path, voting(votes_per_comparison=1), items=1))
    slow = room.enter("slow")
    later(16)
    room.enter("other").vote("b")
    slow.vote("a")
    assert stored(room.folder, "SELECT winner, round(seconds / 60) FROM verdicts ORDER BY 1") == [
        ("a", 16),
        ("b", 0),
    ]


def test_someone_who_comes_back_keeps_a_task_that_nobody_needed(tmp_path, later):
    visitor = Room(make_study(tmp_path, items=9)).enter("p")
    before = visitor.screen
    later(600)
    assert visitor.act("show") == before
    visitor.vote()
    assert stored(visitor.room.folder, "SELECT seconds FROM verdicts") == [(0,)]


def test_new_critiques_join_and_a_replaced_critic_leaves(tmp_path, database_url):
    room = Room(make_study(tmp_path, items=2, database=database_url))
    add_items(room.folder, range(2), THREE)
    room.pool.refresh()
    assert len(room.enter("p").finish()) == 6
    holder = room.enter("q")
    with room.folder.database.write() as writing:
        register(writing, "critic", "heron", "new-settings")
    room.pool.refresh()
    holder.act("show")
    assert sorted(sorted(screen["texts"]) for screen in holder.finish()) == [
        ["text 1 on 0", "text 2 on 0"],
        ["text 1 on 1", "text 2 on 1"],
    ]


def test_a_retired_critic_gets_no_votes(tmp_path):
    room = Room(make_study(tmp_path, 'retired = ["heron"]', items=1, critics=THREE))
    assert [sorted(screen["texts"]) for screen in room.enter("p").finish()] == [
        ["text 1 on 0", "text 2 on 0"]
    ]


@pytest.mark.parametrize("task", ["pairwise", "likert"])
def test_the_pool_and_the_votes_stay_true_to_the_tasks_whatever_people_do(tmp_path, later, task):
    room = Room(make_study(tmp_path, voting(task=task, votes_per_comparison=3), items=30, critics=THREE))
    crowd = [room.enter(str(number)) for number in range(8)]
    for _ in range(250):
        visitor, luck = crowd[room.rng.integers(8)], room.rng.random()
        if luck < 0.03:
            later(16)
        elif luck < 0.08:
            people.set_excluded(room.folder.database, [visitor.who.outside_id], luck < 0.05)
        elif luck < 0.25 and visitor.screen["undo"]:
            visitor.undo()
        elif luck < 0.35 and visitor.task:
            visitor.act("skip", task=visitor.task, answer="other")
        elif luck < 0.9 and visitor.task:
            visitor.vote("a" if task == "pairwise" else "1,2,3")
        else:
            visitor.act("show")
    with room.folder.database.read() as reading:
        for group, size in reading.rows("SELECT id, size FROM subject_groups"):
            assert reading.value("SELECT count(*) FROM subjects WHERE group_id = ?", (group,)) == size
            for place in range(size):
                takers = pool.orders_taken(reading, pool.at(reading, group, place))
                assert len(takers) == max(-group, 0)
        fresh = reading.rows("SELECT pair FROM subjects WHERE group_id >= 0")
        assert pool.fresh_count(reading) == len(fresh)
        assert set(pool.fresh_pairs(reading)) == {pair for (pair,) in fresh}
        done = reading.value("SELECT count(*) FROM tasks WHERE state = 'done'")
        votes = reading.value("SELECT (SELECT count(*) FROM verdicts) + (SELECT count(*) FROM scores) / 3")
    assert votes == done > 20


def test_a_pair_that_someone_has_skipped_through_leaves_their_draws_alone(tmp_path):
    visitor = Room(make_study(tmp_path, items=1, critics=THREE)).enter("p")
    while visitor.task:
        visitor.act("skip", task=visitor.task, answer="other")
    drawn = stored(
        visitor.room.folder, "SELECT draw_probability * draw_pool, draw_pool FROM tasks ORDER BY number"
    )
    assert drawn == [(pytest.approx(1), pool) for pool in (3, 2, 1)]


def test_each_pair_of_critics_has_an_equal_chance_however_many_items_it_has(tmp_path):
    folder = make_study(tmp_path, voting(strategy="active"), items=1, critics=THREE)  # as old studies may say
    add_items(folder, range(1, 4), THREE[:2])
    room = Room(folder)
    for number in range(90):
        room.enter(str(number))
        with folder.database.write() as writing:  # put it back, so that every draw is a first draw
            writing.execute("UPDATE tasks SET held_until = 0")
    drawn = Counter(stored(folder, "SELECT pair, draw_probability, draw_pool FROM tasks"))
    assert sorted(chance for _, chance, _ in drawn) == pytest.approx([1 / 12, 1 / 3, 1 / 3])
    assert {pool for *_, pool in drawn} == {6} and max(drawn.values()) - min(drawn.values()) <= 3


def test_the_comparisons_of_someone_who_failed_attention_go_to_others(tmp_path, database_url):
    toml = voting(votes_per_comparison=1, votes_per_person=2, attention_checks=1, attention_failures=1)
    room = Room(make_study(tmp_path, toml, items=2, database=database_url))
    room.enter("careless").finish(lambda screen: "tie" if careful(screen) != "tie" else "a")
    assert len(room.enter("careful").finish(careful)) == 3
    assert room.enter("late").task is None


def test_a_pool_that_an_earlier_release_filled_is_filled_afresh(tmp_path):
    folder = make_study(tmp_path, items=2)
    Room(folder).enter("p").vote()
    with folder.database.write() as writing:  # as active draws left it
        writing.execute("DELETE FROM crowd_values WHERE name = 'pool_format'")
        writing.execute("UPDATE subjects SET doubt = 2, group_id = 3 * group_id + 2 WHERE group_id >= 0")
        writing.execute("UPDATE subject_groups SET id = 3 * id + 2 WHERE id >= 0")
    room = Room(folder)
    assert len(room.enter("p").finish()) == 1 and len(room.enter("q").finish()) == 2
    assert stored(folder, "SELECT DISTINCT doubt, group_id FROM subjects") == [(0, -2)]
