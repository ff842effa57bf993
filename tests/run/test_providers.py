"""Each provider's own ways, from its documentation."""

import json
import subprocess
import sys
import time
from datetime import date

import pytest

from arena import Study
from arena._models import suggested
from arena._models.call import Endpoint
from arena._models.rate_limiter import RateLimiter
from arena._models.served import catalog, keys
from arena._models.served.params import Params
from tests.hosted import KEY
from tests.provider import Completion, Fault
from tests.run.studies import imported, make_study, query, verdicts, write_prompt

pytestmark = pytest.mark.slow


def raw(status, body):
    return Fault(status, body=json.dumps(body).encode())


def cap_of(call):
    return call.body.get("max_completion_tokens") or call.body["max_tokens"]


def critiques(study, columns="status, critique"):
    return query(study, f"SELECT {columns} FROM critiques ORDER BY item_id")


@pytest.mark.parametrize("model", [suggested.SMALL, suggested.LARGE])
def test_a_suggested_model_is_listed_with_no_end_date(model):
    assert catalog.price(Endpoint("", model))
    assert catalog.end_date(Endpoint("", model)) is None


@pytest.mark.parametrize(
    ("today", "words"),
    [
        (date(2026, 1, 1), ""),
        (date(2026, 12, 1), "will be retired on"),
        (date(2027, 6, 1), "was due to be retired"),
    ],
)
def test_a_model_near_its_end_gets_a_warning(hosted, study, monkeypatch, today, words):
    monkeypatch.setattr(catalog, "date", type("Date", (date,), {"today": lambda: today}))
    opened = Study.open(make_study(study, hosted.of("openai/gpt-4o-mini", "critics.c")))
    assert [words in warning for warning in opened.run(dry_run=True).warnings] == [True] * bool(words)


def test_a_dry_run_does_not_wait_for_litellm_to_load(hosted, study):
    names = [
        "openai",
        "azure",
        "anthropic",
        "gemini",
        "ollama/c",
        "hosted_vllm/c",
        "openrouter/openai/gpt-5.4",
    ]
    make_study(study, "".join(hosted.of(name, f"critics.c{n}") for n, name in enumerate(names)))
    code = "import sys, arena; work = arena.Study.open(sys.argv[1]).run(dry_run=True, batch=True)\n"
    code += "print(work.calls, 'litellm' in sys.modules)"
    finished = subprocess.run([sys.executable, "-c", code, study], capture_output=True, text=True)
    assert finished.stdout == "21 False\n"


@pytest.mark.parametrize(
    "provider_name", ["openai", "azure", "anthropic", "gemini", "groq", "openrouter", "mistral"]
)
def test_a_judges_missing_key_shows_in_the_dry_run_and_before_critics_are_paid(
    cli, hosted, study, provider_name
):
    toml = hosted.section("critics.c") + hosted.section("judges.j", model=f"{provider_name}/j")
    make_study(study, toml, critiques=imported("x"))
    variable = f"{provider_name.upper()}_API_KEY"
    planned, started = cli("run", "--dry-run", "--study", study), cli("run", "--study", study)
    assert (planned.code, started.code, hosted.count) == (0, 1, 0)
    assert all(f"judges.j: {variable} is not set" in each.err for each in (planned, started))
    (study / ".env").write_text(f"{variable}={KEY}")
    assert "is not set" not in cli("run", "--dry-run", "--study", study).err


@pytest.mark.parametrize(
    ("model", "package"), [("vertex_ai/gemini-3.5-flash", "litellm[google]"), ("azure/j", "azure-identity")]
)
def test_a_sign_in_that_needs_a_package_names_it(cli, hosted, study, monkeypatch, model, package):
    find = keys.importlib.util.find_spec
    monkeypatch.setattr(
        keys.importlib.util, "find_spec", lambda name: None if name in ("google", "azure") else find(name)
    )
    monkeypatch.setenv("AZURE_CLIENT_ID", "an-id")
    make_study(study, hosted.section("critics.c", model=model))
    assert f'pip install "{package}"' in cli("run", "--dry-run", "--study", study).err


