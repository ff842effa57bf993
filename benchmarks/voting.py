"""How fast the voting site is, on loopback, with scripted people.

python -m benchmarks.voting [crowd] [thousand] [flat-out] [size] [play] [--postgres]
"""

import argparse
import asyncio
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import aiohttp
import numpy as np

from arena._store.participants import register
from tests.provider import Completion, Provider
from tests.stores import new_postgres_database
from tests.voters import Server
from tests.voting.studies import add_item, make_study, stored
from tests.web.players import Player

PEOPLE = 200
#: About 1,500 characters, as real critiques have, and with more to lay out than most.
FILLER = (
    """

1. **The second step** does not follow from the first, since $x^2 \\neq 2x$ for most numbers.
2. The call `total(items)` is made before the list is filled, so it returns 0.

| Step | Claimed | Right |
|---|---|---|
| 2 | 48 | 42 |
"""
    + "\nThe answer also leaves out the units, and never says which of its two results it means." * 14
)


@contextmanager
def study(critics, items, postgres, toml="", flags=()):
    with ExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = stack.enter_context(new_postgres_database()) if postgres else None
        toml += "[voting]\nrequests_per_minute = 100000\nrender = 'markdown'\n"
        folder = make_study(path, toml, items=0, critics=(), database=database)
        with folder.database.write() as writing:
            ids = [register(writing, "critic", f"critic-{number}") for number in range(critics)]
            for number in range(items):
                add_item(writing, number, {k: f"Text {k} on item {number}.{FILLER}" for k in ids})
        server = Server(path, *flags)
        stack.callback(server.kill)
        yield folder, server


def connected(job):
    async def run():
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), raise_for_status=True
        ) as http:
            return await job(http)

    return asyncio.run(run())


async def voter(http, url, name):
    """Consents, and returns a function that casts one vote."""
    screen = {}

    async def act(**action):
        async with http.post(f"{url}/act", params={"annotator": name}, json=action) as response:
            screen["task"] = (await response.json())["task"]

    await act(verb="start")
    return lambda: act(verb="answer", task=screen["task"], answer="a")


async def queued_clicker(http, url, name):
    async def click():
        joining = {"data": [], "fn_index": 0, "session_hash": name}
        async with http.post(f"{url}gradio_api/queue/join", json=joining) as response:
            await response.read()
        async with http.get(f"{url}gradio_api/queue/data", params={"session_hash": name}) as events:
            async for line in events.content:
                if b"process_completed" in line:
                    return
        raise AssertionError("the event never finished")

    return click


async def direct_clicker(http, url, name):
    async def click():
        async with http.post(
            f"{url}gradio_api/run/direct", json={"data": [], "session_hash": name}
        ) as response:
            await response.read()

    return click


async def timed(vote):
    began = time.perf_counter()
    await vote()
    return time.perf_counter() - began


def load(person, url, seconds, every=0, people=PEOPLE):
    """Each vote's wait, and the votes per second."""

    async def job(http):
        luck, waits = random.Random(0), []
        votes = [await person(http, url, str(number)) for number in range(people)]
        began = time.perf_counter()

        async def keep_voting(vote, due):
            while max(due, time.perf_counter()) < began + seconds:
                await asyncio.sleep(due - time.perf_counter())
                waits.append(await timed(vote))
                due += every

        await asyncio.gather(*(keep_voting(vote, began + luck.random() * every) for vote in votes))
        return np.array(waits), len(waits) / (time.perf_counter() - began)

    return connected(job)


def count(folder, kind):
    query = f"SELECT count(*) FROM verdicts JOIN participants ON id = rater WHERE kind = '{kind}'"
    return stored(folder, query)[0][0]


def crowd(postgres):
    def judge(_call):
        time.sleep(0.5)
        return random.choice(["[[A]]", "[[B]]"])

    with (
        Provider(judge, keep_calls=False) as provider,
        study(5, 1000, postgres, provider.section("judges.j", concurrency=32)) as (folder, server),
    ):
        arena = [sys.executable, "-m", "arena", "--study", str(folder.path)]
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        reports, stop = [], threading.Event()

        def keep_reporting():
            while not stop.is_set():
                reports.append(subprocess.run([*arena, "report"], **silent).returncode)

        run, reporter = subprocess.Popen([*arena, "run"], **silent), threading.Thread(target=keep_reporting)
        try:
            while not (before := count(folder, "judge")):
                assert run.poll() is None, "arena run stopped"
                time.sleep(0.2)
            reporter.start()
            waits, _ = load(voter, server.url, seconds=40, every=5)
            assert run.poll() is None, "arena run stopped"
        finally:
            stop.set()
            run.kill()
        reporter.join()
        assert count(folder, "human") == len(waits) and set(reports) == {0}
        median, p95, worst = 1000 * np.percentile(waits, [50, 95, 100])
        print(
            f"{PEOPLE} people, a vote each per 5 s: median {median:.0f} ms, p95 {p95:.0f} ms, "
            f"worst {worst:.0f} ms ({len(waits)} votes, beside {count(folder, 'judge') - before} verdicts "
            f"and {len(reports)} reports)"
        )


