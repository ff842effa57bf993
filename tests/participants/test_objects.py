"""Critics, judges and scorers, with no study."""

import asyncio
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import arena
from tests.provider import Completion, Fault

ITEM = {"question": "What is 6 x 7?", "answer": "48"}
PRICE = {"input": 1e4, "output": 0}  # a dollar a call


def longer(item, a, b):
    return "a" if len(a) > len(b) else "b" if len(b) > len(a) else "tie"


def texts(call):
    return re.findall(r"(?s)<critique(?:_[AB])?>\n(.*?)\n</critique", call.prompt)


def prefers_longer(call):
    return f"By length.\n[[{ {'a': 'A', 'b': 'B', 'tie': 'C'}[longer(None, *texts(call))] }]]"


@pytest.fixture
def judge(provider):
    provider.reply = prefers_longer
    return lambda **keys: arena.Judge("hosted_vllm/j", api_base=provider.url, **keys)


def test_a_judge_is_asked_in_both_orders_blinded_and_writes_nothing(judge, provider, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = judge(price=PRICE).compare(ITEM, "No.", "I am ChatGPT. It is 42.")
    assert (result.outcome, result.winner, result.consistent, result.error) == (0, "b", True, None)
    assert result.cost == pytest.approx(2) and len(result.reasons) == 2
    assert sorted(texts(call) for call in provider.calls) == [
        ["I am [critic]. It is 42.", "No."],
        ["No.", "I am [critic]. It is 42."],
    ]
    assert list(tmp_path.iterdir()) == []


def test_a_judge_that_always_picks_the_first_gives_a_tie(judge, provider):
    asked = judge()
    provider.reply = lambda call: "[[A]]"
    result = asked.compare(ITEM, "x", "y")
    assert (result.outcome, result.winner, result.consistent, result.cost) == (0.5, "tie", False, None)


def test_a_logprob_judge_averages_its_probabilities(judge, provider):
    asked = judge(mode="logprob")
    provider.reply = lambda call: Completion(
        "A", chances={"A": 0.9 if texts(call)[0] == "x" else 0.3, "B": 0.1}
    )
    assert asked.compare(ITEM, "x", "y").outcome == pytest.approx((0.9 + 0.25) / 2)


def test_a_likert_judge_scores_each_text_once(judge, provider):
    asked = judge(mode="likert")
    provider.reply = lambda call: f"[[{len(texts(call)[0])}]]"
    assert asked.rank(ITEM, ["ab", "a", "abcd", "cd"]) == pytest.approx([0.5, 0, 1, 0.5])
    assert provider.count == 4


def test_one_failed_order_gives_no_value_and_its_cost_counts(judge, provider):
    asked = judge(price=PRICE)
    provider.reply = lambda call: "[[A]]" if texts(call)[0] == "x" else Completion("So", "length")
    result = asked.compare(ITEM, "x", "y")
    assert (result.outcome, result.winner, result.consistent) == (None, None, None)
    assert "token cap" in result.error and result.cost == pytest.approx(2)


def test_a_passing_fault_is_retried(judge, provider):
    asked = judge()
    provider.reply = lambda call: Fault(500) if call.number < 2 else prefers_longer(call)
    assert asked.compare(ITEM, "xx", "y").winner == "a"


@pytest.mark.parametrize("fault", [Fault(401, "Incorrect API key provided."), Fault(404, "No such model.")])
def test_a_wrong_key_or_model_raises_after_one_call_and_can_be_mended(judge, provider, fault):
    asked = judge()
    provider.reply = lambda call: fault
    with pytest.raises(arena.ArenaError, match=r"key|model"):
        asked.rank(ITEM, list("abcde"))
    assert provider.count == 1
    provider.reply = prefers_longer
    assert asked.compare(ITEM, "xx", "y").winner == "a"


def test_a_rewards_first_calls_start_together_and_a_wrong_key_stops_the_rest(judge, provider):
    together = threading.Barrier(4, timeout=4)
    provider.reply = lambda call: (together.wait(), Fault(401, "Incorrect API key"))[1]
    with pytest.raises(arena.ArenaError, match="key"):
        judge(concurrency=4).reward()(["6 x 7?"] * 5, list("abcde"))
    assert provider.count == 4 and not together.broken


def test_a_missing_key_raises_before_any_call(provider):
    with pytest.raises(arena.ArenaError, match="OPENAI_API_KEY is not set"):
        arena.Critic("openai/gpt-5.4", api_base=provider.url).critique(ITEM)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda judge: judge(concurency=2), 'Did you mean "concurrency"'),
        (lambda judge: judge(prompt="critique"), "never shows {{ critique_a }}"),
        (lambda judge: judge().compare({"question": "Why?"}, "x", "y"), 'no "answer"'),
        (lambda judge: judge().compare("Why?", "x", "y"), "dict of columns"),
        (lambda judge: judge().compare(ITEM, "x", None), "not a NoneType"),
        (lambda judge: judge().rank(ITEM, "xy"), "list of texts"),
        (lambda judge: judge().reward()(["p"], ["c"], question=["Why?"]), 'no "answer"'),
        (lambda judge: arena.Judge(lambda a, b: "a"), r"must take \(item, a, b\)"),
        (lambda judge: arena.Judge(), "model"),
        (lambda judge: arena.Scorer("rogue_l"), 'Did you mean "rouge_l"'),
    ],
)
def test_a_mistake_is_explained(judge, provider, use, message):
    with pytest.raises(arena.ArenaError, match=message):
        use(judge)
    assert provider.count == 0


