import math

import pytest

from arena import Study
from arena._core.text import dollars
from arena._folder import StudyFolder
from tests.provider import Completion
from tests.run.studies import imported, make_study, query, short_judge_prompt, verdicts, write_prompt

pytestmark = pytest.mark.slow

PRICE = {"input": 100, "output": 1000}  # $0.02 for the provider's usual 100 and 10 tokens


def test_a_dry_run_counts_every_call_and_changes_nothing(provider, study):
    provider.reply = lambda call: "[[A]]" if call.model == "j" else "Text."
    toml = provider.section("answerer") + provider.section("critics.a", price=PRICE)
    toml += provider.section("critics.b") + provider.section("judges.j", repeats=2)
    opened = Study.open(make_study(study, toml, items=4, critiques={"x": {0: "Only this."}}, answers=False))
    with StudyFolder(study).database.read() as reading:
        before = reading.value("PRAGMA data_version")
    planned = Study.open(study).run(dry_run=True)
    with StudyFolder(study).database.read() as reading:
        assert (reading.value("PRAGMA data_version"), provider.count) == (before, 0)
    assert list(planned.work.calls) == [4, 4, 4, 2 * (6 + 3 * 2)] == list(opened.run().work.calls)
    priced = planned.work.iloc[1]
    assert priced.cost == pytest.approx((100 * priced.prompt_tokens + 1000 * priced.completion_tokens) / 1e6)
    assert math.isnan(planned.work.cost[2])
    assert planned.cost is None


def test_an_unknown_price_shows_as_unknown_and_forbids_max_cost(cli, provider, study):
    make_study(study, provider.section("critics.c", model="hosted_vllm/gpt-4o"))
    capped = cli("run", "--max-cost", 5, "--study", study)
    assert (capped.code, provider.count) == (1, 0)
    assert "price = {" in capped.err
    for words in (["run", "--dry-run"], ["run"], ["status"]):
        out = cli(*words, "--study", study).out
        assert "unknown" in out
        assert "$" not in out


def test_a_listed_model_is_priced_from_litellms_table(provider, study):
    provider.reply = lambda call: Completion("Wrong.", usage=(1000, 100))
    toml = provider.section("critics.c", model="openai/gpt-4o-mini", params={"api_key": "dummy"})
    opened = Study.open(make_study(study, toml, items=1))
    assert opened.run(dry_run=True).cost > 0
    assert opened.run().cost == pytest.approx((1000 * 0.15 + 100 * 0.6) / 1e6)


def test_a_reply_with_no_token_counts_has_an_unknown_cost(provider, study):
    provider.reply = lambda call: Completion("Wrong.", usage=None)
    opened = Study.open(make_study(study, provider.section("critics.c", price=PRICE)))
    assert (opened.run().cost, opened.status().cost) == (None, None)


@pytest.mark.parametrize("usage", [(100, 10), (5000, 10)])
def test_max_cost_counts_the_calls_in_flight_and_a_later_run_goes_on(cli, provider, study, usage):
    provider.reply = lambda call: Completion("[[A]]", usage=usage)
    each = (100 * usage[0] + 1000 * usage[1]) / 1e6
    toml = provider.section("judges.j", price=PRICE, concurrency=32, params={"max_tokens": 10})
    make_study(study, toml, items=20, critiques=imported("xy"))
    short_judge_prompt(study)
    finished = cli("run", "--max-cost", 20.5 * each, "--study", study)
    assert finished.code == 1
    assert "--max-cost" in finished.err
    assert 15 <= provider.count <= 20
    assert len(verdicts(study)) == provider.count
    assert (cli("run", "--study", study).code, provider.count) == (0, 40)


def billing(tokens, text="[[A]]"):
    """A model that would write this many tokens, thinking included, and is stopped by its cap."""

    def reply(call):
        cap = call.body.get("max_completion_tokens", call.body.get("max_tokens", math.inf))
        wanted = tokens(call) if callable(tokens) else tokens
        return Completion(text, "stop" if wanted <= cap else "length", usage=(100, min(wanted, cap)))

    return reply


