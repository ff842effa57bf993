"""Claims on real data."""

import numpy as np
import pandas as pd
import pytest

import arena


@pytest.fixture(scope="module")
def pandalm(shared_data):
    return [pd.read_csv(shared_data / "pandalm" / name) for name in ("humans.csv", "judges.csv")]


def test_llama_is_clearly_the_best_on_pandalm(pandalm):
    found = arena.analyze(*pandalm)
    assert found.findings[0].startswith("By people's votes, llama-7b is clearly the best of 5 critics")
    assert found.require("llama-7b>bloom-7b").status == "supported"


def test_auto_js_lead_is_given_with_and_without_its_style(shared_data):
    found = arena.analyze(shared_data / "autoj")
    assert (
        "(74.8%), but it favours longer critiques, and at equal style the lead is unsettled (55.8%)"
        in found.findings[0]
    )
    assert found.require("auto-j>chatgpt").status == "contested" and found.require("gpt-4:auto-j>chatgpt")


def test_a_judge_gains_no_place_by_failing_where_it_would_differ(pandalm):
    people, judges = pandalm
    winners = [judges.winner[judges.rater == name].to_numpy() for name in ("pandalm-7b", "gpt-3.5-turbo")]
    judges = judges.copy()
    judges.loc[judges.rater == "pandalm-7b", "winner"] = np.where(
        winners[0] == winners[1], winners[0], "invalid"
    )
    found = arena.analyze(people, judges)
    assert list(found.scorecard.rater) == ["gpt-3.5-turbo", "pandalm-7b"]
    assert "the evidence is best for gpt-3.5-turbo" in " ".join(found.findings)
    assert "pandalm-7b can stand in" not in " ".join(found.conclusions.sentence)


def test_people_who_vote_at_random_do_not_let_a_judge_stand_in(pandalm):
    people, judges = pandalm
    one, random = people[people.rater == "annotator1"], np.random.default_rng(0)
    careless = [
        one.assign(rater=f"r{n}", winner=random.choice(["a", "b", "tie"], len(one))) for n in range(3)
    ]
    found = arena.analyze(pd.concat([people, *careless]), judges)
    assert "passed" not in set(found.agreement.alt_test)
    assert "can stand in" not in " ".join([*found.conclusions.sentence, *found.findings])


def test_a_lift_on_wrong_answers_is_also_given_over_all_answers(shared_data):
    said = arena.analyze(shared_data / "reflection").findings[0]
    assert "+67.3 points of wrong answers" in said and "+14.4 over all answers" in said
