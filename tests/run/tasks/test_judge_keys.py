import pandas as pd
import pytest

import arena
from arena._run import plan
from tests.run.studies import configure, imported, make_study, verdicts


def test_only_voted_judges_what_people_compared_and_is_no_new_judge(study, provider):
    make_study(study, provider.section("judges.j", only="voted"), critiques=imported("xyz"))
    opened = arena.Study.open(study)
    assert "no vote" in opened.run().warnings[0]
    votes = {"item_id": ["i0", "i2"], "critic_a": "z", "critic_b": ["x", "y"], "winner": "a", "rater": "ann"}
    opened.import_files(pd.DataFrame(votes), kind="human")
    assert opened.run().calls == 4
    assert {row[:3] for row in verdicts(study)} == {
        *(("i0", "x", "z"), ("i0", "z", "x")),
        *(("i2", "y", "z"), ("i2", "z", "y")),
    }
    configure(study, provider.section("judges.j"))
    assert opened.run().calls == 18 - 4


@pytest.mark.parametrize("prompt", ["pairwise", "pairwise_answers"])
@pytest.mark.slow
def test_a_judge_sees_the_reference_only_if_its_section_says_so(study, provider, prompt):
    opened = arena.Study.create(study)
    item = {"item_id": "i", "question": "Who?", "answer": "Me.", "reference_answer": "Nobody."}
    opened.import_files(pd.DataFrame({**item, "critic": ["x", "y"], "critique": ["Yes.", "No."]}))
    for shown in False, True:
        opened.add_judge("j", "hosted_vllm/j", api_base=provider.url, prompt=prompt, show_reference=shown)
        assert opened.run().calls == 2
        assert provider.calls[-1].prompt.count("Nobody.") == shown


def test_thinking_is_no_part_of_a_critique_or_a_verdict(study, provider):
    provider.reply = lambda call: (
        "Verdict: [[A]]? No.</think>\n\n" + ("Wrong." if call.model == "c" else "Hm.")
    )
    toml = provider.section("critics.c") + provider.section("judges.j")
    opened = arena.Study.open(make_study(study, toml, items=1, critiques=imported("x")))
    opened.run()
    assert opened.critiques.set_index("critic").critique["c"] == "Wrong."
    assert {row[3] for row in verdicts(study)} == {None}


@pytest.mark.slow
def test_many_pairs_are_counted_and_estimated_without_making_their_jobs(study, provider, monkeypatch):
    critiques = {f"c{n}": dict.fromkeys(range(4), "word " * (1 + n)) for n in range(40)}
    opened = arena.Study.open(make_study(study, provider.section("judges.j"), items=4, critiques=critiques))
    monkeypatch.setattr(plan, "_state", None)  # it looks at one job
    assert opened.status().work.set_index("name").left["j"] == 4 * 40 * 39
    sampled = opened.run(dry_run=True).work.iloc[0]
    monkeypatch.setattr("arena._run.estimate._SAMPLE", 10**6)
    exact = opened.run(dry_run=True).work.iloc[0]
    assert sampled.calls == exact.calls == 4 * 40 * 39
    assert sampled.prompt_tokens == pytest.approx(exact.prompt_tokens, rel=0.01)