def test_a_budget_below_one_full_length_reply_is_still_used(provider, study):
    provider.reply = billing(40)  # $0.05 a call, where the prompt's cap of 2,048 tokens would cost over $2
    make_study(study, provider.section("judges.j", price=PRICE), items=20, critiques=imported("xy"))
    short_judge_prompt(study)
    done = Study.open(study).run(max_cost=1)
    assert 0.85 <= done.cost <= 1
    assert [status for *_, status in verdicts(study)] == ["ok"] * provider.count


@pytest.mark.parametrize("prompt", ['{% set params = {"max_tokens": 1024} %}{{ answer }}', "{{ answer }}"])
def test_a_long_reply_neither_passes_the_budget_nor_is_kept_cut_short(provider, study, prompt):
    provider.reply = billing(lambda call: 1000 if call.number == 2 else 10, "Wrong.")
    make_study(study, provider.section("critics.c", price=PRICE), items=6)
    write_prompt(study, "critique", prompt)
    assert Study.open(study).run(max_cost=0.5).cost == pytest.approx(0.5, abs=0.01)
    stored = "SELECT status, count(*), count(critique) FROM critiques GROUP BY 1 ORDER BY 1"
    assert query(study, stored) == [("cut_off", 1, 0), ("ok", 2, 2)]
    Study.open(study).run()
    assert query(study, stored) == [("ok", 6, 6)]


def test_cheap_critics_leave_a_dear_judge_its_turn_at_a_small_budget(provider, study):
    toml = provider.section("critics.c", price=PRICE, params={"max_tokens": 10}, concurrency=2)
    make_study(study, toml + provider.section("judges.j", price=PRICE), items=60, critiques=imported("x"))
    assert Study.open(study).run(max_cost=1.2).cost <= 1.2
    assert len(provider.calls_to("j")) >= 10


@pytest.mark.parametrize("section", ["judges.j", "critics.c"])
def test_a_reasoning_model_has_room_to_think_and_the_estimate_says_what_it_lacks(provider, study, section):
    provider.reply = billing(5000)
    toml = provider.section(section, model="openai/gpt-5.4", params={"api_key": "dummy"})
    opened = Study.open(make_study(study, toml, items=2, critiques=imported("xy")))
    assert "thinking is billed" in " ".join(opened.run(dry_run=True).warnings)
    first = opened.run(limit=1, max_cost=1)
    assert (first.complete, first.warnings) == (True, ())
    planned = opened.run(dry_run=True)
    assert (planned.cost, planned.warnings) == (pytest.approx(first.cost, rel=0.02), ())