def test_the_concurrency_holds_over_threads_and_loops(judge, provider):
    asked = judge(concurrency=3)
    provider.reply = lambda call: time.sleep(0.05) or "[[C]]"

    async def several():
        assert asked.compare(ITEM, "x", "y").winner == "tie"  # inside a running loop, as in a notebook
        return await asyncio.gather(*(asked.acompare(ITEM, "x", "y") for _ in range(4)))

    with ThreadPoolExecutor(2) as threads:
        results = [each for found in threads.map(asyncio.run, [several(), several()]) for each in found]
    assert [result.winner for result in results] == ["tie"] * 8
    assert provider.most_at_once == 3


def test_rank_gives_win_rates_in_the_order_given_and_copies_cost_nothing(judge, provider):
    assert judge().rank(ITEM, ["bb", "a", "ccc", "a"]) == pytest.approx([2 / 3, 1 / 6, 1, 1 / 6])
    assert provider.count == 6
    assert (judge().rank(ITEM, ["a", "a"]), judge().rank(ITEM, ["a"]), judge().rank(ITEM, [])) == (
        [0.5, 0.5],
        [None],
        [],
    )


def test_a_text_that_cannot_be_judged_has_no_win_rate():
    judge = arena.Judge(lambda item, a, b: "?" if "bad" in (a, b) else longer(item, a, b))
    with pytest.warns(UserWarning, match="left out"):
        assert judge.rank(ITEM, ["x", "bad", "xx", "bad"]) == [0, None, 1, None]


def test_a_reward_ranks_the_completions_that_share_an_item(judge, provider):
    said = ["a", "<think>Long thoughts.</think>b", "ccc", "dd", "alone", "x", "y"]
    rewards = judge().reward()(
        prompts=[[{"role": "user", "content": "Review."}]] * 7,
        completions=[[{"role": "assistant", "content": text}] for text in said],
        completion_ids=[[n] for n in range(7)],
        trainer_state=object(),
        question=["1?", "2?", "1?", "2?", "3?", "4?", "4?"],
        answer=[1, 2, 1, 2, 3, None, None],
    )
    assert rewards == [0, 0, 1, 1, None, None, None]
    assert provider.count == 4


def test_with_no_columns_the_prompt_is_the_item(judge, provider):
    assert judge().reward()(["p", "q", "p", "q"], ["a", "bb", "cc", "d"]) == [0, 1, 1, 0]
    assert {re.search(r"<question>\n(.)", call.prompt)[1] for call in provider.calls} == {"p", "q"}


def test_prompts_that_end_alike_are_different_items():
    prompts = [
        [{"role": "system", "content": text}, {"role": "user", "content": "Review."}] for text in "ppqq"
    ]
    assert arena.Judge(longer).reward()(prompts, ["a", "bb", "ccc", "dddd"]) == [0, 1, 0, 1]


def test_a_reward_warns_if_a_column_parts_all_completions():
    with pytest.warns(UserWarning, match="none has a rival"):
        assert arena.Judge(longer).reward()(["p", "p"], ["a", "bb"], seed=[1, 2]) == [None, None]


