import json
import socket
import threading
import time

import pytest

from arena._models import scheduler
from tests.provider import DROPPED, MALFORMED, Completion, Fault
from tests.run.studies import configure, imported, make_study, messages, query, verdicts, write_prompt

pytestmark = pytest.mark.slow

KEY = "zq7-a-private-key-0123456789"
QUOTA = Fault(429, "You exceeded your current quota.", "insufficient_quota")


@pytest.mark.parametrize("model", ["openai/j", "hosted_vllm/j"])
def test_passing_faults_are_retried_by_one_layer(cli, provider, study, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    faults = [Fault(500), Fault(429), DROPPED, MALFORMED, Fault(503), Fault(200, body=b'{"choices": []}')]
    provider.reply = lambda call: faults[call.number] if call.number < len(faults) else "Wrong."
    assert (
        cli("run", "--study", make_study(study, provider.section("critics.c", model=model), items=1)).code
        == 0
    )
    assert query(study, "SELECT critique, attempts FROM critiques") == [("Wrong.", 7)]
    assert provider.count == 7


@pytest.mark.parametrize("model", ["openai/c", "hosted_vllm/c"])
@pytest.mark.parametrize("prompt", ["critique", "alpaca"])
def test_a_reply_that_the_server_broke_off_is_tried_again(cli, provider, study, model, prompt):
    overloaded = Fault(200, body=b'{"error": {"message": "Overloaded."}}')
    faults = [Completion("It is wr", "error"), Completion("It is wr", "abort"), overloaded]
    provider.reply = lambda call: faults[call.number] if call.number < len(faults) else "Wrong."
    toml = provider.section("critics.c", model=model, prompt=prompt, params={"api_key": "dummy"})
    cli("run", "--study", make_study(study, toml, items=1))
    assert query(study, "SELECT critique, attempts FROM critiques") == [("Wrong.", 4)]


@pytest.mark.parametrize("prompt", ["critique", "alpaca"])
def test_thinking_is_never_stored_as_a_critique(cli, provider, study, prompt):
    replies = [
        Completion("<think>Let me see", "length"),
        "<think>Hm.</think> Wrong.",
        "It has a <think> tag.",
    ]
    provider.reply = lambda call: replies[call.number]
    cli("run", "--study", make_study(study, provider.section("critics.c", prompt=prompt, concurrency=1)))
    stored = query(study, "SELECT status, critique FROM critiques ORDER BY item_id")
    assert stored == [("cut_off", None), ("ok", "Wrong."), ("ok", "It has a <think> tag.")]


def test_a_long_wait_is_explained_once(cli, provider, study, monkeypatch):
    monkeypatch.setattr(scheduler, "_NOTABLE_WAIT_SECONDS", 0.05)
    throttled = Fault(429, "Slow down.", headers={"Retry-After": "0.05"})
    provider.reply = lambda call: throttled if call.number < 3 else "Wrong."
    finished = cli("run", "--study", make_study(study, provider.section("critics.c")))
    assert (finished.code, finished.err.count("critics.c: a call failed (Slow down.)")) == (0, 1)


def test_a_call_that_times_out_is_retried(cli, provider, study):
    retried = threading.Event()
    provider.reply = lambda call: (retried.set() if call.number else retried.wait(60)) or "Wrong."
    assert (
        cli("run", "--study", make_study(study, provider.section("critics.c", timeout=1), items=1)).code == 0
    )
    assert query(study, "SELECT attempts FROM critiques")[0][0] > 1


@pytest.mark.parametrize(
    ("fault", "calls", "status"),
    [
        (Fault(500), 8, "error"),
        (Fault(400, "Odd request."), 1, "error"),
        (Fault(422, "Odd request."), 1, "error"),
        (Fault(400, "This model's maximum context length is 8 tokens."), 1, "too_long"),
        (Fault(400, "The request exceeds the available context size."), 1, "too_long"),
        (Fault(400, "Rejected by our content policy."), 1, "refused"),
    ],
)
def test_a_fault_of_one_item_is_recorded_and_the_run_goes_on(cli, provider, study, fault, calls, status):
    provider.reply = lambda call: fault if "Question 0" in call.prompt else "Wrong."
    assert cli("run", "--study", make_study(study, provider.section("critics.c"))).code == 1
    assert query(study, "SELECT status FROM critiques ORDER BY item_id") == [(status,), ("ok",), ("ok",)]
    assert provider.count == calls + 2


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (Fault(401, "Incorrect API key provided."), "key is missing or was refused"),
        (Fault(403, "Your project may not use it."), "access was denied"),
        (Fault(404, "The model `j` does not exist."), "model was not found"),
        (Fault(400, "Invalid model name passed in model=j."), "model was not found"),
    ],
)
def test_a_wrong_key_or_name_costs_one_call_and_one_line(cli, provider, study, fault, words):
    provider.reply = lambda call: fault
    make_study(study, provider.section("judges.j", concurrency=16), items=50, critiques=imported("xy"))
    finished = cli("run", "--study", study)
    assert (finished.code, finished.out, provider.count, verdicts(study)) == (1, "", 1, [])
    (line,) = messages(finished)
    assert line.startswith("error: judges.j: ")
    assert words in line


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"model": "openai/c"}, "OPENAI_API_KEY"),
        ({"api_key_env": "ARENA_UNSET_KEY"}, "ARENA_UNSET_KEY is not set"),
        ({"prompt": "critiqe"}, 'Did you mean "critique"?'),
    ],
)
def test_a_missing_key_or_prompt_is_one_line_and_no_call(cli, provider, study, keys, words):
    finished = cli("run", "--study", make_study(study, provider.section("critics.c", **keys), items=20))
    assert (finished.code, provider.count, len(finished.err.splitlines())) == (1, 0, 1)
    assert words in finished.err


