"""The truth scorer, the reader of critiques and the reviser."""

import pandas as pd
import pytest

import arena
from tests.provider import Completion
from tests.run.studies import configure, query, write_prompt

RIGHT = '[scorers.right]\nmetric = "exact_match"\ntarget = "answer"\n'
TRUTH = f'truth = "right"\n{RIGHT}'
ITEMS = pd.DataFrame(
    {"item_id": ["w", "r"], "question": ["6 x 7?", "5 x 7?"], "answer": ["41", "35"]},
).assign(reference_answer=["42", "35"])


def new_study(path, toml):
    study = arena.Study.create(path)
    configure(path, toml)
    study.import_files(ITEMS)
    study.add_critic("sharp", lambda item: "It is wrong." if item.answer == "41" else "It is fine.")
    study.add_critic("harsh", lambda item: "It is wrong.")
    return study


def reply(call):
    if call.model == "reader":
        return "[[YES]]" if "It is wrong." in call.prompt else "[[NO]]"
    answer = 41 if "6 x 7" in call.prompt else 35
    return f"Hm.</think>\n{answer + ('It is wrong.' in call.prompt)}"


@pytest.mark.slow
def test_a_run_fills_detection_and_utility(study, provider, database_url, monkeypatch):
    if database_url:
        monkeypatch.setenv("ARENA_DATABASE", database_url)
    provider.reply = reply
    price = {"input": 1e4, "output": 0}
    reader = provider.section("scorers.reader", metric="finds_error", price=price)
    opened = new_study(study, TRUTH + reader + provider.section("reviser", price=price))
    left = opened.status().work.groupby("role").left.sum().to_dict()
    assert left == {"critic": 4, "reader": 4, "reviser": 6, "scorer": 2, "grader": 6}
    assert opened.run(dry_run=True).calls == 10
    assert opened.run(max_cost=0).calls < 10
    assert opened.run().complete
    assert (provider.count, opened.status().cost, opened.run().calls) == (10, pytest.approx(10), 0)
    assert not any("42" in call.prompt for call in provider.calls)

    report = opened.report()
    assert report.detection.set_index("critic").informedness.to_dict() == {"sharp": 1, "harsh": 0}
    utility = report.utility.set_index("critic")
    assert utility.loc["sharp", ["fixed", "broken", "lift"]].tolist() == [1, 0, 0.5]
    assert utility.loc["harsh", ["fixed", "broken", "lift"]].tolist() == [1, 1, 0]
    assert set(report.leaderboard.rater) == {"truth"}
    assert set(report.leaderboard.critic) == {"sharp", "harsh"}


@pytest.mark.slow
def test_a_failed_reading_or_revision_has_no_value_and_is_retried(study, provider):
    provider.reply = lambda call: "Hard to say." if call.model == "reader" else Completion("4", "length")
    reader = provider.section("scorers.reader", metric="finds_error")
    opened = new_study(study, TRUTH + reader + provider.section("reviser"))
    assert not opened.run().complete
    assert query(study, "SELECT DISTINCT status, finds_error FROM judgements") == [("unreadable", None)]
    assert query(study, "SELECT DISTINCT status, revision FROM revisions") == [("cut_off", None)]
    assert query(study, "SELECT * FROM revision_scores") == []
    provider.reply = reply
    assert opened.run().complete


def test_naming_the_truth_later_grades_imported_revisions_and_makes_no_new_scorer(study):
    opened = new_study(study, RIGHT)
    revisions = {"item_id": "w", "critic": ["sharp", "no-critique"], "revision": ["42", "41"]}
    opened.run()
    opened.import_files(pd.DataFrame(revisions))
    configure(study, TRUTH)
    assert opened.run().warnings == ()
    assert opened.report().utility.set_index("critic").lift["sharp"] == 1


def test_a_reviser_may_not_see_the_reference(study, provider):
    opened = new_study(study, TRUTH + provider.section("reviser", prompt="own"))
    write_prompt(study, "own", "{{ critique }} {{ reference_answer }}")
    with pytest.raises(arena.ArenaError, match="gives the answer away"):
        opened.run()


@pytest.mark.parametrize(
    ("scorer", "cause"),
    [
        ("", "there is no [scorers.right]"),
        (RIGHT.replace("exact_match", "bleu"), "bleu does not say"),
        (RIGHT.replace("answer", "critique"), "it scores critiques"),
    ],
)
def test_the_truth_must_be_a_yes_or_no_scorer_of_answers(cli, tmp_path, scorer, cause):
    configure(tmp_path, f'truth = "right"\n{scorer}')
    done = cli("run", "--study", tmp_path)
    assert done.code == 1 and "yes-or-no scorer of answers" in done.err and cause in done.err


def test_a_truth_key_that_slipped_under_the_criteria_is_not_asked_as_a_question(cli, tmp_path):
    configure(tmp_path, f'[criteria]\nlocates = "Where?"\ntruth = "right"\n{RIGHT}')
    done = cli("run", "--study", tmp_path)
    assert done.code == 1 and "above every section" in done.err


def test_a_function_that_gives_a_fraction_is_no_truth(study):
    opened = new_study(study, TRUTH.replace('metric = "exact_match"', 'function = "f.py:half"'))
    (study / "f.py").write_text("def half(sample):\n    return 0.5\n")
    outcome = opened.run()
    assert not outcome.complete and "must give yes or no" in outcome.warnings[0]
    assert query(study, "SELECT * FROM answer_scores") == []


@pytest.mark.slow
def test_the_reader_and_reviser_in_use_speak_before_those_that_they_replaced(study, provider):
    def old_or_new(call):
        return {"old": "[[NO]]", "reviser": "42"}.get(call.model) or reply(call)

    provider.reply = old_or_new
    earlier = provider.section("scorers.old", metric="finds_error") + provider.section("reviser")
    opened = new_study(study, TRUTH + earlier)
    opened.run()
    reviser = provider.section("reviser", model="hosted_vllm/second")
    configure(study, TRUTH + provider.section("scorers.reader", metric="finds_error") + reviser)
    opened.run()

    report = opened.report(focus="sharp")
    assert report.detection.set_index("critic").caught.to_dict() == {"sharp": 1, "harsh": 1}
    assert "Detection uses the judgements of reader, and none of old." in report.warnings
    lifts = {text.partition(":")[0]: text for text in report.findings if "lift" in text}
    assert "+0.0 points" in lifts["With the reviser hosted_vllm/reviser"]
    assert "+50.0 points" in lifts["With the reviser hosted_vllm/second"]
    assert arena.analyze(*opened.export(study / "out")).detection.equals(report.detection)
