import numpy as np
import pandas as pd
import pytest

import arena
from arena._stats.proportions import difference, proportion
from tests.analysis.rows import row, series, warned


def judged(truth, **critics):
    """`truth` has r, w or ? for each answer; each critic has y, n or ? for "it is wrong"."""
    ids = [f"i{number}" for number in range(len(truth))]
    items = pd.DataFrame({"item_id": ids, "answer_correct": [{"r": "yes", "w": "no"}.get(c) for c in truth]})
    rows = [
        (item_id, critic, {"y": "true", "n": "false"}.get(letter))
        for critic, letters in critics.items()
        for item_id, letter in zip(ids, letters, strict=True)
    ]
    return items, pd.DataFrame(rows, columns=["item_id", "critic", "finds_error"])


@pytest.fixture(scope="module")
def realmistake(shared_data):
    return arena.analyze(shared_data / "realmistake")


def test_realmistake_gives_its_known_counts_and_is_not_ranked_by_f1(realmistake):
    best = row(realmistake.detection, critic="gpt-4-0125-preview")
    assert (best.caught, best.wrong, best.accused, best.right) == (357, 649, 32, 251)
    assert best.informedness == pytest.approx(0.4226, abs=5e-5)
    accuser = row(realmistake.detection, critic="Llama-2-70b-chat-hf")
    assert (accuser.caught, accuser.wrong, accuser.accused, accuser.right) == (619, 648, 231, 251)
    assert accuser.informedness == pytest.approx(0.0349, abs=5e-5)
    assert realmistake.detection.critic[0] == best.critic


def test_the_findings_on_realmistake_name_the_best_critic_and_those_that_accuse_everything(realmistake):
    assert (
        "gpt-4-0125-preview leads 12 critics, but gpt-4-0613 could also be first" in realmistake.findings[0]
    )
    assert "Llama-2-70b-chat-hf and Llama-2-13b-chat-hf accuse nearly everything" in " ".join(
        realmistake.findings
    )


def test_a_critic_on_its_own_answers_in_one_category_has_the_published_recall(shared_data):
    report = arena.analyze(shared_data / "realmistake", by="category", where={"answer_model": "gpt-4-0613"})
    own = row(report.detection, category="math_word_problem_generation", critic="gpt-4-0613")
    assert (own.caught, own.wrong, own.accused, own.right) == (51, 87, 4, 53)
    assert own.recall == pytest.approx(0.5862, abs=5e-5)


def test_unknown_truth_and_failed_judgements_count_as_neither():
    report = arena.analyze(*judged("wwwrr??", x="yn?yn" + "yy"))
    found = row(report.detection, critic="x")
    assert (found.wrong, found.caught, found.right, found.accused) == (2, 1, 2, 1)
    assert (found.failed, found.unknown) == (1, 2)


def test_with_only_wrong_answers_false_alarms_cannot_be_measured():
    report = arena.analyze(*judged("w" * 10, keen="y" * 10, kind="n" * 10))
    assert list(report.detection.recall) == [1, 0]
    assert report.detection[["false_alarm_rate", "informedness", "low", "high"]].isna().all(axis=None)
    said = " ".join(report.findings)
    assert "false alarms cannot be measured" in said and "kind praises nearly everything" in said
    assert "keen accuses" not in said


def test_by_truth_the_right_judgement_wins_and_two_alike_tie():
    report = arena.analyze(*judged("wwrr?w", x="yynyyy", y="nyyyn?"))
    outcomes = report.comparisons.query("rater == 'truth'").set_index("item_id").outcome
    assert dict(outcomes) == {"i0": 1, "i1": 0.5, "i2": 1, "i3": 0.5}
    assert list(report.leaderboard.query("rater == 'truth'").critic) == ["x", "y"]


@pytest.mark.slow
def test_a_users_own_rater_keeps_the_name_truth():
    own = pd.DataFrame(series("y", "x", 3, rater="truth", rater_kind="judge"))
    files = [*judged("ww", x="yy", y="nn"), own]
    for options in ({}, {"only_critics": ["x", "y"]}):
        report = arena.analyze(*files, **options)
        assert row(report.head_to_head, rater="truth", critic="y").wins == 3
        assert row(report.detection, critic="x").caught == 2


def test_judgements_with_no_truth_say_what_is_missing():
    assert warned(arena.analyze(judged("??", x="yn")[1]), "answer_correct")


def test_the_interval_of_a_difference_is_newcombes_published_one():
    found = difference(proportion(np.array([56]), np.array([70])), proportion(np.array([48]), np.array([80])))
    assert (found.low[0], found.high[0]) == pytest.approx((0.0524, 0.3339), abs=5e-5)


@pytest.mark.parametrize(("wrong", "right", "recall", "alarms"), [(30, 15, 0.7, 0.2), (600, 250, 0.95, 0.9)])
def test_intervals_of_informedness_hold_the_truth(wrong, right, recall, alarms):
    random = np.random.default_rng(0)
    caught, accused = random.binomial(wrong, recall, 20_000), random.binomial(right, alarms, 20_000)
    found = difference(proportion(caught, np.array(wrong)), proportion(accused, np.array(right)))
    assert 0.93 < np.mean((found.low <= recall - alarms) & (recall - alarms <= found.high)) < 0.97


def test_accusing_everything_wins_no_claim_where_most_answers_are_wrong():
    items = pd.DataFrame({"item_id": range(100), "answer_correct": [n >= 90 for n in range(100)]})
    says = [(n, "harsh", True) for n in range(100)] + [(n, "careful", n < 45) for n in range(100)]
    says += [(n, "kind", False) for n in range(100)]
    found = arena.analyze(items, pd.DataFrame(says, columns=["item_id", "critic", "finds_error"]))
    assert not found.require("harsh>careful")
    assert found.require("careful>harsh").win_rate == pytest.approx(0.5 + (0.5 - 0) / 4)
    assert found.leaderboard.critic[0] == "careful"
    assert found.require("careful>kind") and "But" not in found.require("careful>kind").sentence