def test_a_server_that_is_down_is_one_line(cli, provider, study):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        toml = provider.section("critics.c", api_base=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        finished = cli("run", "--study", make_study(study, toml, items=20))
    (line,) = messages(finished)
    assert "cannot be reached" in line


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{{ critique_a }} {{ critique_b }} {{ anser }}", 'Did you mean "answer"?'),
        ("{{ critique_a }} {{ critique_b", "line 1"),
        ("{{ critique_a }} {critique_b}", "never shows {{ critique_b }}"),
        ('{% set params = {"model": "other"} %}{{ critique_a }} {{ critique_b }}', 'sets "model" itself'),
    ],
)
def test_a_broken_judge_prompt_stops_the_run_before_critics_are_paid(cli, provider, study, text, words):
    make_study(study, provider.section("critics.c") + provider.section("judges.j"), critiques=imported("x"))
    write_prompt(study, "pairwise", text)
    finished = cli("run", "--study", study)
    assert (finished.code, provider.count) == (1, 0)
    assert words in finished.err
    assert query(study, "SELECT name FROM participants") == [("x",)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{{ output }} {{ anser }}", 'Did you mean "answer"?'),
        ("Is {output} rude?", "never shows {{ output }}"),
    ],
)
def test_a_broken_scorer_prompt_stops_the_run_before_critics_are_paid(cli, provider, study, text, words):
    scorer = provider.section("scorers.s", metric="aspect", aspect="Is it rude?")
    write_prompt(make_study(study, provider.section("critics.c") + scorer), "aspect", text)
    finished = cli("run", "--study", study)
    assert (finished.code, provider.count, len(finished.err.splitlines())) == (1, 0, 1)
    assert words in finished.err


def test_a_judges_unset_key_stops_the_run_before_critics_are_paid(cli, provider, study):
    toml = provider.section("critics.c") + provider.section("judges.j", api_key_env="ARENA_UNSET_KEY")
    make_study(study, toml, critiques=imported("x"))
    assert cli("run", "--dry-run", "--study", study).code == 0
    assert (cli("run", "--study", study).code, provider.count) == (1, 0)


def test_an_exhausted_quota_stops_that_model_alone(cli, provider, study):
    provider.reply = lambda call: (
        QUOTA if call.model == "poor" and len(provider.calls_to("poor")) > 2 else "No."
    )
    make_study(
        study, provider.section("critics.poor", concurrency=1) + provider.section("critics.rich"), items=10
    )
    finished = cli("run", "--study", study)
    assert (finished.code, len(provider.calls_to("poor")), len(provider.calls_to("rich"))) == (1, 3, 10)
    assert 'critic "poor" was stopped: its quota is used up' in finished.err
    assert query(study, "SELECT count(*) FROM work_claims") == [(0,)]


def test_a_model_that_fails_every_call_is_stopped_but_hopeless_items_block_nothing(cli, provider, study):
    hopeless = [f"Question {n}?" for n in range(12)]
    provider.reply = lambda call: Fault(400, "No.") if any(q in call.prompt for q in hopeless) else "Wrong."
    make_study(study, provider.section("critics.c", concurrency=1), items=20)
    assert "10 calls in a row failed" in cli("run", "--study", study).err
    assert provider.count == 10
    cli("run", "--study", study)
    assert query(study, "SELECT count(critique) FROM critiques") == [(8,)]