@pytest.mark.parametrize("thinking", [10, 3000, 15_000])
def test_the_dry_runs_range_holds_a_reasoning_models_cost_and_narrows(cli, provider, study, thinking):
    provider.reply = lambda call: Completion("[[A]]", usage=(len(call.prompt) // 3, thinking))
    toml = provider.section("judges.j", model="openai/gpt-5.4", params={"api_key": "dummy"})
    opened = Study.open(make_study(study, toml, items=4, critiques=imported("xy")))
    short_judge_prompt(study)
    least, most = opened.run(dry_run=True).cost_range
    assert f"between {dollars(least)} and {dollars(most)}" in cli("run", "--dry-run", "--study", study).out
    first = opened.run(limit=1).cost
    low, high = opened.run(dry_run=True).cost_range
    rest = opened.run().cost
    assert least < first + rest < most
    assert low < rest < high < 5 * low


@pytest.mark.parametrize(("tier", "factor"), [("flex", 0.5), ("priority", 2), ("auto", 1)])
def test_a_service_tier_has_its_own_price_except_in_a_batch(hosted, study, tier, factor):
    def planned(name, batch, **params):
        toml = hosted.of("openai/gpt-5.4", "critics.c", params=params)
        return Study.open(make_study(study.with_name(name), toml)).run(dry_run=True, batch=batch).cost

    standard = planned("standard", False)
    assert planned("tier", False, service_tier=tier) == pytest.approx(factor * standard)
    assert planned("batch", True, service_tier=tier) == pytest.approx(standard / 2)


def test_a_call_with_no_cap_does_not_pass_the_budget(provider, study):
    provider.reply = billing(20_000, "Wrong.")
    write_prompt(make_study(study, provider.section("critics.c", price=PRICE)), "critique", "{{ answer }}")
    assert Study.open(study).run(max_cost=10).cost <= 10.01


def test_a_call_that_broke_off_counts_against_the_budget(provider, study):
    provider.reply = lambda call: Completion("It is", "abort")
    make_study(study, provider.section("critics.c", price=PRICE, params={"max_tokens": 10}), items=20)
    Study.open(study).run(max_cost=0.2)
    assert 0 < provider.count * 0.02 <= 0.2


def test_a_critics_thinking_is_not_counted_in_the_estimate_of_its_judges_prompts(provider, study):
    provider.reply = billing(1000)
    toml = provider.section("critics.c") + provider.section("judges.j")
    opened = Study.open(make_study(study, toml, items=2, critiques=imported("x")))
    opened.run(limit=1)
    sent = sum(len(call.prompt) for call in provider.calls_to("j")) / 4
    assert opened.run(dry_run=True).work.prompt_tokens[1] == pytest.approx(sent, rel=0.1)


@pytest.mark.parametrize(
    ("model", "params", "cap"), [("gpt-5.4", {"max_tokens": 300}, 300), ("gpt-4o-mini", {}, 1024)]
)
def test_a_users_own_cap_and_that_of_other_models_is_sent_as_it_is(provider, study, model, params, cap):
    provider.reply = billing(5000)
    toml = provider.section("critics.c", model=f"openai/{model}", params={"api_key": "dummy", **params})
    assert list(Study.open(make_study(study, toml, items=1)).run().work.completion_tokens) == [cap]


def test_a_limit_finishes_whole_items_and_then_the_next(cli, provider, study):
    toml = provider.section("critics.c") + provider.section("judges.j")
    provider.reply = lambda call: "[[A]]" if call.model == "j" else "Text."
    make_study(study, toml, items=12, critiques=imported("xy"))
    for done in (["i0", "i1"], ["i0", "i1", "i2", "i3"]):
        assert cli("run", "--limit", 2, "--study", study).code == 0
        counts = query(study, "SELECT item_id, count(*) FROM verdicts GROUP BY 1 ORDER BY 1")
        assert counts == [(item_id, 6) for item_id in done]
    work = Study.open(study).status().work.set_index("name")
    assert work.loc[["c", "j", "x"], ["done", "left"]].to_numpy().tolist() == [[4, 8], [24, 48], [12, 0]]


@pytest.mark.parametrize("flags", [("--limit", "0"), ("--max-cost", "-1"), ("--max-cost", "nan")])
def test_a_senseless_limit_is_bad_usage(cli, provider, study, flags):
    assert cli("run", *flags, "--study", make_study(study, provider.section("critics.c"))).code == 2


def test_status_counts_votes_and_the_spend_of_earlier_versions(cli, provider, study):
    make_study(study, provider.section("judges.j", price=PRICE), items=1, critiques=imported("xy"))
    cli("run", "--study", study)
    (study / "votes.csv").write_text("item_id,critic_a,critic_b,winner,rater\ni0,x,y,a,p\ni0,y,x,a,q\n")
    cli("import", study / "votes.csv", "--kind", "human", "--study", study)
    make_study(study, provider.section("judges.j", price=PRICE, params={"seed": 1}), items=0)
    found = Study.open(study).status()
    assert (found.votes, found.voters, found.runs, found.cost) == (2, 2, 0, pytest.approx(0.04))
    judges = found.work[found.work.role == "judge"]
    assert list(zip(judges.name.str[:2], judges.done, judges.left, strict=True)) == [
        ("j", 0, 2),
        ("j@", 2, 0),
    ]
