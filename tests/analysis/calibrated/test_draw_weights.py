from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from arena._analysis.agreement.agreement import agreement
from arena._analysis.calibrated.calibrated import calibrated
from arena._analysis.calibrated.draw_weights import drawn
from arena._analysis.calibrated.judges_worth import judges_worth
from arena._stats.calibration.vote_weights import vote_weights
from tests.analysis.agreement.voters import evidence_of, said
from tests.analysis.rows import remarks
from tests.observed import evidence

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_levelled_weights_are_exactly_unbiased_over_every_order_of_draws():
    size, value = np.array([1.0, 2, 5, 20, 50]), np.array([9.0, -3, 4, 0, 1])
    expected = 0
    for order in map(list, permutations(range(5), 3)):
        chance = size[order] / (size.sum() - np.cumsum([0, *size[order[:-1]]]))
        weight = vote_weights(chance, np.array([5.0, 4, 3]), np.array([1, 2, 3]), 5)
        expected += chance.prod() * np.mean(weight * value[order])
    assert expected == pytest.approx(value.mean())


def lopsided_votes(seed, form):
    """x wins half of 600 items, and those are ten times as likely to be drawn. The judge knows a little."""
    rng = np.random.default_rng(seed)
    wins = np.arange(600) % 2 == 0
    size = np.where(wins, 10.0, 1.0)
    people = said("p", np.where(wins, "a", "b"))
    judge = said("judge", np.where(wins ^ (rng.random(600) < 0.3), "a", "b"), "judge")
    if form == "inclusion":
        return judge, people.assign(draw_probability=0.06 * size)[rng.random(600) < 0.06 * size]
    if form == "replacement":
        rows = rng.choice(600, 250, p=size / size.sum())
        return judge, people.assign(draw_probability=size / size.sum(), draw_pool=600).iloc[rows]
    rows = np.argsort(rng.exponential(size=600) / size)[:200]
    chance = size[rows] / (size.sum() - np.cumsum([0, *size[rows[:-1]]]))
    votes = people.iloc[rows].assign(draw_probability=chance)
    return judge, votes.assign(draw_pool=600 - np.arange(200)) if form == "pool" else votes


@pytest.mark.parametrize("form", ["pool", "no pool", "inclusion", "replacement"])
@pytest.mark.slow
def test_calibrated_undoes_strongly_uneven_draws(form):
    gaps, unweighted = [], []
    for seed in range(12):
        found = evidence_of(*lopsided_votes(seed, form))
        gaps.append(calibrated(found).fit.gap[0, 1])
        unweighted.append(found.humans.outcome.mean())
    assert np.mean(unweighted) > 0.8  # a gap of 1.4 in log-odds
    assert np.mean(gaps) == pytest.approx(0, abs=0.2)
    assert not any("random sample" in warning for warning in remarks(found))


def test_uneven_draws_bring_a_warning_to_the_agreement_table():
    found = evidence_of(*lopsided_votes(0, "pool"))
    agreement(found)
    assert any("describe only the comparisons that were drawn" in warning for warning in remarks(found))


def test_later_votes_on_a_comparison_leave_its_weight_alone():
    judge, votes = lopsided_votes(0, "pool")
    votes = votes.assign(created_at=np.arange(200.0))
    again = votes[:50].assign(rater="q", draw_probability=0.5, draw_pool=2, created_at=500.0)
    assert drawn(evidence_of(judge, votes, again)).weight == pytest.approx(
        drawn(evidence_of(judge, votes)).weight
    )


def test_rows_with_no_chance_are_taken_as_random_and_counted():
    judge, votes = lopsided_votes(0, "pool")
    votes.iloc[:30, -2:] = np.nan
    found = evidence_of(judge, votes)
    assert judges_worth(found).sampling[0] == "partly assumed"
    assert any("recorded for 30 of their 200 comparisons" in warning for warning in remarks(found))


def test_scores_carry_the_chance_of_their_item():
    draws = [("i000", 0.5, 10), ("i001", 0.05, 9)]
    rows = [(*draw, critic, score) for draw in draws for critic, score in (("x", 5), ("y", 3))]
    scores = pd.DataFrame(rows, columns=["item_id", "draw_probability", "draw_pool", "critic", "score"])
    found = evidence(
        verdicts=said("judge", "a" * 10, "judge"), scores=scores.assign(rater="p", rater_kind="human")
    )
    by_hand = np.array([1 + 8 / 9 * (1 / 5 - 1), 1 / 0.45])
    assert drawn(found).weight == pytest.approx(by_hand / by_hand.mean())


def test_weights_stand_where_the_judge_saw_only_the_drawn_comparisons():
    judge, votes = lopsided_votes(0, "pool")
    narrow = evidence_of(judge[judge.item_id.isin(votes.item_id)], votes)
    assert drawn(narrow).weight == pytest.approx(drawn(evidence_of(judge, votes)).weight)