def ollama(call):
    """Its context holds 300 words."""
    words = len(call.prompt.split())
    if words > 300 and call.body.get("truncate") is False:
        return raw(400, {"error": "the input length exceeds the context length"})
    return Completion("Wrong.", "length", usage=(min(words, 300), 5))


def with_a_long_item(cli, study, toml):
    make_study(study, toml, items=1)
    (study / "long.csv").write_text(f"item_id,question,answer\nlong,{'Why? ' * 900},So.\n")
    cli("import", study / "long.csv", "--study", study)
    return cli("run", "--study", study)


@pytest.mark.parametrize("model", ["ollama/c", "ollama_chat/c"])
@pytest.mark.parametrize("prompt", ["critique", "alpaca"])
def test_ollama_is_told_not_to_cut_a_prompt_and_a_cut_reply_is_flagged(cli, hosted, study, model, prompt):
    hosted.reply = ollama
    assert "num_ctx" in with_a_long_item(cli, study, hosted.of(model, "critics.c", prompt=prompt)).err
    assert critiques(study, "status, truncated") == [("ok", 1), ("too_long", None)]


def test_a_prompt_that_an_old_ollama_cuts_all_the_same_gives_no_result(cli, hosted, study):
    hosted.reply = lambda call: Completion("Wrong.", usage=(min(len(call.prompt.split()), 300), 5))
    with_a_long_item(cli, study, hosted.of("ollama/c", "critics.c"))
    assert critiques(study) == [("ok", "Wrong."), ("too_long", None)]


def test_ollama_behind_its_openai_route_is_called_by_its_own(cli, hosted, study):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Cut."}}
    compatible = raw(200, {"system_fingerprint": "fp_ollama", "choices": [choice]})
    hosted.reply = lambda call: ollama(call) if "truncate" in call.body else compatible
    with_a_long_item(cli, study, hosted.of("openai/c", "critics.c"))
    assert critiques(study) == [("ok", "Wrong."), ("too_long", None)]


@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 1000 tokens. However, you requested {total} tokens "
        "({prompt} in the messages, {cap} in the completion).",
        "'max_tokens' is too large: {cap}. This model's maximum context length is 1000 tokens and your "
        "request has {prompt} input tokens.",
        "This model's maximum context length is 1000 tokens. However, you requested {cap} output tokens and "
        "your prompt contains at least {counted} input tokens.",
    ],
)
def test_a_cap_that_does_not_fit_the_context_is_lowered_and_the_prompt_is_not(cli, hosted, study, message):
    def reply(call):
        prompt, cap = 990 if "Question 2" in call.prompt else 700, cap_of(call)
        words = message.format(total=prompt + cap, prompt=prompt, cap=cap, counted=max(1001 - cap, 1))
        return Fault(400, words) if prompt + cap > 1000 else "Wrong."

    hosted.reply = reply
    finished = cli("run", "--study", make_study(study, hosted.section("critics.c")))
    assert critiques(study, "status") == [("ok",), ("ok",), ("too_long",)]
    assert finished.err.count("max_tokens is lowered") == 1
    assert all(json.loads(sent)["max_tokens"] <= 300 for (sent,) in critiques(study, "sent")[:2])


def groq(limit):
    def reply(call):
        wanted = 400 + cap_of(call)
        words = (
            f"Request too large for model `m` on tokens per minute (TPM): Limit {limit}, Requested {wanted}."
        )
        return Fault(413, words, "rate_limit_exceeded") if wanted > limit else "[[A]]"

    return reply


def test_a_cap_above_groqs_tokens_a_minute_is_lowered_once(cli, hosted, study):
    hosted.reply = groq(8000)
    make_study(study, hosted.of("groq/openai/gpt-oss-120b", "judges.j"), critiques=imported("xyz"))
    assert (cli("run", "--study", study).code, hosted.count) == (0, 19)


