"""Each check overturns the false claim that it is for, says why, and leaves a sound study alone."""

import numpy as np
import pandas as pd
import pytest

import arena
from arena._analysis.claims.failures import failures_against
from arena._analysis.claims.lead import Lead
from arena._analysis.claims.requirement import check_requirement
from arena._analysis.options import Options
from arena._analysis.tables import Tables
from arena._report.findings import findings
from tests.analysis.claims.studies import (
    ITEMS,
    SOUND,
    TRAPS,
    claims_of,
    in_categories,
    joined,
    tables_of,
    verdicts,
    votes,
    written,
)
from tests.analysis.rows import report, row, series, shuffled, warned
from tests.observed import observed

#: What the headline and the gate must both say, for the traps whose test passes.
CAUSES = {
    "always_first": "only ever saw x first",
    "alphabetical_order": "only ever saw x first",
    "silent_on_the_hard_half": "x failed to write 200 critiques",
    "silent_where_people_sample": "x failed to write 200 critiques",
    "judge_fails_on_the_rivals_wins": "comparisons failed, and with those counted against x",
    "judge_fails_on_the_rivals_wins_over_a_baseline": "counted against x",
    "scores_fail_where_it_is_weak": "scores failed",
    "easier_category": "differ in category, and they share none",
    "votes_on_one_category": "differ from the rest in category",
    "votes_where_judges_split": "the votes cannot speak for the rest",
    "flatterer": "worse than chance",
    "judge_likes_length": "favours longer critiques, and at equal style",
    "judge_picks_the_longer": "favours longer critiques",
    "judge_likes_courtesy": "more polite critiques",
    "panel_outvotes_its_best_judge": "careful prefers y",
    "easy_half_against_a_baseline": "differ in difficulty, and on the 200 items that they share",
    "a_voter_for_each_critic": "never met, and nobody voted on both",
    "people_score_against_the_judge": "people's scores show y to be the better",
    "lenient_people_label_it": "not scored by the same people",
    "lenient_judges_grade_it": "not scored by the same judges",
    "labels_blank_where_it_fails": "scores failed",
    "grader_likes_length_on_separate_items": "favours longer critiques, and at equal style",
}


def tables(options=None, settings=None, **rows):
    return Tables(observed(settings, **rows), Options(**(options or {})))


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_gets_no_claim(name):
    found = tables_of(TRAPS[name], 0)
    assert claims_of(found) == (False, False)
    if name in CAUSES:
        required = check_requirement(found.evidence, "x>y")
        assert required.status == "contested" and CAUSES[name] in " ".join(required.doubts)
        assert CAUSES[name] in " ".join(findings(found))


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_study_gets_its_claim_with_no_doubt_and_no_warning(name):
    found = tables_of(SOUND[name], 0)
    assert claims_of(found) == (True, True)
    assert check_requirement(found.evidence, "x>y").doubts == [] and found.warnings() == []


def test_unbalanced_orders_weigh_the_same_in_ratings_and_win_rates():
    found = report(verdicts=series("x", "y", 224, 96) + series("y", "x", 56, 24, start=320))
    assert list(found.leaderboard.rating) == pytest.approx([1000, 1000])
    assert list(found.head_to_head.win_rate) == pytest.approx([0.5, 0.5])
    assert list(found.leaderboard.comparisons) == [400, 400]
    assert warned(found, "--shuffled")


def test_the_owner_of_a_file_can_say_that_its_order_was_shuffled():
    rows = series("x", "y", 70, 30)
    assert report(verdicts=rows).require("judge:x>y").status == "contested"
    assert report({"shuffled": True}, verdicts=rows).require("x>y").status == "supported"


def test_work_that_was_never_asked_for_and_a_rivals_silence_are_no_failures():
    judged = shuffled("x", "y", 160, 40)
    unasked = written({"x": 50, "y": 50}).query("critic == 'y' or item_id.astype('int') < 200")
    for texts in unasked, written({"x": 50, "y": np.where(ITEMS < 200, 50, 0)}):
        assert check_requirement(tables(verdicts=judged, critiques=texts).evidence, "x>y").met


def test_a_failed_order_counts_for_half_of_a_loss():
    both = series("x", "y", 60, 40, ordering="paired") + series("y", "x", 0, 60, ordering="paired")
    both += series("y", "x", 40, start=60, ordering="paired")
    for verdict in both[57:62]:
        verdict["winner"] = "invalid"
    found = failures_against(Lead(tables(verdicts=both).evidence, "judge", 0, [1]))
    assert sorted(found.games.outcome) == [0, 0, 0.5, 0.5, 0.5]