def play(postgres):
    """A call takes a second and costs a cent. The cap is reached before the voting ends."""
    visitors, cap, rounds, refusals = 20, 5, [], []

    def reply(call):
        time.sleep(1)
        return Completion("Reasons.\n[[A]]" if call.model == "j" else FILLER, usage=(500, 500))

    def keep_playing(player):
        while not stop.wait(random.uniform(2, 6)):  # to read and type
            if "budget" in player.play():
                refusals.append(player)
            else:
                rounds.append(player.vote("a"))

    with Provider(reply, keep_calls=False) as provider:
        keys = {"price": {"input": 2.0, "output": 18.0}, "params": {"max_tokens": 600}, "concurrency": 64}
        toml = "".join(provider.section(name, **keys) for name in ("critics.x", "critics.y", "judges.j"))
        with study(5, 1000, postgres, toml, ("--play", "--max-cost", str(cap))) as (_, server):
            stop, players = threading.Event(), [Player(server.url) for _ in range(visitors)]
            alone, _ = load(voter, server.url, seconds=20, every=5)
            with ThreadPoolExecutor(visitors) as threads:
                playing = [threads.submit(keep_playing, player) for player in players]
                try:
                    beside, _ = load(voter, server.url, seconds=50, every=5)
                finally:
                    stop.set()
            for each in playing:
                each.result()
    for name, waits in (("alone", alone), (f"beside {visitors} visitors", beside)):
        median, p95 = 1000 * np.percentile(waits, [50, 95])
        print(f"{PEOPLE} people {name}: median {median:.0f} ms, p95 {p95:.0f} ms ({len(waits):,} votes)")
    print(f"{len(rounds)} rounds, {len(refusals)} refused: ${provider.count / 100:.2f} spent of ${cap}")


def cpu_seconds(server):
    """On Linux."""
    ticks = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def thousand(postgres):
    people = 1000
    with study(5, 1000, postgres) as (folder, server):
        cpu_before = cpu_seconds(server)
        waits, rate = load(voter, server.url, seconds=60, every=5, people=people)
        cpu = (cpu_seconds(server) - cpu_before) / (len(waits) + people)
        assert count(folder, "human") == len(waits)
    median, p95, worst = 1000 * np.percentile(waits, [50, 95, 100])
    print(
        f"{people:,} people, a vote each per 5 s: median {median:.0f} ms, p95 {p95:.0f} ms, "
        f"worst {worst:.0f} ms ({len(waits):,} votes, {rate:.0f} a second, "
        f"{1000 * cpu:.1f} ms of the server's CPU each)"
    )


def flat_out(postgres):
    with study(5, 1000, postgres) as (folder, server):
        waits, rate = load(voter, server.url, seconds=10)
        assert count(folder, "human") == len(waits)
    print(f"Flat out: {rate:.0f} votes/s")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "benchmarks.voting_plain"], **pipes) as plain:
        url = plain.stdout.readline().strip()
        for name, clicker in {"the default queue": queued_clicker, "queue=False": direct_clicker}.items():
            _, plain_rate = load(clicker, url, seconds=6)
            print(f"  A plain Gradio page on {name}: {plain_rate:.0f}/s, so {rate / plain_rate:.1f} times")
        plain.kill()


def size(postgres):
    shapes = [(5, 100), (5, 10_000), (46, 100), (100, 21)]

    async def job(http):
        # By turns, so that a change in the machine's load falls on all studies alike.
        waits = []
        for name in range(10):
            votes = [await voter(http, url, str(name)) for url in urls]
            waits += [[await timed(vote) for vote in votes] for _ in range(30)]
        return np.mean(waits, axis=0)

    with ExitStack() as stack:
        urls = [stack.enter_context(study(*shape, postgres))[1].url for shape in shapes]
        means = connected(job)
    for (critics, items), mean in zip(shapes, means, strict=True):
        print(
            f"{critics * (critics - 1) // 2 * items:>7,} comparisons ({critics} critics, {items:,} items): "
            f"{1000 * mean:.1f} ms a vote, {mean / means[0]:.2f} times the first"
        )


if __name__ == "__main__":
    parts = {"crowd": crowd, "thousand": thousand, "flat-out": flat_out, "size": size, "play": play}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--postgres", action="store_true", help="use the server in ARENA_TEST_POSTGRES")
    args = parser.parse_args()
    for part in args.parts:
        parts[part](args.postgres)