def test_a_limit_that_no_prompt_fits_stops_the_model_early(cli, hosted, study):
    hosted.reply = groq(300)
    make_study(study, hosted.of("groq/m", "judges.j", concurrency=1), items=60, critiques=imported("xy"))
    finished = cli("run", "--study", study)
    assert (hosted.count, "a higher limit on tokens a minute" in finished.err) == (20, True)


def test_a_limit_that_lower_caps_do_not_meet_takes_few_tries(hosted, study):
    hosted.reply = lambda call: Fault(
        413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 6001"
    )
    Study.open(make_study(study, hosted.of("groq/m", "critics.c"), items=1)).run()
    assert (critiques(study, "status"), hosted.count <= 6) == ([("too_long",)], True)


def test_jobs_that_wait_for_a_cache_do_not_outlast_a_model_that_is_stopped(cli, hosted, study):
    hosted.reply = lambda call: Fault(400, "No.")
    make_study(study, hosted.of("openai", "judges.j", concurrency=4), items=30, critiques=imported("xyz"))
    assert "10 calls in a row failed" in cli("run", "--study", study).err
    assert hosted.count < 10 + 4


@pytest.mark.parametrize(("model", "tokens"), [("groq/m", 9100), ("azure/m", 9100), ("hosted_vllm/m", 110)])
def test_pacing_counts_the_whole_cap_where_the_provider_does(hosted, study, monkeypatch, model, tokens):
    counted = []
    acquire = RateLimiter.acquire
    monkeypatch.setattr(RateLimiter, "acquire", lambda self, n: counted.append(n) or acquire(self, n))
    monkeypatch.setattr(RateLimiter, "adjust_tokens", lambda self, n: counted.append(n))
    Study.open(make_study(study, hosted.of(model, "critics.c", params={"max_tokens": 9000}), items=1)).run()
    assert sum(counted) == tokens


@pytest.mark.parametrize(
    ("params", "sent"),
    [
        ({"temperature": 0, "top_p": 0.9}, {"temperature": 0}),
        ({"top_p": 0.9, "stop": ["\n\n", "###"]}, {"top_p": 0.9, "stop_sequences": ["###"]}),
        ({"temperature": 0, "thinking": {"type": "enabled", "budget_tokens": 1024}, "stop": "\n\n"}, {}),
        ({"temperature": 0, "reasoning_effort": "low"}, {}),
    ],
)
@pytest.mark.parametrize("batch", [False, True])
def test_claude_is_not_sent_what_it_refuses(hosted, study, params, sent, batch):
    hosted.reply = lambda call: "Wrong.\n\nMore."
    Study.open(make_study(study, hosted.of("anthropic", "critics.c", params=params), items=1)).run(
        batch=batch
    )
    (call,) = hosted.calls
    assert {
        name: call.body[name] for name in ("temperature", "top_p", "stop_sequences") if name in call.body
    } == sent
    assert critiques(study) == [("ok", "Wrong." if "stop" in params else "Wrong.\n\nMore.")]


