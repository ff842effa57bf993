from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena._analysis.agreement.conclusions import conclusions
from arena._analysis.calibrated.calibrated import calibrated
from arena._analysis.calibrated.close_ranks import close_ranks
from arena._analysis.calibrated.judges_worth import judges_worth
from arena._analysis.rankings.leaderboard import leaderboard
from arena._stats.calibration.prediction import cross_fitted, signals
from arena._stats.calibration.shrinkage import noise_in
from benchmarks.calibrated_gain import squared_errors
from benchmarks.plan import after_close_ranks
from benchmarks.replays import files, scenarios
from benchmarks.simulate import World
from tests.analysis.agreement.voters import KEY, copied, evidence_of, renamed, said
from tests.analysis.rows import remarks

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error::RuntimeWarning")]
FIGURES = ["rating", "low", "high", "rank_best", "rank_worst"]


def ranking(found, rater="calibrated"):
    table = leaderboard(found)
    return table[table.rater == rater].set_index("critic").sort_index()


def warned(found, words):
    return any(words in warning for warning in remarks(found))


def study(items=200, votes=150, seed=0, critics=4):
    """People's verdicts on everything, a sample of them, and a judge that is right nine times in ten."""
    everything = World(critics, items, seed).verdicts("person", "human")
    judge = copied(everything, "judge", "judge", wrong=0.1, seed=seed)
    return everything, everything.sample(votes, random_state=seed), judge


def favouring(judge, critic, share):
    swayed = np.random.default_rng(0).random(len(judge)) < share
    sides = [swayed & (judge[column] == critic) for column in KEY[1:]]
    return judge.assign(winner=np.select(sides, ["a", "b"], judge.winner))


def test_calibrated_is_humans_when_people_voted_on_everything():
    everything, _, judge = study()
    found = evidence_of(everything.assign(draw_probability=np.linspace(0.01, 1, len(everything))), judge)
    pd.testing.assert_frame_equal(ranking(found)[FIGURES], ranking(found, "humans")[FIGURES])
    assert judges_worth(found).iloc[0].tolist() == [1200, 1200, 1200, 0, "complete"]
    assert not warned(found, "calibrated")


def test_calibrated_nears_humans_as_the_last_votes_come_in():
    found = evidence_of(*study(votes=1190)[1:])
    figures = FIGURES[:3]
    assert ranking(found)[figures].to_numpy() == pytest.approx(
        ranking(found, "humans")[figures].to_numpy(), abs=3
    )


def test_votes_undo_a_judges_favouritism():
    everything, votes, judge = study(items=1000, votes=600)
    found, weakest = evidence_of(votes, favouring(judge, "critic-003", 0.4)), "critic-003"
    truth, ours = ranking(evidence_of(everything), "humans").rating, ranking(found)
    assert ranking(found, "judge").rating[weakest] > truth[weakest] + 100
    assert truth.between(ours.low, ours.high).all()
    assert (ours.se < ranking(found, "humans").se).all()
    assert warned(found, "assumes that people voted on a random sample")


def test_useless_judges_leave_the_human_leaderboard_as_it_is():
    everything, votes, _ = study()
    found = evidence_of(
        votes, *(copied(everything, f"j{n}", "judge", wrong=0.5, seed=n + 1) for n in range(3))
    )
    pd.testing.assert_frame_equal(ranking(found)[FIGURES], ranking(found, "humans")[FIGURES])
    assert judges_worth(found).added_votes[0] == 0


def test_scorers_help_as_judges_do():
    rng = np.random.default_rng(0)
    lead = rng.normal(size=400)
    votes = said("p", np.where(lead + rng.normal(0, 0.3, 400) > 0, "a", "b"))
    scores = [
        votes[["item_id"]].assign(critic=critic, score=score) for critic, score in (("x", lead), ("y", 0))
    ]
    report = arena.analyze(votes[:100], pd.concat(scores).assign(rater="metric", rater_kind="scorer"))
    assert report.judges_worth.added_votes[0] > 50


def test_judge_that_misses_one_critics_losses_does_not_raise_it():
    everything, votes, judge = study(items=1000, votes=600)
    loser = np.where(everything.winner == "a", everything.critic_b, everything.critic_a)
    missed = (loser == "critic-003") & (np.random.default_rng(0).random(len(judge)) < 0.7)
    found = evidence_of(votes, judge[~missed])
    truth, ours = ranking(evidence_of(everything), "humans").rating, ranking(found)
    assert ranking(found, "judge").rating["critic-003"] > truth["critic-003"] + 100
    assert truth.between(ours.low, ours.high).all()


