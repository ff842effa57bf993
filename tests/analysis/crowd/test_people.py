"""Intervals that cover the choice of people, and the people on whom a result rests."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t
from statsmodels.api import OLS
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from arena._analysis.agreement.annotators import annotators
from arena._analysis.options import Options
from arena._analysis.rankings.focus import focus
from arena._analysis.rankings.head_to_head import head_to_head
from arena._analysis.rankings.leaderboard import leaderboard
from arena._analysis.scores.scores import scores
from arena._analysis.tables import Tables
from arena._report.findings import findings
from arena._stats.crowd import Crowd
from arena._stats.intervals import mean_intervals
from benchmarks.people import ever_parted, held
from tests.analysis.agreement.voters import copied, evidence_of, said
from tests.analysis.rows import row, warned
from tests.observed import evidence, observed

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def with_tastes(*wins, each=100):
    """Each person has items of their own, and picks x on as many of them."""
    letters = (" " * each * n + "a" * won + "b" * (each - won) for n, won in enumerate(wins))
    return pd.concat([said(f"p{n}", own) for n, own in enumerate(letters)])


def width(table, **keys):
    found = row(table, **keys)
    return found.high - found.low


def test_the_variance_is_statsmodels_two_way_one_on_ample_data():
    rng = np.random.default_rng(0)
    item, person = np.repeat(np.arange(1000), 4), rng.integers(200, size=4000)
    value = rng.normal(size=1000)[item] + rng.normal(size=200)[person] + rng.normal(size=4000)
    known = cov_cluster_2groups(OLS(value, np.ones(4000)).fit(), item, person)[0][0, 0]
    crowd = Crowd(person, np.arange(4000), value)
    found = mean_intervals(value, item, 0 * item, 1, bounds=None, crowd=crowd)
    assert found.se[0] == pytest.approx(np.sqrt(known), rel=0.01)


def test_five_people_who_differ_give_about_the_t_interval_of_their_five_rates():
    wins = np.array([30, 45, 55, 70, 80])
    half = t.ppf(0.975, 4) * np.std(wins / 100, ddof=1) / np.sqrt(5)
    assert width(head_to_head(evidence_of(with_tastes(*wins))), critic="x") == pytest.approx(
        2 * half, rel=0.15
    )


@pytest.mark.parametrize("options", [{}, {"method": "elo"}, {"bootstrap": 100}])
@pytest.mark.slow
def test_tastes_widen_the_ratings_unless_the_crowd_is_fixed(options):
    votes = with_tastes(30, 45, 55, 70, 80)
    sample, fixed = (leaderboard(evidence_of(votes, crowd=crowd, **options)) for crowd in (None, "fixed"))
    assert list(sample.rating) == list(fixed.rating)
    assert width(sample, critic="x") > 2 * width(fixed, critic="x")


def test_tastes_widen_calibrated_focus_and_scores_too():
    votes = with_tastes(30, 45, 55, 70, 80)
    judge = pd.concat(
        [copied(votes, "judge", "judge", wrong=0.2), said("judge", " " * 500 + "ab" * 200, "judge")]
    )
    given = votes.assign(critic="x", score=np.where(votes.winner == "a", 6, 2))

    def widths(crowd):
        found = evidence_of(votes, judge, crowd=crowd, focus="y")
        paired = width(focus(found), rater="humans")
        assert paired == pytest.approx(width(head_to_head(found), rater="humans", critic="y"))
        scored = width(scores(evidence({"crowd": crowd}, scores=given)), rater="humans")
        return np.array([width(leaderboard(found), rater="calibrated", critic="x"), paired, scored])

    assert (widths(None) > 1.7 * widths("fixed")).all()


def test_people_who_agree_cost_nothing():
    votes = with_tastes(60, 60, 60, 60, 60)
    pd.testing.assert_frame_equal(
        *(leaderboard(evidence_of(votes, crowd=crowd)) for crowd in (None, "fixed"))
    )


@pytest.mark.parametrize(
    ("people", "crowd", "said_so"), [(3, "fixed", True), (3, "sample", False), (2, None, False)]
)
def test_people_who_are_taken_as_fixed_are_said_to_speak_for_themselves(people, crowd, said_so):
    found = evidence_of(with_tastes(*[12] * people, each=20), crowd=crowd)
    leaderboard(found)
    assert warned(found, "describes these people") is said_so


@pytest.mark.slow
def test_intervals_hold_with_five_people_who_have_tastes():
    sample, fixed = (
        pd.DataFrame(held(5, 0.5, 1, seed, sample=own) for seed in range(15)) for own in (True, False)
    )
    assert sample.mean(axis=None) > 0.85 and fixed.mean(axis=None) < 0.8


@pytest.mark.slow
def test_twenty_looks_seldom_part_equal_critics_only_under_anytime():
    assert sum(any(ever_parted(20, seed, anytime=True)) for seed in range(40)) <= 2
    assert sum(any(ever_parted(20, seed, anytime=False)) for seed in range(15)) >= 2


def test_an_anytime_interval_and_its_p_value_agree():
    for wins, parted in ((64, False), (67, True)):
        found = row(
            head_to_head(evidence_of(said("p", "a" * wins + "b" * (100 - wins)), anytime=True)), critic="x"
        )
        assert (found.low > 0.5, found.p_value < 0.05) == (parted, parted)


def test_one_person_who_makes_the_lead_is_named_and_supports_no_claim():
    others = with_tastes(*[14] * 4, each=30)
    keen = said("keen", " " * 200 + "aaaab" * 40)
    tables = Tables(observed(verdicts=pd.concat([others, keen])), Options())
    assert "clearly" not in " ".join(findings(tables))
    assert warned(tables.evidence, "One person drives a result: without keen")
    calm = evidence_of(others, said("calm", " " * 200 + "ab" * 15))
    leaderboard(calm)
    assert not warned(calm, "drives")


def careful_and_careless():
    """Four people pick y 60% of the time. x is always shown first to the fifth, who always presses A."""
    careful = with_tastes(*[8] * 4, each=20).assign(seconds=20.0)
    turned = careful[::2].assign(
        critic_a="y", critic_b="x", winner=lambda v: v.winner.map({"a": "b", "b": "a"})
    )
    careless = said("lazy", " " * 100 + "a" * 30).assign(seconds=2.0)
    checks = [
        {"rater": "lazy", "rater_kind": "human", "check_id": name, "check_kind": "attention", "passed": 0}
        for name in "12"
    ]
    return observed(verdicts=pd.concat([careful[1::2], turned, careless]), checks=checks)


def test_a_person_who_failed_the_attention_checks_is_left_out_and_named():
    tables = Tables(careful_and_careless(), Options())
    flags = tables.get("annotators").set_index("rater")["flags"].dropna()
    assert flags.to_dict() == {
        "lazy": "checks: failed 2 of 2; speed: 2.0 s a vote, where 20.0 s is usual; "
        "side: picked the first in 30 of 30"
    }
    assert list(tables.get("annotators").query("excluded").rater) == ["lazy"]
    assert "y has the top rating" in findings(tables)[0]
    assert tables.warnings() == [
        "The report leaves out 30 votes by 1 person who failed the attention checks: lazy."
    ]


def test_someone_who_votes_against_everyone_stands_out_and_a_fixed_order_marks_nobody():
    agreed = [said(name, "a" * 30) for name in "pqrs"]
    flags = annotators(evidence_of(*agreed, said("odd", "abbt" * 7))).set_index("rater")["flags"].dropna()
    assert list(flags.index) == ["odd"] and flags["odd"].startswith("agreement: 25%")