def gemini_limit(period, seconds):
    details = [
        {
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": f"GenerateRequests{period}PerProjectPerModel"}],
        },
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{seconds}s"},
    ]
    message = f"You exceeded your current quota. Please retry in {seconds}s."
    return raw(
        429, {"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}
    )


@pytest.mark.parametrize(
    ("model", "fault", "words"),
    [
        ("anthropic", Fault(400, "You have reached your specified API usage limits."), "quota is used up"),
        (
            "anthropic",
            Fault(429, "This request would exceed your account's monthly spend limit."),
            "quota is used up",
        ),
        ("gemini", gemini_limit("PerDay", 1), "daily quota is used up"),
        ("groq/m", Fault(400, "It is no longer supported.", "model_decommissioned"), "Name another model"),
        ("ollama/m", raw(404, {"error": "model 'm' not found"}), "model was not found"),
    ],
)
def test_a_lasting_fault_costs_one_call_and_fails_no_item(cli, hosted, study, model, fault, words):
    hosted.reply = lambda call: fault
    finished = cli("run", "--study", make_study(study, hosted.of(model, "critics.c"), items=20))
    assert (finished.code, hosted.count, critiques(study), words in finished.err) == (1, 1, [], True)


def test_geminis_limit_for_a_minute_is_waited_out_for_as_long_as_it_says(cli, hosted, study):
    times = []
    hosted.reply = lambda call: (
        times.append(time.monotonic()) or (gemini_limit("PerMinute", 0.5) if not call.number else "No.")
    )
    assert cli("run", "--study", make_study(study, hosted.of("gemini", "critics.c"), items=1)).code == 0
    assert times[1] - times[0] >= 0.5


@pytest.mark.parametrize(
    ("name", "listed"),
    [
        ("openai/gpt-5.4", "openai/gpt-5.4"),
        ("anthropic/claude-sonnet-4.6", "anthropic/claude-sonnet-4-6"),
        ("google/gemini-3.5-flash", "gemini/gemini-3.5-flash"),
    ],
)
def test_openrouters_models_have_their_makers_price_and_room_to_think(hosted, study, name, listed):
    opened = Study.open(make_study(study, hosted.of(f"openrouter/{name}", "critics.c"), items=1))
    assert opened.run(max_cost=5).cost == pytest.approx(catalog.price(Endpoint("", listed)).of(100, 10))
    assert (cap_of(hosted.calls[0]), hosted.calls[0].body["transforms"]) == (17_024, [])


@pytest.mark.parametrize("model", ["openai/c", "hosted_vllm/c", "azure/c", "mistral/c"])
def test_content_in_blocks_gives_its_text(cli, hosted, study, model):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    hosted.reply = lambda call: Completion([thinking, {"type": "text", "text": "Wrong."}])
    assert cli("run", "--study", make_study(study, hosted.of(model, "critics.c"), items=1)).code == 0
    assert critiques(study, "critique, prompt_tokens, attempts") == [("Wrong.", 100, 1)]


@pytest.mark.parametrize("batch", [False, True])
def test_a_refusal_is_stored_as_one_with_its_text(hosted, study, batch):
    hosted.reply = lambda call: Completion(None, refusal="I cannot say [[A]].")
    Study.open(make_study(study, hosted.of("openai", "judges.j"), items=1, critiques=imported("xy"))).run(
        batch=batch
    )
    stored = {row[3:] for row in verdicts(study, "winner, status, reply, error")}
    assert stored == {(None, "refused", "I cannot say [[A]].", "The model refused: I cannot say [[A]].")}


def long_judging(study, toml):
    make_study(study, toml, critiques=imported("xyz"))
    rules = "Weigh each claim with care.\n" * 700
    write_prompt(study, "pairwise", rules + "{{ question }}\n{{ critique_a }}\n{{ critique_b }}")
    return Study.open(study)


def test_claude_writes_each_items_start_to_its_cache_once_and_reads_it_after(hosted, study):
    cache = set()

    def reply(call):
        start, _ = call.body["messages"][0]["content"]
        assert start["cache_control"] == {"type": "ephemeral"}
        hit = start["text"] in cache
        time.sleep(0.05)
        cache.add(start["text"])
        return Completion("[[A]]", usage=(5100, 10), cached=5000 * hit, written=5000 * (not hit))

    hosted.reply = reply
    done = long_judging(study, hosted.of("anthropic", "judges.j")).run()
    assert done.cost == pytest.approx((3 * 5000 * 1.25 + 15 * 5000 * 0.1 + 18 * (100 * 1 + 10 * 5)) / 1e6)
    assert all(call.prompt.count("\n") == 702 for call in hosted.calls)


def test_a_start_that_no_other_call_shares_is_not_marked(hosted, study):
    Study.open(make_study(study, hosted.of("anthropic", "critics.c"))).run()
    assert (hosted.count, "cache_control" in str(hosted.calls)) == (3, False)


@pytest.mark.parametrize(
    ("model", "price", "dollars"),
    [
        ("openai/gpt-5.4", {}, 200 * 2.5 + 800 * 0.25 + 10 * 15),
        ("openai/gpt-5.4", {"price": {"input": 10, "output": 20}}, 200 * 10 + 800 * 1 + 10 * 20),
        ("openai/c", {"price": {"input": 10, "output": 20, "cached_input": 4}}, 200 * 10 + 800 * 4 + 10 * 20),
        ("openai/c", {"price": {"input": 10, "output": 20}}, 1000 * 10 + 10 * 20),
    ],
)
@pytest.mark.parametrize("batch", [False, True])
def test_cached_tokens_have_their_own_price(hosted, study, model, price, dollars, batch):
    hosted.reply = lambda call: Completion("Wrong.", usage=(1000, 10), cached=800)
    done = Study.open(make_study(study, hosted.of(model, "critics.c", **price), items=1)).run(batch=batch)
    assert done.cost == pytest.approx(dollars / 1e6 / (1 + batch))


def test_a_limit_moves_past_items_that_always_fail_and_then_gives_each_its_turn(hosted, study):
    hosted.reply = lambda call: Fault(400, "No.") if call.prompt.count("Question 3") == 0 else "[[A]]"
    toml = hosted.section("critics.c") + hosted.section("judges.j")
    opened = Study.open(make_study(study, toml, items=4, critiques=imported("x")))
    for _ in range(6):
        opened.run(limit=1)
    tried = [call.prompt.partition("Question ")[2][0] for call in hosted.calls_to("c")]
    assert "".join(tried) == "012301"


def quiz(cli, study, toml):
    make_study(study, toml, items=0)
    item = {"item_id": "q", "question": "2 + 2?", "choices": ["4", "5"], "key": "A"}
    (study / "quiz.jsonl").write_text(json.dumps(item))
    assert cli("import", study / "quiz.jsonl", "--study", study).code == 0
    return cli("run", "--study", study)


@pytest.mark.parametrize(
    ("model", "limit", "calls"),
    [("openai/gpt-5.4", 20, 1), ("openai/gpt-5.5", 20, 1), ("openai/gpt-5.4", 5, 2), ("azure/gpt-5.4", 5, 1)],
)
def test_token_probabilities_are_asked_for_as_the_provider_allows(cli, hosted, study, model, limit, calls):
    def reply(call):
        if call.body["top_logprobs"] > limit:
            return Fault(400, f"Invalid value for 'top_logprobs': must be less than or equal to {limit}.")
        if cap_of(call) < 16 or (call.model == "gpt-5.5" and call.body["reasoning_effort"] != "none"):
            return Fault(
                400, "Could not finish the message because max_tokens or model output limit was reached."
            )
        return Completion("A", chances={"A": 0.9, "B": 0.1})

    hosted.reply = reply
    finished = quiz(cli, study, hosted.of(model, "scorers.s", metric="choice_logprob"))
    assert (finished.code, hosted.count, query(study, "SELECT DISTINCT score FROM answer_scores")) == (
        0,
        calls,
        [(1,)],
    )


@pytest.mark.parametrize(
    ("model", "params", "advice"),
    [
        ("gpt-5-mini", {}, 'metric = "choice"'),
        ("gpt-5.4", {"reasoning_effort": "high"}, "Remove reasoning_effort"),
    ],
)
def test_a_model_with_no_token_probabilities_gets_advice_that_fits(cli, hosted, study, model, params, advice):
    toml = hosted.of(f"openai/{model}", "scorers.s", metric="choice_logprob", params=params)
    assert (advice in quiz(cli, study, toml).err, hosted.count) == (True, 0)


@pytest.mark.parametrize("base_model", ["gpt-5.4", "azure/gpt-5.4", "openai/gpt-5.4"])
def test_base_model_gives_a_deployment_its_effort_its_room_and_its_price(hosted, study, base_model):
    toml = hosted.of(
        "azure/judge-prod", "critics.c", base_model=base_model, params={"reasoning_effort": "high"}
    )
    done = Study.open(make_study(study, toml, items=1)).run(max_cost=5)
    (call,) = hosted.calls
    assert (call.model, call.body["reasoning_effort"], cap_of(call)) == ("judge-prod", "high", 17_024)
    assert (done.cost, done.warnings) == (pytest.approx((100 * 2.5 + 10 * 15) / 1e6), ())


def test_a_deployment_with_no_base_model_still_gets_its_effort(hosted, study):
    toml = hosted.of("azure/judge-prod", "critics.c", params={"reasoning_effort": "high"})
    opened = Study.open(make_study(study, toml, items=1))
    assert "base_model" in opened.run(dry_run=True).warnings[0]
    opened.run()
    assert hosted.calls[0].body["reasoning_effort"] == "high"


@pytest.mark.parametrize("model", ["ollama/qwen3", "hosted_vllm/qwen3"])
def test_a_logprob_judge_on_ones_own_server_does_not_think(cli, hosted, study, model):
    def reply(call):
        thinks = call.body.get(
            "think", call.body.get("chat_template_kwargs", {}).get("enable_thinking", True)
        )
        return Completion("", "length") if thinks else Completion("A", chances={"A": 0.9, "B": 0.1})

    hosted.reply = reply
    make_study(study, hosted.of(model, "judges.j", mode="logprob"), items=1, critiques=imported("xy"))
    assert cli("run", "--study", study).code == 0


@pytest.mark.parametrize("model", ["openai/gpt-5.6", "azure/gpt-5.6"])
def test_openais_later_models_write_only_each_items_start_to_the_cache(hosted, study, model):
    cache = set()

    def reply(call):
        start, rest = call.body["messages"][0]["content"]
        assert start["prompt_cache_breakpoint"] == call.body["prompt_cache_options"] == {"mode": "explicit"}
        assert "prompt_cache_breakpoint" not in rest
        hit = start["text"] in cache
        cache.add(start["text"])
        return Completion("[[A]]", usage=(5100, 10), cached=5000 * hit, written=5000 * (not hit))

    hosted.reply = reply
    done = long_judging(study, hosted.of(model, "judges.j", price={"input": 1, "output": 5})).run()
    assert done.cost == pytest.approx((3 * 5000 * 1.25 + 15 * 5000 * 0.1 + 18 * (100 * 1 + 10 * 5)) / 1e6)


@pytest.mark.parametrize(("model", "refused"), [("openai/gpt-5.4", 0), ("azure/gpt-5.6", 1)])
def test_a_model_that_takes_no_breakpoint_gets_none(hosted, study, model, refused):
    unknown = Fault(400, "Unknown parameter: 'messages[0].content[0].prompt_cache_breakpoint'.")
    hosted.reply = lambda call: unknown if "prompt_cache" in str(call.body) else "[[A]]"
    assert long_judging(study, hosted.of(model, "judges.j")).run().complete
    assert hosted.count == 18 + refused


@pytest.mark.parametrize("reason", ["repetition", "model_length"])
@pytest.mark.parametrize(
    ("model", "prompt"),
    [("hosted_vllm/c", "critique"), ("hosted_vllm/c", "alpaca"), ("openai/c", "critique")],
)
def test_a_reply_that_the_server_cut_short_is_flagged(hosted, study, reason, model, prompt):
    hosted.reply = lambda call: Completion("No no no", reason)
    Study.open(make_study(study, hosted.of(model, "critics.c", prompt=prompt), items=1)).run()
    assert critiques(study, "status, truncated") == [("ok", 1)]


def test_a_litellm_proxy_is_told_not_to_answer_with_another_model(hosted, study):
    Study.open(make_study(study, hosted.of("litellm_proxy/c", "critics.c"), items=1)).run()
    assert hosted.calls[0].body["disable_fallbacks"] is True


@pytest.mark.parametrize("model", ["claude-haiku-4-5", "claude-sonnet-4-6"])
@pytest.mark.parametrize("effort", ["minimal", "low", "medium", "high", "max"])
def test_claudes_thinking_budget_is_the_one_that_litellm_sends(model, effort):
    endpoint, params = Endpoint("", f"anthropic/{model}"), {"reasoning_effort": effort}
    sent = Params(endpoint, print).native(params)["thinking"].get("budget_tokens", 0)
    assert catalog.thinking_budget(endpoint, params) == sent