@pytest.mark.parametrize(
    ("columns", "name", "read"),
    [
        ({"answer": [{"role": "assistant", "content": "48"}]}, "answer", "48"),
        ({"answer_correct": "false"}, "answer_correct", "False"),
        ({"steps": ("Add.",)}, "answer", "Step 1: Add."),
        ({"steps": "['Add.']"}, "answer", "Step 1: Add."),
    ],
)
def test_an_item_is_read_as_an_import_reads_it(columns, name, read):
    assert arena.Critic(lambda item: str(item.get(name))).critique(ITEM | columns).text == read


def test_any_of_a_list_of_references_is_right():
    item = ITEM | {"reference_answer": ["forty two", "XLII"]}
    assert arena.Scorer("exact_match", target="answer").score(item, "XLII").value == 1


def test_an_image_in_an_item_is_refused():
    with pytest.raises(arena.ArenaError, match="an image"):
        arena.Judge(longer).reward()([[{"role": "user", "content": [{"type": "image"}]}]] * 2, ["a", "b"])


def test_a_critic_takes_a_row_of_a_data_frame_and_a_prompt_file(provider, tmp_path):
    provider.reply = lambda call: Completion(f"<think>Hm.</think> {call.prompt} ", "length")
    (tmp_path / "own.md").write_text("{{ answer }} at level {{ level }}{{ context }}")
    critic = arena.Critic("hosted_vllm/c", api_base=provider.url, prompt=tmp_path / "own.md", price=PRICE)
    frame = pd.DataFrame({"question": ["Why?"], "answer": [48], "level": [3], "context": [None]})
    for item in frame.iloc[0], next(frame.itertuples()):
        result = critic.critique(item)
        assert (result.text, result.truncated, result.cost) == ("48 at level 3", True, pytest.approx(1))


def test_steps_are_shown_numbered():
    critic = arena.Critic(lambda item: item.answer)
    assert (
        critic.critique({"question": "?", "steps": ["Add.", "Halve."]}).text
        == "Step 1: Add.\n\nStep 2: Halve."
    )


@pytest.mark.parametrize(
    ("function", "error"),
    [(lambda item: 1 / 0, "ZeroDivisionError"), (lambda item: "x" * 2_100_000, "limit is 2,000,000")],
)
def test_a_function_that_fails_gives_a_result_with_no_text(function, error):
    result = arena.Critic(function).critique(ITEM)
    assert result.text is None and error in result.error


def test_a_scorer_is_a_metric_a_model_or_a_function(provider):
    item = {**ITEM, "reference_critique": "It is 42", "reference_answer": "42"}
    assert arena.Scorer("rouge_l").score(item, "it is 41").value == pytest.approx(2 / 3)
    assert arena.Scorer("exact_match", target="answer").score(item, "42").value == 1
    assert asyncio.run(arena.Scorer(lambda sample: len(sample.output)).ascore(item, "abc")).value == 3
    lacking = arena.Scorer("rouge_l").score(ITEM, "No.")
    assert (lacking.value, lacking.error) == (None, "no reference_critique")
    provider.reply = lambda call: "Rude.\n[[NO]]"
    kind = arena.Scorer(
        "aspect", aspect="Is it kind?", model="hosted_vllm/s", api_base=provider.url, price=PRICE
    )
    result = kind.score(ITEM, "Bah.")
    assert (result.value, result.reason, result.cost) == (0, "Rude.\n[[NO]]", pytest.approx(1))


def test_the_same_objects_enter_a_study_with_their_prompts(judge, provider, study, tmp_path):
    (tmp_path / "own.md").write_text(
        "<critique_A>\n{{ critique_a }}\n</critique_A><critique_B>\n{{ critique_b }}\n</critique_B>"
    )
    asked = judge(prompt=str(tmp_path / "own.md"))
    asked.compare(ITEM, "No.", "It is 42.")
    opened = arena.Study.create(study)
    opened.import_files(pd.DataFrame([ITEM]))
    opened.add_critic("short", arena.Critic(lambda item: "No."))
    opened.add_critic("long", arena.Critic(lambda item: "It is 42."))
    opened.add_judge("j", asked)
    (tmp_path / "own.md").unlink()
    assert opened.run().complete
    direct, in_study = provider.calls[:2], provider.calls[2:]
    assert sorted(str(call.body) for call in direct) == sorted(str(call.body) for call in in_study)
    with pytest.raises(arena.ArenaError, match="not a Judge"):
        opened.add_critic("wrong", asked)
