import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp
from statsmodels.stats.multitest import multipletests

from benchmarks.simulate import World
from tests.analysis.agreement.voters import copied, report_of, said

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def crowd(judge_wrong, *, items=60, people_wrong=0.1):
    truth = World(3, items).verdicts()
    people = [copied(truth, name, "human", wrong=people_wrong, seed=ord(name)) for name in "pqr"]
    return [copied(truth, "judge", "judge", wrong=judge_wrong), *people]


def sentence(found, rater="judge"):
    return found.conclusions.set_index("rater").sentence[rater]


@pytest.mark.parametrize("seed", range(4))
def test_alt_test_is_the_papers_where_each_item_has_one_comparison(seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(list("abt"), 150)

    def noisy(share):
        return np.where(rng.random(150) < share, rng.choice(list("abt"), 150), truth)

    judge = noisy(0.25)
    people = np.array(
        [np.where(rng.random(150) < 0.3, " ", noisy(share)) for share in np.linspace(0, 0.8, 6)]
    )
    advantages, p_values = [], []
    for index, person in enumerate(people):
        rest = np.delete(people, index, axis=0)
        usable = (person != " ") & (rest != " ").any(axis=0)
        mine, judges = ((rest == labels).sum(axis=0)[usable] for labels in (person, judge))
        advantages.append(np.mean(judges >= mine))
        p_values.append(ttest_1samp(1 * (mine >= judges) - (judges >= mine), 0.1, alternative="less").pvalue)
    winning_rate = multipletests(p_values, 0.05, "fdr_by")[0].mean()

    frames = [said(f"p{index}", person) for index, person in enumerate(people)]
    found = report_of(said("judge", judge, "judge"), *frames).agreement.iloc[0]
    assert 0 < winning_rate < 1
    assert found.advantage_probability == pytest.approx(np.mean(advantages))
    assert found.alt_test_winning_rate == pytest.approx(winning_rate)
    assert found.alt_test == ("passed" if winning_rate >= 0.5 else "failed")


def test_copies_of_an_items_comparison_do_not_pass_a_judge():
    frames = [said("judge", "a" * 38 + "bb", "judge"), *(said(name, "a" * 40) for name in "pqr")]
    copies = [frame.assign(critic_b=f"y{n}") for frame in frames for n in range(20)]
    assert report_of(*copies).agreement.alt_test[0] == "failed"


def test_alt_test_follows_its_options():
    frames = crowd(0.2)
    assert report_of(*frames).agreement.alt_test[0] == "failed"
    assert report_of(*frames, epsilon=0.4).agreement.alt_test[0] == "passed"
    assert report_of(*frames, epsilon=0.4, fdr=1e-30).agreement.alt_test[0] == "failed"
    found = report_of(*frames, min_shared=181).agreement.iloc[0]
    assert found.alt_test_people == 0 and pd.isna(found.alt_test) and pd.isna(found.advantage_probability)


def test_many_comparisons_on_three_items_give_no_verdict():
    judge = World(8, 3).verdicts()
    found = report_of(judge, *(copied(judge, name, "human") for name in "pqr"))
    assert found.agreement.advantage_probability[0] == 1
    assert pd.isna(found.agreement.alt_test[0])
    assert "84 of 84 comparisons from 3 items, which is too little" in sentence(found)


@pytest.mark.parametrize(
    ("frames", "opening"),
    [
        (crowd(0.02), "judge can stand in for a person"),
        (crowd(0.02)[:3], "judge may be able to stand in for a person"),
        (crowd(0.42, items=400)[:2], "judge barely beats chance"),
        (
            [said("judge", "t" * 40, "judge"), said("p", "t" * 40)],
            "judge and people call every comparison a tie",
        ),
        (crowd(0.17), "judge is not shown to stand in for a person"),
        (crowd(0.35, people_wrong=0.02), "judge cannot stand in for a person"),
        (crowd(0.5), "judge is not shown to follow people"),
        (crowd(0.02)[:2], "judge beats chance"),
        (crowd(0.02, items=2), "judge agrees with people on"),
        (crowd(0.02)[:1], "judge has not been checked against people"),
        ([said("judge", "a", "judge"), said("p", " a")], "judge has not been checked against people"),
    ],
)
@pytest.mark.slow
def test_sentence_claims_no_more_than_the_votes_show(frames, opening):
    assert sentence(report_of(*frames)).startswith(opening)


def test_judge_is_not_praised_for_matching_people_who_vote_at_random():
    found = report_of(*crowd(0.5, items=400, people_wrong=0.5))
    assert found.agreement.alt_test[0] == "contested"
    assert sentence(found).startswith("judge is not shown to follow people, though it passes")


def test_people_get_their_alpha_with_no_judge_at_all():
    found = report_of(said("p", "aabb"), said("q", "abba"))
    assert "agree 50% of the time, on the 4 comparisons" in sentence(found, "humans")
    assert "alpha 0.12" in sentence(found, "humans")  # 1 - (1/2) / (4/7)
