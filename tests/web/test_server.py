"""The site over real HTTP on loopback: access, limits and durability."""

import random
import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from starlette.testclient import TestClient

from arena._core.errors import ArenaError
from arena._web.access import Access, is_loopback
from arena._web.server import serve
from arena._web.site import Site
from arena._web.voting.service import VoteService
from tests.voters import Server, Voter
from tests.voting.studies import add_items, make_study, stored

pytestmark = pytest.mark.slow

PUBLIC = '[voting]\npublic_url = "https://votes.example"\n'
TOKEN, PASSWORD = r"token=(\w+)", r"Password: (\w+)"


def get(url, **options):
    return httpx.get(url, trust_env=False, verify=False, timeout=60, **options)


def test_app_py_serves_a_study(tmp_path, pytestconfig):
    make_study(tmp_path)
    server = Server(tmp_path, command=[pytestconfig.rootpath / "app.py"])
    try:
        assert "gradio" in get(server.url).text
        assert Voter(server.url, "p").start()["position"] == 1
    finally:
        server.kill()


def test_a_public_site_needs_the_token_to_vote_and_the_password_for_results(tmp_path, database_url, host):
    folder = make_study(tmp_path, PUBLIC, database=database_url)
    first, second = host(folder), host(folder)
    token, password = first.found(TOKEN), first.found(PASSWORD)
    assert f"https://votes.example/?token={token}" in second.printed and not second.found(PASSWORD)
    assert password not in str(stored(folder, "SELECT * FROM crowd_values"))
    for link in ({}, {"token": "wrong"}, {"token": "é"}):
        assert get(second.url, params=link).status_code == 403
        assert Voter(second.url, "p", **link).post("start").status_code == 403
    assert Voter(second.url, "p", token=token).start()["task"]
    for auth in (None, ("me", ""), ("me", token)):
        assert get(f"{second.url}/results", params={"token": token}, auth=auth).status_code == 401
    assert "heron" in get(f"{second.url}/results?item=item-0", auth=("me", password)).text

    third = host(folder, new_token=True, new_password=True)
    assert get(third.url, params={"token": token}).status_code == 403
    assert get(f"{first.url}/results", auth=("me", password)).status_code == 401
    assert get(f"{first.url}/results", params={"key": first.key}).status_code == 401
    deadline = time.monotonic() + 30
    while get(first.url, params={"token": token}).status_code != 403:  # it was never restarted
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_only_loopback_addresses_count_as_private():
    hosts = ["127.0.0.1", "::1", "localhost", "0.0.0.0", "::", "192.0.2.1", "127.0.0.1.example"]
    assert [is_loopback(name) for name in hosts] == [True] * 3 + [False] * 4


def test_a_chosen_password_must_be_long_and_then_works(tmp_path):
    (tmp_path / ".env").write_text("ARENA_PASSWORD=short")
    with pytest.raises(ArenaError, match="too short"):
        Access(make_study(tmp_path), public=True)
    (tmp_path / ".env").write_text("ARENA_PASSWORD=four words: long enough")
    folder = make_study(tmp_path)
    client = TestClient(Site(folder, VoteService(folder), Access(folder, public=True)))
    assert client.get("/results?items=1", auth=("", "four words")).status_code == 401
    assert client.get("/results?items=1", auth=("", "four words: long enough")).status_code == 200