def test_judge_run_only_where_people_voted_does_not_hide_anothers_bias():
    everything, votes, judge = study(items=1000, votes=400)
    biased = favouring(judge, "critic-003", 0.4)
    perfect = copied(pd.concat([votes, everything[:20]]), "perfect", "judge")
    found = evidence_of(votes, biased, perfect)
    pd.testing.assert_frame_equal(ranking(found), ranking(evidence_of(votes, biased)))
    assert warned(found, "calibrated does not use perfect")


def test_critic_that_no_person_saw_gets_a_warning_and_no_number():
    _, votes, judge = study()
    found = evidence_of(votes[~(votes[KEY] == "critic-000").any(axis=1)], judge)
    assert list(ranking(found).index) == ["critic-001", "critic-002", "critic-003"]
    assert warned(found, "calibrated leaves out critic-000")


def test_critic_with_one_vote_gets_a_wide_interval():
    _, votes, judge = study()
    involved = (votes[KEY] == "critic-000").any(axis=1)
    ours = ranking(evidence_of(votes[~involved], votes[involved][:1], judge))
    assert ours.high["critic-000"] - ours.low["critic-000"] > 400


def test_critic_that_no_judge_saw_stands_on_its_votes():
    _, votes, judge = study(votes=300)
    found = evidence_of(votes, judge[~(judge[KEY] == "critic-000").any(axis=1)])
    ours, humans = (
        ranking(found, rater).loc["critic-000", FIGURES[:3]] for rater in ("calibrated", "humans")
    )
    assert list(ours) == pytest.approx(list(humans), abs=10)


def test_three_votes_settle_nothing():
    ours = ranking(evidence_of(said("p", "aaa"), said("judge", "a" * 500, "judge")))
    assert (ours.low < 1000).all() and (ours.high > 1000).all()


def test_flawless_record_on_few_votes_is_not_taken_for_a_flawless_judge():
    judge = said("judge", "ab" * 490 + "a" * 20, "judge")
    ours = ranking(evidence_of(copied(judge[:20], "p", "human"), judge))
    # After 20 agreements the judge may still err 1 time in 10, always one way. That is 35 points a side.
    assert ours.high["x"] - ours.low["x"] > 2 * 35


def test_no_calibrated_where_people_and_judges_share_nothing():
    found = evidence_of(said("p", "ab"), said("judge", "  ab", "judge"))
    assert ranking(found).empty and judges_worth(found).empty and close_ranks(found).empty
    assert warned(found, "no calibrated leaderboard")


def test_calibrated_ignores_names_and_row_order():
    _, votes, judge = study()
    verdicts = pd.concat([votes, judge, copied(judge, "second", "judge", wrong=0.2, seed=9)[100:]])
    names = dict(zip(World(4, 1).names, "cadb", strict=True))
    before, after = ranking(evidence_of(verdicts)), ranking(evidence_of(renamed(verdicts, names)))
    pd.testing.assert_frame_equal(before.rename(index=names).sort_index(), after, atol=1e-5)


def test_no_prediction_has_seen_its_own_items_votes():
    found = evidence_of(*study()[1:])
    judged, humans = found.comparisons["judge"], found.humans
    frame, rows = judged.games(4), np.searchsorted(judged.key, humans.key)
    frame = replace(frame, covariates=signals(frame, judged.outcome[:, None]))
    item = humans.item[0]
    before = cross_fitted(frame, rows, humans.outcome)
    after = cross_fitted(frame, rows, np.where(humans.item == item, 1 - humans.outcome, humans.outcome))
    assert after[judged.item == item] == pytest.approx(before[judged.item == item], abs=1e-5)
    assert np.abs(after - before).max() > 0.01


