"""Runs that are killed, interrupted or share a study. Each is a real process."""

import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from arena import Study
from arena._folder import StudyFolder
from arena._store.runs import claims
from tests.provider import DROPPED, MALFORMED, Fault
from tests.run.studies import exit_code, imported, make_study, query, shown, start_run, verdicts, wait_until
from tests.voters import Voter, served

pytestmark = pytest.mark.slow


def on(database_url):
    return f'database = "{database_url}"\n' if database_url else ""


def test_every_verdict_arrives_once_through_faults_and_ten_kills(provider, study):
    slots, kills, wanted = 4, 10, 40 * 6
    chance, paid, unblocked = random.Random(0), [], threading.Event()

    def reply(call):
        if chance.random() < 0.2:
            fault = chance.choice([Fault(429), Fault(500), DROPPED, MALFORMED, "time-out"])
            return (unblocked.wait(60), DROPPED)[1] if fault == "time-out" else fault
        paid.append(shown(call))
        return "[[A]]" if shown(call)[0] < shown(call)[1] else "[[B]]"

    provider.reply = reply
    toml = provider.section("judges.j", concurrency=slots, timeout=3, attempts=20)
    make_study(study, toml, items=40, critiques=imported("xyz"))
    for _ in range(kills):
        process, enough = start_run(study), len(paid) + chance.randint(3, 15)
        wait_until(lambda enough=enough: len(paid) >= enough)
        process.kill()
        assert exit_code(process) == -signal.SIGKILL
    assert exit_code(start_run(study)) == 0
    unblocked.set()
    stored = verdicts(study)
    assert len(stored) == len(set(paid)) == wanted
    assert all(winner == ("a" if first < second else "b") for _, first, second, winner, _ in stored)
    assert len(paid) - wanted <= kills * slots
    print(f"{wanted} verdicts, {kills} kills of {slots} slots: {len(paid) - wanted} calls were paid again")


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_the_calls_in_flight(provider, study, sign):
    release = threading.Event()
    provider.reply = lambda call: (call.number < 5 or release.wait(60)) and "[[A]]"
    make_study(study, provider.section("judges.j", concurrency=2), items=100, critiques=imported("xy"))
    process = start_run(study)
    wait_until(lambda: provider.count == 7)
    assert Study.open(study).status().runs == 1
    os.kill(process.pid, sign)
    release.set()
    assert exit_code(process) == 1
    assert 7 <= len(verdicts(study)) == provider.count < 200
    assert query(study, "SELECT count(*) FROM work_claims") == [(0,)]


def test_a_run_waits_for_a_living_workers_share_and_takes_it_when_that_dies(provider, study, database_url):
    stuck = threading.Event()
    provider.reply = lambda call: (call.number or stuck.wait(60)) and "[[A]]"
    toml = on(database_url) + provider.section("judges.j", concurrency=1)
    make_study(study, toml, items=8, critiques=imported("xy"))
    first = start_run(study)
    wait_until(lambda: provider.count == 1)
    second = start_run(study)
    wait_until(lambda: len(verdicts(study)) >= 10)
    assert "i0" not in {row[0] for row in verdicts(study)}
    first.kill()
    assert exit_code(second) == 0
    stuck.set()
    assert (len(verdicts(study)), provider.count) == (16, 17)


def test_a_silent_worker_on_another_machine_is_waited_out(provider, study, database_url, monkeypatch):
    monkeypatch.setattr(claims, "BEAT_SECONDS", 0.02)
    opened = Study.open(make_study(study, on(database_url) + provider.section("critics.c")))
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(claims, "_machine", lambda: "elsewhere")
        silent = claims.Worker()
    with StudyFolder(study).database.write() as writing:
        silent.join(writing)
        assert silent.claim(writing, '["critiques", [1], 0]', ["i0"]) == ["i0"]
    assert (opened.run().complete, provider.count) == (True, 3)
    with pytest.raises(claims.TakenOver), StudyFolder(study).database.write() as writing:
        silent.beat(writing)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a process's state in /proc")
def test_a_killed_run_that_its_parent_has_not_collected_counts_as_dead(study):
    database = StudyFolder(make_study(study, "")).database
    with subprocess.Popen(["sleep", "60"]) as process, database.write() as writing:
        claims.Worker().join(writing)
        writing.execute("UPDATE workers SET pid = ?", (process.pid,))
        alive = claims.running(writing)
        process.kill()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        assert (alive, claims.running(writing)) == (1, 0)


def test_three_workers_and_two_servers_lose_and_double_nothing(provider, study, database_url):
    def reply(call):
        assert all_at_work.wait(300)
        time.sleep(0.01)
        if call.model == "a":
            return "A critique."
        return "Unable to say." if "Question 3?" in call.prompt else "[[C]]"

    provider.reply, all_at_work = reply, threading.Event()
    sections = "".join(provider.section(name, concurrency=2) for name in ("critics.a", "judges.j"))
    make_study(study, on(database_url) + sections, items=24, critiques=imported("xy"))

    def vote(number):
        voter = Voter(urls[number % 2], f"person{number}")
        voter.start()
        for turn in range(5):
            voter.url = urls[(number + turn) % 2]  # as a load balancer would
            voter.vote("a")

    with ExitStack() as stack, ThreadPoolExecutor(6) as pool:
        urls = list(pool.map(lambda _: stack.enter_context(served(study)), range(2)))
        workers = [start_run(study) for _ in range(3)]
        wait_until(lambda: query(study, "SELECT count(DISTINCT worker) FROM work_claims") == [(3,)])
        all_at_work.set()
        list(pool.map(vote, range(6)))
        assert [exit_code(worker) for worker in workers] == [1, 1, 1]  # the fourth item's verdicts failed
    assert Counter(call.model for call in provider.calls) == {"a": 24, "j": 24 * 6 + 6}  # six follow-ups
    assert len({call.prompt for call in provider.calls}) == provider.count
    stored = "SELECT kind, status, count(*) FROM verdicts JOIN participants ON id = rater GROUP BY 1, 2"
    assert sorted(query(study, stored)) == [
        ("human", "ok", 30),
        ("judge", "ok", 138),
        ("judge", "unreadable", 6),
    ]
