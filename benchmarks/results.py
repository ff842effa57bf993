"""How fast the results site is with 100,000 comparisons, and what it costs the people who are voting.

python -m benchmarks.results [pages] [crowd] [chance] [--postgres]
"""

import argparse
import html
import itertools
import re
import threading
import time
from contextlib import contextmanager
from urllib.parse import quote

import httpx
import numpy as np
import pandas as pd

from arena._analysis.browse.catalog import Catalog
from arena._analysis.browse.index import Index
from arena._analysis.browse.slices import slices
from arena._store.participants import register
from arena._web.results.pages import Pages
from benchmarks.voting import PEOPLE, load, study, voter
from tests.observed import evidence

CRITICS, ITEMS = 5, 10_000
REASON = "The first names the faulty step and says how to mend it, where the second only restates it. " * 3
LOSSES = "view=explore&rater=judge&critic=critic-1&outcome=loss"
QUICK = {
    "Explorer, everything": "view=explore&rater=judge",
    "Explorer, a critic's losses": LOSSES,
    "Explorer, the order changed it": "view=explore&rater=judge&only=flipped&category=kind-3",
    "Explorer, a search that finds few": "view=explore&rater=judge&find=item-42{n}",
    "Explorer, a search that finds all": "view=explore&rater=judge&find={word}+{other}",
    "The list of items": "items=50",
    "One item": "item=item-5000",
}
_SEARCHES = itertools.count()
SLOW = {"Overview": "", "A critic": "view=critic", "Judges": "view=judges", "Live": "view=live"}


def unseen(query):
    """With words that were not searched for lately, so that nothing is remembered."""
    n = next(_SEARCHES)
    word, other = (quote(f'"{REASON[start : start + 6 + n // 20]}"') for start in (n % 20, 40 + n % 20))
    return query.format(n=n, word=word, other=other)


@contextmanager
def judged_study(postgres):
    """Served. Every pair has its texts, and a judge's verdict and reason in both orders."""
    rng = np.random.default_rng(0)
    with study(CRITICS, ITEMS, postgres) as (folder, server):
        with folder.database.write() as writing:
            judge = register(writing, "rater", "judge", kind="judge")
            critics = [register(writing, "critic", f"critic-{number}") for number in range(CRITICS)]
            writing.execute("UPDATE items SET category = 'kind-' || (ordinal % 20)")
            rows = (
                (
                    f"item-{item}",
                    a,
                    b,
                    judge,
                    0,
                    "a" if rng.random() < 0.5 + 0.1 * (b - a) else "b",
                    REASON,
                    "paired",
                    "ok",
                )
                for item in range(ITEMS)
                for a, b in itertools.permutations(critics, 2)
            )
            columns = ["item_id", "critic_a", "critic_b", "rater", "repeat", "winner", "reason", "ordering"]
            writing.insert("verdicts", [*columns, "status"], rows)
        yield folder, server


def pages(postgres):
    """In this process, so that the CPU time is that of the page alone."""

    def timed(query):
        wall, cpu = time.perf_counter(), time.process_time()
        answer = site.answer(query)
        assert answer.status == 200
        return time.perf_counter() - wall, time.process_time() - cpu, answer

    with judged_study(postgres) as (folder, _):
        site = Pages(folder.path)
        wall, cpu, answer = timed(QUICK["Explorer, everything"] + "&find=step")
        assert b"100,000 comparisons" in answer.body
        print(f"{'The first page, which reads the study':<40}{wall:7.3f} s ({cpu:.3f} s of CPU)")
        for name, query in SLOW.items():
            (wall, cpu, first), (again, _, second) = timed(query), timed(query)
            kept = ", not computed again" if second is first else ""
            print(f"{name:<40}{wall:7.3f} s ({cpu:.3f} s of CPU), then {again:.4f} s{kept}")
        for name, query in QUICK.items():
            wall, cpu = np.median([timed(unseen(query))[:2] for _ in range(7)], axis=0)
            print(f"{name:<40}{wall:7.3f} s ({cpu:.3f} s of CPU)")


def crowd(postgres):
    """One tab steps through the explorer and searches. Another reloads the heavy pages with no pause."""
    stop, steps, reloads = threading.Event(), [], []

    def get(query, waits):
        began = time.perf_counter()
        page = client.get(f"{url}/results?{query}").raise_for_status().text
        waits.append(time.perf_counter() - began)
        return page

    def step():
        query, searches = LOSSES, itertools.cycle(QUICK.values())
        while not stop.wait(0.5):
            query = html.unescape(re.search(r'rel="next" href="\?([^"]+)', get(query, steps))[1])
            if len(steps) % 4 == 0:
                get(unseen(next(searches)), steps)

    def reload():
        for query in itertools.takewhile(lambda _: not stop.is_set(), itertools.cycle(SLOW.values())):
            get(query, reloads)

    with judged_study(postgres) as (_, server), httpx.Client(trust_env=False, timeout=600) as client:
        url = server.url
        get(f"key={server.key}&items=1", [])
        get(f"{LOSSES}&find=step", [])
        alone, _ = load(voter, url, seconds=15, every=5)
        tabs = [threading.Thread(target=tab) for tab in (step, reload)]
        for tab in tabs:
            tab.start()
        try:
            beside, _ = load(voter, url, seconds=45, every=5)
            assert all(tab.is_alive() for tab in tabs), "a page failed"
        finally:
            stop.set()
            for tab in tabs:
                tab.join()
    for name, waits in (
        (f"A vote, of {PEOPLE} people with one each per 5 s", alone),
        ("The same, while a researcher browses", beside),
        ("The researcher's explorer pages meanwhile", steps),
        ("Their heavy pages, each on new votes", reloads),
    ):
        median, p95 = 1000 * np.percentile(waits, [50, 95])
        print(f"{name:<46} median {median:6,.0f} ms, p95 {p95:6,.0f} ms ({len(waits):,} of them)")


def chance(_):
    """How often some slice stands out where none differs. An item's four comparisons go together."""
    rng, critics = np.random.default_rng(0), [f"critic-{number}" for number in range(200)]
    for items, categories, strength in ((40, 2, 0), (60, 10, 1.5), (200, 5, 0), (160, 30, 2.5)):
        ids = np.arange(items).astype(str)
        names = ["critic_a", "item_id", "critic_b"]
        verdicts = pd.MultiIndex.from_product([critics, ids, list("wxyz")], names=names).to_frame(index=False)
        on_item = 1.5 * rng.normal(size=len(critics) * items).repeat(4)
        verdicts["winner"] = np.where(strength + on_item + rng.logistic(size=len(verdicts)) > 0, "a", "b")
        kinds = pd.DataFrame({"item_id": ids, "category": rng.integers(categories, size=items).astype(str)})
        found = evidence(items=kinds, verdicts=verdicts)
        question = {"": (found, Index(Catalog(found.source), found))}
        marked = sum(any(part.stands_out for part in slices(question, "", "judge", each)) for each in critics)
        print(
            f"{items} items in {categories} categories: a false mark for {marked} of {len(critics)} critics"
        )


if __name__ == "__main__":
    parts = {"pages": pages, "crowd": crowd, "chance": chance}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--postgres", action="store_true", help="use the server in ARENA_TEST_POSTGRES")
    args = parser.parse_args()
    for part in args.parts:
        parts[part](args.postgres)
