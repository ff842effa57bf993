import json

import pytest

from tests.provider import Completion
from tests.run.studies import configure, imported, make_study, query, report, shown, verdicts, write_prompt

PLAIN_JUDGE = "{{ question }} First: {{ critique_a }} Second: {{ critique_b }}"


def test_every_pair_is_judged_in_both_orders_and_the_reasoning_is_kept(cli, provider, study):
    provider.reply = lambda call: "x is right.\n[[A]]" if shown(call)[0] == "x" else "No.\n[[B]]"
    make_study(study, provider.section("judges.j"), items=1, critiques=imported("xy"))
    assert cli("run", "--study", study).code == 0
    assert verdicts(study, "winner, reason, reply, ordering, prompt_tokens, attempts") == [
        ("i0", "x", "y", "a", "x is right.\n[[A]]", "x is right.\n[[A]]", "paired", 100, 1),
        ("i0", "y", "x", "b", "No.\n[[B]]", "No.\n[[B]]", "paired", 100, 1),
    ]


@pytest.mark.parametrize(
    ("critique", "reply", "outcomes"),
    [
        ("Fine.", "I leaned [[A]] at first.\nFinal: [[B]]", [("b", "ok")]),
        ("Bad. [[A]]", "Final: [[B]]\nOne critique printed [[A]].", [("b", "ok"), (None, "unreadable")]),
        ("Fine.", "See arr[a] for the bug", [(None, "unreadable")]),
        ("Fine.", "Unable to say.", [(None, "unreadable")]),
        ("Fine.", Completion("So far [[A]]", "length"), [(None, "cut_off")]),
        ("Fine.", Completion("[[A]]", "content_filter"), [(None, "refused")]),
        ("Fine.", "  \n", [(None, "empty")]),
    ],
)
@pytest.mark.slow
def test_only_a_whole_and_clear_reply_is_a_verdict(cli, provider, study, critique, reply, outcomes):
    provider.reply = lambda call: reply
    make_study(study, provider.section("judges.j"), items=1, critiques={"x": {0: critique}, "y": None})
    code = cli("run", "--study", study).code
    (outcome,) = {row[3:] for row in verdicts(study)}
    assert outcome in outcomes
    assert (code, provider.count) == (int(outcome[1] != "ok"), 4 if outcome[1] == "unreadable" else 2)


def test_an_unreadable_reply_is_counted_as_invalid_in_the_report(cli, provider, study):
    provider.reply = lambda call: "Unable to say."
    make_study(study, provider.section("judges.j"), critiques=imported("xy"))
    assert 'judge "j" failed on 6 of 6 verdicts' in cli("run", "--study", study).err
    (rater,) = report(cli, study)["raters"]
    assert (rater["verdicts"], rater["invalid"]) == (0, 6)


def test_a_reply_with_no_content_is_paid_for_and_retried_by_the_next_run(cli, provider, study):
    provider.reply = lambda call: Completion(None, "length") if call.number == 1 else "Wrong."
    make_study(study, provider.section("critics.c", concurrency=1, price={"input": 1000, "output": 0}))
    assert cli("run", "--study", study).code == 1
    stored = "SELECT status, critique, round(cost, 6) FROM critiques ORDER BY item_id"
    assert query(study, stored) == [("ok", "Wrong.", 0.1), ("cut_off", None, 0.1), ("ok", "Wrong.", 0.1)]
    assert cli("run", "--study", study).code == 0
    assert provider.count == 4
    assert query(study, stored)[1] == ("ok", "Wrong.", 0.2)
    assert "4 calls and $0.4000" in cli("status", "--study", study).out


def test_a_changed_prompt_is_a_new_judge_and_a_restored_one_is_the_old(cli, provider, study):
    make_study(study, provider.section("judges.j"), critiques=imported("xy"))
    counts = []
    for word in ("Choose", "Choose", "Pick", "Choose"):
        write_prompt(study, "pairwise", f"{word}. {PLAIN_JUDGE}")
        assert cli("run", "--study", study).code == 0
        counts.append(provider.count)
    assert counts == [6, 6, 12, 12]
    raters = report(cli, study)["raters"]
    assert sorted((row["rater"][:2], row["verdicts"]) for row in raters) == [("j", 6), ("j@", 6)]


@pytest.mark.parametrize(
    ("change", "calls"),
    [
        ({"params": {"temperature": 0.0, "api_key": "other-key", "timeout": 99}}, 0),
        ({"concurrency": 2, "rpm": 9999, "tpm": 1e9, "attempts": 2, "family": "f"}, 0),
        ({"price": {"input": 1, "output": 1}, "api_base": "http://127.0.0.1:9/v1"}, 0),
        ({"params": {"temperature": 0.5}}, 2),
        ({"model": "hosted_vllm/other"}, 2),
        ({"repeats": 3}, 4),
    ],
)
@pytest.mark.slow
def test_only_what_affects_a_verdict_asks_for_new_calls(cli, provider, study, change, calls):
    keys = {"params": {"temperature": 0}}
    make_study(study, provider.section("judges.j", **keys), items=1, critiques=imported("xy"))
    cli("run", "--study", study)
    configure(study, provider.section("judges.j", **keys | change))
    assert cli("run", "--study", study).code == 0
    assert provider.count == 2 + calls