def test_a_leader_that_loses_head_to_head_is_contested_and_shares_the_first_rank():
    found = tables_of(TRAPS["loses_head_to_head"], 1)
    assert "but y is ahead of it head to head" in findings(found)[0]
    assert check_requirement(found.evidence, "y>x").met
    assert list(found.get("leaderboard").rank_best[:2]) == [1, 1]


def test_a_critic_that_is_beaten_head_to_head_is_not_ranked_as_possibly_first():
    rows = shuffled("new", "c2", 12) + shuffled("new", "c3", 12) + shuffled("new", "c1", 6, 6)
    found = report(
        verdicts=rows + [v for pair in ("c1 c2", "c1 c3", "c2 c3") for v in shuffled(*pair.split(), 6, 6)]
    )
    assert found.require("new>c3") and row(found.leaderboard, critic="c3").rank_best == 2


def test_ratings_do_not_crown_a_critic_that_is_only_level_with_its_rival():
    rows = shuffled("x", "y", 102, 98) + shuffled("x", "weak", 190, 10) + shuffled("y", "weak", 130, 70)
    found = report(verdicts=rows)
    assert "against y it wins only 51.0% of 200 comparisons" in found.findings[0]
    assert not found.require("x>y") and "The ratings do put x higher" in found.require("x>y").sentence


def test_votes_that_favour_a_category_are_reweighted_and_votes_on_one_alone_give_no_calibrated():
    most = tables_of(TRAPS["votes_mostly_on_one_category"], 0).get("head_to_head")
    assert row(most, rater="humans", critic="x").low > 0.55
    assert (
        row(most, rater="calibrated", critic="x").low < 0.5 < row(most, rater="calibrated", critic="x").high
    )
    one = tables_of(TRAPS["votes_on_one_category"], 0)
    assert "calibrated" not in set(one.get("leaderboard").rater)
    assert not check_requirement(one.evidence, "calibrated:x>y")


def test_a_named_rater_is_only_said_to_prefer():
    for name in "flatterer", "judge_likes_length":
        assert check_requirement(tables_of(TRAPS[name], 0).evidence, "judge:x>y").met


def test_a_judge_that_the_truth_shows_up_does_not_headline():
    found = tables_of(TRAPS["flatterer"], 0)
    assert findings(found)[0].startswith("At finding errors, y is clearly the best")
    required = check_requirement(found.evidence, "y>x")
    assert (required.status, required.rater) == ("supported", "truth")


def test_one_persons_result_bears_their_name():
    found = report(verdicts=shuffled("x", "y", 70, 30, rater="ann", rater_kind="human"))
    assert found.findings[0].startswith('By the votes of "ann" alone, x is clearly')
    assert "By ann alone" in found.require("x>y").sentence


def test_a_judge_that_favours_its_own_family_cannot_crown_it():
    random = np.random.default_rng(0)
    rows = (
        verdicts(random, 0.8, a="gpt-4o", b="llama-3", rater="gpt-4"),
        verdicts(random, 0.5, a="gpt-4o", b="llama-3", rater="claude-3"),
    )
    (doubt,) = check_requirement(tables(verdicts=joined(*rows)).evidence, "gpt-4o>llama-3").doubts
    assert "favours its own family" in doubt


def test_the_headline_and_the_gate_agree_where_a_second_judge_is_unsure():
    found = report(
        verdicts=shuffled("x", "y", 70, 30, rater="keen") + shuffled("x", "y", 52, 48, rater="unsure")
    )
    assert found.require("x>y").status == "unsettled"
    assert "but by unsure its lead is not settled" in found.findings[0]


@pytest.mark.parametrize(
    ("columns", "clusters"),
    [
        ({"cluster_id": [f"c{n // 10}" for n in range(60)]}, 6),
        ({"question": [f"Why {n // 5}?" + " " * (n % 2) for n in range(60)]}, 12),
        ({"question": "Review this essay.", "answer": [f"Essay {n}" for n in range(60)]}, 60),
        (
            {
                "question": [f"Why {n // 2}?" for n in range(60)],
                "cluster_id": [f"c{(n + 1) // 2}" for n in range(60)],
            },
            1,
        ),
    ],
)
def test_items_are_clustered_by_id_and_by_question_but_not_by_a_shared_instruction(columns, clusters):
    items = pd.DataFrame({"item_id": np.arange(60).astype(str)} | columns)
    evidence = tables(verdicts=shuffled("x", "y", 40, 20), items=items).evidence
    assert len(set(evidence.clusters(np.arange(60)))) == clusters


