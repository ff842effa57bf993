import json
import math
import os
import signal
import threading
import time
from collections import Counter

import pytest

import tests.hosted
from arena import Study
from arena._models.batches.openai import OpenAIBatches
from tests.hosted import KEY, MODELS
from tests.provider import DROPPED, Completion, Fault
from tests.run.studies import (
    configure,
    exit_code,
    imported,
    make_study,
    messages,
    query,
    short_judge_prompt,
    shown,
    start_run,
    verdicts,
    wait_until,
    write_prompt,
)

pytestmark = pytest.mark.slow

PRICE = {"input": 100, "output": 1000}  # $0.01 in a batch, for the mock's usual 100 and 10 tokens
every_provider = pytest.mark.parametrize("name", MODELS)


def by_name(call):
    first, second, _ = shown(call)
    return "[[A]]" if first < second else "[[B]]"


def judged(hosted, study, name="openai", items=3, top="", **keys):
    hosted.reply = by_name
    return make_study(
        study, top + hosted.of(name, "judges.j", **keys), items=items, critiques=imported("xyz")
    )


def assert_all_stored_and_paid_once(hosted, study, count=18):
    stored = verdicts(study)
    assert [winner for *_, winner, _ in stored] == ["a" if a < b else "b" for _, a, b, *_ in stored]
    assert len(stored) == len({shown(call) for call in hosted.calls}) == hosted.count == count
    assert query(study, "SELECT name FROM batches UNION ALL SELECT batch FROM batch_calls") == []


def leave_open(cli, hosted, study):
    """Send the batches, and end the run before they are collected."""
    hosted.at = lambda step: step == "poll" and Fault(401, "Incorrect API key provided.")
    finished = cli("run", "--batch", "--study", study)
    assert (finished.code, "has an open batch" in finished.err) == (1, True)
    hosted.at = lambda step: None


@every_provider
def test_results_in_any_order_are_stored_at_half_the_price(cli, hosted, study, name):
    hosted.polls_to_end = 3
    opened = Study.open(judged(hosted, study, name))
    usual, halved = opened.run(dry_run=True), opened.run(dry_run=True, batch=True)
    assert halved.cost == pytest.approx(usual.cost / 2)
    done = opened.run(batch=True)
    assert (done.complete, done.calls, hosted.usual_calls, len(hosted.batches)) == (True, 18, 0, 1)
    assert_all_stored_and_paid_once(hosted, study)
    assert {call.key for call in hosted.calls} == {KEY}
    assert not any(KEY.encode() in file.read_bytes() for file in study.glob("study.db*"))

    in_full = Study.open(judged(hosted, study.with_name("usual"), name)).run()
    assert [done.cost, opened.status().cost] == pytest.approx([in_full.cost / 2] * 2)
    sent = [{key: value for key, value in call.body.items() if key != "stream"} for call in hosted.calls]
    assert all(body in sent[18:] for body in sent[:18])


def test_work_that_depends_on_a_batch_goes_on_and_other_models_run_as_usual(cli, hosted, study):
    hosted.reply = lambda call: "[[A]]" if "<critique_A>" in call.prompt else "It is\u2028wrong."
    toml = hosted.of("gemini", "answerer") + hosted.of("anthropic", "critics.a")
    toml += hosted.section("critics.b") + hosted.of("openai", "judges.j")
    finished = cli("run", "--batch", "--study", make_study(study, toml, answers=False))
    assert (finished.code, hosted.usual_calls) == (0, 3)
    assert [batch.size for batch in hosted.batches.values()] == [3, 3, 6]
    assert "Called as usual, with no batch and no discount: hosted_vllm/b (critics.b)." in finished.err
    assert query(study, "SELECT DISTINCT critique FROM critiques") == [("It is\u2028wrong.",)]


def test_a_server_with_no_batch_route_is_called_as_usual(cli, hosted, study):
    hosted.at = lambda step: Fault(404, "Not Found")
    finished = cli("run", "--batch", "--study", judged(hosted, study))
    assert (finished.code, hosted.usual_calls, "takes no batch" in finished.err) == (0, 18, True)