def test_skipped_items_do_not_hide_a_grader_that_fails_every_call(cli, provider, study):
    provider.reply = lambda call: Fault(400, "No.")
    make_study(
        study, provider.section("scorers.s", metric="accuracy", target="answer", concurrency=1), items=0
    )
    rows = "".join(f"i{n},Why?,So.,{'So.' * (n % 2)}\n" for n in range(40))
    (study / "items.csv").write_text(f"item_id,question,answer,reference_answer\n{rows}")
    cli("import", study / "items.csv", "--study", study)
    assert (cli("run", "--study", study).code, provider.count) == (1, 10)


def test_retry_after_holds_back_every_call_to_that_model(cli, provider, study):
    times = []

    def reply(call):
        times.append(time.monotonic())
        return Fault(429, headers={"Retry-After": "1"}) if call.number == 0 else "Wrong."

    provider.reply = reply
    assert cli("run", "--study", make_study(study, provider.section("critics.c"))).code == 0
    assert min(times[1:]) - times[0] >= 1


def test_a_parameter_that_litellm_knows_to_be_refused_is_dropped_with_a_notice(cli, provider, study):
    params = {"temperature": 0, "seed": 5, "api_key": "dummy"}
    finished = cli(
        "run",
        "--study",
        make_study(study, provider.section("critics.c", model="openai/o3-mini", params=params)),
    )
    assert (finished.code, provider.count, finished.err.count("refuses temperature")) == (0, 3, 1)
    assert "temperature" not in provider.calls[0].body
    sent = json.loads(query(study, "SELECT sent FROM critiques")[0][0])
    assert sent["seed"] == provider.calls[0].body["seed"] == 5
    assert "temperature" not in sent


def test_parameters_that_the_server_refuses_are_dropped_or_renamed(cli, provider, study):
    def reply(call):
        if "temperature" in call.body:
            return Fault(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        if "max_tokens" in call.body:
            return Fault(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return "Wrong."

    provider.reply = reply
    make_study(study, provider.section("critics.c", params={"temperature": 0, "max_tokens": 50}))
    finished = cli("run", "--study", study)
    assert (finished.code, provider.count, finished.err.count("refuses")) == (0, 5, 2)
    ((sent,),) = query(study, "SELECT DISTINCT sent FROM critiques")
    assert json.loads(sent) == {"model": "hosted_vllm/c", "max_completion_tokens": 50}


@pytest.mark.parametrize(
    ("keys", "dotenv"),
    [
        ({"model": "openai/c"}, f"OPENAI_API_KEY={KEY}"),
        ({"api_key_env": "MINE"}, f"MINE={KEY}"),
        ({"params": {"api_key": KEY}}, ""),
        ({"model": "openai/c", "params": {"api_key": "x", "extra_headers": {"Authorization": KEY}}}, ""),
    ],
)
def test_a_key_is_sent_but_never_stored_or_printed(cli, provider, study, keys, dotenv):
    provider.reply = lambda call: Fault(400, f"Bad call by {call.key}.") if call.number else "Wrong."
    make_study(study, provider.section("critics.c", **keys), items=2)
    (study / ".env").write_text(dotenv)
    finished = cli("run", "--study", study)
    assert {call.key for call in provider.calls} == {KEY}
    assert "Bad call by [key]." in finished.err
    assert KEY not in finished.out + finished.err
    assert not any(KEY.encode() in file.read_bytes() for file in study.glob("study.db*"))


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        (f'[critics.c]\nmodel = "a/b"\napi_key_env = "{KEY}"', "not the key itself"),
        (f'[critics.c]\nmodel = "a/b"\napi_key = "{KEY}"', 'Did you mean "api_key_env"?'),
        ('[critics.c]\nmodel = "a/b"\nparams = { stream = true }', 'sets "stream" itself'),
        ('[critics.c]\nmodel = "a/b"\napi_base = "127.0.0.1:8000"', "http://"),
        ('[critics.c]\nmodel = "a/b"\nparams = { stop = 5 }', "a list of texts"),
        ('[critics.c]\nmodel = "a/b"\nparams = { timeout = "5" }', "a number of seconds"),
        ('pairing = "baseline"', 'baseline = "NAME"'),
        ('pairing = "sample"', "pairs_per_item"),
        ("pairs_per_item = 2", 'needs pairing = "sample"'),
        ('retired = ["xx"]', 'Did you mean "x"?'),
    ],
)
def test_a_wrong_setting_says_what_to_do(cli, study, toml, words):
    configure(make_study(study, "", items=0, critiques={"x": None}), toml)
    finished = cli("run", "--dry-run", "--study", study)
    assert finished.code == 1
    assert words in finished.err
    assert KEY not in finished.err
