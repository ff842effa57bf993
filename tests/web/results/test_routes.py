"""The server's side: what it passes on to the process that makes the pages, and what it refuses."""

import asyncio
import threading

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from arena._web.access import Access
from arena._web.results.messages import Answer
from arena._web.results.routes import results_routes
from arena._web.results.worker import PageMaker
from tests.voting.studies import Room, make_study, stored

OWN = {"X-Arena-Results": "1", "Origin": "http://testserver", "Sec-Fetch-Site": "same-origin"}


def app_for(folder):
    app = FastAPI()
    app.include_router(results_routes(folder))
    return app


def test_abandoned_reloads_are_dropped_and_do_not_hold_up_the_explorer(tmp_path, monkeypatch):
    asked, may_finish = [], threading.Event()

    def ask(_, query):
        asked.append(query)
        assert query == "view=explore" or may_finish.wait(30)
        return Answer(200, b"")

    monkeypatch.setattr(PageMaker, "ask", ask)
    app = app_for(make_study(tmp_path))

    async def visit(query, has_left=False):
        async def receive():
            return {"type": "http.disconnect"} if has_left else await asyncio.Future()

        scope = {"type": "http", "method": "GET", "path": "/results", "headers": []}
        await app({**scope, "query_string": query.encode()}, receive, lambda _: asyncio.sleep(0))

    async def reload_three_times():
        visits = [asyncio.create_task(visit(f"try={n}", has_left=0 < n < 4)) for n in range(5)]
        await visit("view=explore")
        may_finish.set()
        await asyncio.gather(*visits)

    asyncio.run(reload_three_times())
    assert sorted(asked) == ["try=0", "try=4", "view=explore"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (OWN, 204),
        ({**OWN, "Origin": "https://example.org"}, 204),  # public_url, through a proxy that hides the host
        ({}, 403),
        ({**OWN, "Origin": "https://elsewhere.example"}, 403),
        ({**OWN, "Origin": "null"}, 403),
        ({**OWN, "Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_only_the_sites_own_page_can_exclude_someone(tmp_path, headers, status):
    folder = make_study(tmp_path, '[voting]\npublic_url = "https://example.org/study"')
    Room(folder).enter("ana")
    client = TestClient(app_for(folder))
    reply = client.post("/results", json={"people": ["ana"], "excluded": True}, headers=headers)
    assert reply.status_code == status
    assert stored(folder, "SELECT sum(excluded) FROM participants") == [(status == 204,)]


def test_a_bad_exclusion_gets_a_sentence(tmp_path):
    client = TestClient(app_for(make_study(tmp_path)), headers=OWN)
    assert "could not be read" in client.post("/results", content="{").text
    assert "Nobody in this study" in client.post("/results", json={"people": ["x"], "excluded": True}).text


@pytest.mark.slow
def test_pages_come_back_after_their_process_was_killed(tmp_path):
    make_study(tmp_path)
    worker = PageMaker(tmp_path)
    assert b"3 items" in worker.ask("items=1").body
    worker.stop()
    assert b"3 items" in worker.ask("items=1").body
    worker.stop()


def test_unsetting_the_chosen_password_does_not_revive_the_earlier_one(tmp_path, monkeypatch):
    def start():
        access = Access(make_study(tmp_path), public=True)
        access.make_secrets(new_token=False, new_password=False)
        return access.new_password

    first = start()
    assert first and start() is None
    monkeypatch.setenv("ARENA_PASSWORD", "a long password of my own")
    assert start() is None
    monkeypatch.delenv("ARENA_PASSWORD")
    assert start() not in (None, first)