def test_many_answers_to_each_of_many_questions_are_clusters():
    items = {"item_id": ITEMS.astype(str), "question": [f"Why {n // 25}?" for n in ITEMS]}
    items = pd.DataFrame(items | {"answer": items["item_id"]})
    assert len(set(tables(verdicts=shuffled("x", "y", 200, 200), items=items).evidence.clusters(ITEMS))) == 16


def test_a_pair_in_one_order_is_never_said_to_have_its_orders_weighed():
    required = check_requirement(tables_of(TRAPS["people_like_the_first_elsewhere"], 0).evidence, "x>y")
    assert required.status == "contested" and "orders weighed equally" not in required.sentence


def test_a_contested_cell_of_the_papers_table_has_no_stars():
    shown = arena.analyze(
        *TRAPS["judge_likes_length"](np.random.default_rng(0)).values(), focus="x"
    ).to_markdown("focus")
    assert "%†" in shown and "%\\*" not in shown and "favours longer critiques" in shown


def test_the_papers_average_pools_the_comparisons():
    rows = shuffled("x", "y", 114, 186) + [
        v for start in (300, 315, 330) for v in shuffled("x", "y", 13, 2, start=start)
    ]
    found = report(
        {"focus": "x"}, verdicts=rows, items=in_categories(np.repeat(list("abcd"), [300, 15, 15, 15]))
    )
    assert row(found.focus, category="average").win_rate == pytest.approx(153 / 345)
    assert "74.5% (" in found.to_markdown("focus")


def test_three_equal_detectors_have_no_best():
    random, correct = np.random.default_rng(0), ITEMS % 2 == 0
    says = [
        pd.DataFrame({"item_id": ITEMS, "critic": name, "finds_error": correct ^ (random.random(400) < 0.8)})
        for name in "xyz"
    ]
    (said,) = arena.analyze(
        pd.DataFrame({"item_id": ITEMS, "answer_correct": correct}), joined(*says)
    ).findings
    assert "too thin to rule out any of the others" in said


@pytest.mark.parametrize(
    ("answer", "reference", "known"),
    [
        ("The answer is 7.", "7", "true"),
        ("1,000.0", "1000", "true"),
        ("The answer is 17.", "7", "false"),
        ("The answer is 7.5", "7", "false"),
        ("It is Lyon.", "Paris", "false"),
        ("It is not 7, but 8.", "7", None),
        ("Seven", "7", None),
        ("答案是巴黎。", "巴黎", None),
        ("x - y", "x + y", None),
        ("Plants turn light to sugar.", "They make food out of sunlight and water.", None),
    ],
)
def test_an_answer_that_exact_match_fails_is_wrong_only_if_it_says_something_else(answer, reference, known):
    from arena._analysis.selection.labels import item_labels

    found = observed(
        {"exact": {"metric": "exact_match", "truth": True}},
        items=[{"item_id": "1", "answer": answer, "reference_answer": reference}],
        answer_scores=[
            {"item_id": "1", "answerer": "answer", "rater": "exact", "rater_kind": "scorer", "score": 0}
        ],
    )
    assert item_labels(found, "answer_correct").get("1") == known


def test_a_text_that_picks_no_option_counts_as_wrong():
    scores = [
        {"item_id": str(n), "answerer": "m", "rater": "pick", "rater_kind": "scorer"}
        | ({"score": 1} if n % 2 else {"status": "unreadable"})
        for n in range(20)
    ]
    found = row(
        tables(settings={"pick": {"metric": "choice"}}, answer_scores=scores).get("scores"), critic="m"
    )
    assert (found.mean, found.n, found.unread, found.failed) == (0.5, 20, 10, 0)


@pytest.mark.parametrize(
    ("people", "top", "pooled"), [(1, 10, False), (1, 5, False), (8, 10, False), (8, 5, True)]
)
def test_people_who_share_no_text_are_pooled_only_as_a_crowd_on_one_scale(people, top, pooled):
    scores = [
        {
            "item_id": str(n),
            "critic": critic,
            "score": 1 + n % scale,
            "rater": f"{critic}{n // 10 % people}",
            "rater_kind": "human",
        }
        for critic, scale in (("x", 5), ("y", top))
        for n in range(160)
    ]
    assert ("humans" in set(tables(scores=scores).get("scores").rater)) is pooled


