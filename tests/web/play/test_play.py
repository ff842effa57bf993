"""The live arena, through a real server and its process, with a provider on loopback."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

import arena
from arena._voting import people
from tests.browser import chromium
from tests.provider import Completion, Fault, Provider
from tests.voters import Voter
from tests.voting.studies import make_study, stored
from tests.web.hosting import Host
from tests.web.players import Player

pytestmark = pytest.mark.slow

NAMES = ("heron", "ibis")
TEXTS = {"heron": "I am Heron, and it is **42**. <img src=x> ${1 + 1} {{x}}", "ibis": "It looks right."}
VOTES = """
    SELECT c.name, winner FROM verdicts JOIN items USING (item_id)
    JOIN participants r ON r.id = rater JOIN participants c ON c.id = critic_a
    WHERE r.kind = '{}' AND question = '{}' ORDER BY c.name"""


def reply(call):
    if call.model == "owl":
        first = call.prompt.find("42") < call.prompt.find("It looks right")
        return f"Only {'A' if first else 'B'} multiplies.\n[[{'A' if first else 'B'}]]"
    if "slowly" in call.prompt:
        time.sleep(2)
    return (
        Fault(400, "ibis is unwell")
        if (call.model, "break" in call.prompt) == ("ibis", True)
        else TEXTS[call.model]
    )


def sections(provider, **keys):
    return "".join(provider.section(name, **keys) for name in ("critics.heron", "critics.ibis", "judges.owl"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Provider(reply) as provider:
        folder = make_study(tmp_path_factory.mktemp("play"), sections(provider), critics=("stork", "crane"))
        server = Host(folder.path, play=True)
        yield SimpleNamespace(
            folder=folder, provider=provider, url=server.url, printed=server.printed, key=server.key
        )
        server.kill()


def test_a_round_from_typing_to_the_reveal_stores_the_vote_that_was_shown(site):
    with chromium() as browser:
        page, faults = browser.new_page(viewport={"width": 390, "height": 800}), []
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith((site.url, "data:")) or faults.append(r.url))
        page.on("response", lambda r: r.status < 400 or faults.append(r.url))
        page.goto(f"{site.url}/play")
        expect(page.get_by_text("sent to the models' providers and stored")).to_be_visible()
        page.get_by_role("button", name="question 1").click()
        expect(page.get_by_label("Answer to review")).to_have_value("answer 1")
        page.get_by_label("Question").fill("Work slowly: 6 x 7?")
        page.get_by_role("button", name="Start the round").click()
        expect(page.get_by_text("Writing…").first).to_be_visible()
        expect(page.get_by_role("button", name="A is better")).to_be_visible()
        shown = page.locator("#sides .text").all_inner_texts()
        assert sorted(shown) == ["I am [critic], and it is 42. <img src=x> ${1 + 1} {{x}}", "It looks right."]
        assert not re.search(r"\b(heron|ibis|owl)\b", page.content(), re.IGNORECASE)
        first, second = NAMES if "42" in shown[0] else NAMES[::-1]
        page.get_by_role("button", name="B is better").dblclick()
        expect(page.get_by_text("Over both orders: heron is better.")).to_be_visible()
        expect(page.locator("#own-vote")).to_have_text(f"Your vote: {second} is better")
        assert page.locator("#sides .name").all_inner_texts() == [first, second]
        for words in ("With ibis shown first: heron is better", "Only B multiplies.", "Only A multiplies."):
            expect(page.get_by_text(words)).to_be_visible()
        expect(page.locator("#standings tbody tr")).to_have_count(2)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.get_by_role("button", name="New round").click()
        expect(page.get_by_label("Question")).to_be_visible()
    assert stored(site.folder, VOTES.format("human", "Work slowly: 6 x 7?")) == [(first, "b")]
    assert stored(site.folder, VOTES.format("judge", "Work slowly: 6 x 7?")) == [
        ("heron", "a"),
        ("ibis", "b"),
    ]
    assert faults == []


def test_no_name_is_sent_before_the_vote_and_a_vote_counts_once(site):
    player = Player(site.url)
    assert "start a new one" in player.vote("a")
    player.play("Once?")
    assert not re.search(r"\b(heron|ibis|owl)\b", player.heard, re.IGNORECASE)
    assert "heron" in player.vote("tie")
    player.vote("a")
    assert [winner for _, winner in stored(site.folder, VOTES.format("human", "Once?"))] == ["tie"]


def test_a_failed_critic_gives_a_true_message_and_no_vote(site):
    player = Player(site.url)
    said = player.play("Will it break?")
    assert "gave no reply" in said and "and it is" not in said and "ibis" not in said
    assert "start a new one" in player.vote("a")
    query = "SELECT status FROM critiques JOIN items USING (item_id) WHERE question = 'Will it break?'"
    assert sorted(stored(site.folder, query)) == [("error",), ("ok",)]


def test_texts_past_the_limits_and_a_restless_visitor_call_no_model(site):
    player, calls = Player(site.url), site.provider.count
    assert "fill in every box" in player.play("  ") and "4,000 characters" in player.play("x" * 4001)
    with pytest.raises(httpx.HTTPStatusError, match="413"):
        player.play("x" * 200_000)
    assert site.provider.count == calls
    assert ["many rounds" in player.play() for _ in range(11)] == [False] * 10 + [True]
    assert site.provider.count == calls + 20
    for path in ("gradio_api/file=arena.toml", "monitoring", "gradio_api/runs"):
        assert httpx.get(f"{site.url}/play/{path}", trust_env=False).status_code == 404


def test_rounds_stay_out_of_the_studys_own_work_and_results_and_can_be_erased(site, cli, tmp_path):
    player = Player(site.url)
    pseudonym = re.search(r"person-\w+", player.play("My secret question?"))[0]
    player.vote("a")
    voter = Voter(site.url, "paid")
    assert voter.start()["total"] == 3  # the study's own three items
    voter.vote("a")
    study = ("--study", site.folder.path)
    report = cli("report", "--format", "json", *study)
    assert {row["critic"] for row in json.loads(report.out)["leaderboard"]} == {"stork", "crane"}
    assert "live arena" in report.out + report.err
    apart = cli("report", "--format", "json", "--where", "source=play", *study)
    assert {row["critic"] for row in json.loads(apart.out)["leaderboard"]} == set(NAMES)
    assert pseudonym not in cli("annotators", *study).out
    listed = [
        httpx.get(f"{site.url}/results?items=1&key={site.key}{more}", trust_env=False, timeout=120).text
        for more in ("", "&source=play")
    ]
    assert ["My secret question?" in page for page in listed] == [False, True]
    assert cli("export", tmp_path / "all", *study).code == 0
    assert set(arena.analyze(tmp_path / "all").leaderboard["critic"]) == {"stork", "crane"}
    calls = site.provider.count
    arena.Study.open(site.folder.path).run()
    assert not any("secret" in str(call.body) for call in site.provider.calls[calls:])

    people.erase(site.folder.database, [pseudonym])
    files = site.folder.path.glob("study.db*")
    assert not any(word.encode() in file.read_bytes() for file in files for word in ("My secret", pseudonym))


def test_the_cap_holds_with_twenty_visitors_at_once_and_after_a_restart(tmp_path, host):
    def costly(call):
        time.sleep(0.1)
        return Completion(reply(call), usage=(100, 100))

    def play_until_refused(player):
        while "used up its budget" not in player.play():
            player.vote("a")

    with Provider(costly) as provider:
        # A call costs $0.02, so the default cap is 50 calls.
        toml = sections(
            provider, price={"input": 10.0, "output": 190.0}, params={"max_tokens": 200}, concurrency=32
        )
        folder = make_study(tmp_path, f'{toml}[voting]\npublic_url = "http://votes.example"', items=0)
        server = host(folder, play=True)
        token = server.found(r"token=(\w+)")
        for path in ("", "/", "/config", "/?token=wrong"):
            assert httpx.get(f"{server.url}/play{path}", trust_env=False).status_code == 403
        with ThreadPoolExecutor(20) as crowd:
            list(crowd.map(play_until_refused, [Player(server.url, token=token) for _ in range(20)]))
        calls = provider.count
        assert 40 <= calls <= 50
        server.kill()
        again = host(folder, play=True)
        assert f"has spent ${0.02 * calls:.2f}" in again.printed
        assert "used up its budget" in Player(again.url, token=token).play() and provider.count <= 50


def test_the_live_arena_is_off_unless_asked_for_and_says_what_it_lacks(tmp_path, host, cli):
    assert httpx.get(f"{host(make_study(tmp_path)).url}/play/", trust_env=False).status_code == 404
    assert "needs two critics" in cli("serve", "--play", "--port", "0", "--study", tmp_path).err
    assert "goes with --play" in cli("serve", "--max-cost", "5", "--study", tmp_path).err


def test_in_a_study_of_answers_the_contestants_answer(tmp_path, host):
    (tmp_path / "models.py").write_text(
        "def short(item): return 'Four.'\ndef long(item): return 'It is five.'\n"
    )
    toml = "".join(f'[critics.{name}]\nfunction = "models.py:{name}"\n' for name in ("short", "long"))
    folder = make_study(tmp_path, f'compare = "answers"\n{toml}', items=0, critics=())
    player = Player(host(folder, play=True).url)
    said = player.play("2 + 2?", None)
    assert "Four." in said and "Answer A" in said and "Critique" not in said
    assert "no judge" in player.vote("a")
    assert stored(folder, "SELECT question, answer FROM items") == [("2 + 2?", None)]