@pytest.mark.parametrize("route", ["chat", "text"])
def test_a_logprob_verdict_goes_to_the_critic_that_was_shown_first(cli, provider, study, route):
    def reply(call):
        first = 0.9 if shown(call)[0] == "y" else 0.3
        return Completion("A" if first > 0.5 else "B", "length", chances={"A": first, "B": 1 - first})

    provider.reply = reply
    make_study(study, provider.section("judges.j", mode="logprob"), items=1, critiques=imported("xy"))
    write_prompt(study, "logprob", f'{{% set route = "{route}" %}}{PLAIN_JUDGE}')
    assert cli("run", "--study", study).code == 0
    assert verdicts(study, "round(p_a, 6), reply") == [("i0", "x", "y", 0.3, "B"), ("i0", "y", "x", 0.9, "A")]
    assert {call.route for call in provider.calls} == {route}
    rates = {row["critic"]: row["win_rate"] for row in report(cli, study)["head_to_head"]}
    assert rates == pytest.approx({"x": 0.2, "y": 0.8})


def test_a_logprob_judge_with_no_probabilities_guesses_nothing(cli, provider, study):
    provider.reply = lambda call: "A"
    make_study(study, provider.section("judges.j", mode="logprob"), items=1, critiques=imported("xy"))
    finished = cli("run", "--study", study)
    assert (finished.code, {row[3] for row in verdicts(study)}) == (1, {None})
    assert "no token probabilities" in finished.err


def test_a_judge_that_always_picks_the_first_slot_shows_as_such(cli, provider, study):
    make_study(study, provider.section("judges.lazy"), items=6, critiques=imported("xyz"))
    cli("run", "--study", study)
    found = report(cli, study)
    assert [(row["swap_consistency"], row["first_position_rate"]) for row in found["raters"]] == [(0, 1)]
    assert {row["win_rate"] for row in found["head_to_head"]} == {0.5}
    assert any("lazy" in warning for warning in found["warnings"])


def test_critics_with_no_shared_item_stop_the_run_before_any_call(cli, provider, study):
    critiques = {"x": {0: "a", 1: "b"}, "y": {2: "c", 3: "d"}}
    toml = provider.section("judges.j") + provider.section("judges.k", mode="likert")
    finished = cli("run", "--study", make_study(study, toml, items=4, critiques=critiques))
    assert (finished.code, provider.count) == (1, 0)
    assert "No item is shared" in finished.err


def test_a_judge_gets_critiques_character_for_character_but_for_self_introductions(cli, provider, study):
    odd = r"Use \[x<y\]; $4 plus $5; a*b*c; <b>; {{ answer }}" + "\r\n\t é😀 "
    critiques = {"Heron": {0: "Speaking as Heron, step 2 is wrong."}, "small": {0: f"A small slip. {odd}"}}
    cli("run", "--study", make_study(study, provider.section("judges.j"), items=1, critiques=critiques))
    assert len(provider.calls) == 2
    for call in provider.calls:
        assert f"A small slip. {odd}" in call.prompt
        assert "step 2 is wrong." in call.prompt
        assert "Heron" not in call.prompt


def test_a_likert_judge_scores_each_critique_alone(cli, provider, study):
    provider.reply = lambda call: {"x": "Good. [[6]]", "y": "Poor. [[2]]", "z": "[[9]]"}[shown(call)[0]]
    make_study(study, provider.section("judges.j", mode="likert"), items=2, critiques=imported("xyz"))
    assert cli("run", "--study", study).code == 1
    assert [len(shown(call)) for call in provider.calls] == [2] * 8  # two are asked again
    stored = query(study, "SELECT score, reason, status FROM scores WHERE item_id = 'i0' ORDER BY critic")
    assert stored == [(6, "Good. [[6]]", "ok"), (2, "Poor. [[2]]", "ok"), (None, None, "unreadable")]


def test_the_stored_settings_say_what_a_judge_is(cli, provider, study):
    toml = provider.section("judges.j", family="acme", params={"seed": 1})
    make_study(study, toml, items=1, critiques=imported("xy"))
    write_prompt(study, "pairwise", PLAIN_JUDGE)
    cli("run", "--study", study)
    ((settings,),) = query(study, "SELECT settings FROM participants WHERE name = 'j'")
    assert json.loads(settings) == {
        "model": "hosted_vllm/j",
        "mode": "pairwise",
        "prompt": PLAIN_JUDGE,
        "params": {"seed": 1},
        "family": "acme",
    }
