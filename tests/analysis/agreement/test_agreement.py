from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, spearmanr
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import cohens_kappa

import arena
from arena._analysis.agreement.agreement import agreement
from arena._analysis.table_list import TABLE_SPECS
from arena._stats.agreement import crossed, kappa, krippendorff_alpha, label_counts
from benchmarks.simulate import World
from tests.analysis.agreement.voters import copied, evidence_of, renamed, report_of, said
from tests.analysis.rows import remarks, report

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
LABEL = st.sampled_from([0.0, 0.5, 1.0])


def row(found, rater="judge", other="humans"):
    return found.agreement.set_index(["rater", "other"]).loc[rater, other]


def test_scores_of_a_person_agree_with_verdicts_of_a_judge():
    given_scores = [("i000", "x", 6), ("i000", "y", 3), ("i001", "x", 4), ("i001", "y", 4)]
    scores = pd.DataFrame(given_scores, columns=["item_id", "critic", "score"])
    found = row(
        report(verdicts=said("judge", "at", "judge"), scores=scores.assign(rater="p", rater_kind="human"))
    )
    assert (found.comparisons, found.agreement) == (2, 1)


def test_pandalm_gives_the_known_figures(shared_data):
    report = arena.analyze(*(shared_data / "pandalm" / name for name in ("humans.csv", "judges.csv")))
    table = report.agreement.set_index(["rater", "other"])
    figures = ["comparisons", "agreement", "agreement_no_ties", "kappa"]
    for judge, known, advantage in (
        ("gpt-3.5-turbo", [974, 0.7156, 0.8151, 0.4932], 0.758),
        ("pandalm-7b", [999, 0.6677, 0.7753, 0.4360], 0.715),
    ):
        found = table.loc[judge, "humans"]
        assert list(found[figures]) == pytest.approx(known, abs=5e-5)
        assert found.advantage_probability == pytest.approx(advantage, abs=5e-4)
        assert found.alt_test == "failed"
        assert found.human_alpha == pytest.approx(0.864, abs=1e-3)
    people = [table.kappa[f"annotator{a}", f"annotator{b}"] for a, b in combinations((1, 2, 3), 2)]
    assert people == pytest.approx([0.8523, 0.8793, 0.8620], abs=5e-5)


@given(st.lists(st.tuples(LABEL, LABEL), min_size=1).filter(lambda pairs: set(pairs) != {(0.5, 0.5)}))
def test_kappa_is_scikit_learns_on_both_orientations(pairs):
    first, second = np.array(pairs).T
    doubled = [(2 * np.concatenate([labels, 1 - labels])).astype(int) for labels in (first, second)]
    assert kappa(crossed(first, second)) == pytest.approx(cohen_kappa_score(*doubled), abs=1e-9)


def test_alpha_follows_the_definition_by_pairs_of_values():
    units = [[1, 1, 0.5], [0, 0, 0.5], [1, 0], [0.5, 0.5], [1, 1, 1, 1], [0, 0, 0, 0], [1]]
    pairable = [
        unit for unit in units if len(unit) > 1
    ]  # as many wins as losses, so mirroring changes nothing
    values = [value for unit in pairable for value in unit]
    observed = sum(np.mean([a != b for a, b in permutations(unit, 2)]) * len(unit) for unit in pairable)
    expected = np.mean([a != b for a, b in permutations(values, 2)]) * len(values)
    counts = label_counts(np.repeat(range(len(units)), list(map(len, units))), np.concatenate(units))
    assert krippendorff_alpha(counts) == pytest.approx(1 - observed / expected)


def test_figures_that_nothing_but_ties_leave_undefined_are_null():
    found = row(report_of(said("judge", "ttt", "judge"), said("p", "ttt"), said("q", "ttt")))
    assert found.agreement == 1
    assert found[["kappa", "kappa_low", "kappa_high", "agreement_no_ties", "human_alpha"]].isna().all()


def test_judge_that_shares_nothing_with_people_has_a_row_of_nulls():
    found = row(report_of(said("judge", "ab", "judge"), said("p", "  ab")))
    assert found.comparisons == 0
    assert found[["agreement", "agreement_low", "kappa", "advantage_probability", "alt_test"]].isna().all()


def test_tables_keep_their_columns_with_no_people():
    found = report_of(said("judge", "ab", "judge"))
    assert list(found.agreement) == list(TABLE_SPECS["agreement"].types)
    assert found.agreement.empty and found.confusion.empty and found.disagreements.empty


def test_two_raters_get_a_row_from_twenty_shared_comparisons():
    table = report_of(said("p", "a" * 30), said("q", "a" * 20), said("r", " " * 11 + "b" * 30)).agreement
    assert list(zip(table.rater, table.other, table.comparisons, strict=True)) == [("p", "q", 20)]


def test_pairs_in_a_crowd_match_a_plain_count():
    rng = np.random.default_rng(0)
    crowd = {f"p{n:02}": "".join(rng.choice(list("abt  "), 60)) for n in range(15)}
    known = {}
    for one, other in combinations(crowd, 2):
        both = [a == b for a, b in zip(crowd[one], crowd[other], strict=True) if " " not in (a, b)]
        if len(both) >= 20:
            known[one, other] = np.mean(both)
    table = report_of(*(said(name, letters) for name, letters in crowd.items())).agreement
    assert 10 < len(known) < 105
    assert table.set_index(["rater", "other"]).agreement.to_dict() == pytest.approx(known)