@every_provider
def test_failures_in_a_batch_are_stored_as_such_and_only_they_are_sent_again(cli, hosted, study, name):
    judged(hosted, study, name)
    odd = [
        Fault(500),
        Fault(400, "The prompt is too long."),
        Completion("It", "length"),
        Completion("", "content_filter"),
    ]
    hosted.reply = lambda call: odd[call.number] if call.number < len(odd) else by_name(call)
    assert cli("run", "--batch", "--study", study).code == 1
    statuses = Counter(status for *_, status in verdicts(study))
    assert statuses == {"ok": 14, "error": 1, "too_long": 1, "cut_off": 1, "refused": 1}
    assert (cli("run", "--batch", "--study", study).code, hosted.count) == (0, 22)


@every_provider
@pytest.mark.parametrize("ending", ["expired", "cancelled"])
def test_a_batch_that_ends_early_keeps_its_results(cli, hosted, study, name, ending):
    hosted.fate = lambda size: ("completed", size, None) if hosted.batches else (ending, 5, None)
    finished = cli("run", "--batch", "--study", judged(hosted, study, name))
    assert (finished.code, ending in finished.err, len(hosted.batches)) == (1, True, 1)
    assert cli("run", "--batch", "--study", study).code == 0
    assert_all_stored_and_paid_once(hosted, study)


@pytest.mark.parametrize(("limit", "value"), [("most_calls", 5), ("most_bytes", 5800)])
def test_a_batch_keeps_to_the_limits_on_size(cli, hosted, study, monkeypatch, limit, value):
    monkeypatch.setattr(OpenAIBatches, limit, value)
    assert cli("run", "--batch", "--study", short_judge_prompt(judged(hosted, study))).code == 0
    assert [batch.size for batch in hosted.batches.values()] == [5, 5, 5, 3]
    assert_all_stored_and_paid_once(hosted, study)


def test_a_batch_too_large_for_the_accounts_queue_is_sent_in_parts(cli, hosted, study):
    def fate(size):
        queued = sum(batch.size for batch in hosted.batches.values() if not hosted.has_ended(batch))
        full = {"code": "token_limit_exceeded", "message": "Enqueued token limit reached."}
        return ("failed", 0, full) if size + queued > 5 else ("completed", size, None)

    hosted.fate = fate
    assert cli("run", "--batch", "--study", judged(hosted, study)).code == 0
    assert_all_stored_and_paid_once(hosted, study)


QUEUE_IS_FULL = {
    "code": "token_limit_exceeded",
    "message": "Enqueued token limit reached for the model. Limit: 90,000 enqueued tokens.",
}


def queue_of(hosted, room):
    def fate(size):
        queued = sum(b.size for b in hosted.batches.values() if not (b.error or hosted.has_ended(b)))
        return ("failed", 0, QUEUE_IS_FULL) if size + queued > room() else ("completed", size, None)

    return fate


def accepted(hosted):
    return [batch.size for batch in hosted.batches.values() if not batch.error]