def error_after_shrinking(critics, bias, gain):
    """As a share of the error before, where people's scale is twice the judges' and noise has variance 1."""
    rng, precision = np.random.default_rng(0), np.eye(critics) - 1 / critics
    judged = np.linspace(-3, 3, critics)
    truth, noise = 2 * judged + bias * precision[critics // 2], rng.normal(size=(150, critics)) @ precision
    errors = [error - noise_in(truth + error, judged, precision, gain) for error in noise]
    return np.sum(np.square(errors)) / np.sum(noise**2)


def test_shrinking_gains_much_where_judges_rank_as_people_do_on_another_scale():
    assert error_after_shrinking(10, bias=0, gain=0.2) < 0.25


@pytest.mark.parametrize("critics", [2, 3, 5, 10])
def test_shrinking_never_loses_more_than_the_judges_saved(critics):
    assert max(error_after_shrinking(critics, bias, gain=0.05) for bias in (2, 4, 8)) < 1.07


def test_options_that_calibrated_cannot_follow_are_named():
    _, votes, judge = study()
    plain = ranking(evidence_of(votes, judge))
    for options in ({"method": "elo"}, {"bootstrap": 100}):
        found = evidence_of(votes, judge, **options)
        pd.testing.assert_frame_equal(ranking(found), plain)
        assert warned(found, "always a Bradley-Terry fit with analytic intervals")
    found = evidence_of(votes, judge, style_control=True)
    assert calibrated(found) is None
    assert warned(found, "Style control gives no calibrated")


def test_a_category_is_calibrated_as_if_it_stood_alone():
    _, votes, judge = study()
    odd = [frame[frame.item_id.str[-1].isin(list("13579"))] for frame in (votes, judge)]
    part = evidence_of(votes, judge).restricted(sorted(set(odd[1].item_id)))
    pd.testing.assert_frame_equal(ranking(part), ranking(evidence_of(*odd)))


def test_worth_is_the_number_of_votes_that_gives_the_same_interval_alone():
    everything, votes, judge = study(items=2000, votes=400)
    found = evidence_of(votes, judge)
    effective = judges_worth(found).effective_votes[0]
    alone = ranking(evidence_of(everything.sample(effective, random_state=1)), "humans")
    assert effective > 800
    assert alone.se.mean() == pytest.approx(ranking(found).se.mean(), rel=0.1)


def test_more_items_to_part_two_critics_allow_for_the_error_in_their_gap():
    def advised(wins, losses):
        votes = said("p", "a" * wins + "b" * losses)
        close = close_ranks(evidence_of(votes, copied(votes, "judge", "judge"))).iloc[0]
        assert (close.critic, close.opponent, close.more_votes) == ("x", "y", close.more_items)
        return close.more_votes + wins + losses

    textbook = (1.96 + 0.84) ** 2 * 0.25 / 0.05**2  # for 80% power at a win rate known to be 55%
    assert textbook < advised(165, 135) < advised(55, 45)


def test_the_advised_votes_mostly_part_the_two_on_pandalm(shared_data):
    every = files(shared_data / "pandalm" / "humans.csv", shared_data / "pandalm" / "judges.csv")
    assert (
        np.nanmean([after_close_ranks(every, 100, np.random.default_rng(seed)) for seed in range(10)]) >= 0.6
    )


def test_critics_who_never_upset_each_other_get_advice_of_a_practical_size():
    def in_order_of_merit(items, voted_every):
        judge = pd.concat(
            said("judge", "a" * items, "judge").assign(critic_a=better, critic_b=worse)
            for better, worse in combinations("vwxyz", 2)
        )
        return close_ranks(evidence_of(judge, copied(judge, "p", "human")[::voted_every]))

    assert len(in_order_of_merit(8, 3)) == 4
    assert in_order_of_merit(30, 1).empty
    assert in_order_of_merit(8, 3).more_items.max() < 200  # three votes a pair leave room for doubt


def test_settled_and_equal_critics_need_no_count_of_votes():
    settled, equal = said("p", "a" * 50), said("p", "ab" * 25)
    assert close_ranks(evidence_of(settled, copied(settled, "judge", "judge"))).empty
    assert pd.isna(close_ranks(evidence_of(equal, copied(equal, "judge", "judge"))).more_votes[0])


@pytest.mark.parametrize(
    ("name", "votes", "replays", "least"),
    [
        ("PandaLM", 100, 40, 2.8),
        ("Chatbot Arena", 1000, 10, 2.2),
        ("LLMFAO", 1000, 3, 1.3),
        ("PandaLM, biased judges", 100, 25, 1.25),
        ("PandaLM, useless judges", 100, 25, 0.97),
    ],
)
def test_judges_bring_few_real_votes_nearer_to_all_of_them(shared_data, name, votes, replays, least):
    make = next(make for own, _, make in scenarios(shared_data) if own == name)
    randoms = map(np.random.default_rng, range(replays))
    humans, _, ours = np.mean([squared_errors(make(each), votes, each) for each in randoms], axis=0)
    assert humans > least * ours


@settings(max_examples=40)
@given(
    critics=st.integers(2, 6),
    items=st.integers(1, 30),
    shares=st.tuples(*[st.floats(0.05, 1)] * 3),
    wrong=st.sampled_from([0, 0.1, 1]),
    spread=st.sampled_from([0, 3, 40]),
    seed=st.integers(0, 99),
)
def test_any_small_study_gives_ordered_finite_intervals(critics, items, shares, wrong, spread, seed):
    truth = World(critics, items, seed, spread).verdicts("person", "human")
    raters = [truth, copied(truth, "one", "judge", wrong=wrong), copied(truth, "two", "judge", wrong=0.2)]
    sizes = [max(1, round(share * len(truth))) for share in shares]
    found = evidence_of(*(raters[n].sample(sizes[n], random_state=seed + n) for n in range(3)))
    ours = ranking(found).dropna(subset="rating")
    assert np.isfinite(ours[FIGURES].to_numpy(float)).all()
    assert ((ours.low < ours.rating) & (ours.rating < ours.high)).all()
    assert (close_ranks(found).more_votes.dropna() > 0).all()
    assert "nan" not in " ".join(conclusions(found).sentence)
