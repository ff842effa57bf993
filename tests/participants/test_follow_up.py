"""A reply that does not end in its form gets one more question, which is counted, priced and stored."""

import json

import pytest

import arena
from tests.hosted import MODELS
from tests.provider import Fault
from tests.run.studies import configure, imported, make_study, query, shown, verdicts

ITEM = {"question": "What is 6 x 7?", "answer": "48", "reference_critique": "It is 42."}
PRICE = {"input": 1e4, "output": 0}  # a dollar a call
UNCLEAR = "I would not pick [[A]]."


def then(first, second):
    return lambda call: second if f"<your_reply>\n{first}\n</your_reply>" in call.prompt else first


def test_the_follow_up_is_counted_priced_stored_and_read_again(study, provider, database_url, monkeypatch):
    if database_url:
        monkeypatch.setenv("ARENA_DATABASE", database_url)
    provider.reply = then(UNCLEAR, "[[B]]")
    toml = provider.section("judges.j", price=PRICE)
    opened = arena.Study.open(make_study(study, toml, items=1, critiques=imported("xy")))
    done = opened.run()
    assert (done.complete, done.calls, done.cost) == (True, 4, pytest.approx(4))
    assert (opened.status().calls, opened.status().cost) == (4, pytest.approx(4))
    stored = {row[3:] for row in verdicts(study, "winner, reason, reply")}
    assert stored == {("b", UNCLEAR, json.dumps([UNCLEAR, "[[B]]"]))}
    assert opened.run(reread=True).warnings == ("Every stored reply reads as it did before.",)
    assert provider.count == 4


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.slow
def test_in_a_batch_the_follow_up_goes_in_the_next_one(study, hosted, name):
    hosted.reply = then(UNCLEAR, "[[B]]")
    toml = hosted.of(name, "judges.j", price=PRICE)
    done = arena.Study.open(make_study(study, toml, items=2, critiques=imported("xy"))).run(batch=True)
    assert (done.complete, done.calls, done.cost) == (True, 8, pytest.approx(4))
    assert (hosted.count, hosted.usual_calls, len(hosted.batches)) == (8, 0, 2)
    assert {row[3:] for row in verdicts(study, "winner, attempts")} == {("b", 2)}
    assert query(study, "SELECT count(*) FROM batch_calls") == [(0,)]


def test_follow_ups_keep_within_the_budget(study, provider):
    provider.reply = then(UNCLEAR, "[[B]]")
    toml = provider.section("judges.j", price={"input": 0, "output": 1e5}, params={"max_tokens": 10})
    opened = arena.Study.open(make_study(study, toml, critiques=imported("xy")))
    assert opened.run(max_cost=7.5).cost == opened.status().cost == provider.count == 7


@pytest.mark.parametrize("second", [UNCLEAR, Fault(400, "Bad request.")])
def test_it_is_asked_only_once(provider, second):
    provider.reply = then(UNCLEAR, second)
    result = arena.Judge("hosted_vllm/j", api_base=provider.url).compare(ITEM, "x", "y")
    assert (result.winner, provider.count) == (None, 4) and "did not settle" in result.error


def test_only_the_criteria_that_are_missing_are_asked_again(study, provider):
    provider.reply = then("locates: [[A]]\nfixes: the second\noverall: [[C]]", "fixes: [[B]]\nlocates: [[B]]")
    toml = '[criteria]\nlocates = "Which finds it?"\nfixes = "Which mends it?"\n' + provider.section(
        "judges.j"
    )
    assert arena.Study.open(make_study(study, toml, items=1, critiques=imported("xy"))).run().complete
    answers = dict(query(study, "SELECT DISTINCT criterion, winner FROM verdicts"))
    assert answers == {"": "tie", "locates": "a", "fixes": "b"}
    assert provider.calls[-1].prompt.endswith("for a tie.\nfixes: ...")


@pytest.mark.parametrize("mode", ["pairwise", "likert"])
@pytest.mark.parametrize("compare", ["critiques", "answers"])
def test_a_prompt_with_criteria_asks_for_one_ending_and_defines_overall(study, provider, mode, compare):
    toml = f'compare = "{compare}"\n[criteria]\nlocates = "Which finds it?"\n'
    make_study(study, toml + provider.section("judges.j", mode=mode), items=1, critiques=imported("xy"))
    arena.Study.open(study).run()
    prompt = provider.calls[0].prompt
    assert prompt.count("End ") == 1 and "\n- overall: " in prompt and "replaces" not in prompt


def test_a_grader_is_asked_again_too(provider):
    provider.reply = then("I cannot say [[YES]].", "NO")
    scorer = arena.Scorer("aspect", aspect="Is it kind?", model="hosted_vllm/s", api_base=provider.url)
    assert (scorer.score(ITEM, "Bah.").value, provider.count) == (0, 2)


@pytest.mark.parametrize("broken", ['{"statements": [%s,]}', "{'statements': [%s]}", '{"statements": [%s'])
def test_a_draft_is_not_taken_for_its_correction(provider, broken):
    wrong, right = (json.dumps({"statement": "It is 42.", "supported": said}) for said in (False, True))
    first = f'{{"statements": [{wrong}]}}\nNo, I correct that:\n{broken % right}'
    scorer = arena.Scorer("faithfulness", model="hosted_vllm/s", api_base=provider.url)
    provider.reply = lambda call: first
    assert scorer.score({**ITEM, "context": "42"}, "It is 42.").value is None
    provider.reply = then(first, f'{{"statements": [{right}]}}')
    assert scorer.score({**ITEM, "context": "42"}, "It is 42.").value == 1


@pytest.mark.parametrize("target", ["critique", "answer"])
def test_statement_f1_lets_the_context_support_a_detail(provider, target):
    scorer = arena.Scorer("statement_f1", model="hosted_vllm/s", api_base=provider.url, target=target)
    scorer.score({**ITEM, "reference_answer": "42", "context": "Tables."}, "It is 42.")
    assert "still supported if the context" in provider.calls[0].prompt


@pytest.mark.parametrize("first", [{"a": "[[B]]", "b": "[[A]]"}, None])
def test_readings_by_other_markers_never_pool(study, provider, first):
    right = {"a": "[[A]]", "b": "[[B]]"} if first else {"a": "[[B]]", "b": "[[A]]"}
    provider.reply = lambda call: right["a" if shown(call)[0] == "x" else "b"]
    make_study(
        study,
        provider.section("judges.j", **{"markers": first} if first else {}),
        items=4,
        critiques=imported("xy"),
    )
    opened = arena.Study.open(study)
    opened.run(limit=2)
    configure(study, provider.section("judges.j", markers=right))
    assert "4 read differently" in opened.run().warnings[0]
    assert {row[1:4] for row in verdicts(study)} == {("x", "y", "a"), ("y", "x", "b")}
    assert provider.count == 8


def test_verdicts_that_a_release_read_by_their_words_stay(study, provider):
    toml = provider.section("judges.j", markers={"a": "[[A]]", "b": "[[B]]"})
    opened = arena.Study.open(make_study(study, toml, items=1, critiques=imported("xy")))
    opened.run()
    with opened._folder.database.write() as writing:
        writing.execute("UPDATE verdicts SET reply = 'I go with [[A]] here.'")
        writing.execute("UPDATE participants SET settings = json_remove(settings, '$.markers')")
    assert opened.run().calls == opened.run().calls == 0
    assert {row[3:] for row in verdicts(study)} == {("a", "ok")}