def test_a_batch_that_meets_a_passing_limit_waits_as_long_as_it_is_told_and_goes_whole(cli, hosted, study):
    delay = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.4s"}
    body = json.dumps({"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "details": [delay]}}).encode()
    tries = []

    def at(step):
        if step == "create":
            tries.append(time.monotonic())
            return tries[-1] < tries[0] + 0.4 and Fault(429, body=body)
        return None

    hosted.at = at
    assert cli("run", "--batch", "--study", judged(hosted, study, "gemini")).code == 0
    assert (accepted(hosted), len(tries)) == ([18], 2)


def test_a_batch_waits_for_the_queue_that_another_judge_filled_and_goes_whole(cli, hosted, study):
    hosted.fate, hosted.polls_to_end = queue_of(hosted, lambda: 20), 4
    toml = hosted.of("openai", "judges.j") + hosted.of("openai", "judges.k", params={"seed": 1})
    assert cli("run", "--batch", "--study", make_study(study, toml, critiques=imported("xyz"))).code == 0
    assert (accepted(hosted), hosted.count, hosted.files) == ([18, 18], 36, {})


def test_a_batch_waits_for_the_queue_that_another_study_filled_and_goes_whole(cli, hosted, study):
    hosted.fate = lambda size: ("completed", 0, None)
    hosted.start("theirs", [(f"t{n}", {}) for n in range(15)], "").polls = -7
    hosted.fate = queue_of(hosted, lambda: 20)
    finished = cli("run", "--batch", "--study", judged(hosted, study))
    assert (finished.code, accepted(hosted), len(hosted.batches)) == (0, [15, 18], 3)
    assert "queue is full" in finished.err


def test_batches_that_were_halved_grow_again_when_there_is_room(cli, hosted, study):
    hosted.fate = queue_of(hosted, lambda: 1000 if accepted(hosted) else 1)
    assert cli("run", "--batch", "--study", judged(hosted, study, items=10)).code == 0
    assert accepted(hosted) == [1, 2, 4, 8, 16, 29]


@pytest.mark.parametrize("name", ["openai", "azure"])
def test_a_batchs_files_are_deleted_once_it_is_collected_and_not_before(cli, hosted, study, name):
    faults = [Fault(429)]
    hosted.at = lambda step: (step == "create" and faults and faults.pop()) or (step == "poll" and Fault(401))
    cli("run", "--batch", "--study", judged(hosted, study, name))
    assert len(hosted.files) == 3
    hosted.at = lambda step: None
    assert (cli("run", "--study", study).code, hosted.files) == (0, {})


@pytest.mark.parametrize(
    "params", [{"reasoning_effort": "high"}, {"thinking": {"type": "enabled", "budget_tokens": 20_000}}]
)
@pytest.mark.parametrize("batch", [False, True])
def test_a_budget_never_lowers_claudes_cap_to_its_thinking_budget(hosted, study, params, batch):
    judged(hosted, study, "anthropic", items=6, params=params)
    hosted.reply = lambda call: Completion("[[A]]", usage=(100, 600))
    done = Study.open(study).run(batch=batch, max_cost=0.25 if "thinking" in params else 0.06)
    assert len({call.body["max_tokens"] for call in hosted.calls}) > 1
    assert all(call.body["max_tokens"] > call.body["thinking"]["budget_tokens"] for call in hosted.calls)
    assert done.work.failed.sum() == 0


SCHEMA = {"type": "json_schema", "json_schema": {"name": "v", "schema": {"type": "object", "properties": {}}}}


@pytest.mark.parametrize(
    ("model", "params"),
    [
        ("openai/gpt-5.4-pro", {"reasoning_effort": "high", "response_format": SCHEMA}),
        ("openai/responses/gpt-5.4", {}),
        ("azure/deep", {"base_model": "gpt-5.4-pro", "reasoning_effort": "high"}),
        ("azure/prod", {"base_model": "gpt-5.4", "reasoning_effort": "high"}),
        ("openai/gpt-5.6", {}),
        ("anthropic", {"response_format": SCHEMA}),
        ("anthropic", {"response_format": {"type": "json_object"}}),
        ("anthropic/claude-3-haiku-20240307", {"response_format": SCHEMA}),
    ],
)
def test_a_call_in_a_batch_is_the_usual_call(hosted, study, model, params):
    def reply(call):
        text = {"flaw": "The sum."} if "tools" in call.body else "Wrong."
        return Completion(text, "length" if "Question 1" in call.prompt else "stop")

    hosted.reply, found = reply, []
    for batch in (False, True):
        path = make_study(study.with_name(str(batch)), hosted.of(model, "critics.c", params=params), items=2)
        hosted.calls.clear()
        hosted.exchanges.clear()
        assert Study.open(path).run(batch=batch).complete
        betas = {each.headers["anthropic-beta"] for each in hosted.exchanges if each.sent} - {None}
        bodies = [call.body for call in sorted(hosted.calls, key=lambda call: call.prompt)]
        stored = query(path, "SELECT critique, truncated, completion_tokens FROM critiques ORDER BY item_id")
        found.append((bodies, betas, [(text, tokens) for text, _, tokens in stored]))
    assert found[0] == found[1]
    assert ([cut for _, cut, _ in stored], len(hosted.batches)) == ([0, 1], 1)


@pytest.mark.parametrize("name", ["openai", "gemini"])
def test_a_batch_that_is_refused_whole_says_why_and_fails_no_item(cli, hosted, study, name):
    hosted.fate = lambda size: ("failed", 0, {"code": "invalid", "message": "No batches for this one."})
    finished = cli("run", "--batch", "--study", judged(hosted, study, name))
    assert (finished.code, len(hosted.batches), verdicts(study)) == (1, 1, [])
    assert "No batches for this one." in finished.err


def test_a_wrong_key_is_one_line(cli, hosted, study):
    hosted.at = lambda step: Fault(401, f"Incorrect API key provided: {KEY}.")
    finished = cli("run", "--batch", "--study", judged(hosted, study, "anthropic"))
    (line,) = messages(finished)
    assert ("key is missing or was refused" in line, KEY in line) == (True, False)
    assert Study.open(study).status().batches == ()


def test_a_parameter_that_a_batch_refuses_is_dropped(cli, hosted, study):
    judged(hosted, study, params={"seed": 1})
    hosted.reply = lambda call: (
        Fault(400, "Unsupported parameter: 'seed'.") if "seed" in call.body else "[[A]]"
    )
    finished = cli("run", "--batch", "--study", study)
    assert (finished.code, len(hosted.batches), finished.err.count("refuses seed")) == (0, 2, 1)


@every_provider
@pytest.mark.parametrize("step", ["create", "created"])
def test_a_batch_whose_creation_was_never_answered_is_looked_for_before_it_is_sent_again(
    cli, hosted, study, name, step
):
    faults = [DROPPED]

    def at(now):
        if now == step and faults:
            for number in range(3):  # other people's, of the same size
                hosted.start("theirs", [(f"t{number}-{n}", {}) for n in range(18)], "")
            return faults.pop()
        return None

    hosted.at = at
    hosted.fate = lambda size: (
        "completed",
        0 if faults and (hosted.batches or step == "create") else size,
        None,
    )
    hosted.polls_to_end = 2
    assert cli("run", "--batch", "--study", judged(hosted, study, name)).code == 0
    assert_all_stored_and_paid_once(hosted, study)


def test_a_damaged_or_stray_line_of_results_costs_only_its_own_call(cli, hosted, study, monkeypatch):
    def lines(rows):
        stray = [{**row, "custom_id": f"another-{number}"} for number, row in enumerate(rows)]
        return whole(stray) + whole(rows)[5:]

    whole = tests.hosted._lines
    monkeypatch.setattr(tests.hosted, "_lines", lines)
    assert cli("run", "--batch", "--study", judged(hosted, study)).code == 1
    right = [
        winner == ("a" if a < b else "b") for _, a, b, winner, status in verdicts(study) if status == "ok"
    ]
    assert right == [True] * 17


def test_a_scorer_that_asks_a_model_goes_in_a_batch(cli, hosted, study):
    hosted.reply = lambda call: "[[YES]]"
    toml = hosted.of("openai", "scorers.s", metric="aspect", aspect="Is it rude?")
    cli("run", "--batch", "--study", make_study(study, toml, critiques=imported("xy")))
    assert (query(study, "SELECT count(score) FROM scores"), hosted.usual_calls) == ([(6,)], 0)


def test_passing_faults_at_every_step_lose_nothing(cli, hosted, study):
    faults = {step: [Fault(503), DROPPED, Fault(429)] for step in ("upload", "poll", "results")}
    hosted.at = lambda step: faults.get(step) and faults[step].pop()
    assert cli("run", "--batch", "--study", judged(hosted, study)).code == 0
    assert_all_stored_and_paid_once(hosted, study)


def test_status_shows_an_open_batch_and_a_usual_run_collects_it_after_a_restore(
    cli, hosted, study, database_url, tmp_path
):
    leave_open(cli, hosted, judged(hosted, study, price=PRICE))
    assert f"judges.j has an open batch ({next(iter(hosted.batches))})" in cli("status", "--study", study).out
    assert Study.open(study).run(dry_run=True).calls == 0
    assert cli("backup", tmp_path / "copy.db", "--study", study).code == 0
    top = f'database = "{database_url}"\n' if database_url else ""
    restored = make_study(tmp_path / "restored", top + hosted.of("openai", "judges.j", price=PRICE), items=0)
    assert cli("restore", tmp_path / "copy.db", "--study", restored).code == 0
    assert Study.open(restored).run().cost == pytest.approx(0.18)
    assert_all_stored_and_paid_once(hosted, restored)
    assert "Batch" not in cli("status", "--study", restored).out


def test_a_batch_unknown_under_another_key_is_not_sent_again(cli, hosted, study):
    leave_open(cli, hosted, judged(hosted, study))
    hosted.batches.clear()
    configure(study, hosted.of("openai", "judges.j", params={"api_key": "another-project"}))
    finished = cli("run", "--batch", "--study", study)
    assert (finished.code, hosted.count, "another key or address" in finished.err) == (1, 18, True)
    configure(study, hosted.of("openai", "judges.j"))
    assert "no longer at the provider" in cli("run", "--batch", "--study", study).err


def test_replies_to_earlier_settings_are_kept_until_those_come_back(cli, hosted, study):
    leave_open(cli, hosted, judged(hosted, study, price=PRICE))
    configure(study, hosted.of("openai", "judges.j", price=PRICE, params={"seed": 1}))
    assert "18 replies, for $0.18" in cli("run", "--batch", "--study", study).err
    configure(study, hosted.of("openai", "judges.j", price=PRICE))
    assert (cli("run", "--study", study).code, hosted.count, len(verdicts(study))) == (0, 36, 36)


def test_adaptive_pairing_keeps_to_the_pairs_that_are_in_a_batch(cli, hosted, study, monkeypatch):
    monkeypatch.setattr(OpenAIBatches, "most_calls", 8)
    judged(hosted, study, items=20, top='pairing = "adaptive"\n')
    leave_open(cli, hosted, study)
    for number, batch in enumerate(hosted.batches.values()):
        batch.polls = -2 * number  # they end one by one, so the ratings change meanwhile
    assert cli("run", "--batch", "--study", study).code == 0
    assert_all_stored_and_paid_once(hosted, study, 40)


def test_a_prompt_that_changes_each_time_is_not_sent_for_ever(cli, hosted, study):
    make_study(study, hosted.of("openai", "critics.c"))
    write_prompt(
        study, "critique", "{{ answer }} {% for _ in range(9) %}{{ range(999) | random }}{% endfor %}"
    )
    finished = cli("run", "--batch", "--study", study)
    assert (finished.code, hosted.count, "prompt changed" in finished.err) == (1, 3, True)


@pytest.mark.parametrize("tokens", [10, 300])
def test_max_cost_holds_at_the_batch_price(hosted, study, tokens):
    def reply(call):
        cap = call.body["max_completion_tokens"]
        return Completion("[[A]]", "stop" if tokens <= cap else "length", usage=(100, min(tokens, cap)))

    judged(hosted, study, items=40, price=PRICE)
    hosted.reply = reply
    done = Study.open(study).run(batch=True, max_cost=2)
    assert not done.complete and "--max-cost" in done.warnings[-1]
    assert 1.5 <= done.cost <= 2
    assert done.cost == pytest.approx(hosted.count * (0.005 + tokens * 0.0005))


def test_a_usual_model_shares_the_budget_with_a_batch(hosted, study):
    short = {"price": PRICE, "params": {"max_tokens": 10}}
    toml = hosted.of("openai", "judges.j", **short) + hosted.section("judges.k", **short)
    done = Study.open(make_study(study, toml, items=40, critiques=imported("xy"))).run(batch=True, max_cost=1)
    assert 0.85 <= done.cost <= 1


def test_two_runs_at_once_send_each_call_once(hosted, study):
    hosted.polls_to_end = 3
    judged(hosted, study, items=60)
    assert [exit_code(run) for run in [start_run(study, "--batch") for _ in range(2)]] == [0, 0]
    assert_all_stored_and_paid_once(hosted, study, 360)


def test_kills_at_every_step_lose_nothing_and_pay_nothing_twice(cli, hosted, study):
    judged(hosted, study)
    for step in ("upload", "created", "list", "poll", "results"):
        reached, killed = threading.Event(), threading.Event()
        hosted.at = lambda now, step=step, reached=reached, killed=killed: (
            now == step and (reached.set() or killed.wait(60))
        )
        process = start_run(study, "--batch")
        assert reached.wait(120)
        process.kill()
        assert exit_code(process) == -signal.SIGKILL
        killed.set()
    assert cli("run", "--study", study).code == 0
    assert_all_stored_and_paid_once(hosted, study)


def test_ctrl_c_leaves_a_batch_for_the_next_run(cli, hosted, study):
    hosted.polls_to_end = math.inf
    process = start_run(judged(hosted, study), "--batch")
    wait_until(lambda: any(batch.polls for batch in hosted.batches.values()))
    os.kill(process.pid, signal.SIGINT)
    assert exit_code(process) == 1
    hosted.polls_to_end = 1
    assert cli("run", "--study", study).code == 0
    assert_all_stored_and_paid_once(hosted, study)