def test_a_lift_that_rests_on_failed_revisions_is_contested():
    revisions = [
        {"item_id": str(n), "critic": "no-critique", "revision_correct": int(n >= 50)} for n in range(100)
    ]
    revisions += [
        {"item_id": str(n), "critic": "x"}
        | ({"revision_correct": int(n < 20 or n >= 80)} if n < 50 or n >= 80 else {"status": "error"})
        for n in range(100)
    ]
    said = " ".join(findings(tables(revisions=[one | {"reviser": "r"} for one in revisions])))
    assert "but 30 of its critiques or revisions failed" in said and "No critic is shown" in said


def test_a_lifts_interval_excludes_zero_exactly_when_its_test_does():
    from arena._stats.mcnemar import counted_test

    gained, lost = (side.ravel() for side in np.mgrid[:30, :30])
    cases = np.full(900, 80)
    test = counted_test(cases, gained, lost, gained + lost, cases, anytime=False)
    assert (((test.low > 0) | (test.high < 0)) == (test.p_value < 0.05)).all()
    assert ((test.low <= test.difference) & (test.difference <= test.high)).all()


def test_a_report_warns_at_most_three_times_of_the_worst_and_says_each_thing_once():
    rows = [v for asked in ("clear", "kind", "true") for v in shuffled("x", "y", 3, 1, criterion=asked)]
    rows += shuffled("x", "y", 3, 1) + shuffled("v", "w", 2) + shuffled("w", "u", 2)
    for rater, failed in ("few", 1), ("many", 4):
        rows += shuffled("x", "y", 4, rater=rater) + [
            v | {"winner": "invalid"} for v in series("x", "y", failed, start=9, rater=rater)
        ]
    found = report(verdicts=rows)
    assert len(found.warnings) == 3 < len(found.notes) and found.notes.note.is_unique
    assert list(found.notes.note[:3]) == found.warnings
    assert warned(found, "many has 4 invalid verdicts out of 8 and few has 1")
    assert (
        sum(
            "has fewer than 10" in note or "have fewer than 10" in note
            for note in found.notes.note
            if note.startswith("Where")
        )
        == 1
    )


def test_an_anchor_stays_at_1000_and_its_rival_stays_put_as_others_join():
    before = shuffled("old", "base", 60, 40)
    after = before + shuffled("star", "old", 95, 5)
    ratings = [
        report({"anchor": "base"}, verdicts=rows).leaderboard.set_index("critic") for rows in (before, after)
    ]
    assert [tuple(table.loc["base", ["rating", "low", "high"]]) for table in ratings] == [
        (1000, 1000, 1000)
    ] * 2
    assert [table.rating["old"] for table in ratings] == pytest.approx(
        [1000 + 400 * np.log10(1.5)] * 2, abs=0.5
    )
    with pytest.raises(arena.ArenaError, match='Did you mean "base"'):
        report({"anchor": "bse"}, verdicts=before).table("leaderboard")


def test_rounds_of_the_live_arena_count_only_where_they_are_asked_for():
    played = [
        v | {"item_id": f"arena-play-{v['item_id']}"}
        for v in shuffled("x", "y", 0, 30, rater="visitor", rater_kind="human")
    ]
    rows = {
        "verdicts": shuffled("x", "y", 30, 10) + played,
        "items": [{"item_id": v["item_id"], "metadata": '{"source": "play"}'} for v in played],
    }
    own, asked = tables(**rows), tables({"where": {"source": "play"}}, **rows)
    assert (
        set(own.get("leaderboard").rater) == {"judge"} and "30 rounds of the live arena" in own.warnings()[0]
    )
    assert set(asked.get("leaderboard").rater) == {"humans"}


def test_a_random_sample_of_votes_is_seldom_taken_for_an_uneven_one():
    from arena._stats.calibration.balance import balance

    random, fired = np.random.default_rng(0), 0
    for _ in range(300):
        features = {"few": random.integers(3, size=600), "many": random.integers(60, size=600)}
        labelled = random.permutation(600)[: random.choice([30, 100, 400])]
        fired += bool(
            balance(features, np.arange(600) % 3, labelled, np.ones(len(labelled)), labelled).uneven
        )
    assert fired <= 9


def test_people_back_a_judge_on_other_critics_and_it_is_not_doubted_for_a_dissenter():
    random = np.random.default_rng(0)
    truth = np.where(random.random(400) < 0.5, 0.95, 0.05)
    rows = [verdicts(random, truth, a="v", b="w"), votes(random, truth, a="v", b="w"), verdicts(random, 0.7)]
    rows += [verdicts(random, 0.5, a="v", b="w", rater="coin"), verdicts(random, 0.2, rater="coin")]
    required = check_requirement(tables(verdicts=joined(*rows)).evidence, "x>y")
    assert (required.status, required.rater) == ("supported", "judge")