def test_interval_counts_items_and_not_comparisons():
    judge, person = said("judge", "a" * 40, "judge"), said("p", "a" * 30 + "b" * 10)
    alone = row(report_of(judge, person))
    wilson = binomtest(30, 40).proportion_ci(method="wilson")
    assert (alone.agreement_low, alone.agreement_high) == pytest.approx(wilson, abs=0.01)
    repeated = row(
        report_of(*(frame.assign(critic_b=rival) for frame in (judge, person) for rival in "uvwyz"))
    )
    assert repeated.comparisons == 200
    figures = ["agreement_low", "agreement_high", "kappa_low", "kappa_high"]
    assert list(repeated[figures]) == pytest.approx(list(alone[figures]))


def test_kappas_interval_is_statsmodels_where_each_item_has_one_comparison():
    table = np.array([[300, 200, 40], [10, 30, 10], [40, 200, 300]])
    pairs = [
        (a, b)
        for (a, b), count in zip(product("bta", repeat=2), table.flat, strict=True)
        for _ in range(count)
    ]
    person, judge = zip(*pairs, strict=True)
    found, known = row(report_of(said("judge", judge, "judge"), said("p", person))), cohens_kappa(table)
    assert (found.kappa_low, found.kappa_high) == pytest.approx((known.kappa_low, known.kappa_upp), abs=1e-3)


def test_four_agreements_do_not_show_that_a_judge_beats_chance():
    found = row(report_of(said("judge", "abab", "judge"), said("p", "abab")))
    assert found.kappa == 1
    assert found.kappa_low < 0


def test_judge_is_held_against_single_people_where_two_voted():
    found = row(report_of(said("judge", "aaa", "judge"), said("p", "aab"), said("q", "aa"), said("r", "ab")))
    assert found.overlap == 2
    assert found.person_agreement == pytest.approx((1 + 2 / 3) / 2)
    assert found.human_agreement == pytest.approx((1 + 1 / 3) / 2)


def test_rank_correlation_is_spearmans_between_the_leaderboards():
    world = World(6, 20)
    found = report_of(world.verdicts(favour={world.names[-1]: 2}), world.verdicts("p", "human"))
    ratings = found.leaderboard.pivot(index="critic", columns="rater", values="rating").round(4)
    assert row(found).rank_correlation == pytest.approx(spearmanr(ratings.judge, ratings.humans).statistic)


def test_agreement_ignores_names_and_row_order():
    world = World(4, 30)
    judge = world.verdicts()
    verdicts = pd.concat([judge, *(copied(judge, p, "human", wrong=0.2, seed=ord(p)) for p in "pqr")])
    changed = renamed(verdicts, dict(zip(world.names, "cadb", strict=True)))
    pd.testing.assert_frame_equal(report_of(verdicts).agreement, report_of(changed).agreement)
    pd.testing.assert_frame_equal(report_of(verdicts).confusion, report_of(changed).confusion)


def test_confusion_counts_each_comparison_once():
    table = report_of(said("judge", "abbtabt", "judge"), said("p", "abaattt")).confusion
    assert table.set_index(["humans_said", "rater_said"]).comparisons.to_dict() == {
        ("winner", "same winner"): 2,
        ("winner", "tie"): 1,
        ("winner", "other winner"): 1,
        ("tie", "tie"): 1,
        ("tie", "winner"): 2,
    }
    assert list(table.share) == pytest.approx([2 / 4, 1 / 4, 1 / 4, 1 / 3, 2 / 3])


def test_disagreements_come_widest_first_and_name_the_critic_that_people_prefer():
    table = report_of(said("judge", "ataa", "judge"), said("p", "aabb"), said("q", "   b")).disagreements
    assert table.drop(columns=["rater", "reason", "shown_first"]).to_numpy().tolist() == [
        ["i003", "y", "x", 0, 1, 2],
        ["i002", "y", "x", 0, 1, 1],
        ["i001", "x", "y", 0.5, 1, 1],
    ]


def test_disagreements_are_complete_when_asked_for():
    assert len(report_of(said("judge", "a" * 99, "judge"), said("p", "b" * 99)).disagreements) == 99


def test_a_disagreement_has_the_reason_of_the_verdict_that_went_against_people():
    forward = said("judge", "t", "judge").assign(reason="Both will do.")
    reverse = said("judge", "b", "judge").assign(critic_a="y", critic_b="x", reason="B is shorter.")
    (found,) = report_of(forward, reverse, said("p", "b")).disagreements.itertuples()
    assert (found.critic, found.reason, found.shown_first) == ("y", "B is shorter.", "y")


def test_disagreements_follow_by():
    items = [{"item_id": f"i{n:03}", "category": "xy"[n % 2]} for n in range(4)]
    verdicts = pd.concat([said("judge", "aaaa", "judge").assign(reason="Longer."), said("p", "babb")])
    table = report({"by": "category"}, verdicts=verdicts, items=items).disagreements
    assert table[["category", "item_id"]].to_numpy().tolist() == [["x", "i000"], ["x", "i002"], ["y", "i003"]]
    assert set(table.reason) == {"Longer."}


def test_pairs_of_people_do_not_grow_with_the_square_of_a_crowd():
    crowd = said("", "ab" * 25).drop(columns="rater").merge(pd.DataFrame({"rater": range(300)}), how="cross")
    found = evidence_of(crowd.astype({"rater": str}))
    assert len(agreement(found)) == 110 * 109 / 2  # 50 pairs of votes each, of the 300,000 allowed
    assert any("only the busiest" in warning for warning in remarks(found))