def test_a_proxy_in_front_of_a_private_site_opens_nothing_and_gradios_other_routes_are_closed(tmp_path, host):
    server = host(make_study(tmp_path))
    marks = {
        "Host": "votes.example",
        "X-Forwarded-For": "192.0.2.1",
        "Via": "1.1 p",
        "Origin": "https://x.example",
    }
    for name, value in marks.items():
        refused = get(server.url, headers={name: value})
        assert refused.status_code == 403 and "public_url" in refused.text
    with socket.create_connection(("127.0.0.1", server.port)) as bare_proxy:
        bare_proxy.sendall(b"GET / HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert b" 403 " in bare_proxy.recv(100)
    for path in (
        "config",
        "monitoring",
        "docs",
        "gradio_api/info",
        "gradio_api/runs",
        "gradio_api/file=arena.toml",
    ):
        assert get(f"{server.url}/{path}").status_code == 404
    for path in ("gradio_api/upload", "gradio_api/queue/join", "gradio_api/component_server", "login"):
        assert httpx.post(f"{server.url}/{path}", trust_env=False).status_code == 404


def test_the_results_need_their_key_even_from_this_machine_and_the_printed_address_holds_it(tmp_path, host):
    folder = make_study(tmp_path)
    server = host(folder)
    # What nginx sends with only `proxy_pass` and `proxy_http_version 1.1` is just this.
    for query in ("", "?items=1", "?key=", "?key=wrong", "/?view=live"):
        refused = get(f"{server.url}/results{query}")
        assert refused.status_code == 401 and "heron" not in refused.text and not refused.cookies
    with httpx.Client(trust_env=False, timeout=60) as browser:
        assert browser.get(server.found(r"Results: +(\S+)")).status_code == 200
        assert "heron" in browser.get(f"{server.url}/results?item=item-0").text
        assert server.key not in str(dict(browser.cookies))
        assert host(folder).key == server.key
        host(folder, new_password=True)
        assert browser.get(f"{server.url}/results?item=item-0").status_code == 401


def test_a_service_that_wipes_its_disk_is_not_trusted_with_votes(tmp_path, monkeypatch):
    monkeypatch.setenv("SPACE_ID", "someone/votes")
    with pytest.raises(ArenaError, match="wipes its disk"):
        serve(make_study(tmp_path), port=0)


def test_bad_and_excessive_requests_get_a_sentence_and_store_nothing(tmp_path, host):
    folder = make_study(tmp_path, "[voting]\nrequests_per_minute = 5")
    server = host(folder)
    voter = Voter(server.url, "p")
    voter.start()
    refusals = [
        (413, voter.post("answer", task=voter.task, answer="a", comment="x" * 40_000)),
        (400, voter.post("answer", task=voter.task, answer="a", comment="x" * 2_001)),
        (400, voter.post("answer", task=voter.task, answer="banana")),
        (400, voter.post("answer", task=7)),
        (400, voter.post("dance")),
        (400, Voter(server.url).post("start")),
        (400, Voter(server.url, PROLIFIC_PID="{{%PROLIFIC_PID%}}").post("start")),
        (400, Voter(server.url, participant="5f3a" * 6).post("start", browser="0" * 32)),
        (400, Voter(server.url, "a\0b").post("start")),
        (400, httpx.post(f"{server.url}/act?annotator=q", content=b'{"verb": "start"}', trust_env=False)),
        (429, [voter.post("show") for _ in range(4)][-1]),
    ]
    for status, response in refusals:
        assert (response.status_code, list(response.json())) == (status, ["error"])
    assert stored(folder, "SELECT count(*) FROM people") == [(1,)]
    assert stored(folder, "SELECT * FROM verdicts") == []
    assert Voter(server.url, prolific_pid="q").start()["task"]
    assert stored(folder, "SELECT outside_id FROM people WHERE source = 'prolific'") == [("q",)]


def test_critiques_that_arrive_while_serving_can_be_voted_on_at_once(tmp_path, host):
    folder = make_study(tmp_path, items=0)
    server = host(folder)
    voter = Voter(server.url, "p")
    assert "nothing to vote on yet" in server.printed and voter.start()["screen"] == "exhausted"
    add_items(folder, [0], ["heron", "ibis"])
    assert voter.act("show")["question"] == "question 0"


def test_a_write_that_fails_midway_is_told_and_can_be_tried_again(tmp_path, host):
    folder = make_study(tmp_path)
    voter = Voter(host(folder).url, "p")
    voter.start()
    with closing(sqlite3.connect(tmp_path / "study.db", isolation_level=None)) as db:
        db.execute("CREATE TRIGGER full BEFORE INSERT ON tasks BEGIN SELECT raise(FAIL, 'disk is full'); END")
        failed = voter.post("answer", task=voter.task, answer="a")
        db.execute("DROP TRIGGER full")
    assert failed.status_code == 503 and "not saved" in failed.text and "study.db" not in failed.text
    assert stored(folder, "SELECT * FROM verdicts") == []
    assert voter.vote("b")["position"] == 2
    assert stored(folder, "SELECT winner FROM verdicts") == [("b",)]


def test_two_servers_share_a_crowd_that_arrives_at_once(tmp_path, database_url, host):
    folder = make_study(tmp_path, "[voting]\nvotes_per_comparison = 3", items=10, database=database_url)
    urls = [host(folder).url, host(folder).url]

    def vote_to_the_end(number):
        voter, votes = Voter(urls[number % 2], str(number)), 0
        voter.start()
        while voter.task:
            votes += 1
            voter.url = urls[(number + votes) % 2]
            voter.vote("a")
        return votes

    with ThreadPoolExecutor(8) as crowd:
        assert sum(crowd.map(vote_to_the_end, range(8))) == 30
    assert stored(folder, "SELECT count(DISTINCT rater) FROM verdicts GROUP BY item_id") == [(3,)] * 10


def test_no_acknowledged_vote_is_lost_or_doubled_over_twenty_kills(tmp_path, host):
    folder = make_study(tmp_path, "[voting]\nrequests_per_minute = 100000", items=2000, critics="vwxyz")
    server, luck = host(folder), random.Random(0)
    acknowledged, unanswered, stop = [], [], threading.Event()

    def vote_until_stopped(name):
        voter, number = Voter(server.url, name), 0
        while not stop.is_set() or f"{name}-{number}" in unanswered:  # a vote with no reply is sent again
            try:
                voter.url = server.url
                if voter.task:
                    voter.vote("a", f"{name}-{number}")
                    acknowledged.append(f"{name}-{number}")
                    number += 1
                else:
                    voter.start()
            except httpx.TransportError:
                unanswered.append(f"{name}-{number}")
                assert len(unanswered) < 50_000, "the server never came back"
                time.sleep(0.05)

    with ThreadPoolExecutor(6) as crowd:
        voters = [crowd.submit(vote_until_stopped, name) for name in "pqrstu"]
        try:
            for _ in range(20):
                goal = len(acknowledged) + luck.randint(6, 20)
                while len(acknowledged) < goal and not any(voter.done() for voter in voters):
                    time.sleep(0.002)
                server.kill()
                assert set(acknowledged[:]) <= {
                    reason for (reason,) in stored(folder, "SELECT reason FROM verdicts")
                }
                server = host(folder)
        finally:
            stop.set()
    for voter in voters:
        voter.result()
    assert len(set(unanswered)) >= 20
    assert sorted(reason for (reason,) in stored(folder, "SELECT reason FROM verdicts")) == sorted(
        acknowledged
    )


def test_a_port_in_use_is_told_plainly(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ArenaError, match="in use"):
        serve(make_study(tmp_path), port=taken.getsockname()[1])
