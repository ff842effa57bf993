"""`arena run --until`."""

import pandas as pd
import pytest

import arena
from tests.run.studies import configure, imported, make_study, query, shown

PRICE = {"input": 0, "output": 1e5}  # a dollar a call


def prefers(wins):
    """A judge that takes x on the items whose number `wins` accepts, and y on the others."""

    def reply(call):
        first, _, number = shown(call)
        return "[[A]]" if (first == "x") == wins(number) else "[[B]]"

    return reply


def judged(study):
    return {int(item_id[1:]) for (item_id,) in query(study, "SELECT DISTINCT item_id FROM verdicts")}


@pytest.fixture
def make(study, provider):
    def make(wins, items=200, **keys):
        provider.reply = prefers(wins)
        toml = provider.section("judges.j", **keys)
        return arena.Study.open(make_study(study, toml, items=items, critiques=imported("xy")))

    return make


@pytest.mark.parametrize("claim", ["x>y", "j:y>x"])
def test_it_stops_on_the_claim_or_its_opposite_and_says_what_it_saved(make, cli, study, provider, claim):
    make(lambda number: True, price=PRICE)
    done = cli("run", "--until", claim, "--study", study)
    assert (done.code, provider.count) == (0, 40)
    assert "Stopped after 20 of 200 items. x>y is supported." in done.out
    assert "saved 360 calls, or about $360.00" in done.out and "run again" not in done.out
    assert max(judged(study)) > 100  # not the first in the file


def test_the_report_holds_at_any_look_until_every_item_is_done(make, provider, tmp_path):
    opened = make(lambda number: True, items=30)
    assert not opened.run(until="x>y", dry_run=True).settled and provider.count == 0
    assert opened.run(until="x>y").settled
    assert (opened.run(until="x>y").settled, provider.count) == (True, 40)
    opened.run(limit=1)
    opened.export(tmp_path / "export")
    assert opened.report().settings["anytime"] and arena.analyze(tmp_path / "export").settings["anytime"]
    opened.run()
    assert not opened.report().settings["anytime"]


def test_a_budget_or_a_limit_ends_it_and_it_resumes_with_the_same_sample(make, provider):
    opened = make(lambda number: True, price=PRICE, params={"max_tokens": 10})
    first = opened.run(until="x>y", limit=3)
    second = opened.run(until="x>y", max_cost=7.5)
    assert (first.calls, second.calls, second.settled, second.complete) == (6, 7, False, False)
    assert second.finding.startswith("Not settled yet")
    assert opened.run(until="x>y").settled and provider.count == 40


def test_items_that_were_done_in_the_files_order_settle_nothing(make):
    opened = make(lambda number: number < 40, items=80)
    opened.run(limit=40)
    assert opened.report(anytime=True).require("x>y")
    done = opened.run(until="x>y")
    assert (done.settled, done.calls, done.complete) == (False, 80, True)
    assert done.finding.startswith("All items are done. x>y is not supported")


def test_a_contested_claim_does_not_stop_it(make):
    opened = make(lambda number: True, items=100)
    opened.add_judge(
        "j2", lambda item, a, b: ("a" if "x" in a[4:] else "b") if int(item.item_id[1:]) % 5 < 2 else "?"
    )
    done = opened.run(until="j2:x>y")
    assert not done.settled and "contested" in done.finding


def test_a_cluster_is_taken_whole(study):
    study.mkdir()
    configure(study, "")
    opened = arena.Study.open(study)
    numbers = pd.Series(range(300))
    opened.import_files(
        pd.DataFrame({"question": (numbers % 100).astype(str), "answer": numbers.astype(str)})
    )
    opened.add_critic("x", lambda item: "Yes.")
    opened.add_critic("y", lambda item: "Nay.")
    opened.add_judge("j", lambda item, a, b: "a" if a == "Yes." else "b")
    assert opened.run(until="x>y").settled
    counts = query(study, "SELECT count(*) FROM verdicts JOIN items USING (item_id) GROUP BY question")
    assert counts == [(3 * 2,)] * 20


@pytest.mark.slow
def test_in_batches_each_wave_is_one_batch(hosted, study):
    hosted.reply = prefers(lambda number: number % 10 > 0)
    make_study(study, hosted.of("openai", "judges.j"), items=300, critiques=imported("xy"))
    done = arena.Study.open(study).run(until="x>y", batch=True)
    assert (done.settled, [batch.size for batch in hosted.batches.values()]) == (True, [200])


@pytest.mark.parametrize(
    ("claim", "message"), [("x>z", 'no critic "z"'), ("x", "should read"), ("k:x>y", '"k"')]
)
def test_a_claim_that_cannot_be_tested_is_refused_before_any_call(make, provider, claim, message):
    with pytest.raises(arena.ArenaError, match=message):
        make(lambda number: True, items=2).run(until=claim)
    assert provider.count == 0
